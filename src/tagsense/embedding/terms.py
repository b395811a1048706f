"""The words and entities that describe a hashtag, and its sparse vectors: TF-IDF, and dates."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse import csr_array

from tagsense.base.arrays import offsets_of, rows_in_sorted, runs_of
from tagsense.base.counts import incidence, masked, row_numbers, with_values
from tagsense.base.linalg import PRIOR_ROWS, largest, unit
from tagsense.graph.graph import Graph
from tagsense.text.frequencies import zipf
from tagsense.text.languages import main_languages
from tagsense.text.normalize import fold_all, strip_accents_all

# Bounds on time and memory.
MAX_WORDS = 60_000
MAX_ENTITIES = 20_000
IDF_TAGS = 4_000
LEAST_SHARE = 0.003  # of a hashtag's posts, for a term to count
LEAST_WEIGHT = 0.025  # in a sparse unit vector

# Chosen on the twin test.
STEM_LETTERS = 4
TF_EXPONENT = 0.6
DAYS_PER_BIN = (1, 16)
HALF_DATED_POSTS = 100

HALF_WEIGHT_ZIPF = 5.5  # a guess: about where a language's function words start
DATE_BINS = 8192  # for each width; later dates wrap around


@dataclass(frozen=True)
class TermIndex:
    """The commonest words, and then the commonest entities. Each word has two features: itself and its stem.

    A stem is a word's first letters, which joins its inflections in any language at no cost.
    """

    text: np.ndarray
    """The sorted words in UTF-8, one a line."""
    entities: np.ndarray
    """Their numbers in the knowledge base."""
    stems: np.ndarray
    weights: np.ndarray
    """Of each feature: its inverse document frequency, lowered for function words."""
    mean: np.ndarray
    """The direction of the hashtags' mean TF-IDF vector, shortened if they are few."""

    @classmethod
    def fit(cls, graph: Graph, core: np.ndarray, *, with_entities: bool) -> TermIndex:
        """Each hashtag in `core` counts as a document."""
        core = core[:: max(len(core) // IDF_TAGS, 1)]
        columns = commonest(graph.words, MAX_WORDS)
        words = graph.words["word"].gather(columns)
        stems = (
            strip_accents_all(words).str.slice(0, STEM_LETTERS).rank("dense").to_numpy().astype(np.int32) - 1
        )
        features = _features(stems)
        counts = frequent(graph.tag_word[core][:, columns], graph.hashtags["posts"].to_numpy()[core])
        counts = counts @ features
        documents = np.bincount(counts.indices, minlength=features.shape[1])
        content = content_weights(words, main_languages(graph.manifest.languages))
        posts = graph.words["posts"].to_numpy()[columns]
        weights = (
            np.log((len(core) + 1) / (documents + 0.5)) * (content * posts @ features) / (posts @ features)
        )
        described = graph.entities.filter(
            pl.col("description").is_not_null() | (pl.col("categories").list.len() > 0)
        )
        entities = described["entity"].gather(commonest(described, MAX_ENTITIES * with_entities))
        text = np.frombuffer("\n".join(words).encode(), np.uint8)
        weights = weights.astype(np.float32)
        mean = unit(_tfidf(counts, weights).sum(axis=0)) * np.sqrt(len(core) / (len(core) + PRIOR_ROWS))
        return cls(text, entities.to_numpy(), stems, weights, mean.astype(np.float32))

    @cached_property
    def words(self) -> pl.Series:
        return pl.Series("word", self.text.tobytes().decode().splitlines(), pl.String)

    @cached_property
    def features(self) -> csr_array:
        """Words by features."""
        return _features(self.stems)

    @cached_property
    def _term_features(self) -> csr_array:
        no_features = csr_array((len(self.entities), len(self.weights)), dtype=np.float32)
        return sparse.vstack([self.features, no_features], format="csr")

    def __len__(self) -> int:
        return len(self.stems) + len(self.entities)

    def of_words(self, words: pl.Series) -> np.ndarray:
        """Each word's term, or -1."""
        return rows_in_sorted(self.words, words).astype(np.int32)

    def of_entities(self, entities: pl.Series) -> np.ndarray:
        rows = rows_in_sorted(pl.Series(self.entities), entities)
        return np.where(rows < 0, -1, rows + len(self.stems)).astype(np.int32)

    def in_lists(self, lists: pl.Series) -> csr_array:
        """Which terms each list of words holds."""
        found = self.of_words(fold_all(lists.explode(empty_as_null=False).fill_null("")))
        owners = runs_of(offsets_of(lists.list.len().to_numpy()))
        return incidence(owners[found >= 0], found[found >= 0], (len(lists), len(self))).astype(np.float32)

    def renumbered(self, counts: csr_array, terms: np.ndarray) -> csr_array:
        """The same rows by terms, given the term of each column. A column whose term is -1 is dropped."""
        found = terms[counts.indices]
        return _only(
            csr_array((counts.data, found.clip(0), counts.indptr), (counts.shape[0], len(self))), found >= 0
        )

    def tfidf(self, counts: csr_array) -> csr_array:
        """Sublinear TF-IDF, by features."""
        return _tfidf(counts @ self._term_features, self.weights)

    def post_lengths(self, shares: csr_array) -> np.ndarray:
        """The length of a post's weighted features; for a set of posts, the root mean square."""
        return np.sqrt(shares @ (self.features @ np.square(self.weights))).clip(1e-6)


def date_vectors(tag_post: csr_array, post_times: np.ndarray) -> csr_array:
    """When each hashtag was used. A post is shared between its two nearest bins, at each width."""
    times = post_times[tag_post.indices]
    dated = ~np.isnat(times)
    tags, days = row_numbers(tag_post)[dated], times[dated].astype("datetime64[m]").astype(np.int64) / 1440
    blocks = []
    for width in DAYS_PER_BIN:
        bins, past = np.divmod(days / width, 1)
        places = np.tile(tags, 2), (np.concatenate([bins, bins + 1]) % DATE_BINS).astype(np.int32)
        shares = np.concatenate([1 - past, past]).astype(np.float32)
        blocks.append(_pruned_unit(csr_array((shares, places), (tag_post.shape[0], DATE_BINS)).sqrt()))
    # A hashtag with many posts has dates in common with most others.
    scales = np.sqrt(HALF_DATED_POSTS / (HALF_DATED_POSTS + np.diff(tag_post.indptr)) / len(blocks))
    both = sparse.hstack(blocks, format="csr")
    both.data *= np.repeat(scales, np.diff(both.indptr))
    return both


def content_weights(words: pl.Series, languages: list[str]) -> np.ndarray:
    """Near 0 for function words such as "the" and "les", which a small corpus cannot tell by itself."""
    commonness = np.max([zipf(words, lang) for lang in languages], axis=0)
    return 1 / (1 + 10 ** (commonness - HALF_WEIGHT_ZIPF))


def commonest(table: pl.DataFrame, count: int) -> np.ndarray:
    """The rows with the most posts, in the table's order."""
    return np.sort(largest(table["posts"].to_numpy().astype(np.int64), count))


def _features(stems: np.ndarray) -> csr_array:
    words = np.arange(len(stems))
    columns = np.concatenate([words, len(words) + stems])
    return incidence(np.tile(words, 2), columns, (len(words), columns.max(initial=-1) + 1)).astype(np.float32)


def _tfidf(counts: csr_array, weights: np.ndarray) -> csr_array:
    return _pruned_unit(with_values(counts, counts.data**TF_EXPONENT * weights[counts.indices]))


def frequent(counts: csr_array, posts: np.ndarray) -> csr_array:
    """Without the terms that are in very few of a row's posts."""
    floor = np.repeat((LEAST_SHARE * posts).astype(np.float32), np.diff(counts.indptr))
    return _only(counts, counts.data > floor)


def _pruned_unit(vectors: csr_array) -> csr_array:
    squares = with_values(vectors, np.square(vectors.data))
    vectors.data /= np.repeat(np.sqrt(squares.sum(axis=1)).clip(1e-9), np.diff(vectors.indptr))
    return _only(vectors, vectors.data >= LEAST_WEIGHT)


def _only(matrix: csr_array, kept: np.ndarray) -> csr_array:
    """`masked`, in float32."""
    matrix = masked(matrix, kept)
    return with_values(matrix, matrix.data.astype(np.float32, copy=False))
