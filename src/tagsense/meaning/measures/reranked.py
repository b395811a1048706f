"""Measures too costly to score against every hashtag."""

from functools import cached_property

import numpy as np

from tagsense.meaning.measures.cosines import ExpCosEntity
from tagsense.meaning.measures.measure import Measure

SHORTLIST = 200


class Reranked(Measure):
    """Finds its nearest hashtags among those that ExpCosEntity puts first."""

    def candidates(self, row: int, n: int) -> tuple[np.ndarray, np.ndarray]:
        rows, _ = self._shortlister.nearest(row, max(SHORTLIST, 2 * n))
        return rows, self.across(np.array([row]), rows)[0]

    @cached_property
    def _shortlister(self) -> Measure:
        return ExpCosEntity(self.graph)
