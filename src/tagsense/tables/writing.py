"""Write rows to a file, whole or not at all, or to standard output."""

import io
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import polars.selectors as cs

from tagsense.base.errors import TagsenseError
from tagsense.base.escaping import printable
from tagsense.base.outputs import whole_file
from tagsense.tables.cells import flatten, guard_formulas, spell_times
from tagsense.tables.display import table_lines

Rows = pl.DataFrame | Iterable[pl.DataFrame]
_Frames = Iterable[pl.DataFrame]

_SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".txt": "table",
}
_SLICE_ROWS = 50_000
_EXCEL_WIDTH = 50  # characters; longer cells wrap
_EXCEL_ROWS = 1_048_576
_EXCEL_CHARACTERS = 32_767


def write_table(rows: Rows, path: str | Path | None = None, format: str | None = None) -> None:
    """Write a frame, or batches of one, as `format` or else as the path's ending says."""
    frames = _slices(rows)
    if path is None:
        _print(frames, format or "table")
        return
    format = format_of(Path(path), format)
    with whole_file(path) as draft:
        if format in _BINARY_WRITERS:
            _BINARY_WRITERS[format](frames, draft)
        else:
            with draft.open("w", encoding="utf-8", newline="") as file:
                file.writelines(_TEXT_WRITERS[format](frames))


def format_of(path: Path, format: str | None = None) -> str:
    """The format that a file of this name is written in."""
    named = _SUFFIXES.get(path.suffix.lower())
    if named in _BINARY_WRITERS or format in (None, "table"):
        format = named or format
    if format is None or format not in _SUFFIXES.values():
        raise TagsenseError(
            f"cannot tell which format {path} should have: "
            f"end its name in one of {', '.join(_SUFFIXES)}, or give `format=`"
        )
    return format


def _slices(rows: Rows) -> Iterator[pl.DataFrame]:
    for frame in [rows] if isinstance(rows, pl.DataFrame) else rows:
        yield from frame.iter_slices(_SLICE_ROWS) if frame.height else [frame]


def _print(frames: _Frames, format: str) -> None:
    if format not in _TEXT_WRITERS:
        raise TagsenseError(f"cannot print {format}: name a file to write")
    terminal = sys.stdout.isatty()
    if terminal and format == "table":
        pieces = _table(frames, shutil.get_terminal_size().columns)
    else:
        pieces = _TEXT_WRITERS[format](frames)
    # A pipe gets UTF-8 on every platform. A terminal or a notebook takes text.
    pipe = None if terminal else getattr(sys.stdout, "buffer", None)
    sys.stdout.flush()
    for piece in pieces:
        if pipe:
            pipe.write(piece.encode())
        else:
            sys.stdout.write(printable(piece))
    sys.stdout.flush()


def _table(frames: _Frames, width: int | None = None) -> Iterator[str]:
    return (line + "\n" for line in table_lines(frames, width))


def _delimited(frames: _Frames, separator: str) -> Iterator[str]:
    for number, frame in enumerate(map(flatten, frames)):
        header = [] if number else [pl.DataFrame({name: [name] for name in frame.columns})]
        for rows in [*header, frame]:
            cells = rows.with_columns(_quoted(guard_formulas(cs.string().as_expr())).name.keep())
            yield cells.write_csv(separator=separator, include_header=False, quote_style="never")


def _quoted(cells: pl.Expr) -> pl.Expr:
    """For every usual separator, since a spreadsheet set to another one would split the cell."""
    doubled = cells.str.replace_all('"', '""', literal=True)
    return pl.when(cells.str.contains('[",;\t\r\n]')).then('"' + doubled + '"').otherwise(cells)


def _json_lines(frames: _Frames) -> Iterator[str]:
    return (spell_times(frame).write_ndjson() for frame in frames)


def _json(frames: _Frames) -> Iterator[str]:
    lead = "\n"
    yield "["
    for lines in filter(None, _json_lines(frames)):
        yield lead + lines.rstrip("\n").replace("\n", ",\n")
        lead = ",\n"
    yield "\n]\n"


def _parquet(frames: _Frames, path: Path) -> None:
    # Batches wait on disk, so that memory does not grow with the table.
    with TemporaryDirectory() as folder:
        parts = []
        for number, frame in enumerate(frames):
            parts.append(Path(folder, f"{number}.parquet"))
            with _as_os_error(pl.exceptions.ComputeError):
                frame.write_parquet(parts[-1], compression="lz4")
        with _as_os_error(pl.exceptions.ComputeError), path.open("wb") as file:
            (pl.scan_parquet(parts, glob=False) if parts else pl.LazyFrame()).sink_parquet(file)


def _excel(frames: _Frames, path: Path) -> None:
    import xlsxwriter

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        packed = io.BytesIO()
        book = xlsxwriter.Workbook(
            packed, {"constant_memory": True, "nan_inf_to_errors": True, "tmpdir": folder}
        )
        sheet = book.add_worksheet()
        # Left to itself, xlsxwriter makes formulas and links of strings that look like them.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        top, wrapped = (book.add_format({"valign": "top", "text_wrap": wraps}) for wraps in (False, True))
        written = 0
        for frame in map(flatten, frames):
            _check_fits_excel(frame, written)
            for column, cells in enumerate([] if written else frame):
                longest = max(
                    len(cells.name), *cells.cast(pl.String).str.len_chars().drop_nulls().top_k(1), 0
                )
                wraps = longest > _EXCEL_WIDTH
                sheet.set_column(column, column, min(longest, _EXCEL_WIDTH) + 2, wrapped if wraps else top)
            for row in chain([] if written else [frame.columns], frame.iter_rows()):
                sheet.write_row(written, 0, row)
                written += 1
        with _as_os_error(xlsxwriter.exceptions.FileCreateError):
            book.close()
    path.write_bytes(packed.getbuffer())


@contextmanager
def _as_os_error(wrapper: type[Exception]) -> Iterator[None]:
    """Libraries wrap a full disk in errors of their own."""
    try:
        yield
    except wrapper as error:
        raise OSError(str(error).rpartition("error: ")[2]) from error


def _check_fits_excel(frame: pl.DataFrame, written: int) -> None:
    if max(written, 1) + frame.height > _EXCEL_ROWS:
        raise TagsenseError(f"an Excel sheet holds {_EXCEL_ROWS:,} rows: write .csv or .parquet")
    if any((cells.str.len_chars() > _EXCEL_CHARACTERS).any() for cells in frame.select(cs.string())):
        raise TagsenseError(f"an Excel cell holds {_EXCEL_CHARACTERS:,} characters: write .csv or .parquet")


_TEXT_WRITERS: dict[str, Callable[[_Frames], Iterator[str]]] = {
    "table": _table,
    "csv": partial(_delimited, separator=","),
    "tsv": partial(_delimited, separator="\t"),
    "jsonl": _json_lines,
    "json": _json,
}
_BINARY_WRITERS = {"parquet": _parquet, "xlsx": _excel}
