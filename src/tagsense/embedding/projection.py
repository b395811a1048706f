"""From what is said with a hashtag to its vector. Drafts and unseen tags go through the same steps."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from tagsense.base.files import Files
from tagsense.base.linalg import centred, softmax, unit, weighted_concat

_HALF_MATURE_TAGS = 300

Places = tuple[np.ndarray, np.ndarray]
"""Unit vectors (theme, then detail), and each one's cell: the landmark nearest to it."""


@dataclass(frozen=True)
class Projection:
    """Takes two sums over a tag's terms: of static vectors (`wording`) and of LSA vectors (`usage`)."""

    wording_mean: np.ndarray
    usage_mean: np.ndarray
    context_weights: np.ndarray  # of wording and of usage
    context_axes: np.ndarray
    landmarks: np.ndarray  # typical contexts, as unit rows
    focus: np.ndarray  # how much more a near landmark counts than a far one
    theme_mean: np.ndarray
    detail_axes: np.ndarray
    weights: np.ndarray  # of theme and of detail

    def encode(self, wording: np.ndarray, usage: np.ndarray) -> Places:
        wording, usage = centred(wording, self.wording_mean), centred(usage, self.usage_mean)
        context = unit(weighted_concat([wording, usage], self.context_weights) @ self.context_axes)
        nearness = context @ self.landmarks.T
        theme = centred(blend(nearness, self.landmarks, self.focus), self.theme_mean)
        theme *= context.any(axis=1, keepdims=True)
        return weighted_concat([theme, wording @ self.detail_axes], self.weights), nearness.argmax(axis=1)

    def write(self, files: Files) -> None:
        for field in fields(self):
            files.write_array(field.name, getattr(self, field.name))

    @classmethod
    def read(cls, files: Files) -> Projection:
        return cls(*(files.array(field.name) for field in fields(cls)))


def blend(nearness: np.ndarray, landmarks: np.ndarray, focus: np.ndarray) -> np.ndarray:
    """The smoothing step: a context gives way to the mean of the landmarks around it."""
    return softmax(focus * nearness) @ landmarks


def maturity_mix(posts: np.ndarray) -> np.ndarray:
    """The shares of a tiny corpus's settings and of a vast one's that suit tags with these post counts.

    A corpus's own statistics are worth more, beside the static vectors, the more well-used tags it has.
    """
    return np.array([_HALF_MATURE_TAGS, well_used := (posts >= 10).sum()]) / (_HALF_MATURE_TAGS + well_used)
