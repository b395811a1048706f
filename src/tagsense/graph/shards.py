"""The analysed posts, in Parquet files that are written once and never changed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tagsense.base.arrays import offsets_of
from tagsense.base.files import Files
from tagsense.base.folders import POSTS_PREFIX, WORDS_PREFIX
from tagsense.text.sites import DEFAULT_SITE

if TYPE_CHECKING:
    from tagsense.text.tokens import Tokens
    from tagsense.text.words import Words

COLUMNS = (
    "id",
    "created_at",
    "author",
    "text",
    "lang",
    "repost_of",
    "reply_to",
    "url",
    "public",
    "site",
    "site_tags",
)
"""What every stored post has. The user's own columns follow these, as strings."""
ROW_GROUP = 8192  # timed: with smaller ones, even a single post is read more slowly

# Format 1 has neither column. Any other column that a shard lacks is null.
_DEFAULTS = {"public": pl.lit(True), "site": pl.lit(DEFAULT_SITE)}


@dataclass(frozen=True)
class Shard:
    number: int
    first: int
    """The row number of its first post among all posts."""
    size: int

    @property
    def name(self) -> str:
        return f"{POSTS_PREFIX}{self.number:06}"

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + self.size)

    def write(self, files: Files, posts: pl.DataFrame) -> None:
        posts = posts.select(*COLUMNS, pl.exclude(*COLUMNS))
        files.write_table(self.name, posts, row_group_size=ROW_GROUP, statistics=False)

    def read(self, files: Files, columns: Sequence[str] | None = None) -> pl.DataFrame:
        """By default, `COLUMNS` and the user's columns that this shard has."""
        with files.guard(files.path(f"{self.name}.parquet")):
            return self.scan(files, columns).collect()

    def tokens(self, files: Files) -> Tokens:
        """Each post is read by its own site's rule for hashtags."""
        from tagsense.text.tokens import tokenize

        return tokenize(*self.read(files, ["text", "site"]).get_columns())

    def word_files(self, files: Files) -> Files:
        return files / f"{WORDS_PREFIX}{self.number:06}"

    def write_words(self, files: Files, words: Words) -> None:
        """Store the posts as words, so that neither later passes nor queries tokenise them again."""
        files = self.word_files(files)
        files.write_array("offsets", words.offsets.astype(np.int32))
        files.write_array("word", words.word.astype(np.min_scalar_type(len(words.vocabulary))))
        files.write_array("flags", words.flags)
        files.write_table("vocabulary", words.vocabulary.to_frame())

    def words(self, files: Files) -> Words:
        """The stored words. Their spans are not stored: `start` and `end` are zeros."""
        from tagsense.text.words import Words

        files = self.word_files(files)
        offsets, word = files.array("offsets").astype(np.int64), files.array("word").astype(np.int32)
        zeros = np.zeros(len(word), np.int32)
        flags, vocabulary = files.array("flags").copy(), files.table("vocabulary").to_series()
        return Words(offsets, word, zeros, zeros, flags, vocabulary)

    def scan(self, files: Files, columns: Sequence[str] | None = None) -> pl.LazyFrame:
        posts = pl.scan_parquet(files.path(f"{self.name}.parquet"), glob=False)
        stored = posts.collect_schema()
        columns = list(dict.fromkeys([*COLUMNS, *stored]) if columns is None else columns)
        absent = pl.lit(None, pl.String)
        filled = [_DEFAULTS.get(name, absent).alias(name) for name in columns if name not in stored]
        return posts.with_columns(filled).select(columns)


class StoredPosts:
    def __init__(self, files: Files, sizes: Sequence[int]) -> None:
        self._files = files
        self._firsts = offsets_of(np.array(sizes))
        self.shards = [Shard(at, int(self._firsts[at]), size) for at, size in enumerate(sizes)]

    def __len__(self) -> int:
        return int(self._firsts[-1])

    @cached_property
    def columns(self) -> list[str]:
        """`COLUMNS`, and then the user's own."""
        with self._files.guard(self._files.root.parent):
            schemas = [shard.scan(self._files).collect_schema() for shard in self.shards]
        return list(dict.fromkeys(name for schema in schemas for name in schema))

    @property
    def user_columns(self) -> list[str]:
        """The other columns of the user's files, such as party or likes."""
        return self.columns[len(COLUMNS) :]

    def scan(self) -> pl.LazyFrame:
        """Every post, in row order, with all `columns`."""
        return pl.concat([shard.scan(self._files, self.columns) for shard in self.shards])

    def take(self, rows: Sequence[int] | np.ndarray, columns: Sequence[str] = COLUMNS) -> pl.DataFrame:
        """The posts with these row numbers, in the order given. Only their row groups are read."""
        wanted, order = np.unique(np.asarray(rows, np.int64), return_inverse=True)
        numbers = np.searchsorted(self._firsts, wanted, side="right") - 1
        with self._files.guard(self._files.root.parent):
            parts = [
                self._rows(self.shards[number], wanted[numbers == number], columns)
                for number in (np.unique(numbers) if len(wanted) else [0])
            ]
            return pl.concat(parts).collect()[order]

    def _rows(self, shard: Shard, rows: np.ndarray, columns: Sequence[str]) -> pl.LazyFrame:
        numbered = shard.scan(self._files, columns).with_row_index("\0row")
        return numbered.filter(pl.col("\0row").is_in((rows - shard.first).tolist())).select(columns)
