"""What is fitted to a corpus, and how it places hashtags, posts and any other text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.counts import incidence
from tagsense.base.linalg import unit
from tagsense.embedding.encoders import OTHER_SCRIPT, STATIC, Encoder
from tagsense.embedding.languages import foreign_posts
from tagsense.embedding.projection import DIMENSIONS, SMOOTHED_DIMENSIONS, Projection
from tagsense.embedding.similarity import Vectors
from tagsense.embedding.terms import DATE_BINS, DAYS_PER_BIN, Terms, date_vectors
from tagsense.graph.graph import Graph
from tagsense.text.hashtags import fold_all

LSA_DIMENSIONS = 64
BATCH_ROWS = 2048
HALF_WEIGHT_SHARE = 0.25  # chosen on the labelled hashtags' tuning half


@dataclass(frozen=True)
class TermVectors:
    table: np.ndarray
    """For each term, its text vector and then its LSA vector. With no encoder, both are from LSA."""
    intercept: np.ndarray
    """Of the regression to a sentence encoder's vectors. Empty for any other kind of text vector."""

    def sums(self, terms: Terms, counts: csr_array, posts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The text vector and the LSA vector of each set of posts."""
        shares = shares_of(counts, posts)
        if not self.intercept.size:
            text, lsa = np.hsplit(saturated(shares) @ self.table, [-LSA_DIMENSIONS])
            return unit(text), lsa
        text, lsa = np.hsplit(shares @ self.table, [-LSA_DIMENSIONS])
        has_words = np.diff(counts.indptr)[:, None] > 0
        return (text / terms.post_lengths(shares)[:, None] + self.intercept) * has_words, lsa


@dataclass(frozen=True)
class Placed:
    vectors: Vectors
    text: np.ndarray
    """In the encoder's own coordinates, and in half precision."""


class Reader:
    """Reads one graph's hashtags and posts as terms, and as text vectors."""

    def __init__(self, graph: Graph, terms: Terms, encoder: str | None) -> None:
        self.graph, self.terms = graph, terms
        self._is_static = encoder == STATIC
        self.posts = graph.hashtags["posts"].to_numpy()
        self._word_terms = terms.of_words(graph.words["word"])
        self._entity_terms = terms.of_entities(graph.entities["entity"]) if len(terms.entities) else None
        self._foreign = foreign_posts(graph) if self._is_static else np.zeros(len(graph.posts), bool)
        self._other_script = np.zeros(len(terms), np.float32)
        self._other_script[: len(terms.words)] = terms.words.str.contains(OTHER_SCRIPT) & self._is_static

    def tag_counts(self, rows: np.ndarray) -> csr_array:
        parts = [(self.graph.tag_word[rows], self._word_terms)]
        if self._entity_terms is not None:
            parts.append((self.graph.tag_entity[rows], self._entity_terms))
        return self.terms.counts(self.posts[rows], *parts)

    def post_counts(self, rows: np.ndarray) -> csr_array:
        parts = [(self.graph.post_word[rows], self._word_terms)]
        if self._entity_terms is not None:
            parts.append((self.graph.post_entity[rows], self._entity_terms))
        return self.terms.counts(np.ones(len(rows)), *parts)

    def tag_sums(
        self, table: TermVectors, rows: np.ndarray, counts: csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        text, lsa = table.sums(self.terms, counts, self.posts[rows])
        if self._is_static:
            from tagsense.embedding.static import static_vectors

            unknown = np.flatnonzero(np.diff(counts.indptr) == 0)  # all their words are too rare to be terms
            text[unknown] = unit(static_vectors(self.graph.hashtags["hashtag"].gather(rows[unknown])))
        foreign = self.graph.tag_post[rows].astype(np.int32) @ self._foreign / self.posts[rows]
        return text * self._is_readable(counts, foreign), lsa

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
    terms: Terms
    table: TermVectors
    projection: Projection

    def place_tags(self, reader: Reader, rows: np.ndarray) -> Placed:
        counts = reader.tag_counts(rows)
        text, lsa = reader.tag_sums(self.table, rows, counts)
        dates = date_vectors(reader.graph.tag_post[rows], reader.graph.post_times)
        return self._placed(rows, counts, text, lsa, dates)

    def place_posts(self, reader: Reader, rows: np.ndarray) -> np.ndarray:
        """Dense vectors only."""
        counts = reader.post_counts(rows)
        return self._filled(self.projection(*reader.post_sums(self.table, rows, counts))[0], counts)

    def place_words(self, texts: Sequence[Sequence[str]], encoder: Encoder | None) -> Placed:
        """The encoder also reads the words that the corpus lacks."""
        words = fold_all(pl.Series([word for each in texts for word in each], dtype=pl.String))
        owners = np.repeat(np.arange(len(texts)), [len(each) for each in texts]).astype(np.int64)
        found = self.terms.of_words(words)
        counts = incidence(owners[found >= 0], found[found >= 0], (len(texts), len(self.terms)))
        counts = counts.astype(np.float32)
        text, lsa = self.table.sums(self.terms, counts, np.ones(len(texts)))
        if encoder is not None:
            text = encoder.encode([" ".join(dict.fromkeys(each)) for each in texts])
        no_dates = csr_array((len(texts), DATE_BINS * len(DAYS_PER_BIN)), dtype=np.float32)
        return self._placed(np.full(len(texts), -1), counts, text, lsa, no_dates)

    def _placed(
        self, rows: np.ndarray, counts: csr_array, text: np.ndarray, lsa: np.ndarray, dates: csr_array
    ) -> Placed:
        dense, cells = self.projection(text, lsa)
        tfidf = self.terms.tfidf(counts)
        vectors = Vectors(rows, self._filled(dense, counts), cells, tfidf, tfidf @ self.terms.mean, dates)
        return Placed(vectors, text.astype(np.float16))

    def _filled(self, dense: np.ndarray, counts: csr_array) -> np.ndarray:
        """A row with no text vector gets a random projection of its TF-IDF, which keeps cosines roughly."""
        empty = np.flatnonzero(~dense.any(axis=1))
        if len(empty):
            tfidf = self.terms.tfidf(counts[empty])
            dense[empty, SMOOTHED_DIMENSIONS:] = unit((tfidf @ self._count_sketch).toarray())
        return dense

    @cached_property
    def _count_sketch(self) -> csr_array:
        """Sends each feature to a few random dimensions, with random signs."""
        random, size, each = np.random.default_rng(0), len(self.terms.weights), 4
        columns = random.integers(DIMENSIONS - SMOOTHED_DIMENSIONS, size=size * each)
        signs = random.choice(np.array([-1, 1], np.float32), size * each)
        return csr_array(
            (signs, columns, np.arange(size + 1) * each), (size, DIMENSIONS - SMOOTHED_DIMENSIONS)
        )


def shares_of(counts: csr_array, posts: np.ndarray) -> csr_array:
    """The share of each row's posts that hold each term."""
    shares = counts.data / np.repeat(posts.astype(np.float32), np.diff(counts.indptr))
    return csr_array((shares, counts.indices, counts.indptr), counts.shape)


def saturated(shares: csr_array) -> csr_array:
    """Levels off, so that neither a hashtag's own words nor one repeated template drown the rest."""
    return csr_array(
        (shares.data / (shares.data + np.float32(HALF_WEIGHT_SHARE)), shares.indices, shares.indptr),
        shares.shape,
    )
