"""The fitted space, opened for questions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tagsense.base.files import Files
from tagsense.base.linalg import largest, unit
from tagsense.embedding.projection import Projection, maturity_mix
from tagsense.graph.graph import Graph

if TYPE_CHECKING:
    from tagsense.embedding.lexicon import Lexicon

RELATED = 0.4
"""The score from which two tags count as related."""
STRONGLY_RELATED = 0.6

_SETTLED_POSTS = 6
_LEAST_TRUST = 0.65
_GUIDES = 12  # the best tags of the core, whose cells are searched too
_MOST_SCORED = 4000


class Space:
    def __init__(self, graph: Graph, files: Files) -> None:
        self.graph = graph
        self._files = files
        self.vectors = files.array("vectors")
        """One unit row for each row of `graph.hashtags`."""
        self.core = files.array("core")
        """The rows of the most-used tags, on which the space was fitted."""
        self.core_vectors = files.array("core_vectors")

    def place(self, words: Sequence[str]) -> np.ndarray:
        """The vector of a tag that is not in the corpus, or of a text, from its words."""
        return self.place_many([words])[0]

    def place_many(self, texts: Sequence[Sequence[str]]) -> np.ndarray:
        """One row for each list of words; zeros for an empty one."""
        return self._projection.encode(*self._lexicon.sums(texts))[0]

    @staticmethod
    def scores(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The relatedness of vectors, row by row (or of one to many): their cosine, held to [0, 1]."""
        return np.einsum("...i,...i->...", first, second).clip(0, 1)

    def nearest(
        self, vector: np.ndarray, n: int, own_row: int | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Up to `n` rows and their scores, highest first. To be listed, a rare tag must be much nearer."""
        cosines = self.core_vectors @ vector
        others = self._outside_core(cosines, n, own_row)
        rows = np.concatenate([self.core, others])
        scores = np.concatenate([cosines, self.vectors[others] @ vector]).clip(0, 1)
        scores[rows == own_row] = 0
        listed = largest(scores * self._trust(rows), n)
        listed = listed[largest(scores[listed], int(np.count_nonzero(scores[listed])))]
        return rows[listed], scores[listed]

    @cached_property
    def maturity_mix(self) -> np.ndarray:
        """How much a setting for a tiny corpus, and one for a vast corpus, each count here."""
        return maturity_mix(self._posts)

    def wording_probes(self, texts: Sequence[Sequence[str]]) -> np.ndarray:
        """A column for each list of words (last row: a bias) that reads how near a tag is to it.

        Unlike `scores` this is not relative to the corpus: if all posts are about food, all tags score high.
        """
        return self._files.array("readout") @ unit(self._lexicon.sums(texts)[0]).T

    def _trust(self, rows: np.ndarray) -> np.ndarray:
        """1 for a tag with enough posts to have settled, and less for one whose place may be chance."""
        return np.interp(np.log(self._posts[rows]), (0, np.log(_SETTLED_POSTS)), (_LEAST_TRUST, 1))

    def _outside_core(self, core_cosines: np.ndarray, n: int, own_row: int | None) -> np.ndarray:
        """The other tags worth scoring: those in the cells of the best so far, or posted with the tag."""
        if n * 10 > len(self.core):
            return np.flatnonzero(self._is_outside)
        guides = self.core[largest(core_cosines, _GUIDES)]
        companions = np.zeros(0, np.int64)
        if own_row is not None:
            guides = np.append(guides, own_row)
            together = self.graph.tag_tag
            span = slice(*together.indptr[own_row : own_row + 2])
            companions = together.indices[span][largest(together.data[span], _MOST_SCORED // 4)]
        is_near = np.logical_or.reduce([self._cells == cell for cell in np.unique(self._cells[guides])])
        near = np.flatnonzero(is_near & self._is_outside)
        near = near[largest(self._posts[near], _MOST_SCORED)]
        return np.union1d(near, companions[self._is_outside[companions]])

    @cached_property
    def _is_outside(self) -> np.ndarray:
        return np.bincount(self.core, minlength=len(self.vectors)) == 0

    @cached_property
    def _posts(self) -> np.ndarray:
        return self.graph.hashtags["posts"].to_numpy()

    @cached_property
    def _cells(self) -> np.ndarray:
        return self._files.array("cells")

    @cached_property
    def _projection(self) -> Projection:
        return Projection.read(self._files / "encoder")

    @cached_property
    def _lexicon(self) -> Lexicon:
        from tagsense.embedding.lexicon import Lexicon

        return Lexicon.read(self._files / "lexicon")
