"""What `compare`, `related` and `cluster` ask of a measure.

A new measure implements `across`, `between` and `candidates`, which take rows of the graph. The methods
that take a `Query` also accept hashtags that are not in the corpus.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from math import sqrt

import numpy as np

from tagsense.base.linalg import largest
from tagsense.graph.graph import Graph
from tagsense.meaning.query import Query

STRONG, WEAK, UNRELATED, UNKNOWN = "strongly related", "weakly related", "not related", "unknown"
AWAY_WEIGHT = 0.5  # a guess, in the range usual for Rocchio's negative feedback
CANDIDATES_PER_SEED = 300


class Measure(ABC):
    tau: float
    """The score from which two hashtags are related: for the paper's measures, that of its Table 1."""
    evidence = "entity in enough of its posts"
    """What a hashtag must have for the measure to know it."""
    unseen = "left out"
    """What becomes of a hashtag that is not in the corpus."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @abstractmethod
    def across(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The score of every row with every column, from 0 to 1."""

    @abstractmethod
    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The score of each pair."""

    @abstractmethod
    def candidates(self, row: int, n: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows among which the `n` nearest are to be found, and their scores."""

    @cached_property
    def knows(self) -> np.ndarray:
        """Which hashtags the measure has evidence for."""
        return np.diff(self.graph.weights.indptr) > 0

    def nearest(self, row: int, n: int) -> tuple[np.ndarray, np.ndarray]:
        """Up to `n` other rows and their scores, highest first."""
        return self._best(*self.candidates(row, n), n, np.array([row]))

    def nearest_many(self, rows: np.ndarray, n: int) -> list[tuple[np.ndarray, np.ndarray]]:
        return [self.nearest(row, n) for row in rows]

    def verdicts(self, first: np.ndarray, second: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """A strong pair is past the geometric mean of tau and 1."""
        return verdicts(scores >= self.tau, scores >= sqrt(self.tau))

    def known(self, tags: Query) -> np.ndarray:
        return tags.in_corpus & self.knows[tags.rows]

    def dense_vectors(self, tags: Query) -> np.ndarray | None:
        """Unit rows that k-means can cluster, or None for a measure that gives only scores."""
        return None

    def pair_scores(self, first: Query, second: Query) -> np.ndarray:
        """The score of each pair, or NaN where the measure has no evidence for one of the two."""
        known = self.known(first) & self.known(second)
        scores = np.full(len(known), np.nan)
        scores[known] = self.between(first.rows[known], second.rows[known])
        return scores

    def similarities(self, tags: Query) -> np.ndarray:
        """The score of each hashtag with each, or 0 where the measure has no evidence."""
        known = self.known(tags)
        return (self.across(tags.rows, tags.rows) * np.outer(known, known)).astype(np.float32)

    def related(self, tags: Query, seeds: int, n: int) -> tuple[np.ndarray, np.ndarray]:
        """As `nearest`, for the rows near the first `seeds` of `tags` and far from the others."""
        for tag in tags.written.filter(~tags.in_corpus):
            raise self.graph.unknown(tag)
        if len(tags.rows) == 1:
            return self.nearest(tags.rows[0], n)
        count = max(n, CANDIDATES_PER_SEED)
        rows = np.unique(np.concatenate([self.nearest(row, count)[0] for row in tags.rows[:seeds]]))
        return self._best(rows, rocchio(self.across(rows, tags.rows), seeds), n, tags.rows)

    def _best(
        self, rows: np.ndarray, scores: np.ndarray, n: int, asked: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        kept = np.flatnonzero((scores > 0) & ~np.isin(rows, asked))
        best = kept[largest(scores[kept], n)]
        return rows[best], scores[best]


def rocchio(scores: np.ndarray, seeds: int) -> np.ndarray:
    """Each row's mean score with the first `seeds` columns, less a share of its best with any other."""
    return scores[:, :seeds].mean(axis=1) - AWAY_WEIGHT * scores[:, seeds:].max(axis=1, initial=0)


def verdicts(related: np.ndarray, strongly: np.ndarray) -> np.ndarray:
    return np.select([related & strongly, related], [STRONG, WEAK], UNRELATED)
