"""What is fitted to a corpus, and how it places hashtags, posts and any other text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.counts import row_numbers, with_values
from tagsense.base.linalg import unit
from tagsense.embedding.encoder_choice import foreign_posts
from tagsense.embedding.encoders import OTHER_SCRIPT, STATIC, Encoder
from tagsense.embedding.projection import DIMENSIONS, Projection
from tagsense.embedding.similarity import Vectors
from tagsense.embedding.terms import DATE_BINS, DAYS_PER_BIN, TermIndex, date_vectors, frequent
from tagsense.graph.graph import Graph

LSA_DIMENSIONS = 64
BATCH_ROWS = 4096
# Chosen on the twin test: the weight of a hashtag's own words, half reached at so many posts.
NAME_WEIGHT, HALF_NAME_POSTS = 0.4, 30
NAMED_POSTS = 5  # below which that weight is too small to matter
HALF_WEIGHT_POSTS = 10  # a guess: an author's posts with one hashtag count for this many at most
WEIGHTED_POSTS = 250_000  # in a larger corpus all posts count alike, as the graph has summed them already
HALF_WEIGHT_SHARE = 0.25  # chosen on the labelled hashtags' tuning half


@dataclass(frozen=True)
class TermVectors:
    table: np.ndarray
    """For each term, its text vector and then its LSA vector. With no encoder, both are from LSA."""
    intercept: np.ndarray
    """Of the regression to a sentence encoder's vectors. Empty for any other kind of text vector."""

    @classmethod
    def of(cls, texts: list[np.ndarray], lsa: np.ndarray, intercept: np.ndarray) -> TermVectors:
        """`texts` has the text vectors in blocks of rows."""
        table = np.empty((len(lsa), texts[0].shape[1] + LSA_DIMENSIONS), np.float32)
        np.concatenate(texts, out=table[:, :-LSA_DIMENSIONS])
        table[:, -LSA_DIMENSIONS:] = lsa[:, :LSA_DIMENSIONS]
        return cls(table, intercept)

    def sums(self, terms: TermIndex, counts: csr_array, posts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The text vector and the LSA vector of each set of posts."""
        from tagsense.embedding.product import product

        shares = shares_of(counts, posts)
        if not self.intercept.size:
            text, lsa = np.hsplit(product(saturated(shares), self.table), [-LSA_DIMENSIONS])
            return unit(text), lsa
        text, lsa = np.hsplit(product(shares, self.table), [-LSA_DIMENSIONS])
        has_words = np.diff(counts.indptr)[:, None] > 0
        return (text / terms.post_lengths(shares)[:, None] + self.intercept) * has_words, lsa


@dataclass(frozen=True)
class Placed:
    vectors: Vectors
    text: np.ndarray
    """In the encoder's own coordinates, and in half precision."""


class TermReader:
    """Reads one graph's hashtags and posts as terms, and as text vectors."""

    def __init__(self, graph: Graph, terms: TermIndex, encoder: str | None) -> None:
        self.graph, self.terms = graph, terms
        self._is_static = encoder == STATIC
        self.posts = (
            graph.hashtags["posts"].to_numpy().clip(max=graph.settings.posts_per_tag or len(graph.posts))
        )
        self._word_terms = terms.of_words(graph.words["word"])
        self._entity_terms = terms.of_entities(graph.entities["entity"])
        self._foreign = foreign_posts(graph) if self._is_static else np.zeros(len(graph.posts), bool)
        self._other_script = np.zeros(len(terms), np.float32)
        self._other_script[: len(terms.words)] = terms.words.str.contains(OTHER_SCRIPT) & self._is_static

    def tag_counts(self, rows: np.ndarray) -> csr_array:
        """In how many of each hashtag's posts each term is, with a prolific author's posts discounted."""
        graph = self.graph
        if len(graph.posts) > WEIGHTED_POSTS or graph.settings.posts_per_tag:
            counts = self._by_term(graph.tag_word, graph.tag_entity, rows)
        else:
            counts = author_weights(graph.tag_post[rows], graph.post_authors) @ self._all_post_counts
        return frequent(counts, self.posts[rows])

    def post_counts(self, rows: np.ndarray) -> csr_array:
        return self._by_term(self.graph.post_word, self.graph.post_entity, rows)

    @cached_property
    def _all_post_counts(self) -> csr_array:
        return self.post_counts(np.arange(len(self.graph.posts)))

    def _by_term(self, words: csr_array, entities: csr_array, rows: np.ndarray) -> csr_array:
        counts = self.terms.renumbered(words[rows], self._word_terms)
        if len(self.terms.entities):
            counts += self.terms.renumbered(entities[rows], self._entity_terms)
        return counts

    def tag_sums(
        self, table: TermVectors, rows: np.ndarray, counts: csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        text, lsa = table.sums(self.terms, counts, self.posts[rows])
        if self._is_static:
            from tagsense.embedding.static_encoder import static_vectors

            unknown = np.flatnonzero(np.diff(counts.indptr) == 0)  # all their words are too rare to be terms
            text[unknown] = unit(static_vectors(self.graph.hashtags["hashtag"].gather(rows[unknown])))
        uses = self.graph.tag_post[rows].astype(np.int32)
        foreign = uses @ self._foreign / np.diff(uses.indptr)
        return text * self._is_readable(counts, foreign), lsa

    def with_names(self, table: TermVectors, rows: np.ndarray, text: np.ndarray) -> np.ndarray:
        """A much-used hashtag's posts are like the whole corpus, so its own words are mixed in."""
        named = np.flatnonzero((self.posts[rows] >= NAMED_POSTS) & text.any(axis=1))
        posts = self.posts[rows[named], None].astype(np.float32)
        names = self.terms.in_lists(self.graph.hashtags["words"].gather(rows[named])) @ table.table
        text = unit(text)
        text[named] += NAME_WEIGHT * posts / (posts + HALF_NAME_POSTS) * unit(names[:, :-LSA_DIMENSIONS])
        return text

    def post_sums(
        self, table: TermVectors, rows: np.ndarray, counts: csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        text, lsa = table.sums(self.terms, counts, np.ones(len(rows)))
        return text * self._is_readable(counts, self._foreign[rows]), lsa

    def _is_readable(self, counts: csr_array, foreign_share: np.ndarray) -> np.ndarray:
        """English vectors say nothing of posts that are mostly in another language or script."""
        return ((foreign_share <= 0.5) & (counts @ self._other_script <= 0.5 * counts.sum(axis=1)))[:, None]


@dataclass(frozen=True)
class Model:
    terms: TermIndex
    table: TermVectors
    projection: Projection

    def place_tags(self, reader: TermReader, rows: np.ndarray) -> Placed:
        counts = reader.tag_counts(rows)
        text, lsa = reader.tag_sums(self.table, rows, counts)
        dates = date_vectors(reader.graph.tag_post[rows], reader.graph.post_times)
        vectors = self._vectors(rows, counts, reader.with_names(self.table, rows, text), lsa, dates)
        return Placed(vectors, text.astype(np.float16))

    def place_posts(self, reader: TermReader, rows: np.ndarray) -> np.ndarray:
        """Dense vectors only."""
        counts = reader.post_counts(rows)
        dense = self.projection(*reader.post_sums(self.table, rows, counts))[0]
        empty = ~dense.any(axis=1)
        dense[empty] = self._sketched(self.terms.tfidf(counts[empty]))
        return dense

    def place_words(self, texts: Sequence[Sequence[str]], encoder: Encoder | None) -> Vectors:
        """The encoder also reads the words that the corpus lacks."""
        counts = self.terms.in_lists(pl.Series([list(each) for each in texts], dtype=pl.List(pl.String)))
        text, lsa = np.hsplit(counts @ self.table.table, [-LSA_DIMENSIONS])
        if encoder is not None:
            text = encoder.encode([" ".join(dict.fromkeys(each)) for each in texts])
        no_dates = csr_array((len(texts), DATE_BINS * len(DAYS_PER_BIN)), dtype=np.float32)
        return self._vectors(np.full(len(texts), -1), counts, text, lsa, no_dates)

    def _vectors(
        self, rows: np.ndarray, counts: csr_array, text: np.ndarray, lsa: np.ndarray, dates: csr_array
    ) -> Vectors:
        dense, cells = self.projection(text, lsa)
        tfidf = self.terms.tfidf(counts)
        empty = ~dense.any(axis=1)
        dense[empty] = self._sketched(tfidf[empty])
        return Vectors(rows, dense, cells, tfidf, tfidf @ self.terms.mean, dates)

    def _sketched(self, tfidf: csr_array) -> np.ndarray:
        """For rows with no text vector: a random projection of their TF-IDF, which roughly keeps cosines."""
        return unit((tfidf @ self._count_sketch).toarray())

    @cached_property
    def _count_sketch(self) -> csr_array:
        """Sends each feature to a few dimensions, with random signs."""
        random, size, each = np.random.default_rng(0), len(self.terms.weights), 4
        columns = random.integers(0, DIMENSIONS, size * each, np.int32)
        signs = random.choice(np.array([-1, 1], np.float32), size * each)
        return csr_array((signs, columns, np.arange(size + 1, dtype=np.int32) * each), (size, DIMENSIONS))


def author_weights(tag_post: csr_array, post_authors: np.ndarray) -> csr_array:
    """Each post's weight in each hashtag, 1 on average. A post with no author is not discounted."""
    uses = pl.DataFrame({"tag": row_numbers(tag_post), "author": post_authors[tag_post.indices]})
    own = pl.when(pl.col("author") == 0).then(1).otherwise(pl.len().over("tag", "author"))
    weights = uses.with_columns(weight=1 / (own + HALF_WEIGHT_POSTS)).select(
        pl.col("weight") / pl.col("weight").mean().over("tag")
    )
    return with_values(tag_post, weights.to_series().to_numpy().astype(np.float32))


def shares_of(counts: csr_array, posts: np.ndarray) -> csr_array:
    """The share of each row's posts that hold each term."""
    return with_values(counts, counts.data / np.repeat(posts.astype(np.float32), np.diff(counts.indptr)))


def saturated(shares: csr_array) -> csr_array:
    """Levels off, so that neither a hashtag's own words nor one repeated template drown the rest."""
    return with_values(shares, shares.data / (shares.data + np.float32(HALF_WEIGHT_SHARE)))
