"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Collection, Iterator
from functools import partial
from operator import add
from pathlib import Path

import fastexcel
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import remark
from tagsense.tables import limits, unpacking
from tagsense.tables.batches import Batch, distinct_names
from tagsense.tables.headers import HEADER_ROWS, find_header, known_cells, sheet_batch

_BATCH_ROWS = 50_000


def workbook_batches(path: Path, name: str, known: Collection[str]) -> Iterator[Batch]:
    """The rows of the sheet with the most known columns, and of the sheets headed like it."""
    if zipfile.is_zipfile(path):
        _check_size(path, name)
    sheets = _read_sheets(path, name)
    tops = {title: cells.head(HEADER_ROWS).rows() for title, cells in sheets.items()}
    starts = {title: find_header(rows, known) for title, rows in tops.items()}
    merits = {title: known_cells(rows[starts[title]], known) for title, rows in tops.items()}
    for title, cells in sheets.items():
        if merits[title] < max(merits.values()):
            remark(f"{name}: the sheet '{title}' lacks the columns of the others, and was left out")
            continue
        cells.columns = distinct_names(cells.row(starts[title]))
        for start in range(starts[title] + 1, cells.height + 1, _BATCH_ROWS):
            sheet = f"{name}, sheet '{title}'"
            yield sheet_batch(cells.slice(start, _BATCH_ROWS), sheet, partial(add, start + 1), "row")


def _read_sheets(path: Path, name: str) -> dict[str, pl.DataFrame]:
    try:
        book = fastexcel.read_excel(path.read_bytes())
        sheets = {
            title: pl.DataFrame(book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string"))
            for title in book.sheet_names
        }
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise TagsenseError(f"{name} is not a workbook that can be read: {cause}") from error
    return {title: cells for title, cells in sheets.items() if not cells.is_empty()}


def _check_size(path: Path, name: str) -> None:
    """A sheet is held as a full grid, so one far cell in a tiny file could fill the memory."""
    with unpacking.naming_damage(name), zipfile.ZipFile(path) as archive:
        members = [info for info in archive.infolist() if info.filename.endswith(".xml")]
        size = sum(info.file_size for info in members)
        unpacking.check_unpacked(name, size, unpacking.allowance(path.stat().st_size))
        cells = 0
        for info in members:
            with archive.open(info) as member:
                corners = list(map(_far_corner, unpacking.unpacked_chunks(member, name)))
            if corners:
                columns, rows = map(max, zip(*corners, strict=True))
                cells += columns * rows
    if cells > limits.SHEET_CELLS:
        raise TagsenseError(
            f"{name} spans more than the limit of {limits.SHEET_CELLS:,} cells: save it as CSV"
        )


def _far_corner(xml: bytes) -> tuple[int, int]:
    """The last column and row among the cells with a value in a piece of a sheet."""
    found = pl.Series([xml.decode("latin-1")]).str.extract_all(r' r="[A-Z]{1,3}\d{1,9}"[^/>]*>')
    cells = found.explode().str.extract_groups(r'"(?<column>[A-Z]+)(?<row>\d+)').struct.unnest()
    if cells.is_empty():
        return 0, 0
    letters = max(cells["column"].unique(), key=lambda letters: (len(letters), letters))
    column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1]))
    return column, cells.select(pl.col("row").cast(pl.Int64).max()).item()
