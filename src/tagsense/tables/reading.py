"""Read a user's sheet (labels, pairs, a glossary) or list, however it was saved."""

from collections.abc import Callable, Iterator, Sequence

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.tables.arguments import FilePath, FrameLike, is_frame
from tagsense.tables.batches import EACH, PLACE, UNNAMED, UNREADABLE, Batch, Skipped, listing, plain_name
from tagsense.tables.blocks import line_blocks, utf8_chunks
from tagsense.tables.formats import file_batches, frame_batches
from tagsense.tables.sources import DELIMITED_SUFFIXES, SUFFIXES, Source, open_sources


class MissingColumnError(TagsenseError):
    """A table lacks a column that is needed."""


def read_table(
    source: FilePath | FrameLike | Source,
    columns: Sequence[str] = (),
    *,
    optional: Sequence[str] = (),
    encoding: str | None = None,
    as_written: bool = False,
) -> pl.DataFrame:
    """Every column of a file or a frame, as trimmed strings, with null for an empty cell.

    `columns` must be there and `optional` may be: these are found in any case or spacing, and get the
    spelling asked for. Other names come in lower case. With `as_written`, only `columns` are respelled.
    An unreadable row is an error.
    """
    return read_placed_table(source, columns, optional, encoding, as_written)[0]


def read_placed_table(
    source: FilePath | FrameLike | Source,
    columns: Sequence[str],
    optional: Sequence[str],
    encoding: str | None,
    as_written: bool,
) -> tuple[pl.DataFrame, Callable[[int], str]]:
    """`read_table`, and where the user finds the row at an index, such as `a.xlsx, sheet 'May', row 7`."""
    parts = [
        (_strings(batch, columns, optional, as_written), batch.where)
        for batch in _whole(source, [*columns, *optional], encoding)
    ]

    def place(row: int) -> str:
        for table, where in parts:
            if row < table.height:
                return where(row)
            row -= table.height
        raise IndexError(row)

    return pl.concat([table for table, _ in parts], how="diagonal_relaxed"), place


def read_grid(source: FilePath | FrameLike, *, encoding: str | None = None) -> list[tuple[str | None, ...]]:
    """The rows of a sheet that may have no header, from the first one below any title."""
    rows: list[tuple[str | None, ...]] = []
    for batch in _whole(source, [], encoding):
        rows = rows or [tuple(None if UNNAMED.fullmatch(name) else name.strip() for name in batch.names)]
        rows += _trimmed(batch, batch.names).rows()
    return rows


def read_lines(path: FilePath, *, encoding: str | None = None) -> list[str]:
    """The trimmed lines of a list of hashtags, less blank ones; or a table's `hashtag` column."""
    with open_sources([path]) as sources:
        lines = [line for source in sources for line in _lines(source, encoding)]
    if not lines:
        raise TagsenseError(f"{path} is empty")
    return lines


def read_text(path: FilePath, *, encoding: str | None = None) -> str:
    """A whole text file, decoded as tables are."""
    with open_sources([path]) as sources:
        return "".join(text_of(source, encoding) for source in sources)


def text_of(source: Source, encoding: str | None) -> str:
    blocks = line_blocks(utf8_chunks(source.chunks(), source.name, encoding), source.name)
    return "".join(block.text().item() for block in blocks)


def _lines(source: Source, encoding: str | None) -> list[str]:
    if source.suffix in SUFFIXES and source.suffix != ".txt":
        first = next(file_batches(source, {"hashtag"}, encoding, Skipped(), table=True), None)
        has_header = first is not None and "hashtag" in map(plain_name, first.names)
        if has_header or source.suffix not in DELIMITED_SUFFIXES:
            return read_table(source, ["hashtag"], encoding=encoding)["hashtag"].drop_nulls().to_list()
    return list(filter(None, map(str.strip, text_of(source, encoding).split("\n"))))


def _whole(source: FilePath | FrameLike | Source, names: list[str], encoding: str | None) -> Iterator[Batch]:
    """The batches of a table that must have rows or a header, all of them readable."""
    skipped, batch = Skipped(), None
    for batch in _batches(source, set(map(plain_name, names)), encoding, skipped):
        yield batch
    if count := skipped.counts.get(UNREADABLE):
        raise TagsenseError(
            f"{skipped.firsts[UNREADABLE]}: the row is broken, or does not fit the header"
            + (f" ({count:,} such rows)" if count > 1 else "")
        )
    if batch is None:
        raise TagsenseError(f"{source.name if isinstance(source, Source) else source} is empty")


def _batches(
    source: FilePath | FrameLike | Source, known: set[str], encoding: str | None, skipped: Skipped
) -> Iterator[Batch]:
    if isinstance(source, Source):
        yield from file_batches(source, known, encoding, skipped, table=True)
    elif is_frame(source):
        yield from frame_batches(source, skipped)
    else:
        with open_sources([source]) as files:  # type: ignore[list-item]
            for file in files:
                yield from _batches(file, known, encoding, skipped)


def _strings(batch: Batch, columns: Sequence[str], optional: Sequence[str], as_written: bool) -> pl.DataFrame:
    asked = {plain_name(name): name for name in ([*columns] if as_written else [*columns, *optional])}
    found: dict[str, str] = {}
    for written in batch.names:
        bare = written.removesuffix(EACH)
        name = asked.get(plain_name(bare), bare.strip() if as_written else bare.strip().lower())
        if name in found and name in columns:
            raise TagsenseError(f"{batch.name} has two columns named {name}")
        if EACH not in name:
            found.setdefault(name, written)
    if missing := [name for name in columns if name not in found]:
        raise MissingColumnError(
            f"{batch.name} has no column named {' or '.join(missing)}: it needs a header with "
            f"{', '.join(columns)}, and has {listing(batch.names)}"
        )
    return _trimmed(batch, list(found.values())).rename({written: name for name, written in found.items()})


def _trimmed(batch: Batch, names: list[str]) -> pl.DataFrame:
    columns = batch.table(names).drop(PLACE).get_columns()
    return pl.DataFrame(
        [it.str.strip_chars().replace("", None) if it.dtype == pl.String else it for it in columns]
    )
