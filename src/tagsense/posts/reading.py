"""Any export in, one table of posts out."""

import hashlib
import os
from collections.abc import Generator, Iterable, Iterator
from collections.abc import Mapping as Mapping_
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import warn
from tagsense.posts.archives import NOTES_FILE, posts_files, read_notes, with_notes, with_whole_texts
from tagsense.posts.cleaning import SCHEMA, Cleaner
from tagsense.posts.columns import KNOWN
from tagsense.posts.deletions import Deletions
from tagsense.posts.mapping import FIELDS, Mapping, find_export, find_mapping, missing_column
from tagsense.posts.options import ReadOptions
from tagsense.tables.arguments import FilePath, FrameLike
from tagsense.tables.batches import RECORD, Batch, plain_name
from tagsense.tables.formats import file_batches, frame_batches, is_frame
from tagsense.tables.records import JsonBatch, without_surrogates
from tagsense.tables.skipped import Skipped
from tagsense.tables.sources import SUFFIXES, Source, open_sources, table_suffix

PostsLike = FilePath | FrameLike | Mapping_[str, object] | Iterable[FilePath | Mapping_[str, object] | None]
"""Posts as users give them: a path or several, a list of texts, a frame, its columns, or records."""

NO_POST = "records that hold no post (notices, likes, boosts without the text)"
DELETED = "deleted posts left out"
PRIVATE = "direct messages left out"


@dataclass(frozen=True)
class Input:
    """A file that was read: its size, and the SHA-256 of its bytes."""

    name: str
    bytes: int
    fingerprint: str


def read_posts(source: PostsLike, options: ReadOptions | None = None, **settings: str | None) -> pl.DataFrame:
    """All the posts, unfolded, with their `hashtags`. `settings` are the fields of `ReadOptions`."""
    from tagsense.posts.tags import with_hashtags

    batches = PostReader(source, options or ReadOptions(**settings))
    return pl.concat(
        [with_hashtags(batch) for batch in batches] or [with_hashtags(pl.DataFrame(schema=SCHEMA))]
    )


class PostReader:
    """Iterates over the posts of paths, a folder, "-", a list of texts or a frame, in bounded batches.

    Afterwards it has the `inputs` that were read, the number of `posts`, and what was `skipped`.
    With `own_columns`, a sheet's posts also have their `row` as it was written, whose text is `text_column`.
    """

    def __init__(self, source: Any, options: ReadOptions | None = None, *, own_columns: bool = False) -> None:
        self._source = _understood(source)
        self._options = options or ReadOptions()
        self._known = KNOWN | {plain_name(name) for name in self._options.columns.values()}
        self._own_columns = own_columns
        self.text_column: str | None = None
        self.inputs: list[Input] = []
        self.posts = 0
        self.skipped = Skipped()

    def __iter__(self) -> Iterator[pl.DataFrame]:
        self.inputs, self.posts, self.skipped = [], 0, Skipped()
        if is_frame(self._source):
            yield from self._read(frame_batches(self._source, self.skipped), Deletions([], None))
        else:
            with open_sources(with_notes(self._source), posts_files) as sources:
                yield from self._read_files(sources)
        for note in self.skipped.notes():
            warn(note)

    def _read_files(self, sources: list[Source]) -> Iterator[pl.DataFrame]:
        encoding = self._options.encoding
        deletions = Deletions(sources, encoding)
        self.inputs = [_input(source) for source in {it.path: it for it in sources}.values()]
        notes = read_notes((it for it in sources if it.name.endswith(NOTES_FILE)), self.skipped)
        for source in (it for it in sources if not it.name.endswith(NOTES_FILE)):
            batches = file_batches(source, self._known, encoding, self.skipped)
            for posts in self._read(_not_empty(batches, source), deletions):
                yield posts if notes is None else with_whole_texts(posts, notes)
        if not self.posts:
            names = ", ".join(it.name for it in self.inputs[:3]) + ", ..." * (len(self.inputs) > 3)
            raise TagsenseError("; ".join([f"found no post in {names}", *self.skipped.notes()]))

    def _read(self, batches: Iterable[Batch], deletions: Deletions) -> Iterator[pl.DataFrame]:
        """The posts of one table."""
        cleaner = Cleaner(self._options.date_format, self.skipped)
        mapping: Mapping | None = None
        for batch in batches:
            # An export's paths are known in advance, but a table may gain columns as it goes.
            if not mapping or mapping.is_plain_table:
                mapping = find_mapping(batch, self._options.columns) or mapping
            if not mapping and not batch.paths:
                raise TagsenseError(f"{batch.where(0)}: not valid JSON, or not a record with named fields")
            if not mapping:
                raise missing_column(batch, "text", self._options.columns)
            rest = yield from self._posts(batch, mapping, cleaner, deletions)
            # Files are sometimes joined from two exports, such as twarc's pages and flattened posts.
            other = rest and find_export(rest, self._options.columns)
            if rest and other and (other.export, other.within) != (mapping.export, mapping.within):
                rest = yield from self._posts(rest, other, cleaner, deletions)
            if rest:
                self.skipped.add(NO_POST, rest.frame.height, partial(rest.where, 0))

    def _posts(
        self, batch: Batch, mapping: Mapping, cleaner: Cleaner, deletions: Deletions
    ) -> Generator[pl.DataFrame, None, Batch | None]:
        """Yield a batch's posts, and return its records that hold none."""
        records = mapping.apply(batch)
        is_table = mapping.is_plain_table or not isinstance(batch, JsonBatch)
        is_post = records.select(self._is_post(is_table)).to_series()
        others = batch.without(records[RECORD].filter(is_post))
        beside_a_post = records[RECORD].is_in(records[RECORD].filter(is_post).implode())
        records = self._leave_out(
            records.filter(beside_a_post), ~is_post.filter(beside_a_post), NO_POST, batch
        )
        if mapping.export.deletes:
            deleted = records["id"].is_in(deletions.ids(mapping).implode())
            records = self._leave_out(records, deleted, DELETED, batch)
        records = self._leave_out(records, records["private"], PRIVATE, batch)
        if records.height:
            self.posts += records.height
            posts = cleaner.clean(records, mapping.export.markup, batch)
            if self._own_columns and is_table and not mapping.within:
                self.text_column = mapping.text_column
                posts = posts.with_columns(batch.as_written(records[RECORD]).to_struct("row"))
            yield posts
        return others

    def _is_post(self, is_table: bool) -> pl.Expr:
        has_text = pl.col("text").is_not_null()
        if not is_table:
            return has_text
        # A table's row stays even without text, so that results line up with the user's rows.
        if self._own_columns or is_frame(self._source):
            return has_text | True
        filled = pl.any_horizontal(pl.col(FIELDS).is_not_null())
        return has_text | filled & pl.col("id").str.to_lowercase().ne_missing("total")

    def _leave_out(self, posts: pl.DataFrame, which: pl.Series, reason: str, batch: Batch) -> pl.DataFrame:
        which = which.fill_null(False)
        self.skipped.add(reason, int(which.sum()), lambda: batch.where(posts[RECORD].filter(which)[0]))
        return posts.filter(~which)


def _not_empty(batches: Iterable[Batch], source: Source) -> Iterator[Batch]:
    empty = True
    for batch in batches:
        empty = False
        yield batch
    if empty and not source.found:
        raise TagsenseError(f"{source.name} is empty")


def _input(source: Source) -> Input:
    with source.path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    name = source.name.removesuffix(f"/{source.member}")
    return Input(name, source.path.stat().st_size, digest)


def _understood(source: Any) -> Any:
    """A frame, or a list of paths."""
    if is_frame(source):
        return source
    if isinstance(source, str | os.PathLike):
        return [source]
    if isinstance(source, dict):  # columns, or one record
        columns = all(isinstance(value, list | tuple) for value in source.values())
        return pl.DataFrame(source if columns else [source], strict=False)
    items = list(source) if isinstance(source, Iterable) else [source]
    if items and all(map(names_a_file, items)):
        return items
    if items and all(isinstance(item, dict) for item in items):
        return pl.from_dicts(items, infer_schema_length=None, strict=False)
    if odd := [it for it in items if not isinstance(it, str) and it is not None and it == it]:
        raise TagsenseError(f"posts are paths, texts or a frame, and not {type(odd[0]).__name__}")
    texts = [without_surrogates(it) if isinstance(it, str) else None for it in items]
    return pl.DataFrame({"text": texts}, {"text": pl.String})


def names_a_file(item: object) -> bool:
    """A string in a list is a post's text, unless it is a table's name or a folder's path."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if "://" in item or len(item) > 250 or "\0" in item:
        return False
    if table_suffix(item) in (*SUFFIXES, ".zip"):
        return len(item.split()) == 1 or Path(item).is_file()
    return len(Path(item).parts) > 1 and Path(item).is_dir()
