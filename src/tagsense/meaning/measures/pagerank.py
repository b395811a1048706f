"""CosPPR: the cosine of two hashtags' Personalized PageRank vectors over the entity graph."""

from collections.abc import Iterator

import numpy as np

from tagsense.base.compiled import kernel
from tagsense.base.workers import Workers
from tagsense.graph.graph import Graph
from tagsense.meaning.fused.algebra import unit
from tagsense.meaning.measures.cosines import in_blocks
from tagsense.meaning.measures.reranked import Reranked

TELEPORT = 0.15
ITERATIONS = 10
WALKS = 64  # walked side by side, so that each edge is read once for all of them
HELD = 1024  # hashtags whose vectors are held at once


class CosPPR(Reranked):
    tau = 0.06

    def across(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if len(rows) < len(columns):
            return self.across(columns, rows).T
        if not len(columns):
            return np.zeros((len(rows), 0))
        targets = np.vstack(list(self._vectors(columns)))
        blocks = [targets] if np.array_equal(rows, columns) else self._vectors(rows)
        return np.vstack([block @ targets.T for block in blocks]).clip(0, 1)

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        scores = np.zeros(len(first))
        for pairs in in_blocks(np.flatnonzero(self.knows[first] & self.knows[second]), HELD):
            rows, places = np.unique([first[pairs], second[pairs]], return_inverse=True)
            vectors = [vector for block in self._vectors(rows) for vector in block]
            scores[pairs] = [vectors[a] @ vectors[b] for a, b in places.reshape(2, -1).T]
        return scores.clip(0, 1)

    def _vectors(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        with Workers() as workers:
            yield from workers.map(
                lambda block: unit(personalized_pagerank(self.graph, block)), in_blocks(rows, WALKS)
            )


def personalized_pagerank(graph: Graph, rows: np.ndarray) -> np.ndarray:
    """One row a hashtag, for up to `WALKS` of them. An edge weighs rel over its source's out-degree."""
    edges = graph.entity_entity
    prior = np.zeros((edges.shape[0], WALKS), np.float32)
    prior[:, : len(rows)] = graph.weights[rows].T.toarray()
    prior /= np.maximum(prior.sum(axis=0), 1)
    onward = ((1 - TELEPORT) / np.maximum(np.diff(edges.indptr), 1)).astype(np.float32)[:, None]
    rank = prior
    for _ in range(ITERATIONS if len(rows) else 0):
        leaving, rank = rank * onward, TELEPORT * prior
        _spread(edges.indptr, edges.indices, edges.data, leaving.ravel(), rank.ravel())
    return np.ascontiguousarray(rank[:, : len(rows)].T)


@kernel
def _spread(
    offsets: np.ndarray, sources: np.ndarray, weights: np.ndarray, leaving: np.ndarray, rank: np.ndarray
) -> None:
    """rank += R leaving, for `WALKS` columns: several times quicker than SciPy's product."""
    arriving = np.empty(WALKS, np.float32)
    for entity in range(len(offsets) - 1):
        for walk in range(WALKS):
            arriving[walk] = 0
        for edge in range(offsets[entity], offsets[entity + 1]):
            source, weight = np.uint64(sources[edge]) * np.uint64(WALKS), weights[edge]
            for walk in range(WALKS):
                arriving[walk] += weight * leaving[source + np.uint64(walk)]
        for walk in range(WALKS):
            rank[entity * WALKS + walk] += arriving[walk]
