"""The graph of some of an analysis's posts, counted again from what the analysis stores."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.arrays import as_series, offsets_of
from tagsense.base.cache import Arrays
from tagsense.base.counts import (
    clear_diagonal,
    column_counts,
    distinct_in_rows,
    first_in_rows,
    incidence,
    row_numbers,
    together,
)
from tagsense.base.files import Files
from tagsense.graph.graph import Graph, UnknownHashtagError
from tagsense.graph.manifest import Manifest
from tagsense.graph.shards import Shard, StoredPosts
from tagsense.text.languages import UNKNOWN_LANGUAGE
from tagsense.text.normalize import key, keys

if TYPE_CHECKING:
    from tagsense.kb.store import KnowledgeBase
    from tagsense.posts.privacy import Privacy
    from tagsense.text.words import Words

AddColumns = Callable[[pl.LazyFrame], pl.LazyFrame]


class Subgraph(Graph):
    """A complete graph of the chosen posts. Posts and hashtags are numbered afresh, words and entities not.

    Args:
        whole: The graph to choose from.
        post_rows: The chosen posts' numbers in it, ascending.
        aliases: For a hashtag's key, the key that it is to be counted under.
        add_columns: Gives the posts further columns, such as their authors' party.
        description: How the posts were chosen, in words.
    """

    def __init__(
        self,
        whole: Graph,
        post_rows: np.ndarray,
        aliases: dict[str, str],
        add_columns: AddColumns,
        description: str,
    ) -> None:
        self.whole = whole
        self.post_rows = post_rows
        self.aliases = aliases
        self.filter = "; ".join(filter(None, [whole.filter, description]))
        self.files, self.settings, self.lang = whole.files, whole.settings, whole.lang
        self.cache = whole.cache
        self.posts = _ChosenPosts(whole, post_rows, add_columns)
        self._cached: dict[str, Arrays] = {}

    @cached_property
    def manifest(self) -> Manifest:  # type: ignore[override]
        counts = self.posts.scan().group_by(pl.col("lang").fill_null(UNKNOWN_LANGUAGE)).len().collect()
        sizes = [shard.size for shard in self.posts.shards]
        return replace(self.whole.manifest, segments=sizes, languages=dict(sorted(counts.iter_rows())))

    @property
    def tag_rows(self) -> np.ndarray:
        """Each hashtag's number in the whole graph; for merged ones, that of their leading spelling."""
        return self._merged[0]["row"].to_numpy()

    @cached_property
    def tag_post(self) -> csr_array:
        return self._merged[1]

    @cached_property
    def hashtags(self) -> pl.DataFrame:
        names, known = self._merged[0]["hashtag"], self.whole.hashtags[self.tag_rows]
        return known.with_columns(
            hashtag=names,
            spelling=known["spelling"].zip_with(known["hashtag"] == names, names),
            posts=np.diff(self.tag_post.indptr).astype(np.int64),
            authors=distinct_in_rows(self.tag_post, self.post_authors),
        )

    @cached_property
    def tag_page(self) -> np.ndarray:
        return self.whole.tag_page[self.tag_rows]

    @cached_property
    def entity_entity(self) -> csr_array:
        return self.whole.entity_entity

    @cached_property
    def entities(self) -> pl.DataFrame:
        return self.whole.entities.with_columns(posts=column_counts(self.post_entity))

    @cached_property
    def words(self) -> pl.DataFrame:
        return self.whole.words.with_columns(posts=column_counts(self.post_word))

    @cached_property
    def post_entity(self) -> csr_array:
        return self.whole.post_entity[self.post_rows]

    @cached_property
    def post_word(self) -> csr_array:
        return self.whole.post_word[self.post_rows]

    @cached_property
    def post_times(self) -> np.ndarray:
        return self.whole.post_times[self.post_rows]

    @cached_property
    def post_authors(self) -> np.ndarray:
        return self.whole.post_authors[self.post_rows]

    @cached_property
    def tag_entity(self) -> csr_array:
        return together(self._counted_post_tag, self.post_entity)

    @cached_property
    def tag_word(self) -> csr_array:
        return together(self._counted_post_tag, self.post_word)

    @cached_property
    def tag_tag(self) -> csr_array:
        return clear_diagonal(together(self.post_tag.astype(np.int32), self.post_tag))

    @cached_property
    def privacy(self) -> Privacy:
        privacy = copy(self.whole.privacy)  # authors outside the selection are masked too
        privacy.public = self.whole.privacy.public[self.post_rows]
        return privacy

    @cached_property
    def kb(self) -> KnowledgeBase:
        return self.whole.kb

    def shard_words(self, shard: Shard) -> Words:
        assert isinstance(shard, _ChosenShard)
        words = self.whole.shard_words(shard.whole)
        kept = shard.chosen[words.post]
        columns = {name: getattr(words, name)[kept] for name in ("word", "start", "end", "flags")}
        return replace(words, offsets=offsets_of(np.diff(words.offsets)[shard.chosen]), **columns)

    def rows(self, hashtags: pl.Series | Iterable[str]) -> np.ndarray:
        return super().rows(keys(as_series(hashtags)).replace(self.aliases))

    def unknown(self, hashtag: str) -> UnknownHashtagError:
        if self.whole.asked_rows([hashtag])[0] < 0:
            return super().unknown(hashtag)
        return UnknownHashtagError(f"#{key(hashtag)} is in none of the posts chosen ({self.filter}).")

    def cached(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        """Cached in memory only: the folder's cache is the whole graph's."""
        if name not in self._cached:
            self._cached[name] = compute()
        return self._cached[name]

    @cached_property
    def _merged(self) -> tuple[pl.DataFrame, csr_array]:
        """The hashtags that are used, with their `row` in the whole graph; and `tag_post`."""
        uses = self.whole.tag_post[:, self.post_rows]
        posts = np.diff(uses.indptr)
        rows = np.flatnonzero(posts)
        written = self.whole.hashtags["hashtag"].gather(rows)
        tags = pl.DataFrame({"hashtag": written.replace(self.aliases), "row": rows})
        if not self.aliases:
            return tags, uses[rows]
        tags = tags.with_columns(is_named=tags["hashtag"] == written, posts=posts[rows])
        numbers = np.zeros(len(posts), np.int32)
        numbers[rows] = tags["hashtag"].rank("dense").to_numpy() - 1
        leading = tags.sort("hashtag", "is_named", "posts", "row").unique("hashtag", keep="last")
        merged = incidence(numbers[row_numbers(uses)], uses.indices, (len(leading), uses.shape[1]), bool)
        return leading.sort("hashtag"), merged

    @cached_property
    def _counted_post_tag(self) -> csr_array:
        """`post_tag`, with each hashtag's first `posts_per_tag` posts only."""
        return first_in_rows(self.tag_post.astype(np.int32), self.settings.posts_per_tag).T.tocsr()


@dataclass(frozen=True, eq=False)
class _ChosenShard(Shard):
    whole: Shard
    chosen: np.ndarray
    add_columns: AddColumns

    def scan(self, files: Files, columns: Sequence[str] | None = None) -> pl.LazyFrame:
        posts = self.add_columns(self.whole.scan(files).filter(pl.Series(self.chosen)))
        if columns is None:
            return posts
        known = posts.collect_schema()
        return posts.select(
            name if name in known else pl.lit(None, pl.String).alias(name) for name in columns
        )


class _ChosenPosts(StoredPosts):
    def __init__(self, whole: Graph, rows: np.ndarray, add_columns: AddColumns) -> None:
        is_chosen = np.bincount(rows, minlength=len(whole.posts)) > 0
        parts = [(shard, is_chosen[shard.rows]) for shard in whole.posts.shards]
        parts = [(shard, chosen) for shard, chosen in parts if chosen.any()]
        super().__init__(whole.files, [int(chosen.sum()) for _, chosen in parts])
        self.shards = [
            _ChosenShard(shard.number, own.first, own.size, shard, chosen, add_columns)
            for own, (shard, chosen) in zip(self.shards, parts, strict=True)
        ]
