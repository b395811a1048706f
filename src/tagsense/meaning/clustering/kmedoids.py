"""k-medoids over any similarity matrix, as in Ferragina et al., section 7.1."""

import numpy as np

# Guesses.
RESTARTS = 20
MAX_ROUNDS = 50


def kmedoids(similarities: np.ndarray, k: int, seed: int = 0, restarts: int = RESTARTS) -> np.ndarray:
    """The medoids' rows, from the run whose items are most like their medoids."""
    random = np.random.default_rng(seed)
    runs = (_improve(similarities, _spread(similarities, k, random)) for _ in range(restarts))
    return max(runs, key=lambda medoids: float(similarities[:, medoids].max(axis=1).sum()))


def _spread(similarities: np.ndarray, k: int, random: np.random.Generator) -> np.ndarray:
    """Starts that are likely to lie far apart, as in k-means++."""
    medoids, distances = [], np.ones(len(similarities))
    for _ in range(k):
        medoids.append(random.choice(len(distances), p=distances / distances.sum()))
        distances = np.minimum(distances, np.square(1.0 - similarities[medoids[-1]]) + 1e-9)
        distances[medoids] = 0
    return np.array(medoids)


def _improve(similarities: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    """Swap each medoid for the item that serves best in its place, until no swap helps (PAM)."""
    for _ in range(MAX_ROUNDS):
        before = medoids.copy()
        for place in range(len(medoids)):
            others = np.delete(medoids, place)
            served = similarities[others].max(axis=0, initial=0)
            totals = np.maximum(similarities, served).sum(axis=1)
            totals[others] = -1
            if totals.max() > totals[medoids[place]]:
                medoids[place] = totals.argmax()
        if np.array_equal(before, medoids):
            break
    return medoids
