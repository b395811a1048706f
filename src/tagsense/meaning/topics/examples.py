"""What labelled hashtags say about the others."""

import numpy as np

from tagsense.base.linalg import softmax, unit

FEATURES = ("bias", "ridge", "centroid", "self_trained")

# Chosen on the tuning labels.
RIDGE_PENALTY = 0.5
_SELF_TRAINING_SCALE, _SELF_TRAINING_COSINE = 12, 0.3


class ExampleEvidence:
    """Ridge regression, the examples' centroids, and the centroids of the hashtags nearest to those.

    Args:
        vectors: A unit vector for each example.
        members: Examples by topics: 1 for each one's topic. One that fits no topic has a row of zeros.
        corpus: The vectors of the corpus's typical hashtags.
    """

    def __init__(self, vectors: np.ndarray, members: np.ndarray, corpus: np.ndarray) -> None:
        self._vectors, self._members = vectors.astype(np.float64), members
        self._solver = ridge_solver(self._vectors)
        self._sums = members.T @ self._vectors
        self._ridge, self._centroids = self._solver @ members, unit(self._sums).T
        cosines = np.column_stack([corpus @ self._centroids, np.full(len(corpus), _SELF_TRAINING_COSINE)])
        nearest = softmax(_SELF_TRAINING_SCALE * cosines)[:, :-1]
        self._self_trained = unit(self._sums + nearest.T @ corpus).T

    def features(self, vectors: np.ndarray) -> np.ndarray:
        """Hashtags by topics by `FEATURES`."""
        vectors = vectors.astype(np.float64)
        scores = [vectors @ each for each in (self._ridge, self._centroids, self._self_trained)]
        return np.stack([np.ones_like(scores[0]), *scores], axis=-1)

    def leave_one_out(self) -> np.ndarray:
        """Each example's features from the other examples. Self-training is not repeated without it."""
        features, members = self.features(self._vectors), self._members
        leverage = np.einsum("ij,ji->i", self._vectors, self._solver)[:, None]
        features[..., 1] = (features[..., 1] - leverage * members) / (1 - leverage)
        examples, topics = members.nonzero()
        own = self._vectors[examples]
        features[examples, topics, 2] = (own * unit(self._sums[topics] - own)).sum(axis=1)
        return features


def ridge_solver(vectors: np.ndarray, penalty: float = RIDGE_PENALTY) -> np.ndarray:
    """The matrix that turns targets for these vectors into the coefficients of a ridge regression."""
    return np.linalg.solve(vectors.T @ vectors + penalty * np.eye(vectors.shape[1]), vectors.T)
