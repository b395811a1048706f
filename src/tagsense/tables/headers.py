"""Find a table's header among its first rows, below any title or notes."""

from collections.abc import Callable, Collection, Sequence

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.tables import limits
from tagsense.tables.batches import Batch, plain_name

HEADER_ROWS = 40

Row = Sequence[str | None]


def known_cells(row: Row, known: Collection[str]) -> int:
    """How many different cells of a row are among the plain names in `known`."""
    return len({plain_name(cell) for cell in row if cell and len(cell) < 100}.intersection(known))


def filled_cells(row: Row) -> int:
    return sum(1 for cell in row if cell and cell.strip())


def find_header(rows: Sequence[Row], known: Collection[str]) -> int:
    """The index of the first row that is about as full as any, or of one with more known names."""
    rows = rows[:HEADER_ROWS]
    fullest = max(map(filled_cells, rows))

    def merit(index: int) -> tuple[int, bool]:
        return known_cells(rows[index], known), filled_cells(rows[index]) * 2 > fullest

    return max(range(len(rows)), key=merit)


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
