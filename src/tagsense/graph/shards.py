"""The analysed posts, in Parquet files that are written once and never changed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from tagsense.base.arrays import offsets_of
from tagsense.base.files import Files
from tagsense.base.folders import LASTING_PREFIX

COLUMNS = ("id", "created_at", "author", "text", "lang", "site_tags")
ROW_GROUP = 512  # small, so that one post is read quickly


@dataclass(frozen=True)
class Shard:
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
        self._firsts = offsets_of(np.array(sizes))
        self.shards = [Shard(at, int(self._firsts[at]), size) for at, size in enumerate(sizes)]

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def scan(self) -> pl.LazyFrame:
        """Every post, in row order."""
        return self._scan(self.shards)

    def take(self, rows: Sequence[int] | np.ndarray, columns: Sequence[str] = COLUMNS) -> pl.DataFrame:
        """The posts with these row numbers, in the order given. Only their row groups are read."""
        wanted, order = np.unique(np.asarray(rows, np.int64), return_inverse=True)
        numbers = np.searchsorted(self._firsts, wanted, side="right") - 1
        used, among_used = np.unique(numbers, return_inverse=True)
        places = wanted - self._firsts[numbers] + offsets_of(np.diff(self._firsts)[used])[among_used]
        scanned = self._scan([self.shards[number] for number in used] or self.shards[:1])
        found = scanned.with_row_index("place").filter(pl.col("place").is_in(places.tolist()))
        with self._files.guard(self._files.root.parent):
            return found.select(columns).collect()[order]

    def _scan(self, shards: Sequence[Shard]) -> pl.LazyFrame:
        return pl.scan_parquet([self._files.path(f"{each.name}.parquet") for each in shards], glob=False)
