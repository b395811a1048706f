"""A glossary's file, updated cell by cell, so that all that people added to it stays."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from contextvars import Context
from pathlib import Path

from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import whole_file
from tagsense.base.progress import inform
from tagsense.bilingual.glossary.entries import COLUMNS, Entry, row_entries, sheet_cells
from tagsense.bilingual.glossary.lookup import in_sheet_order
from tagsense.bilingual.sheets import Languages, Sheet, language_column
from tagsense.tables.arguments import FilePath
from tagsense.tables.blocks import EncodingError
from tagsense.tables.grids import Grid, new_grid, open_grids, open_workbook
from tagsense.tables.reading import read_table
from tagsense.text.normalize import key

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")
_WIDTHS = {"source": 32, "target": 32, "alternatives": 40, "fingerprints": 0}


class GlossaryFile:
    """Reads the file's `entries`, if it exists, and writes them back changed."""

    def __init__(self, path: Path, languages: Languages, encoding: str | None) -> None:
        if path.suffix.lower() not in _SUFFIXES:
            raise TagsenseError(f"{path}: end a glossary's name in one of {', '.join(_SUFFIXES)}")
        self.path, self.languages = path, languages
        self.entries: dict[tuple[str, str], Entry] = {}
        self.tags_of_terms: list[Entry] = []
        self._grid, self._header = new_grid(path), 0
        self._columns: dict[str, int] = {}
        self._rows: dict[int, Entry] = {}
        # A deleted row leaves no trace in the sheet, so all that was ever offered is listed beside it.
        self._record = path.with_name(f".{path.name}.offered")
        self._offered: set[str] = set()
        if path.is_file() and path.stat().st_size:
            try:
                self._open(encoding)
                self._read_rows()
            except TagsenseError as error:
                if isinstance(error, EncodingError):
                    error.parameter = "sheet_encoding"
                raise TagsenseError(f"{error} (it was left as it is)") from error

    def write(self, entries: Mapping[tuple[str, str], Entry]) -> list[Entry]:
        """Update the rows that are there, add the others below, and return what the file then holds."""
        deleted = self._offered - set(map(_recorded, self.entries.values()))
        kept = [entry for entry in entries.values() if entry.edited or _recorded(entry) not in deleted]
        for name in COLUMNS:
            if name not in self._columns:
                self._columns[name] = self._grid.add_column(self._header, name, _WIDTHS.get(name, 12))
        for row, old in self._rows.items():
            entry = entries[old.key] if old is self.entries[old.key] else old
            self._fill(
                row, entry, unchanged=("source", "target") if entry.target == old.target else ("source",)
            )
        new = in_sheet_order(entry for entry in kept if entry.key not in self.entries)
        for row, entry in enumerate(new, self._grid.height):
            self._fill(row, entry)
        with whole_file(self.path, update=True) as draft:
            self._grid.save(draft)
        with whole_file(self._record, update=True) as draft:
            draft.write_text("\n".join(sorted(self._offered.union(map(_recorded, kept)))), encoding="utf-8")
        if self._rows:
            edits = sum(entry.edited for entry in self._rows.values())
            inform(
                f"{self.path}: added {len(new):,} rows; kept {edits:,} edits and {len(deleted):,} deletions"
            )
        return kept

    def _fill(self, row: int, entry: Entry, unchanged: tuple[str, ...] = ()) -> None:
        for name, value in sheet_cells(entry, self.languages).items():
            if name not in unchanged:
                self._grid.set(row, self._columns[name], value)

    def _open(self, encoding: str | None) -> None:
        sheet = Sheet.read(self.path, self.languages, encoding)
        if sheet.backwards and (sheet.column("learned") is not None or sheet.column("source") is not None):
            raise TagsenseError(
                f"{self.path} runs the other way: swap the languages, or write to another file"
            )
        if self.path.suffix.lower() == ".xlsx" and open_workbook(self.path)[1]:
            raise TagsenseError(
                f"{self.path} holds a chart, picture, threaded comment or the like, which would be lost: "
                "give it as an input, and write to another file"
            )
        sides = sheet.asked_sides
        cells = [cell or "" for cell in (sides if sheet.has_header else sheet.table.select(sides).row(0))]
        self._grid, self._header = _find(open_grids(self.path, encoding), cells, self.path)
        headings = [heading.lower() for heading in self._grid.texts(self._header)]
        self._columns = {name: headings.index(name) for name in COLUMNS if name in headings}
        if not {"learned", "languages"} & set(headings) and (
            taken := set(self._columns) - {"source", "target"}
        ):
            raise TagsenseError(
                f"{self.path} has its own column {min(taken)}, which a glossary needs: rename it"
            )
        if not sheet.has_header:
            self._grid.insert_row(self._header)
        for name, cell, lang in zip(("source", "target"), cells, self.languages, strict=True):
            column = self._columns[name] = headings.index(cell.lower())
            if (
                cell.lower() != name
                and language_column(sheet.table, lang, self.languages[name == "source"]) != cell
            ):
                # With more columns beside it, it could no longer be told by its cells.
                self._grid.set(self._header, column, f"{cell} ({lang})" if sheet.has_header else lang)
        if "learned" in headings and self._record.is_file():
            recorded = self._record.read_text(encoding="utf-8").split()
            self._offered = {name if ":" in name else key(name) for name in recorded}

    def _read_rows(self) -> None:
        for row in range(self._header + 1, self._grid.height):
            cells = {name: self._grid.text(row, column) for name, column in self._columns.items()}
            if cells["target"] and not cells["source"]:
                raise TagsenseError(
                    f"{self.path}: {cells['target']!r} has no source: fill it in, or delete it"
                )
            if found := list(row_entries(cells, str(self.path))):
                entry = self._rows[row] = found[0]
                self.tags_of_terms += [] if entry.from_list else found[1:]
                if entry.key not in self.entries or entry.edited > self.entries[entry.key].edited:
                    self.entries[entry.key] = entry


def check_audit_file(path: Path) -> None:
    """An audit replaces only an earlier audit: any other sheet of a desk may be a glossary."""
    if path.is_file() and path.stat().st_size and "finding" not in _columns_of(path):
        raise TagsenseError(f"{path} is not an earlier audit, and may be a glossary: write to another file")


def check_not_a_glossary(path: FilePath | None) -> None:
    """Refuse to write pairs or drafts over a learned glossary, whose counts could not be learned again."""
    if path and Path(path).is_file() and {"learned", "confidence"} <= set(_columns_of(Path(path))):
        raise TagsenseError(f"{path} is a glossary: write to another file")


def _columns_of(path: Path) -> list[str]:
    with suppress(TagsenseError):
        return Context().run(read_table, path).columns  # in a context of its own, so that it is not an input
    return []


def _find(grids: Sequence[Grid], cells: list[str], path: Path) -> tuple[Grid, int]:
    """The sheet and row that hold these cells. One that has been written here before comes first."""
    for wanted in ([*cells, "learned"], cells):
        for grid in grids:
            if (row := grid.find_row(wanted)) is not None:
                return grid, row
    raise TagsenseError(f"cannot find the row of {path} that holds {' and '.join(cells)}")


def _recorded(entry: Entry) -> str:
    return entry.key[1] if entry.kind == "hashtag" else ":".join(entry.key)
