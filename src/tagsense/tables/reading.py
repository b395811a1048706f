"""Read a user's sheet (labels, pairs, a glossary) or list, however it was saved."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.tables.batches import EACH, RECORD, UNNAMED, Batch, Steps, name_of, plain_name, pluck
from tagsense.tables.blocks import line_blocks, utf8_chunks
from tagsense.tables.formats import file_batches, frame_batches, is_frame
from tagsense.tables.skipped import UNREADABLE, Skipped
from tagsense.tables.sources import DELIMITED_SUFFIXES, SUFFIXES, Source, open_sources

_LISTED_COLUMNS = 30


class MissingColumnError(TagsenseError):
    """A table lacks a column that is needed."""


def read_table(
    source: Any,
    columns: Sequence[str] = (),
    *,
    optional: Sequence[str] = (),
    encoding: str | None = None,
) -> pl.DataFrame:
    """Every column of a file or a frame, as trimmed strings, with null for an empty cell.

    `columns` must be there and `optional` may be: these are found in any case or spacing, and get
    the spelling asked for. Other names come in lower case. A row that cannot be read is an error.
    """
    batches = _whole(source, [*columns, *optional], encoding)
    return pl.concat([_strings(batch, columns, optional) for batch in batches], how="diagonal_relaxed")


def read_grid(source: Any, *, encoding: str | None = None) -> list[tuple[str | None, ...]]:
    """The rows of a sheet that may have no header, from the first one below any title."""
    rows: list[tuple[str | None, ...]] = []
    for batch in _whole(source, [], encoding):
        rows = rows or [
            tuple(None if UNNAMED.fullmatch(path[0]) else path[0].strip() for path in batch.paths)
        ]
        rows += _trimmed(batch, {name_of(path): path for path in batch.paths}).rows()
    return rows


def read_lines(path: str | Path, *, encoding: str | None = None) -> list[str]:
    """The trimmed lines of a list of hashtags, less blank ones; or a table's `hashtag` column."""
    with open_sources([path]) as sources:
        lines = [line for source in sources for line in _lines(source, encoding)]
    if not lines:
        raise TagsenseError(f"{path} is empty")
    return lines


def listing(paths: Iterable[Steps]) -> str:
    """Column names for a message."""
    names = [name_of(path).strip()[:40] for path in sorted(paths, key=len)]
    return ", ".join(names[:_LISTED_COLUMNS]) + (", ..." if len(names) > _LISTED_COLUMNS else "")


def _lines(source: Source, encoding: str | None) -> list[str]:
    if source.suffix in SUFFIXES and source.suffix != ".txt":
        try:
            tags = read_table(source, ["hashtag"], encoding=encoding)["hashtag"]
            return tags.drop_nulls().to_list()
        except MissingColumnError:
            if source.suffix not in DELIMITED_SUFFIXES:
                raise
    blocks = line_blocks(utf8_chunks(source.chunks(), source.name, encoding), source.name)
    return [line for block in blocks for line in block.lines()["text"].str.strip_chars()]


def _whole(source: Any, names: list[str], encoding: str | None) -> Iterator[Batch]:
    """The batches of a table that must have rows or a header, all of them readable."""
    skipped, batch = Skipped(), None
    for batch in _batches(source, names, encoding, skipped):
        yield batch
    if count := skipped.counts.get(UNREADABLE):
        raise TagsenseError(
            f"{skipped.firsts[UNREADABLE]}: the row is broken, or does not fit the header"
            + (f" ({count:,} such rows)" if count > 1 else "")
        )
    if batch is None:
        raise TagsenseError(f"{source.name if isinstance(source, Source) else source} is empty")


def _batches(source: Any, names: list[str], encoding: str | None, skipped: Skipped) -> Iterator[Batch]:
    known = set(map(plain_name, names))
    if is_frame(source):
        yield from frame_batches(source, skipped)
    elif isinstance(source, Source):
        yield from file_batches(source, known, encoding, skipped, table=True)
    else:
        with open_sources([source]) as files:
            for file in files:
                yield from _batches(file, names, encoding, skipped)


def _strings(batch: Batch, columns: Sequence[str], optional: Sequence[str]) -> pl.DataFrame:
    asked = {plain_name(name): name for name in [*columns, *optional]}
    paths: dict[str, Steps] = {}
    for path in batch.paths:
        found = name_of(path).removesuffix(EACH)
        name = asked.get(plain_name(found), found.strip().lower())
        if name in paths and name in columns:
            raise TagsenseError(f"{batch.name} has two columns named {name}")
        if EACH not in name:
            paths.setdefault(name, path)
    if missing := [name for name in columns if name not in paths]:
        raise MissingColumnError(
            f"{batch.name} has no column named {' or '.join(missing)}: it needs a header with "
            f"{', '.join(columns)}, and has {listing(batch.paths) or 'none'}"
        )
    return _trimmed(batch, paths)


def _trimmed(batch: Batch, paths: dict[str, Steps]) -> pl.DataFrame:
    rows = pluck(batch.load(paths.values()), (), paths).drop(RECORD)
    return rows.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
