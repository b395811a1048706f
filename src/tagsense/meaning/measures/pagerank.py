"""CosPPR: the cosine of two hashtags' Personalized PageRank vectors over the entity graph."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from tagsense.base.arrays import in_blocks
from tagsense.base.cache import Arrays
from tagsense.base.compiled import lean_kernel
from tagsense.base.linalg import unit
from tagsense.base.workers import Workers
from tagsense.meaning.measures.cosines import Reranked

TELEPORT, ITERATIONS = 0.15, 10  # the paper's
TILE = 2048  # entities whose ranks stay in the processor's cache
WALKS = 128  # walked side by side, so that each edge is read once for all of them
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
        for pairs in filter(len, in_blocks(np.flatnonzero(self.knows[first] & self.knows[second]), HELD)):
            rows, places = np.unique([first[pairs], second[pairs]], return_inverse=True)
            vectors = [vector for block in self._vectors(rows) for vector in block]
            scores[pairs] = [vectors[a] @ vectors[b] for a, b in places.reshape(2, -1).T]
        return scores.clip(0, 1)

    def _vectors(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        """Unit rows, with the entities in the order of `_steps`."""
        weights, steps = self.graph.weights, self._steps

        def walk(block: np.ndarray) -> np.ndarray:
            return unit(personalized_pagerank(weights[block][:, steps["order"]], steps))

        with Workers() as workers:
            yield from workers.map(walk, in_blocks(rows, WALKS))

    @cached_property
    def _steps(self) -> Arrays:
        return self.graph.cached("pagerank-steps", lambda: walk_steps(self.graph.relatedness))


def personalized_pagerank(weights: csr_array, steps: Arrays) -> np.ndarray:
    """One row a hashtag, for up to `WALKS` of them."""
    count, entities = weights.shape
    edges = weights.tocoo()
    places, prior = (edges.col, edges.row), edges.data / weights.sum(axis=1)[edges.row]
    rank, before = _aligned_zeros(entities), _aligned_zeros(entities)
    rank[places] = prior
    for _ in range(ITERATIONS):
        rank, before = before, rank
        rank[:] = 0
        rank[places] = TELEPORT * prior
        _step(steps["indptr"], steps["indices"], steps["data"], before.ravel(), rank.ravel())
    return np.ascontiguousarray(rank[:, :count].T)


def walk_steps(edges: csr_array) -> Arrays:
    """The probability of each step: rel over its source's out-degree, if the walk does not teleport.

    Busy entities come first, and sources are taken a tile at a time, so that they stay in the cache.
    """
    degrees = np.diff(edges.indptr)
    order = np.argsort(-degrees, kind="stable")
    onward = ((1 - TELEPORT) / np.maximum(degrees[order], 1)).astype(np.float32)
    found, size = edges[order][:, order].tocoo(), len(order)
    rows = found.col // TILE * size + found.row
    tiles = csr_array((found.data * onward[found.col], (rows, found.col)), ((size // TILE + 1) * size, size))
    return {"order": order, "indptr": tiles.indptr, "indices": tiles.indices, "data": tiles.data}


def _aligned_zeros(entities: int) -> np.ndarray:
    """Rows that start on a cache line."""
    room = np.zeros((entities + 1) * WALKS, np.float32)
    skipped = -room.ctypes.data % 64 // room.itemsize
    return room[skipped : skipped + entities * WALKS].reshape(entities, WALKS)


@lean_kernel
def _step(
    offsets: np.ndarray, sources: np.ndarray, probabilities: np.ndarray, before: np.ndarray, rank: np.ndarray
) -> None:
    """rank += P before, four edges at a time: several times quicker than SciPy's product."""
    width, entities = np.uint64(WALKS), len(rank) // WALKS
    for row in range(len(offsets) - 1):
        edge, end = offsets[row], offsets[row + 1]
        to = np.uint64(row % entities) * width
        while edge + 4 <= end:
            a, b = np.uint64(sources[edge]) * width, np.uint64(sources[edge + 1]) * width
            c, d = np.uint64(sources[edge + 2]) * width, np.uint64(sources[edge + 3]) * width
            pa, pb = probabilities[edge], probabilities[edge + 1]
            pc, pd = probabilities[edge + 2], probabilities[edge + 3]
            for walk in range(width):
                arriving = pa * before[a + walk] + pb * before[b + walk]
                rank[to + walk] += arriving + (pc * before[c + walk] + pd * before[d + walk])
            edge += 4
        for last in range(edge, end):
            a, pa = np.uint64(sources[last]) * width, probabilities[last]
            for walk in range(width):
                rank[to + walk] += pa * before[a + walk]
