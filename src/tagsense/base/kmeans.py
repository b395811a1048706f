"""Seeded spherical k-means: clusters of unit vectors under the cosine, with no n-by-n matrix."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tagsense.base.errors import TagsenseError

# Guesses.
_ROWS_PER_CLUSTER = 250  # the centres of a larger input are found on a sample of it
_MAX_ROUNDS = 50


@dataclass(frozen=True)
class Clusters:
    labels: np.ndarray  # the cluster of each vector; 0 is the largest
    centres: np.ndarray  # unit rows
    similarities: np.ndarray  # each vector's cosine with its own centre


def kmeans(vectors: np.ndarray, k: int, *, seed: int = 0, restarts: int = 20) -> Clusters:
    """The best of `restarts` runs. A cluster is empty only if vectors are repeated."""
    if not 1 <= k <= len(vectors):
        raise TagsenseError(f"cannot make {k} clusters of {len(vectors)} hashtags")
    random = np.random.default_rng(seed)
    rows = np.sort(random.permutation(len(vectors))[: k * _ROWS_PER_CLUSTER])
    sample = np.asarray(vectors[rows], np.float32)
    runs = (_lloyd(sample, _spread_centres(sample, k, random)) for _ in range(restarts))
    best = max(runs, key=lambda run: float(run.similarities.sum()))
    sizes = np.bincount(best.labels, minlength=k)
    return _assign(vectors, best.centres[np.argsort(-sizes, kind="stable")])


def _assign(vectors: np.ndarray, centres: np.ndarray) -> Clusters:
    cosines = vectors @ centres.T
    labels = cosines.argmax(axis=1)
    return Clusters(labels, centres, cosines[np.arange(len(labels)), labels])


def _spread_centres(vectors: np.ndarray, k: int, random: np.random.Generator) -> np.ndarray:
    """Greedy k-means++: of a few candidates, keep the one that lowers the total distance most."""
    chosen = [int(random.integers(len(vectors)))]
    distances = _distances(vectors, chosen)[0]
    for _ in range(k - 1):
        drawn = random.choice(len(vectors), 2 + int(np.log(k)), p=distances / distances.sum())
        after = np.minimum(distances, _distances(vectors, drawn))
        best = after.sum(axis=1).argmin()
        chosen.append(int(drawn[best]))
        distances = after[best]
    return vectors[chosen]


def _distances(vectors: np.ndarray, rows: np.ndarray | list[int]) -> np.ndarray:
    return np.maximum(1.0 - (vectors[rows] @ vectors.T).astype(np.float64), 1e-12)


def _lloyd(vectors: np.ndarray, centres: np.ndarray) -> Clusters:
    count = len(vectors)
    clusters = _assign(vectors, centres)
    for _ in range(_MAX_ROUNDS):
        members = (np.ones(count, np.float32), clusters.labels, np.arange(count + 1))
        sums = sparse.csc_array(members, shape=(len(centres), count)) @ vectors
        lengths = np.linalg.norm(sums, axis=1, keepdims=True)
        moved = _assign(vectors, np.divide(sums, lengths, clusters.centres.copy(), where=lengths > 0))
        if np.array_equal(moved.labels, clusters.labels):
            return moved
        clusters = moved
    return clusters
