"""The fused score of two hashtags, and its calibration on the corpus's own pairs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from tagsense.embedding.projection import SMOOTHED_DIMENSIONS, WHITENED_DIMENSIONS, Projection
from tagsense.graph.graph import Graph

RELATED = 0.4
"""The score from which two hashtags count as related."""
STRONGLY_RELATED = 0.6

# For a small corpus, chosen on the twin test; and for a vast one, on the labelled hashtags' tuning half.
# A small corpus is on one subject, and smoothing would blur what tells its hashtags apart.
SMOOTHED_WEIGHT = (0.04, 0.43)
WHITENED_WEIGHT = (0.3, 0.33)
TFIDF_WEIGHT = (0.66, 0.24)
DATE_BOOST = (2.5, 0.1)
OVERLAP_DISCOUNT = (0.6, 0.3)
SIZE_DISCOUNT = (0.05, 0.0)  # an exponent
FEW_POSTS = 20  # a guess: up to about so many, a hashtag is not discounted for its size
WELL_USED_TAGS = (1_000, 10_000)  # with ten posts, up to which a corpus is small and from which it is vast

# Chosen so that about 1% of the pairs from different policy topics count as related, in English and French.
RELATED_DEVIATIONS = 3.0
LEAST_RELATED = 0.11


@dataclass(frozen=True)
class Vectors:
    """All that the score reads of some hashtags, a row each."""

    rows: np.ndarray
    """Their rows in the graph, or -1."""
    dense: np.ndarray
    cells: np.ndarray
    """The nearest centroid."""
    tfidf: csr_array
    commonness: np.ndarray
    """The cosine of `tfidf` with the corpus's mean, which is high for a hashtag used with any words."""
    dates: csr_array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, places: np.ndarray | slice) -> Vectors:
        return Vectors(*(getattr(self, field.name)[places] for field in fields(self)))

    @classmethod
    def stack(cls, parts: Sequence[Vectors]) -> Vectors:
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(
            *(
                sparse.vstack(each, "csr") if sparse.issparse(each[0]) else np.concatenate(each)
                for each in columns
            )
        )

    @cached_property
    def inverted(self) -> tuple[csr_array, csr_array]:
        """`tfidf` and `dates` as inverted indexes."""
        return self.tfidf.T.tocsr(), self.dates.T.tocsr()


@dataclass(frozen=True)
class Similarity:
    dense_weights: np.ndarray
    """For each dimension."""
    weights: np.ndarray
    """`TFIDF_WEIGHT`, `DATE_BOOST`, `OVERLAP_DISCOUNT` and `SIZE_DISCOUNT` for this corpus."""
    thresholds: np.ndarray
    """The raw similarities that score `RELATED` and `STRONGLY_RELATED`."""

    @classmethod
    def fit(cls, graph: Graph, projection: Projection, sample: Vectors) -> Similarity:
        """Most pairs of hashtags are unrelated, so those of `sample` show how high such a pair can score."""
        well_used = max(int((graph.hashtags["posts"] >= 10).sum()), 1)
        size = np.interp(np.log(well_used), np.log(WELL_USED_TAGS), (0, 1)) ** 2
        settings = [SMOOTHED_WEIGHT, WHITENED_WEIGHT, TFIDF_WEIGHT]
        settings += [DATE_BOOST, OVERLAP_DISCOUNT, SIZE_DISCOUNT]
        weights = (np.array(settings) @ [1 - size, size]).astype(np.float32)
        in_vectors = projection.output_weights / projection.output_weights.sum()
        dense = np.repeat(weights[:2] / in_vectors, [SMOOTHED_DIMENSIONS, WHITENED_DIMENSIONS])
        raw = cls(dense.astype(np.float32), weights[2:], np.zeros(2))
        pairs = raw.raw_across(graph, sample, sample)[np.triu_indices(len(sample), 1)]
        return replace(raw, thresholds=thresholds(pairs, len(sample)))

    def across(self, graph: Graph, first: Vectors, second: Vectors) -> np.ndarray:
        """The score of each of `first` with each of `second`."""
        return self._scaled(self.raw_across(graph, first, second), first.rows[:, None], second.rows)

    def between(self, graph: Graph, first: Vectors, second: Vectors) -> np.ndarray:
        """The score of each pair."""
        if not len(first):
            return np.zeros(0, np.float32)
        raw = self._raw(
            dense=np.einsum("ij,j,ij->i", first.dense, self.dense_weights, second.dense),
            tfidf=(first.tfidf * second.tfidf).sum(axis=1) - first.commonness * second.commonness,
            dates=(first.dates * second.dates).sum(axis=1),
            overlap=graph.tag_tag[first.rows, second.rows] * _scales(graph, first) * _scales(graph, second),
        )
        raw *= self._size_factors(graph, first) * self._size_factors(graph, second)
        return self._scaled(raw, first.rows, second.rows)

    def raw_across(self, graph: Graph, first: Vectors, second: Vectors) -> np.ndarray:
        tfidf, dates = second.inverted
        together = graph.tag_tag[first.rows][:, second.rows].astype(np.float32).toarray()
        return np.outer(self._size_factors(graph, first), self._size_factors(graph, second)) * self._raw(
            dense=(first.dense * self.dense_weights) @ second.dense.T,
            tfidf=(first.tfidf @ tfidf).toarray() - np.outer(first.commonness, second.commonness),
            dates=(first.dates @ dates).toarray(),
            overlap=together * np.outer(_scales(graph, first), _scales(graph, second)),
        )

    def _raw(
        self, dense: np.ndarray, tfidf: np.ndarray, dates: np.ndarray, overlap: np.ndarray
    ) -> np.ndarray:
        """Dates only multiply, so a shared day alone relates nothing.

        Hashtags in the same posts have the same words whatever they mean, so their overlap is discounted.
        """
        tfidf_weight, date_boost, overlap_discount, _ = self.weights
        return (dense + tfidf_weight * tfidf) * (1 + date_boost * dates) * (1 - overlap_discount * overlap)

    def _size_factors(self, graph: Graph, tags: Vectors) -> np.ndarray:
        """Many posts average out noise, so much-used hashtags are nearer to any other."""
        return (1 + _posts(graph, tags) / FEW_POSTS) ** -self.weights[3]

    def _scaled(self, raw: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        related, strongly = self.thresholds
        knots = 0, related, strongly, min(2 * strongly, (1 + strongly) / 2), 1, 2 + self.weights[1]
        scores = np.interp(raw, knots, (0, RELATED, STRONGLY_RELATED, 0.8, 0.95, 1)).astype(np.float32)
        scores[(first == second) & (first >= 0)] = 1
        return scores


def thresholds(pairs: np.ndarray, tags: int) -> np.ndarray:
    """From the median pair and the spread below it, which related pairs do not widen (an empirical null)."""
    low, median = np.quantile(pairs, [0.1587, 0.5]) if len(pairs) else (0, 0)
    # A handful of hashtags may well be all related.
    estimate = (median + RELATED_DEVIATIONS * (median - low)) * (1 - 1 / max(tags - 1, 1))
    related = float(np.clip(estimate, LEAST_RELATED, 0.6))
    return np.array([related, min(2 * related, related + (1 - related) / 3)])


def _scales(graph: Graph, tags: Vectors) -> np.ndarray:
    """Times these, two hashtags' posts in common become the cosine of their sets of posts."""
    return (tags.rows >= 0) / np.sqrt(_posts(graph, tags).clip(1))


def _posts(graph: Graph, tags: Vectors) -> np.ndarray:
    return (graph.hashtags["posts"].to_numpy()[tags.rows] * (tags.rows >= 0)).astype(np.float32)
