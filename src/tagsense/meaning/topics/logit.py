"""The conditional logit: one of several options is chosen, each described by the same few features."""

import numpy as np

from tagsense.base.linalg import softmax

_STEPS = 50


def fit_choice(features: np.ndarray, chosen: np.ndarray, prior: np.ndarray, penalty: float) -> np.ndarray:
    """The weights with the least log loss, plus an L2 `penalty` on leaving `prior`, by damped Newton steps.

    `features` is cases by options by features, and `chosen` holds each case's option.
    """
    taken = features[np.arange(len(chosen)), chosen]

    def loss(weights: np.ndarray) -> float:
        log_loss = np.logaddexp.reduce(features @ weights, axis=1) - taken @ weights
        return float(log_loss.sum() + penalty / 2 * np.square(weights - prior).sum())

    weights = prior.astype(np.float64)
    for _ in range(_STEPS):
        probabilities = softmax(features @ weights)[..., None]
        expected = (probabilities * features).sum(axis=1)
        spread = (np.sqrt(probabilities) * (features - expected[:, None])).reshape(-1, len(weights))
        gradient = (expected - taken).sum(axis=0) + penalty * (weights - prior)
        step = np.linalg.solve(spread.T @ spread + penalty * np.eye(len(weights)), gradient)
        before = loss(weights)
        while loss(weights - step) > before:
            step /= 2
        weights = weights - step
        if np.abs(step).max() < 1e-5:
            break
    return weights


def inverse_temperature(scores: np.ndarray, chosen: np.ndarray, penalty: float) -> float:
    """Temperature scaling: the factor on held-out `scores` whose softmax has the least log loss."""
    (scale,) = fit_choice(scores[..., None], chosen, prior=np.ones(1), penalty=penalty)
    return max(float(scale), 0.01)  # above 0, so that the best score stays the best
