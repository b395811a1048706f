"""The analysed posts, in Parquet files that are written once and never changed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from tagsense.base.files import Files
from tagsense.base.folders import LASTING_PREFIX

COLUMNS = ("id", "created_at", "author", "text", "lang", "site_tags")
ROW_GROUP = 512  # small, so that one post is read quickly


@dataclass(frozen=True)
class Segment:
    number: int
    first: int
    """The row number of its first post among all posts."""
    size: int

    @property
    def name(self) -> str:
        return f"{LASTING_PREFIX}{self.number:06}"

    def write(self, files: Files, posts: pl.DataFrame) -> None:
        files.write_table(self.name, posts.select(COLUMNS), row_group_size=ROW_GROUP, statistics=False)

    def read(self, files: Files, columns: Sequence[str] = COLUMNS) -> pl.DataFrame:
        return files.table(self.name, list(columns))


class StoredPosts:
    def __init__(self, files: Files, sizes: Sequence[int]) -> None:
        self._files = files
        self._firsts = np.cumsum([0, *sizes])
        self.segments = [
            Segment(number, int(self._firsts[number]), size) for number, size in enumerate(sizes)
        ]

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def scan(self) -> pl.LazyFrame:
        """Every post, in row order."""
        return pl.concat([self._scan(segment) for segment in self.segments])

    def take(self, rows: Sequence[int] | np.ndarray, columns: Sequence[str] = COLUMNS) -> pl.DataFrame:
        """The posts with these row numbers, in the order given."""
        wanted, order = np.unique(np.asarray(rows, np.int64), return_inverse=True)
        numbers = np.searchsorted(self._firsts, wanted, side="right") - 1
        places = wanted - self._firsts[numbers]
        cuts = np.flatnonzero((np.diff(numbers) > 0) | (np.diff(places) > 2 * ROW_GROUP)) + 1
        parts = [self._scan(self.segments[0]).select(columns).head(0)]
        for number, found in zip(np.split(numbers, cuts), np.split(places, cuts), strict=True):
            if len(found):
                span = self._scan(self.segments[number[0]]).slice(int(found[0]), int(np.ptp(found)) + 1)
                parts.append(span.select(pl.col(columns).gather(found - found[0])))
        with self._files.guard(self._files.root.parent):
            return pl.concat(parts).collect()[order]

    def _scan(self, segment: Segment) -> pl.LazyFrame:
        return pl.scan_parquet(self._files.path(f"{segment.name}.parquet"), glob=False)
