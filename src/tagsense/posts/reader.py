"""Any export in, one table of posts out."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
from polars import col

from tagsense.base.errors import TagsenseError
from tagsense.base.inputs import InputFile
from tagsense.base.progress import inform, warn
from tagsense.posts.archives import (
    NOTES_FILE,
    caption_batches,
    posts_files,
    read_notes,
    with_notes,
    with_whole_texts,
    without_copies,
)
from tagsense.posts.cleaning import SCHEMA, Cleaner
from tagsense.posts.column_names import KNOWN
from tagsense.posts.mapping import ColumnMapping, find_export, find_mapping, missing_column
from tagsense.posts.revisions import Revisions
from tagsense.posts.tags import with_hashtags
from tagsense.tables.arguments import FilePath, FrameLike, is_frame
from tagsense.tables.batches import PLACE, Batch, Skipped, plain_name
from tagsense.tables.formats import file_batches, frame_batches
from tagsense.tables.reading import MissingColumnError
from tagsense.tables.sources import SUFFIXES, Source, expand, open_sources, table_suffix
from tagsense.text.sites import Site, hashtag_rules

PostsLike = FilePath | FrameLike | Mapping[str, object] | Iterable[FilePath | Mapping[str, object] | None]
"""Posts as users give them: a path or several, a list of texts, a frame, its columns, or records."""

NO_POST = "records that hold no post (notices, likes, boosts without the text)"
FILES_WITHOUT_POSTS = "files that hold no posts"
DELETED = "deleted posts and earlier versions left out"
PRIVATE = "direct messages left out"

_RESERVED = {*SCHEMA, "hashtags", "row"}
_SURROGATE = re.compile("[\ud800-\udfff]")  # half an emoji, left where a text was cut
_LONGEST_PATH = 250


@dataclass(frozen=True)
class ReadOptions:
    """How to read posts. Whatever is None is found from the file.

    Args:
        text_column: The column of texts, or a path in JSON such as `posts[].body`.
        id_column: The column of post ids.
        date_column: The column of dates.
        author_column: The column of authors.
        date_format: "dmy", "mdy", a strftime pattern, or "none" to leave dates unread.
        encoding: For text that is neither UTF-8 nor marked, such as "cp1252".
        site: The site whose rule decides what a hashtag is.

    Example:
        >>> ReadOptions(text_column="Message", date_format="dmy").columns
        {'text': 'Message'}
    """

    text_column: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    author_column: str | None = None
    date_format: str | None = None
    encoding: str | None = None
    site: Site | None = None

    def __post_init__(self) -> None:
        if self.site is not None:
            hashtag_rules(self.site)

    @property
    def columns(self) -> dict[str, str]:
        """The fields whose column the user named."""
        named = {
            "text": self.text_column,
            "id": self.id_column,
            "date": self.date_column,
            "author": self.author_column,
        }
        return {field: column for field, column in named.items() if column is not None}


def read_posts(
    source: PostsLike,
    options: ReadOptions | None = None,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
    author_column: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    site: Site | None = None,
) -> pl.DataFrame:
    """Read posts from any export into one table. Repeats and reposts stay; deleted posts and old versions go.

    Args:
        source: A file, folder or wildcard, or several; a list of texts or of records; or a frame.
        options: The settings below, bundled. One that is also given by keyword is taken from there.
        text_column: The column of texts, or a path in JSON such as `posts[].body`.
        id_column: The column of post ids.
        date_column: The column of dates.
        author_column: The column of authors.
        date_format: "dmy", "mdy", a strftime pattern, or "none" to leave dates unread.
        encoding: For text that is neither UTF-8 nor marked, such as "cp1252".
        site: The site whose rule decides what a hashtag is. By default the format or the texts tell.

    Returns:
        `id`, `created_at`, `author`, `text`, `lang`, `repost_of`, `reply_to`, `hashtags`, `url`, `public`
        and `site`, and then the file's other columns as strings.

    Example:
        >>> read_posts(["Seeds are in #Garden"])["hashtags"].to_list()
        [['garden']]
    """
    given = ReadOptions(text_column, id_column, date_column, author_column, date_format, encoding, site)
    options = replace(options or given, **{name: it for name, it in vars(given).items() if it is not None})
    batches = [SCHEMA.to_frame(), *PostReader(source, options).batches(other_columns=True)]
    return pl.concat(map(with_hashtags, batches), how="diagonal")


class PostReader:
    """Iterates over the posts of paths, a folder, "-", a list of texts or a frame, in bounded batches.

    Afterwards it has the `inputs` that were read, the posts of each of the `sites`, and what was `skipped`.
    With `own_columns`, a sheet's posts also have their `row` as it was written, whose text is `text_column`.
    """

    def __init__(
        self, source: PostsLike, options: ReadOptions | None = None, *, own_columns: bool = False
    ) -> None:
        self._source = _frame_or_paths(source)
        self.options = options or ReadOptions()
        self._own_columns = own_columns
        self._earlier: Sequence[InputFile] = ()
        self._usual_site: str | None = None
        self.revisions = Revisions()
        self._start(other_columns=False, waits=False)

    def resume(self, inputs: Sequence[InputFile], site: str, revisions: Revisions) -> None:
        """Read as if after the inputs of an analysis, whose plain tables follow `site`."""
        self._earlier, self._usual_site, self.revisions = inputs, site, revisions

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return self.batches()

    def batches(self, *, other_columns: bool = False, aligned: bool = False) -> Iterator[pl.DataFrame]:
        """With `other_columns`, batches differ in their columns, unless they are `aligned`.

        A later record may delete or edit a post, so batches wait on disk once a format has such records.
        """
        self._start(other_columns, waits=aligned)
        waiting: list[Path] = []
        schema = pl.Schema()
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for posts in self._all_posts():
                if self._waits:
                    waiting.append(Path(folder, str(len(waiting))))
                    posts.write_ipc(waiting[-1])
                    schema.update(posts.schema if aligned else {})
                else:
                    yield from self._current(posts)
            for path in waiting:
                posts = pl.read_ipc(path.read_bytes())
                yield from self._current(pl.concat([schema.to_frame(), posts], how="diagonal"))
        for reading, (first, *others) in self._readings.items():
            inform(f"Read {first}{f' and {len(others):,} more' if others else ''} as {reading}.")
        for note in self.skipped.notes():
            warn(note)

    def _start(self, other_columns: bool, waits: bool) -> None:
        self.inputs: list[InputFile] = []
        self.sites = Counter[str]()
        self.skipped = Skipped()
        self.text_column: str | None = None
        self._other_columns, self._waits = other_columns, waits
        self._mapping: ColumnMapping | None = None  # of the table being read
        self._readings: dict[str, dict[str, None]] = {}  # the files that were read in each way

    def _current(self, posts: pl.DataFrame) -> Iterator[pl.DataFrame]:
        outdated = self.revisions.is_outdated(posts)
        self.skipped.add(DELETED, int(outdated.sum()), lambda: f"id {posts['id'][int(outdated.argmax())]}")
        if not outdated.all():
            yield posts.filter(~outdated) if outdated.any() else posts

    def _all_posts(self) -> Iterator[pl.DataFrame]:
        if is_frame(self._source):
            yield from self._table(frame_batches(self._source, self.skipped), None)
            return
        with open_sources(with_notes(expand(self._source)), posts_files) as sources:
            origins = {}
            for path, source in {it.path: it for it in sources}.items():
                name = source.name.removesuffix(f"/{source.member}")
                self.inputs.append(InputFile.of(name, path, [*self._earlier, *self.inputs]))
                origins[path] = self.inputs[-1].origin
            notes = read_notes((it for it in sources if it.name.endswith(NOTES_FILE)), self.skipped)
            has_text = False
            for source in without_copies([it for it in sources if not it.name.endswith(NOTES_FILE)]):
                origin = origins[source.path]
                for posts in self._file(source, origin and origin + (source.member or "")):
                    has_text = has_text or bool((posts["text"] != "").any())
                    yield posts if notes is None else with_whole_texts(posts, notes)
        if not has_text and not self.revisions.notices:
            raise self._no_post(
                ", ".join(it.name for it in self.inputs[:3]) + ", ..." * (len(self.inputs) > 3)
            )

    def _file(self, source: Source, origin: str) -> Iterator[pl.DataFrame]:
        """A file that the user named must hold posts. One that lies in a folder is noted if it has none."""
        encoding, known = self.options.encoding, KNOWN | set(map(plain_name, self.options.columns.values()))
        batches = caption_batches(source, encoding) or file_batches(source, known, encoding, self.skipped)
        notices, rows, has_text = self.revisions.notices, 0, False
        try:
            for posts in self._table(batches, origin):
                rows, has_text = rows + posts.height, has_text or bool((posts["text"] != "").any())
                yield posts
        except MissingColumnError as error:
            if not source.found or self.options.columns:
                raise
            self.skipped.add(FILES_WITHOUT_POSTS, 1, partial(str, error))
        # Some tools write a file for each post, and one post may well have no text.
        if not (source.found or has_text or rows == 1 or self.revisions.notices > notices):
            is_empty = not (self._mapping or self.skipped.counts)
            raise TagsenseError(f"{source.name} is empty") if is_empty else self._no_post(source.name)

    def _no_post(self, name: str) -> TagsenseError:
        read = [f"it was read as {self._mapping.describe()}"] if self._mapping else []
        return TagsenseError("; ".join([f"found no post with text in {name}", *read, *self.skipped.notes()]))

    def _table(self, batches: Iterable[Batch], origin: str | None) -> Iterator[pl.DataFrame]:
        options, self._mapping = self.options, None
        cleaner = Cleaner(origin, options.date_format, options.site, self._usual_site, self.skipped)
        for batch in batches:
            self._mapping = mapping = find_mapping(batch, options.columns, self._mapping)
            if not mapping:
                raise missing_column(batch, "text", options.columns)
            # A file may mix formats, such as twarc's pages and flattened posts, or posts and notices.
            rest: Batch | None = batch
            tried = []
            while rest and mapping and (mapping.export, mapping.within) not in tried:
                tried.append((mapping.export, mapping.within))
                records = mapping.apply(rest).with_columns(is_post=self._is_post(mapping, rest))
                self._note_others(records, mapping, rest)
                yield from self._posts(records, mapping, rest, cleaner)
                rest = rest.without(records.filter("is_post")[PLACE])
                mapping = find_export(rest, options.columns) if rest else None
            if rest:
                self._skip(NO_POST, rest.table([])[PLACE], rest)

    def _is_post(self, mapping: ColumnMapping, batch: Batch) -> pl.Expr:
        has_text = col("text").is_not_null()
        if mapping.is_api(batch):
            return has_text
        # A table's row stays even without text, so that results line up with the user's rows.
        if self._own_columns or is_frame(self._source):
            return has_text | True
        filled = pl.any_horizontal(col("id", "date", "author", "lang", "repost_of", "reply_to").is_not_null())
        return has_text | filled & col("id").str.to_lowercase().ne_missing("total")  # a spreadsheet's sum

    def _note_others(self, records: pl.DataFrame, mapping: ColumnMapping, batch: Batch) -> None:
        """Take in the deletions, and count what lies in a list beside the posts."""
        self._waits |= bool(mapping.export.on or mapping.fields["edited"])
        if records["withdraws"].count():
            self.revisions.withdraw(records["withdraws"].str.extract_all(r"\S+").explode().drop_nulls())
        posts, others = (records[PLACE].filter(records["is_post"] == it) for it in (True, False))
        if len(others):
            self._skip(NO_POST, others.filter(batch.in_records_of(others, posts)), batch)
        self._skip(PRIVATE, records[PLACE].filter(records["is_post"] & records["direct"]), batch)

    def _skip(self, reason: str, places: pl.Series, batch: Batch) -> None:
        self.skipped.add(reason, len(places), lambda: batch.where(places[0]))

    def _posts(
        self, records: pl.DataFrame, mapping: ColumnMapping, batch: Batch, cleaner: Cleaner
    ) -> Iterator[pl.DataFrame]:
        kept = records["is_post"] & ~records["direct"].fill_null(False)
        if not kept.any():
            return
        posts = cleaner.clean(records.filter(kept), mapping.export, batch)
        if posts["edited"].count():
            self.revisions.edit(posts)
        sites = dict(posts["site"].value_counts().sort("site").iter_rows())
        self.sites.update(sites)
        if mapping.names.keys() != {"text"} or not is_frame(self._source):  # a list of texts leaves no choice
            reading = f"{mapping.describe()}; hashtags as on {', '.join(sites)}"
            self._readings.setdefault(reading, {})[batch.name] = None
        if self._other_columns and (others := mapping.other_columns(batch)).width:
            posts = posts.hstack(_renamed(others.filter(kept)))
        if self._own_columns and not mapping.within and not mapping.is_api(batch):
            self.text_column = mapping.main.get("text")
            posts = posts.with_columns(batch.as_written(records[PLACE].filter(kept)).to_struct("row"))
        yield posts


def _renamed(columns: pl.DataFrame) -> list[pl.Series]:
    """Prefix `original_` to a user's column whose name is reserved, or is a pattern to Polars."""
    renamed: dict[str, pl.Series] = {}
    for column in columns:
        name = column.name.strip()
        while name in _RESERVED or name in renamed or name == "*" or name.startswith("^"):
            name = f"original_{name}"
        renamed[name] = column.alias(name)
    return list(renamed.values())


def _frame_or_paths(source: Any) -> Any:
    if is_frame(source):
        return source
    if isinstance(source, str | os.PathLike):
        return [source]
    if isinstance(source, Mapping):  # columns, or one record
        columns = all(isinstance(value, list | tuple) for value in source.values())
        return pl.DataFrame(dict(source) if columns else [source], strict=False)
    items = list(source) if isinstance(source, Iterable) else [source]
    if items and all(isinstance(item, Mapping) for item in items):
        return pl.from_dicts(items, infer_schema_length=None, strict=False)
    if items and all(map(names_a_file, items)):
        return items
    if odd := [it for it in items if not isinstance(it, str) and it is not None and it == it]:
        raise TagsenseError(f"posts are paths, texts or a frame, and not {type(odd[0]).__name__}")
    texts = [_SURROGATE.sub("\ufffd", it) if isinstance(it, str) else None for it in items]
    return pl.DataFrame({"text": texts}, {"text": pl.String})


def names_a_file(item: object) -> bool:
    """A string in a list is a post's text, unless it is a table's name, a wildcard or a folder's path."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if "://" in item or len(item) > _LONGEST_PATH or "\0" in item or "\n" in item:
        return False
    is_path = len(Path(item).parts) > 1
    if table_suffix(item) in (*SUFFIXES, ".zip"):
        # Without a sign it is no post worth reading, so a missing file is the likelier mistake.
        return (
            "#" not in item and (is_path or len(item.split()) < 3) and not item.endswith(".js")
        ) or expand([item])[0].is_file()
    return is_path and expand([item])[0].exists()
