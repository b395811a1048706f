"""Hashtags as discs that do not hide one another, on a map about 1,000 units across."""

import numpy as np

from tagsense.views.map.tsne import distance_factors, nearest

MAP_SIZE = 1000.0
# All chosen by eye. Each pair is for a map of few hashtags and one of many; others are interpolated.
TAG_COUNTS = (200, 3000)
COVERED_SHARE = (0.065, 0.1)  # of the map's area
LEAST_SPACING = (0.64, 0.48)  # as a share of the spacing that the discs would have if spread evenly
LARGEST_RADIUS = 24.0
SIZE_EXPONENT = 0.35  # true areas would leave all but a few tags as specks
MARGIN = 0.8
WIDENING = 1.25  # labels are wide, and so are screens
_TOUCHING = 16
_GROWTH = (0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 1, 1)  # discs that grow slowly keep their neighbours


def radii(posts: np.ndarray, mapped_posts: np.ndarray) -> np.ndarray:
    """Radii for these post counts, on the scale that suits the tags on the map."""
    sizes = mapped_posts**SIZE_EXPONENT
    scale = MAP_SIZE * np.sqrt(
        np.interp(len(sizes), TAG_COUNTS, COVERED_SHARE) / (np.pi * np.square(sizes).sum())
    )
    return posts**SIZE_EXPONENT * min(scale, LARGEST_RADIUS / sizes.max())


def scatter(centres: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """A point near each disc, outside it."""
    distance, turn = np.random.default_rng(0).random((len(centres), 2)).T
    return centres + radius * (1.5 + 2 * distance) * np.exp(2j * np.pi * turn)


def arrange(points: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Make the long axis horizontal, scale to the map, and push overlapping discs apart."""
    points = points.astype(np.complex128) - points.mean()
    points *= np.exp(-0.5j * np.angle(np.square(points).sum()))
    points = _pull_in_outliers(points)
    points *= MAP_SIZE / (np.ptp(points.real) or 1) / WIDENING
    spacing = np.interp(len(points), TAG_COUNTS, LEAST_SPACING) * MAP_SIZE / np.sqrt(len(points))
    radius = np.maximum(radius + MARGIN, spacing / 2)
    for growth in _GROWTH:
        left, right = distance_factors(points.astype(np.complex64))
        others, _ = nearest(-left, right, min(_TOUCHING, len(points)))
        for _ in range(10):
            points += _pushes(points, growth * radius, others)
    return points.real * WIDENING + 1j * points.imag


def _pull_in_outliers(points: np.ndarray) -> np.ndarray:
    """A few distant groups would otherwise leave the rest of the map small."""
    reach = np.abs(points)
    edge = np.quantile(reach, 0.6) or 1
    return points * np.minimum(1, (edge + 0.5 * (reach - edge)) / np.maximum(reach, edge))


def _pushes(points: np.ndarray, radius: np.ndarray, others: np.ndarray) -> np.ndarray:
    """How far each disc moves away from those that it overlaps. The smaller of two moves more."""
    own = np.arange(len(points))[:, None]
    gaps = points[:, None] - points[others] + 1e-6 * (own - others) * np.exp(1j * (own + others))
    distances = np.maximum(np.abs(gaps), 1e-12)
    overlaps = np.maximum(radius[:, None] + radius[others] - distances, 0)
    share_moved = radius[others] ** 2 / (radius[:, None] ** 2 + radius[others] ** 2)
    return 0.7 * (gaps / distances * overlaps * share_moved).sum(axis=1)
