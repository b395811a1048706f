"""Delimited text such as CSV: any separator, with a title above the header or ragged rows below it.

Our own scanner cuts the text into cells, since Polars' own reader fails on a ragged row or a stray quote.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import polars as pl

from tagsense.base.arrays import byte_slices
from tagsense.base.errors import TagsenseError
from tagsense.tables import limits
from tagsense.tables.batches import CUT_SHORT, UNREADABLE, Batch, Skipped, distinct_names, plain_name
from tagsense.tables.blocks import Block
from tagsense.tables.cells import FORMULA_START, unguard_formulas
from tagsense.tables.csv_scanner import NEWLINE, scan

Row = Sequence[str | None]

HEADER_ROWS = 40  # the lowest that a header may stand; a guess
_HEAD_BYTES = 1 << 18
_SEPARATORS = ",\t;|"
_REGULAR_SHARE = 0.7  # a guess
_BYTES_AN_ITEM = 20  # so that a sheet of up to 80 kB is read without loading Numba
# A date, a link, a long number, or a hashtag after a word: values, and never a column's name.
_VALUE = re.compile(
    r"^\s*(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b|https?://|\d{10,}\s*$)|\w\W*\s[#＃][^\W\d]|^[#＃][^\W\d].*\s"
)


@dataclass(frozen=True)
class Dialect:
    """How a file's rows are written."""

    separator: str
    header: Row
    size: int  # the bytes down to the header's end
    lines: int  # and the lines
    known: int  # how many of the header's names are known
    regular: bool  # most rows are as wide as the header
    padded: bool  # a space follows each separator
    guarded: bool  # no cell starts like a formula, so tagsense may have written the file


@dataclass(frozen=True)
class _Cells:
    """Row `i` has the `values` from `bounds[i]` to `bounds[i + 1]`. `ends` has the byte after each cell."""

    values: pl.Series
    ends: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, text: bytes, separator: str, padded: bool, more_follows: bool) -> "_Cells":
        """A cell is quoted if its quote closes just before its end: `"Hi" she said` is not.

        If `more_follows`, a quote that is still open leaves its row out.
        """
        data = np.frombuffer(text, np.uint8)
        most = np.count_nonzero((data == ord(separator)) | (data == NEWLINE))
        out, ends = np.empty_like(data), np.empty((2, most), np.int64)
        count = scan(len(data) // _BYTES_AN_ITEM, data, ord(separator), padded, more_follows, out, ends)
        ends, offsets = ends[0, :count], np.concatenate([[0], ends[1, :count]])
        values = byte_slices(pl.Series([out[: offsets[-1]].tobytes()]), offsets[:-1], np.diff(offsets))
        return cls(values, ends, np.concatenate([[0], np.flatnonzero(data[ends - 1] == NEWLINE) + 1]))

    def size(self, rows: int) -> int:
        """The bytes that so many rows take."""
        return int(self.ends[self.bounds[rows] - 1]) if rows else 0

    def rows(self, count: int) -> list[list[str]]:
        bounds = self.bounds[: count + 1].tolist()
        values = self.values[: bounds[-1]].to_list()
        return [values[start:end] for start, end in pairwise(bounds)]


def find_dialect(head: bytes, known: Collection[str], maybe_headless: bool = False) -> Dialect:
    """The separator and header that best fit a file's first lines."""
    text = head[:_HEAD_BYTES].decode(errors="ignore").removesuffix("\n") + "\n"
    separators = [separator for separator in _SEPARATORS if separator in text] or [","]
    dialects = [_dialect(text, separator, known, maybe_headless) for separator in separators]
    return max(dialects, key=lambda it: (it.known, it.regular * len(it.header), len(it.header)))


def find_header(rows: Sequence[Row], known: Collection[str], maybe_headless: bool) -> tuple[int, Row]:
    """The number of rows above the data, and the columns' names.

    The header is the row with the most known names, or else the first that is about as full as any.
    """
    rows = rows[:HEADER_ROWS]
    fullest = max(map(_filled, rows))

    def is_data(row: Row) -> bool:
        return (
            maybe_headless and known_cells(row, known) < 2 and any(_VALUE.search(cell or "") for cell in row)
        )

    def score(index: int) -> tuple[int, bool]:
        row = rows[index]
        return known_cells(row, known) * (not is_data(row)), _filled(row) * 2 > fullest

    at = max(range(len(rows)), key=score)
    return (at, [None] * len(rows[at])) if is_data(rows[at]) else (at + 1, rows[at])


def known_cells(row: Row, known: Collection[str]) -> int:
    """How many different cells of a row are among the plain names in `known`."""
    return len({plain_name(cell) for cell in row if cell and len(cell) < 100}.intersection(known))


def check_width(name: str, columns: int) -> None:
    if columns > limits.COLUMNS:
        raise TagsenseError(f"{name} has more than the limit of {limits.COLUMNS:,} columns")


def sheet_batch(rows: pl.DataFrame, name: str, number: Callable[[int], int], unit: str = "line") -> Batch:
    """A sheet's rows, less the blank ones and the header that joined files repeat."""
    cells = [pl.nth(at) for at in range(rows.width)]
    blank = pl.all_horizontal(cell.str.strip_chars_start().fill_null("") == "" for cell in cells)
    header = pl.all_horizontal(
        cell.str.strip_prefix("\ufeff").eq_missing(title)
        for cell, title in zip(cells, rows.columns[:3], strict=False)
    )
    kept = rows.select(~(blank | header if rows.width > 1 else blank)).to_series()
    return Batch(rows.filter(kept), name, lambda row: number(kept.arg_true()[row]), unit)


def delimited_batches(
    blocks: Iterable[Block], dialect: Dialect, known: Collection[str], skipped: Skipped
) -> Iterator[Batch]:
    """The rows below the header, as strings. A header alone is a table too."""
    blocks = iter(blocks)
    first = next(blocks)
    first.text()  # a wrong encoding is the cause to name, rather than the garbled header
    check_width(first.name, len(dialect.header))
    separator = dialect.separator if len(dialect.header) > 1 else "\n"
    body = first.after(dialect.size)
    rest = Block(body.name, body.line, b"")
    for data in chain([body.data], (block.data for block in blocks)):
        block = rest.extended(data)
        cells = _Cells.of(_checked(block), separator, dialect.padded, more_follows=True)
        rest = block.after(cells.size(len(cells.bounds) - 1))
        if len(rest.data) > limits.LINE_BYTES:
            raise rest.too_long("a quoted cell")
        yield _batch(cells, block, dialect, known, skipped)
    if rest.data and separator != "\t":  # TSV often quotes nothing
        raise TagsenseError(f"{rest.place()}: a quote is never closed: is the file cut short?")
    if rest.data:
        yield _batch(
            _Cells.of(_checked(rest), separator, dialect.padded, False), rest, dialect, known, skipped
        )


def _checked(block: Block) -> bytes:
    """Its bytes, which are UTF-8 and end with a line break."""
    block.text()
    return block.data if block.data.endswith(b"\n") or not block.data else block.data + b"\n"


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell and cell.strip())


def _dialect(text: str, separator: str, known: Collection[str], maybe_headless: bool) -> Dialect:
    data = text.encode()
    cells = _Cells.of(data, separator, padded=True, more_follows=False)
    rows = cells.rows(5 * HEADER_ROWS)
    above, header = find_header(rows, known, maybe_headless)
    body = list(filter(_filled, rows[above:]))
    written = data[cells.size(max(above - 1, 0)) : cells.size(above)].decode()
    formula = re.compile(rf"(?![+-][\d.]+$){FORMULA_START}")
    return Dialect(
        separator,
        header,
        size=cells.size(above),
        lines=data.count(b"\n", 0, cells.size(above)),
        known=known_cells(header, known),
        regular=sum(len(row) == len(header) for row in body) >= _REGULAR_SHARE * len(body),
        padded=separator + " " in written,
        guarded=not any(formula.match(cell) for row in body for cell in row),
    )


def _batch(cells: _Cells, block: Block, dialect: Dialect, known: Collection[str], skipped: Skipped) -> Batch:
    """A row is read if it has the first known columns, and no value beyond the header."""
    names = distinct_names(dialect.header)
    firsts, sizes = cells.bounds[:-1], np.diff(cells.bounds)
    filled = np.concatenate([[0], (cells.values.str.strip_chars_start() != "").to_numpy().cumsum()])
    needed = max([at for at, name in enumerate(names) if plain_name(name) in known][:2], default=0)
    too_wide = filled[firsts + sizes] > filled[firsts + np.minimum(sizes, len(names))]
    fits, is_blank = ~too_wide & (sizes > needed), filled[firsts + sizes] == filled[firsts]

    def line(row: int) -> int:
        return block.line_at(cells.size(row))

    misfits = np.flatnonzero(~fits & ~is_blank)
    if too_wide.sum() > max(1, (fits & ~is_blank).sum()):
        row = int(too_wide.argmax())
        raise TagsenseError(
            f"{block.name}, line {line(row):,}: the row has {sizes[row]} cells and the header {len(names)}, "
            "and most rows are too long: add the missing names, or quote the texts"
        )
    skipped.add(UNREADABLE, len(misfits), lambda: f"{block.name}, line {line(misfits[0]):,}")
    if len(sizes) and not block.data.endswith(b"\n") and sizes[-1] < len(names) and not is_blank[-1]:
        skipped.add(CUT_SHORT, 1, lambda: f"{block.name}, line {line(len(sizes) - 1):,}")

    values = cells.values.to_frame("cell").select(
        unguard_formulas(pl.col("cell")) if dialect.guarded else "cell"
    )
    column = values.to_series().replace("", None).extend_constant(None, 1)
    rows = np.flatnonzero(fits)
    across = np.arange(len(names))[:, None]
    column = column.gather(np.where(across < sizes[rows], firsts[rows] + across, len(column) - 1).ravel())
    columns = {name: column.slice(at * len(rows), len(rows)) for at, name in enumerate(names)}
    return sheet_batch(pl.DataFrame(columns), block.name, lambda row: line(rows[row]))
