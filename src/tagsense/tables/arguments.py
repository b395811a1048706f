"""The lists and tables that users hand to an analysis: files, frames or plain Python."""

import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeGuard, cast

import polars as pl

from tagsense.base.arrays import as_series
from tagsense.base.errors import TagsenseError


class PandasFrame(Protocol):
    """A pandas frame, named without importing pandas."""

    def itertuples(self) -> Iterable[object]: ...


# A hashtag may hold a full stop (`node.js`), so only these endings and paths make a string a file's name.
_FILE_NAME = re.compile(r"(?i)[^#＃].*\.(?:txt|csv|tsv|xlsx|jsonl?|parquet|gz)|(?:[~.]*|[a-z]:)[/\\].*")

FilePath = str | PathLike[str]
FrameLike = pl.DataFrame | pl.LazyFrame | PandasFrame
TableLike = FilePath | FrameLike | Mapping[str, object] | Iterable[Mapping[str, object] | Sequence[object]]
"""A table as users give it: a file, a frame, a mapping, or rows."""
TagsLike = FilePath | FrameLike | Iterable[str]
"""Hashtags as users give them: one, several, a frame with a column `hashtag`, or a file with one a line."""


def listed_tags(source: TagsLike, encoding: str | None = None) -> pl.Series:
    """From one hashtag, several, a frame with a column `hashtag`, or a file with one a line."""
    if isinstance(source, PathLike) or (isinstance(source, str) and _FILE_NAME.fullmatch(source)):
        return _tags_in_file(Path(source), encoding)
    if is_frame(source):
        return as_series(table_of(source, ["hashtag"])["hashtag"])
    return as_series([source] if isinstance(source, str) else cast(Iterable[str], source))


def listed_names(names: str | Iterable[str]) -> list[str]:
    """A string holds them between commas."""
    return [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]


def table_of(
    source: TableLike, columns: Sequence[str], *, optional: Sequence[str] = (), encoding: str | None = None
) -> pl.DataFrame:
    """`read_table` for a file, a frame, a mapping or rows."""
    from tagsense.tables.reading import read_table

    sheet = source if is_sheet(source) else _frame(source, columns)
    return read_table(sheet, columns, optional=optional, encoding=encoding)


def is_frame(value: object) -> TypeGuard[FrameLike]:
    return isinstance(value, pl.DataFrame | pl.LazyFrame) or hasattr(value, "itertuples")


def is_sheet(source: object) -> TypeGuard[FilePath | FrameLike]:
    """Whether it is a file's name or a frame."""
    return isinstance(source, str | PathLike) or is_frame(source)


def _tags_in_file(path: Path, encoding: str | None) -> pl.Series:
    from tagsense.tables.reading import read_lines

    # A spreadsheet that saves one column may quote its cells, or add empty ones.
    tags = as_series(read_lines(path, encoding=encoding)).str.strip_chars('",; \t')
    tags = tags.filter(tags != "")
    for line in tags.filter(tags.str.contains(r"[,;\t]|\s[#＃]")):
        raise TagsenseError(
            f"{path} has more than a hashtag on the line {line[:60]!r}: "
            "put one on each line, or save a .csv with a column named hashtag"
        )
    return tags


def _frame(source: Any, columns: Sequence[str]) -> pl.DataFrame:
    if isinstance(source, Mapping) and all(isinstance(source.get(name), list | tuple) for name in columns):
        return pl.DataFrame(source, strict=False)
    rows = list(source.items() if hasattr(source, "items") else source)
    if rows and all(isinstance(row, Mapping) for row in rows):
        return pl.from_dicts(rows, infer_schema_length=None, strict=False)
    for row in rows:
        if not _holds_several(row) or len(row) != len(columns) or any(map(_holds_several, row)):
            raise TagsenseError(f"each row must be ({', '.join(columns)}), not {row!r:.60}")
    cells = [[None if cell is None or cell != cell else str(cell) for cell in row] for row in rows]
    return pl.DataFrame(cells, dict.fromkeys(columns, pl.String), orient="row")


def _holds_several(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)
