"""Unit vectors laid out in the plane by t-SNE (van der Maaten and Hinton 2008).

Points are complex numbers. The gradient is exact, which for a few thousand points is quicker than
scikit-learn's Barnes-Hut approximation.
"""

import numpy as np

from tagsense.base.compiled import vector_kernel

PERPLEXITY = 15  # this and the schedule were chosen by eye
SCHEDULE = ((70, 8.0, 0.5), (200, 1.0, 0.8))  # rounds, exaggeration, momentum
_BLOCK_CELLS = 1 << 23


def nearest(queries: np.ndarray, vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the rows of the `count` vectors with the highest dot products, and those."""
    rows = np.empty((len(queries), count), np.int64)
    products = np.empty((len(queries), count), np.float32)
    size = max(_BLOCK_CELLS // len(vectors), 1)
    for start in range(0, len(queries), size):
        block = slice(start, start + size)
        scores = queries[block] @ vectors.T
        best = np.argpartition(scores, -count, axis=1)[:, -count:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1), kind="stable"), 1)
        rows[block], products[block] = best, np.take_along_axis(scores, best, 1)
    return rows, products


def project(vectors: np.ndarray, seed: int = 0) -> np.ndarray:
    count = len(vectors)
    if count < 3:
        return np.arange(count, dtype=np.complex64)
    neighbours, affinities = _affinities(vectors)
    points = _principal_plane(vectors, np.random.default_rng(seed))
    for rounds, exaggeration, momentum in SCHEDULE:
        step, gains = np.zeros(2 * count, np.float32), np.ones(2 * count, np.float32)
        for _ in range(rounds):
            slope = gradient(points, neighbours, affinities, exaggeration).view(np.float32)
            gains = np.where(slope * step < 0, gains + 0.2, np.maximum(gains * 0.8, 0.01))
            step = momentum * step - count * gains * slope
            points += step.view(np.complex64)
            points -= points.mean()
    return points


def _affinities(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's nearest, weighted by a Gaussian whose width is bisected to give the perplexity."""
    count = len(vectors)
    perplexity = min(PERPLEXITY, max((count - 1) / 3, 1.5))
    neighbours, cosines = nearest(vectors, vectors, min(3 * PERPLEXITY + 1, count))
    neighbours, distances = neighbours[:, 1:], cosines[:, 1:2] - cosines[:, 1:]
    log_precision = np.zeros((count, 1), np.float32)
    for halving in range(12):
        weights = np.exp(-distances * np.exp(log_precision))
        weights /= weights.sum(axis=1, keepdims=True)
        entropy = -(weights * np.log(weights + 1e-12)).sum(axis=1, keepdims=True)
        log_precision += np.sign(entropy - np.float32(np.log(perplexity))) * 4 / 2**halving
    return np.ascontiguousarray(neighbours), weights / (2 * count)


def _principal_plane(vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Starting from the two main axes keeps far things far. The noise separates equal vectors."""
    centred = vectors - vectors.mean(axis=0)
    plane = random.normal(size=(len(vectors), 2)).astype(np.float32)
    for _ in range(10):
        plane = np.linalg.qr(centred @ (centred.T @ plane))[0]
    noise = random.normal(scale=1e-3, size=plane.shape)
    return ((plane + noise) @ [0.01, 0.01j]).astype(np.complex64)


@vector_kernel
def gradient(
    points: np.ndarray, neighbours: np.ndarray, affinities: np.ndarray, exaggeration: float
) -> np.ndarray:
    """Equation 5 of the paper, divided by 4 times the exaggeration."""
    x, y, one = points.real.copy(), points.imag.copy(), np.float32(1)
    attraction, repulsion, normaliser = np.zeros_like(points), np.zeros_like(points), 0.0
    for i in range(len(points)):
        push_x = push_y = total = np.float32(0)
        for j in range(len(points)):
            dx, dy = x[i] - x[j], y[i] - y[j]
            student = one / (one + dx * dx + dy * dy)
            total += student
            push_x += student * student * dx
            push_y += student * student * dy
        repulsion[i] = complex(push_x, push_y)
        normaliser += float(total) - 1
        for k, j in enumerate(neighbours[i]):
            gap = points[i] - points[j]
            pull = gap * (affinities[i, k] / (one + gap.real * gap.real + gap.imag * gap.imag))
            attraction[i] += pull
            attraction[j] -= pull
    return attraction - repulsion * np.float32(1 / (normaliser * exaggeration))


def distance_factors(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two matrices such that `left @ right.T` holds the squared distances."""
    x, y, ones = points.real, points.imag, np.ones_like(points.real)
    norms = x * x + y * y
    return np.stack([norms, -2 * x, -2 * y, ones], axis=1), np.stack([ones, x, y, norms], axis=1)
