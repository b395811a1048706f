"""Excel workbooks."""

import zipfile
from collections.abc import Collection, Iterator
from functools import partial
from operator import add
from pathlib import Path
from string import ascii_uppercase, digits

import fastexcel
import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform
from tagsense.tables import limits, unpacking
from tagsense.tables.batches import BATCH_ROWS, Batch, distinct_names
from tagsense.tables.delimited import HEADER_ROWS, check_width, find_header, known_cells, sheet_batch

_SHARED_STRINGS = "xl/sharedStrings.xml"


def workbook_batches(path: Path, name: str, known: Collection[str], maybe_headless: bool) -> Iterator[Batch]:
    """The rows of the sheet with the most known columns, and of the sheets headed like it."""
    if zipfile.is_zipfile(path):
        _check_size(path, name)
    sheets = _read_sheets(path, name)
    headers = {
        title: find_header(cells.head(HEADER_ROWS).rows(), known, maybe_headless)
        for title, cells in sheets.items()
    }
    scores = {title: known_cells(header, known) for title, (_, header) in headers.items()}
    best = max(sheets, key=lambda it: scores[it] + 4 * maybe_headless * _tagged_share(sheets[it]), default="")
    for title, cells in sheets.items():
        if scores[title] != scores[best]:
            inform(f"{name}: the sheet '{title}' lacks the columns of the others, and was left out")
            continue
        check_width(name, cells.width)
        above, header = headers[title]
        cells.columns = distinct_names(header)
        for start in range(above, cells.height + 1, BATCH_ROWS):
            sheet = f"{name}, sheet '{title}'"
            yield sheet_batch(cells.slice(start, BATCH_ROWS), sheet, partial(add, start + 1), "row")


def _tagged_share(cells: pl.DataFrame) -> float:
    """The share of the first rows with a hashtag, which tells posts from a sheet of accounts."""
    return (
        cells.head(BATCH_ROWS // 100)
        .select(pl.any_horizontal(pl.all().str.contains(r"#\pL")).sum() / pl.len())
        .item()
    )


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
    """A sheet is held as a full grid of strings, so a tiny file could fill the memory."""
    budget = unpacking.allowance(path.stat().st_size)
    with unpacking.naming_damage(name), zipfile.ZipFile(path) as archive:
        members = {
            info.filename: info for info in archive.infolist() if not info.filename.startswith("xl/media")
        }
        size = sum(info.file_size for info in members.values())
        unpacking.check_unpacked(name, size, budget)
        shared = archive.read(_SHARED_STRINGS) if _SHARED_STRINGS in members else b""
        lengths = np.array([len(string) for string in shared.split(b"</si>")])
        cells = 0
        for member in members.keys() - {_SHARED_STRINGS}:
            columns = rows = 0
            with archive.open(member) as file:
                for chunk in unpacking.unpacked_chunks(file, name):
                    xml = pl.Series([chunk.decode("latin-1")])
                    column, row = _last_cell(xml)
                    columns, rows = max(columns, column), max(rows, row)
                    size += lengths.take(_shared_strings_used(xml), mode="clip").sum()
            cells += columns * rows
    unpacking.check_unpacked(name, size, budget)
    if cells > limits.SHEET_CELLS:
        raise TagsenseError(
            f"{name} spans more than the limit of {limits.SHEET_CELLS:,} cells: save it as CSV"
        )


def _last_cell(xml: pl.Series) -> tuple[int, int]:
    """The last column and row among the cells with a value in a piece of a sheet."""
    found = xml.str.extract_all(r' r="[A-Z]{1,3}[0-9]{1,9}"[^/>]*>').explode()
    if found.is_empty():
        return 0, 0
    cells = found.str.split('"').list.get(1)
    letters = max(cells.str.strip_chars_end(digits).unique(), key=lambda letters: (len(letters), letters))
    column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1]))
    return column, int(cells.str.strip_chars_start(ascii_uppercase).cast(pl.Int64).to_numpy().max())


def _shared_strings_used(xml: pl.Series) -> np.ndarray:
    found = xml.str.extract_all(r' t="s"[^>]*><v>[0-9]{1,9}').explode()
    return found.str.split(">").list.last().cast(pl.Int64).to_numpy()
