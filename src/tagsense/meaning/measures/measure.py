"""What `compare`, `related` and `cluster` ask of a measure. Hashtags are rows of the graph."""

from abc import ABC, abstractmethod
from functools import cached_property
from math import sqrt

import numpy as np

from tagsense.base.linalg import largest
from tagsense.graph.graph import Graph

STRONG, WEAK, UNRELATED, UNKNOWN = "strongly related", "weakly related", "not related", "unknown"


class Measure(ABC):
    tau: float
    """The score from which two hashtags are related: that of the paper's Table 1."""
    evidence = "entity in enough of its posts"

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
        """Which hashtags the measure has anything to go on for."""
        return np.diff(self.graph.weights.indptr) > 0

    def nearest(self, row: int, n: int) -> tuple[np.ndarray, np.ndarray]:
        rows, scores = self.candidates(row, n)
        kept = np.flatnonzero((scores > 0) & (rows != row))
        best = kept[largest(scores[kept], n)]
        return rows[best], scores[best]

    def verdicts(self, first: np.ndarray, second: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """A strong pair is past the geometric middle of tau and 1."""
        return verdicts(scores >= self.tau, scores >= sqrt(self.tau))


def verdicts(related: np.ndarray, strongly: np.ndarray) -> np.ndarray:
    return np.select([related & strongly, related], [STRONG, WEAK], UNRELATED)
