"""Tags as they were written, and the pieces that a path cuts them into."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from tagsense.base.arrays import as_series
from tagsense.text.codepoints import code_points
from tagsense.text.hashtags import SIGNS
from tagsense.text.segmentation.letters import Letters

_SIGNS = SIGNS + "@＠"
_UNDERSCORE = ord("_")


class Written(NamedTuple):
    """Tag `i`, less its sign, is `points[bounds[i]:bounds[i + 1]]`."""

    points: np.ndarray
    bounds: np.ndarray
    letters: Letters

    @classmethod
    def one(cls, tag: str) -> Self:
        points = np.frombuffer(tag.lstrip(_SIGNS).encode("utf-32-le", "surrogatepass"), np.uint32)
        bounds = np.array([0, len(points)], np.int64)
        return cls(points, bounds, Letters.read(points, bounds))

    @classmethod
    def many(cls, tags: pl.Series | Iterable[str]) -> Self:
        points, bounds = code_points(as_series(tags).str.strip_chars_start(_SIGNS))
        return cls(points, bounds, Letters.read(points, bounds))

    def words(self, starts: np.ndarray) -> list[str]:
        """The pieces of the only tag, given the letters that start one."""
        return self._joined(starts)[0].split("_")[1:]

    def word_lists(self, starts: np.ndarray) -> pl.Series:
        joined, firsts = self._joined(starts)
        words = pl.Series("words", [joined]).str.split("_")
        if len(firsts) == 1:
            return words.clear()
        spans = pl.DataFrame({"first": firsts[:-1] + 1, "count": np.diff(firsts)})
        return spans.select(pl.lit(words).list.slice("first", "count")).to_series()

    def phrases(self, starts: np.ndarray, chosen: np.ndarray) -> pl.Series:
        """Pieces joined by spaces, for each `chosen[rank, tag]` in turn. Those tags must have a letter."""
        ranks = np.flatnonzero(chosen.any(axis=1))
        joined = "".join(self._joined(starts[rank], chosen[rank], between=" ")[0] for rank in ranks)
        return pl.Series([joined]).str.split("_")[0][1:]

    def _joined(
        self, starts: np.ndarray, chosen: np.ndarray | None = None, between: str = "_"
    ) -> tuple[str, np.ndarray]:
        """The pieces, each tag opened by an underscore (which no piece holds); and each tag's first piece."""
        kept = self.points != _UNDERSCORE
        if chosen is not None:
            kept &= np.repeat(chosen, np.diff(self.bounds))
        opening = np.empty(len(kept) + 1, np.bool_)
        opening[1:] = ~kept
        opening[self.bounds] = opening[self.letters.origins[starts]] = True
        opening = opening[:-1] & kept
        firsts = np.searchsorted(np.flatnonzero(opening), self.bounds)
        separators = np.full(firsts[-1] + 1, ord(between), np.uint32)
        separators[firsts] = _UNDERSCORE
        points = np.insert(self.points[kept], np.flatnonzero(opening[kept]), separators[:-1])
        return str(points.data, "utf-32-le", "surrogatepass"), firsts
