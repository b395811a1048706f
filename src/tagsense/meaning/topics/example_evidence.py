"""What labelled hashtags say about the others."""

import numpy as np

from tagsense.base.linalg import unit

FEATURES = ("bias", "ridge", "contrast", "centroid")
RIDGE_PENALTY = 0.5  # chosen on the tuning labels


class ExampleEvidence:
    """The examples' centroids, and two ridge regressions.

    The one with no intercept is near 0 for a hashtag that is unlike all the examples. The one with an
    intercept tells topics apart better, so only its contrast between them is used.

    Args:
        vectors: A unit vector for each example.
        members: Examples by topics: 1 for each one's topic. One that fits no topic has a row of zeros.
    """

    def __init__(self, vectors: np.ndarray, members: np.ndarray) -> None:
        self._vectors, self._members = vectors.astype(np.float64), members
        self._solvers = [ridge_solver(inputs) for inputs in _inputs(self._vectors)]
        self._sums = members.T @ self._vectors

    def features(self, vectors: np.ndarray) -> np.ndarray:
        """Hashtags by topics by `FEATURES`."""
        ridge, with_intercept = (
            inputs @ (solver @ self._members)
            for inputs, solver in zip(_inputs(vectors), self._solvers, strict=True)
        )
        return _stacked(ridge, with_intercept, vectors @ unit(self._sums).T)

    def leave_one_out(self) -> np.ndarray:
        """Each example's features, as the other examples would give them."""
        vectors, members, regressions = self._vectors, self._members, []
        for inputs, solver in zip(_inputs(vectors), self._solvers, strict=True):
            leverage = np.einsum("ij,ji->i", inputs, solver)[:, None]
            regressions.append((inputs @ (solver @ members) - leverage * members) / (1 - leverage))
        cosines, (examples, topics) = vectors @ unit(self._sums).T, members.nonzero()
        cosines[examples, topics] = (vectors[examples] * unit(self._sums[topics] - vectors[examples])).sum(
            axis=1
        )
        return _stacked(regressions[0], regressions[1], cosines)


def ridge_solver(vectors: np.ndarray, penalty: float = RIDGE_PENALTY) -> np.ndarray:
    """The matrix that turns targets for these vectors into the coefficients of a ridge regression."""
    return np.linalg.solve(vectors.T @ vectors + penalty * np.eye(vectors.shape[1]), vectors.T)


def _inputs(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return vectors, np.column_stack([vectors, np.ones(len(vectors))])


def _stacked(ridge: np.ndarray, with_intercept: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    contrast = with_intercept - with_intercept.max(axis=1, keepdims=True)
    return np.stack([np.ones_like(ridge), ridge, contrast, cosines], axis=-1)
