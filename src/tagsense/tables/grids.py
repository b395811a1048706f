"""Change some cells of a user's sheet, and keep everything else in the file."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from collections.abc import Collection, Sequence
from copy import copy
from pathlib import Path
from typing import Any

import polars as pl

from tagsense.base.escaping import printable
from tagsense.tables.cells import guard_formulas
from tagsense.tables.reading import read_table, read_text
from tagsense.tables.writing import write_table

Value = str | int | float | None

# Parts of a workbook that openpyxl drops or rewrites.
_FRAGILE = re.compile(
    r"xl/(charts|media|drawings/drawing|threadedComments|slicers|embeddings|ctrlProps|connections|richData)"
)


class Grid:
    """A sheet's cells by row and column, titles and blank rows included. This one is for JSON and Parquet."""

    def __init__(self, rows: Sequence[Sequence[Value]]) -> None:
        self.rows = [list(row) for row in rows]

    def text(self, row: int, column: int) -> str:
        cells = self.rows[row]
        return "" if column >= len(cells) or cells[column] is None else str(cells[column]).strip()

    def texts(self, row: int) -> list[str]:
        return [self.text(row, column) for column in range(len(self.rows[row]))]

    def find_row(self, cells: Collection[str]) -> int | None:
        """The first row that holds all of `cells`, in any case."""
        wanted = {cell.strip().lower() for cell in cells}
        return next((n for n in range(len(self.rows)) if wanted <= set(map(str.lower, self.texts(n)))), None)

    @property
    def width(self) -> int:
        filled = (at + 1 for row in self.rows for at, cell in enumerate(row) if cell not in (None, ""))
        return max(filled, default=0)

    @property
    def height(self) -> int:
        return next((n + 1 for n in reversed(range(len(self.rows))) if any(self.texts(n))), 0)

    def set(self, row: int, column: int, value: Value) -> None:
        self.rows += [[] for _ in range(row + 1 - len(self.rows))]
        self.rows[row] += [None] * (column + 1 - len(self.rows[row]))
        self.rows[row][column] = value

    def insert_row(self, row: int) -> None:
        self.rows.insert(row, [])

    def add_column(self, header: int, heading: str, width: int) -> int:
        """A new last column, `width` characters wide where the format has widths. 0 hides it."""
        column = self.width
        self.set(header, column, heading)
        return column

    def save(self, path: Path) -> None:
        write_table(
            pl.DataFrame(self._padded()[1:], self.texts(0), orient="row", infer_schema_length=None), path
        )

    def _padded(self) -> list[list[Value]]:
        width = self.width
        return [row + [None] * (width - len(row)) for row in self.rows]


class TextGrid(Grid):
    """CSV or TSV, written back with its own separator."""

    def __init__(self, text: str, separator: str) -> None:
        super().__init__(list(csv.reader(io.StringIO(text, newline=""), delimiter=separator)))
        self.separator = separator

    def save(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.write(codecs.BOM_UTF8.decode())  # without it, Excel garbles accents
            cells = pl.Series(
                [cell for row in self.rows for cell in row if isinstance(cell, _New)], dtype=pl.String
            )
            guarded = iter(pl.select(guard_formulas(pl.lit(cells))).to_series())
            rows = ([next(guarded) if isinstance(it, _New) else it for it in row] for row in self._padded())
            csv.writer(file, delimiter=self.separator, lineterminator="\n").writerows(rows)

    def set(self, row: int, column: int, value: Value) -> None:
        super().set(row, column, _New(value) if isinstance(value, str) else value)


class _New(str):
    """A cell that was set here, and so must not act as a formula. The user's own formulas stay."""


class WorkbookGrid(Grid):
    """One sheet of an Excel workbook, which keeps its other sheets, styles, notes and formulas."""

    def __init__(self, sheet: Any, values: Any) -> None:
        super().__init__(list(values.iter_rows(values_only=True)))
        self.sheet = sheet

    def set(self, row: int, column: int, value: Value) -> None:
        super().set(row, column, value)
        place = self.sheet.cell(row + 1, column + 1).coordinate
        for merged in [it for it in self.sheet.merged_cells.ranges if place in it]:
            if place != merged.start_cell.coordinate:  # only the first of merged cells can hold a value
                self.sheet.unmerge_cells(merged.coord)
        cell = self.sheet.cell(row + 1, column + 1)
        cell.value = printable(value) if isinstance(value, str) else value
        if isinstance(value, str):
            cell.data_type = "s"  # never a formula

    def wrap(self, row: int, column: int) -> None:
        cell = self.sheet.cell(row + 1, column + 1)
        alignment = copy(cell.alignment)
        alignment.wrap_text, alignment.vertical = True, "top"
        cell.alignment = alignment

    def widen(self, column: int, width: int) -> None:
        from openpyxl.utils import get_column_letter

        dimensions = self.sheet.column_dimensions[get_column_letter(column + 1)]
        dimensions.width, dimensions.hidden = max(dimensions.width, width), not width

    def insert_row(self, row: int) -> None:
        super().insert_row(row)
        self.sheet.insert_rows(row + 1)

    def add_column(self, header: int, heading: str, width: int) -> int:
        column = super().add_column(header, heading, width)
        cell, before = (self.sheet.cell(header + 1, at) for at in (column + 1, max(column, 1)))
        cell.font, cell.fill = copy(before.font), copy(before.fill)
        self.widen(column, width)
        return column

    def save(self, path: Path) -> None:
        self.sheet.parent.save(path)


def new_grid(path: Path) -> Grid:
    """An empty sheet in the format of `path`."""
    suffix = path.suffix.lower()
    if suffix != ".xlsx":
        return TextGrid("", "\t" if suffix == ".tsv" else ",") if suffix in (".csv", ".tsv") else Grid([])
    import openpyxl

    sheet = openpyxl.Workbook().worksheets[0]
    grid, sheet.freeze_panes = WorkbookGrid(sheet, sheet), "A2"
    return grid


def open_grids(path: Path, encoding: str | None = None) -> Sequence[Grid]:
    """A workbook's sheets, or a text file under each separator: the caller looks for its header."""
    if path.suffix.lower() in (".csv", ".tsv"):
        text = read_text(path, encoding=encoding)
        return [TextGrid(text, separator) for separator in ",;\t|"]
    if path.suffix.lower() == ".xlsx":
        return open_workbook(path)[0]
    table = read_table(path, encoding=encoding, as_written=True)
    return [Grid([table.columns, *table.rows()])]


def open_workbook(path: Path) -> tuple[list[WorkbookGrid], bool]:
    """Each sheet, and whether saving them would lose something, such as a chart or a threaded comment."""
    import openpyxl

    with warnings.catch_warnings(record=True, action="always") as caught, zipfile.ZipFile(path) as archive:
        book = openpyxl.load_workbook(path, rich_text=True)
        values = openpyxl.load_workbook(path, data_only=True)
        lossy = any(map(_FRAGILE.match, archive.namelist()))
    lossy = lossy or any("will be removed" in str(warning.message) for warning in caught or ())
    return [WorkbookGrid(*both) for both in zip(book.worksheets, values.worksheets, strict=True)], lossy
