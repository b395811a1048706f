"""TopkPairs: the mean of the k strongest links between two hashtags' entities."""

import numpy as np
from scipy.sparse import csr_array

from tagsense.base.workers import Workers
from tagsense.meaning.measures.cosines import Reranked


class TopkPairs(Reranked):
    tau = 0.62

    def across(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if len(columns) < len(rows):
            return self.across(columns, rows).T
        with Workers() as workers:
            scores = list(workers.map(lambda row: self._scores(row, columns), rows))
        return np.array(scores).reshape(len(rows), len(columns))

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        sizes = np.diff(self.graph.weights.indptr)
        swapped = sizes[first] > sizes[second]  # the cost is that of the first one's entities
        pairs = zip(np.where(swapped, second, first), np.where(swapped, first, second), strict=True)
        with Workers() as workers:
            return np.array(list(workers.map(lambda pair: self._scores(pair[0], [pair[1]])[0], pairs)))

    def _scores(self, row: int, others: np.ndarray | list[int]) -> list[float]:
        own = self._entities(row)
        links: csr_array = self.graph.entity_entity[own].T.tocsr()
        scores = []
        for other in map(self._entities, others):
            same = np.ones(len(np.intersect1d(own, other, assume_unique=True)))
            scores.append(topk_pairs(np.concatenate([same, links[other].data]), max(len(own), len(other))))
        return scores

    def _entities(self, row: int) -> np.ndarray:
        weights = self.graph.weights
        return weights.indices[weights.indptr[row] : weights.indptr[row + 1]]


def topk_pairs(relatedness: np.ndarray, k: int) -> float:
    """Pairs of entities with no edge count as 0."""
    strongest = np.partition(relatedness, -k)[-k:] if len(relatedness) > k else relatedness
    return float(strongest.sum() / max(k, 1))
