"""What a space knows of topics: from their names, and from labelled examples."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsense.base.linalg import largest, unit
from tagsense.embedding.space import Space
from tagsense.embedding.static import static_vectors
from tagsense.text.hashtags import fold

_SEED_TAGS = 20
_RIDGE = 0.5


@dataclass(frozen=True)
class Subjects:
    """The arrays have a column for each name."""

    names: tuple[str, ...]
    static: np.ndarray
    """The name's own direction, whatever the corpus."""
    wording: np.ndarray
    """Maps a vector (last row: a bias) to the nearness of its wording to the name."""
    seeds: np.ndarray
    """Towards the tags nearest to the name: shorter if those are far from it, or from one another."""

    @classmethod
    def named(cls, space: Space, names: Sequence[str]) -> Subjects:
        words = [re.sub(r"[_/&+#,-]", " ", name).split() for name in names]
        wording = space.wording_probes(words)
        nearness = space.core_vectors @ (wording[:-1] + space.place_many(words).T) + wording[-1]
        count = int(np.clip(len(space.core) // 50, 3, _SEED_TAGS))
        nearest = [(largest(column, count), column.clip(0, 1)) for column in nearness.T]
        means = np.array([near[rows] @ space.core_vectors[rows] / len(rows) for rows, near in nearest])
        seeds = unit(means).T * np.sqrt(np.linalg.norm(means, axis=1))
        static = unit(static_vectors([fold(" ".join(each)) for each in words])).T
        return cls(tuple(names), static, wording, seeds)


@dataclass(frozen=True)
class Examples:
    """Labelled vectors, and two linear models of them with a column for each topic."""

    vectors: np.ndarray
    topics: tuple[str, ...]
    answers: np.ndarray
    ridge: np.ndarray
    centres: np.ndarray
    left_out: np.ndarray
    """Examples by topics by (ridge, centre): the scores that each would get from all the others."""

    @classmethod
    def of(cls, vectors: np.ndarray, labels: Sequence[str]) -> Examples:
        topics, answers = np.unique(np.array(labels, dtype=str), return_inverse=True)
        known, members = np.asarray(vectors, np.float64), np.eye(len(topics))[answers]
        solved = np.linalg.solve(known.T @ known + _RIDGE * np.eye(known.shape[1]), known.T)
        ridge, sums = solved @ members, members.T @ known

        leverage = np.einsum("ij,ji->i", known, solved)[:, None]
        by_ridge = (known @ ridge - leverage * members) / (1 - leverage)
        by_centre = known @ unit(sums).T
        by_centre[members > 0] = (known * unit(sums[answers] - known)).sum(axis=1)
        left_out = np.stack([by_ridge, by_centre], axis=-1)
        return cls(known, tuple(topics.tolist()), answers, ridge, unit(sums).T, left_out)
