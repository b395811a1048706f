"""What the passes of one run share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.counts import incidence
from tagsense.base.files import Files
from tagsense.base.hashing import hash_strings
from tagsense.base.hashtable import HashTable
from tagsense.base.progress import track
from tagsense.base.workers import Workers
from tagsense.graph.graph import Graph
from tagsense.graph.manifest import Settings
from tagsense.graph.shards import Shard
from tagsense.text.tokens import Tokens

T = TypeVar("T")

_TOKEN_ARRAYS = ("offsets", "start", "form", "form_kinds")


@dataclass
class Run:
    """Each pass maps over the new shards, then merges their counts with each other and with `earlier`."""

    files: Files
    scratch: Files
    settings: Settings
    workers: Workers
    earlier: Graph | None
    """The analysis that is being added to."""
    shards: Sequence[Shard] = ()

    def map(self, function: Callable[[Shard], T], description: str) -> Iterator[T]:
        yield from track(self.workers.map(function, self.shards), description, len(self.shards))


class Numbering:
    """Numbers for strings, which any worker can look up without loading the strings."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def write(self, strings: pl.Series) -> None:
        HashTable.of_hashes(hash_strings(strings)).write(self._files)
        self._files.write_array("size", np.array([len(strings)]))

    def __len__(self) -> int:
        return int(self._files.array("size")[0])

    def numbers(self, strings: pl.Series) -> np.ndarray:
        """Each string's row in what was written, or -1."""
        return HashTable.read(self._files).get(hash_strings(strings))


class ShardIndex:
    """What the first pass finds in a shard, left in scratch files for the later ones."""

    def __init__(self, scratch: Files, shard: Shard) -> None:
        self._files, self._size = scratch / shard.name, shard.size

    def write(self, hashtags: pl.DataFrame, times: np.ndarray, authors: np.ndarray) -> None:
        self._files.write_table("hashtags", hashtags)
        self._files.write_array("times", times)
        self._files.write_array("authors", authors)

    def write_tokens(self, tokens: Tokens) -> None:
        """So that the posts are not tokenised again once the hashtags' words are known."""
        for name in _TOKEN_ARRAYS:
            numbers = getattr(tokens, name)
            self._files.write_array(name, numbers.astype(np.min_scalar_type(numbers.max(initial=0))))
        self._files.write_table("forms", tokens.forms.to_frame("form"), compression="uncompressed")

    def tokens(self) -> Tokens:
        offsets, start, form, kinds = map(self._files.array, _TOKEN_ARRAYS)
        start, form = start.astype(np.int32), form.astype(np.int32)
        forms = self._files.table("forms").to_series()
        end = start + forms.str.len_chars().cast(pl.Int32).to_numpy().take(form)
        return Tokens(offsets.astype(np.int64), start, end, kinds.take(form), form, forms, kinds)

    def post_tag(self, tags: Numbering) -> csr_array:
        pairs = self._files.table("hashtags")
        return incidence(pairs["post"].to_numpy(), tags.numbers(pairs["hashtag"]), (self._size, len(tags)))

    @property
    def times(self) -> np.ndarray:
        return self._files.array("times")

    @property
    def authors(self) -> np.ndarray:
        return self._files.array("authors")
