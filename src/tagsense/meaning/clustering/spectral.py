"""Regularised spectral clustering (Ng, Jordan and Weiss 2002; Qin and Rohe 2013).

k-means on the vectors themselves has many optima of about equal worth, so its result changes with the seed.
On the leading eigenvectors one optimum stands out.
"""

import numpy as np
from scipy.linalg import eigh

from tagsense.base.kmeans import kmeans
from tagsense.base.linalg import unit

# Chosen by the agreement between samples of the posts, on three English corpora.
POWER = 2  # of a similarity, so that near neighbours outweigh the many faint ones
# Chosen on the tuning labels: one broad subject may take up several of the first k eigenvectors.
SPARE_VECTORS = 2
# Guesses at how many clusters one can read: at least half the square root of the items, but no more than
# this, and then up to a few more.
HIGHEST_MINIMUM, EXTRA_CLUSTERS = 12, 6


class Spectrum:
    """The leading eigenvectors of a weighted similarity graph.

    Args:
        similarities: Of each item with each.
        weights: How much each item counts.
        k: The number of clusters. By default, the one after which the eigenvalues fall most.
    """

    def __init__(self, similarities: np.ndarray, weights: np.ndarray, k: int | None) -> None:
        count = len(similarities)
        affinities = similarities.clip(0) ** POWER
        # An item counts for itself as its nearest neighbour does: more would make each a cluster.
        np.fill_diagonal(affinities, 0)
        np.fill_diagonal(affinities, affinities.max(axis=1).clip(1e-3))
        # The mean degree is added so that a few items that are alike and isolated take no cluster.
        degrees = affinities @ weights
        scales = np.sqrt(weights / (degrees + degrees.mean() + 1e-9)).astype(np.float32)
        fewest = int(np.clip(np.sqrt(count) / 2, 2, HIGHEST_MINIMUM))
        most = min(fewest + EXTRA_CLUSTERS, int(np.sqrt(2 * count)))
        wanted = min((k or most) + SPARE_VECTORS, count)
        values, vectors = eigh(
            affinities * np.outer(scales, scales), subset_by_index=(count - wanted, count - 1)
        )
        self._values, self._vectors = values[::-1].clip(1e-6), vectors[:, ::-1]
        self.k = k or _largest_gap(self._values[: most + 1], fewest)

    def labels(self, seed: int) -> np.ndarray:
        embedded = unit((self._vectors * self._values)[:, : self.k + SPARE_VECTORS])
        return kmeans(embedded, self.k, seed=seed, restarts=40).labels


def _largest_gap(values: np.ndarray, fewest: int) -> int:
    """The wider the gap, the less a change in the data can turn the eigenvectors before it (Davis-Kahan)."""
    falls = (1 - values[1:] / values[:-1])[fewest - 1 :]
    return fewest + int(falls.argmax()) if len(falls) else 1
