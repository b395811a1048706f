"""Rows as aligned text, for people."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl
from rich.cells import cell_len, chop_cells

from tagsense.base.escaping import printable
from tagsense.tables.cells import flatten

_GAP = "  "
_WIDEST_COLUMN = 100
_NARROWEST_WRAPPED = 10
_MEASURED_ROWS = 1000


def table_lines(frames: Iterable[pl.DataFrame], width: int | None = None) -> Iterator[str]:
    """The lines of a table. Cells wrap to fit `width`, and are never cut."""
    widths: list[int] = []
    for frame in frames:
        frame = flatten(frame)
        numeric = [dtype.is_numeric() for dtype in frame.dtypes]
        if not widths:
            header = [_cell(name) for name in frame.columns]
            widths = _widths([header, *_rows(frame.head(_MEASURED_ROWS))], width)
            yield from _wrapped(header, widths, numeric)
            yield _GAP.join("-" * size for size in widths)
        for row in _rows(frame):
            yield from _wrapped(row, widths, numeric) if width else [_line(row, widths, numeric)]


def _rows(frame: pl.DataFrame) -> Iterator[list[str]]:
    return ([_cell(value) for value in row] for row in frame.iter_rows())


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else printable(str(value), keep="")


def _widths(rows: list[list[str]], total: int | None) -> list[int]:
    """Each column's natural width; the widest give way until all fit."""
    widths = [min(max(map(cell_len, cells)), _WIDEST_COLUMN) for cells in zip(*rows, strict=True)]
    while total and sum(widths) + len(_GAP) * (len(widths) - 1) > total:
        if max(widths) <= _NARROWEST_WRAPPED:
            break
        widths[widths.index(max(widths))] -= 1
    return widths


def _wrapped(row: list[str], widths: list[int], numeric: list[bool]) -> Iterator[str]:
    columns = [_wrap(cell, size) for cell, size in zip(row, widths, strict=True)]
    for line in range(max(map(len, columns), default=0)):
        yield _line(["".join(pieces[line : line + 1]) for pieces in columns], widths, numeric)


def _wrap(cell: str, width: int) -> list[str]:
    if cell_len(cell) <= width:
        return [cell]
    lines: list[str] = []
    for word in (piece for whole in cell.split() for piece in chop_cells(whole, max(width, 2))):
        if lines and cell_len(lines[-1]) + 1 + cell_len(word) <= width:
            lines[-1] += " " + word
        else:
            lines.append(word)
    return lines


def _line(row: Sequence[str], widths: list[int], numeric: list[bool]) -> str:
    padded = []
    for cell, size, right in zip(row, widths, numeric, strict=True):
        padding = " " * (size - cell_len(cell))
        padded.append(padding + cell if right else cell + padding)
    return _GAP.join(padded).rstrip()
