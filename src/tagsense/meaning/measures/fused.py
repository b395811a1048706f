"""The default measure, over the space that `analyze` fitted."""

from functools import cached_property

import numpy as np

from tagsense.embedding.space import RELATED, STRONGLY_RELATED, Space
from tagsense.meaning.measures.measure import Measure, rocchio, verdicts
from tagsense.meaning.query import Query


class Fused(Measure):
    tau = RELATED
    evidence = "word that can be read"
    unseen = "placed by its own words"

    def __init__(self, space: Space) -> None:
        super().__init__(space.graph)
        self.space = space

    @cached_property
    def knows(self) -> np.ndarray:
        return np.ones(len(self.space.vectors), bool)

    def across(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return (self.space.vectors[rows] @ self.space.vectors[columns].T).clip(0, 1)

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return self.space.scores(self.space.vectors[first], self.space.vectors[second])

    def candidates(self, row: int, n: int) -> tuple[np.ndarray, np.ndarray]:
        return self.space.nearest(self.space.vectors[row], n, row)

    def verdicts(self, first: np.ndarray, second: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return verdicts(scores >= RELATED, scores >= STRONGLY_RELATED)

    def known(self, tags: Query) -> np.ndarray:
        return tags.vectors(self.space).any(axis=1)

    def dense_vectors(self, tags: Query) -> np.ndarray:
        return tags.vectors(self.space)

    def pair_scores(self, first: Query, second: Query) -> np.ndarray:
        a, b = first.vectors(self.space), second.vectors(self.space)
        return np.where(a.any(axis=1) & b.any(axis=1), self.space.scores(a, b), np.nan).astype(np.float64)

    def similarities(self, tags: Query) -> np.ndarray:
        vectors = tags.vectors(self.space)
        return (vectors @ vectors.T).clip(0, 1)

    def related(self, tags: Query, seeds: int, n: int) -> tuple[np.ndarray, np.ndarray]:
        vectors = tags.vectors(self.space)
        count = n if len(vectors) == 1 else n + 300
        found = [
            self.space.nearest(vector, count, None if row < 0 else row)[0]
            for vector, row in zip(vectors[:seeds], tags.rows, strict=False)
        ]
        rows = np.unique(np.concatenate(found))
        return self._best(
            rows, rocchio((self.space.vectors[rows] @ vectors.T).clip(0, 1), seeds), n, tags.rows
        )
