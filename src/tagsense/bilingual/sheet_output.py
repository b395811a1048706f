"""Give a team its own sheet back, with the results beside each row."""

import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import polars as pl

from tagsense.base.outputs import whole_file
from tagsense.bilingual.checking.findings import findings_as_text
from tagsense.bilingual.glossary.updating import check_not_a_glossary
from tagsense.bilingual.sheets import numbered_row
from tagsense.bilingual.tmx import is_tmx, write_tmx
from tagsense.tables.cells import flatten
from tagsense.tables.grids import WorkbookGrid, open_workbook
from tagsense.tables.writing import format_of, write_table

_TEXT_WIDTH = 50  # characters


@dataclass(frozen=True)
class SheetOutput:
    own: pl.DataFrame
    """The user's columns, as they were read."""
    new: pl.DataFrame
    replaced: tuple[str, ...]
    """The columns of `new` that take the place of the same in `own`."""
    origin: object
    keys: tuple[str, ...]
    """The columns of `own` that the results depend on."""
    pairs: pl.DataFrame
    """`id`, `text` and `translation`."""
    languages: tuple[str, str]
    with_text: bool = False
    """Whether programs always get `id` and `text`."""
    place: Callable[[int], str] = numbered_row
    """Where the user finds the row at an index."""

    def frame(self, *, for_people: bool = False) -> pl.DataFrame:
        """One of the user's columns that has a new one's name gets `original_` before it."""
        own, new = self.own, _readable(self.new) if for_people else self.new
        own, new = own.with_columns(*new.select(self.replaced)), new.drop(self.replaced)
        if self.with_text and not (for_people and own.width):
            present = {"id"} & set(own.columns) | {"text"} & set(self.keys[:1])
            new = pl.DataFrame([*self.pairs.select("id", "text").drop(present), *new])
        renamed = {
            name: _free_name(name, [*own.columns, *new.columns]) for name in own.columns if name in new
        }
        return pl.DataFrame([*own.rename(renamed), *new])

    def write(self, output: Path | None, format: str | None = None) -> None:
        """From a workbook to a workbook, the results go into a copy, with its look and other sheets."""
        check_not_a_glossary(output)
        if output is None:
            write_table(self.frame(for_people=format != "jsonl"), None, format)
        elif is_tmx(output):
            write_tmx(self.pairs.select("text", "translation").iter_rows(), output, *self.languages)
        elif (format := format_of(output, format)) == "xlsx" and (grid := self._workbook()):
            with whole_file(output) as draft:
                grid.save(draft)
        else:
            write_table(self.frame(for_people=format not in ("jsonl", "json", "parquet")), output, format)

    def _workbook(self) -> WorkbookGrid | None:
        """The user's workbook with the results in it, if every row can be found there by its `keys`."""
        path = Path(self.origin) if isinstance(self.origin, str | PathLike) else Path()
        if not (self.keys and path.suffix.lower() == ".xlsx" and zipfile.is_zipfile(path)):
            return None
        keys = self.own.select(pl.col(*self.keys).cast(pl.String).fill_null("").str.strip_chars()).rows()
        cells = flatten(_readable(self.new)).rows()
        results = dict(zip(keys, cells, strict=True))
        grids = [grid for grid in open_workbook(path)[0] if grid.find_row(self.keys) is not None]
        found = set().union(*(self._fill(grid, results) for grid in grids))
        return grids[0] if grids and not any(map(any, results.keys() - found)) else None

    def _fill(
        self, grid: WorkbookGrid, results: Mapping[tuple[str, ...], tuple[str, ...]]
    ) -> set[tuple[str, ...]]:
        header = grid.find_row(self.keys) or 0
        headings = grid.texts(header)
        lowered = [heading.lower() for heading in headings]
        keys = [lowered.index(name.strip().lower()) for name in self.keys]
        written = []
        for name in self.new.columns:
            if name in self.replaced and name.strip().lower() in lowered:
                written.append(lowered.index(name.strip().lower()))
                continue
            if name in headings:
                grid.set(header, headings.index(name), _free_name(name, headings))
            written.append(grid.add_column(header, name, _TEXT_WIDTH))
        found = set()
        for row in range(header + 1, grid.height):
            found.add(key := tuple(grid.text(row, column) for column in keys))
            for column, value in zip(written, results.get(key, ()), strict=False):
                if (value or "").strip() != grid.text(row, column):
                    grid.set(row, column, value)
            for column in {*keys, *written}:
                grid.wrap(row, column)
        for column in {*keys, *written}:
            grid.widen(column, _TEXT_WIDTH)
        return found


def _free_name(name: str, taken: list[str]) -> str:
    return _free_name(f"original_{name}", taken) if name in taken else name


def _readable(results: pl.DataFrame) -> pl.DataFrame:
    """With findings and hashtags as people read them, in place of records."""
    if "translation_tags" in results:
        tag = pl.element().struct.field
        results = results.with_columns(
            pl.col("translation_tags").list.eval(pl.format("#{} ({})", tag("spelling"), tag("origin")))
        )
    return results.with_columns(findings_as_text(results["findings"]))
