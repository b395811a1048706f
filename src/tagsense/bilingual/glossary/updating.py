"""Write a glossary over its earlier self, and keep all that people did to the sheet."""

from codecs import BOM_UTF8
from pathlib import Path

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import whole_file
from tagsense.base.progress import inform
from tagsense.bilingual.glossary.entries import COLUMNS, Glossary, sheet_entries, sheet_entry
from tagsense.bilingual.sheets import read_sides
from tagsense.tables.reading import read_grid
from tagsense.tables.writing import write_table
from tagsense.text.hashtags import key

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")


def update_sheet(learned: Glossary, path: Path, encoding: str | None = None) -> Glossary:
    """Changed, added and deleted rows stay so. Added columns stay, as do tags that were not seen again."""
    if path.suffix.lower() not in _SUFFIXES:
        raise TagsenseError(f"{path}: end a glossary's name in one of {', '.join(_SUFFIXES)}")
    # A deleted row leaves no trace in the sheet, so the tags ever offered are listed beside it.
    record = path.with_name(f".{path.name}.offered")
    offered: set[str] = set()
    glossary, notes = learned, None
    if path.is_file() and path.stat().st_size:
        sheet = _read_earlier(path, learned, encoding)
        earlier = sheet_entries(sheet, str(path))
        if "learned" in sheet.columns and record.is_file():
            offered = set(record.read_text(encoding="utf-8").split())
        deleted = offered - {key(entry.source) for entry in earlier}
        seen = {key(entry.source) for entry in learned}
        entries = [entry for entry in learned.listed if entry.edited or key(entry.source) not in deleted]
        entries += [entry for entry in earlier if not entry.edited and key(entry.source) not in seen]
        terms = {key(entry.source) for entry in learned if entry.from_list}
        edits = [it for it in earlier if it.edited and not (it.from_list and key(it.source) in terms)]
        glossary, notes = Glossary(entries, learned.languages).under(edits), _notes(sheet, path)
        headings = {name.lower(): name for name in read_grid(path, encoding=encoding)[0] if name}
        inform(f"{path}: kept {len(edits):,} edited rows and {len(deleted):,} deletions")
    rows = glossary.to_frame()
    if notes is None:
        _write(rows, path)
    else:
        noted = rows.join(notes, on="source", how="full", coalesce=True, maintain_order="left_right")
        _write(noted.rename(lambda name: name if name in COLUMNS else headings.get(name, name)), path)
    with whole_file(record) as draft:
        draft.write_text("\n".join(sorted(offered.union(rows["source"]))), encoding="utf-8")
    return glossary


def _read_earlier(path: Path, learned: Glossary, encoding: str | None) -> pl.DataFrame:
    try:
        sheet, backwards = read_sides(path, learned.languages, encoding)
    except TagsenseError as error:
        cause = str(error).replace("--encoding", "--sheet-encoding")
        raise TagsenseError(f"{cause} (it was left as it is)") from error
    if backwards and "learned" in sheet.columns:
        raise TagsenseError(f"{path} runs the other way: swap --from and --to, or write to another file")
    if backwards:
        sheet = sheet.rename({"source": "target", "target": "source"})
    if (strays := sheet.filter(pl.col("source").is_null(), pl.col("target").is_not_null())).height:
        raise TagsenseError(f"{path}: {strays['target'][0]!r} has no source: fill it in, or delete its row")
    return sheet


def _notes(sheet: pl.DataFrame, path: Path) -> pl.DataFrame | None:
    """The team's own columns, by source key. Notes that stand beside no tag have a null one."""
    own = [name for name in sheet.columns if name not in COLUMNS]
    if not own:
        return None
    keys = [row["source"] and key(sheet_entry(row, str(path)).source) for row in sheet.iter_rows(named=True)]
    cells = pl.col(own).drop_nulls().unique(maintain_order=True).str.join("; ").replace("", None)
    notes = sheet.select(*own, source=pl.Series(keys, dtype=pl.String)).group_by("source").agg(cells)
    return notes.filter(pl.any_horizontal(pl.col(own).is_not_null()))


def _write(rows: pl.DataFrame, path: Path) -> None:
    with whole_file(path) as draft:
        write_table(rows, draft)
        if path.suffix.lower() in (".csv", ".tsv"):  # without the mark, Excel garbles accents
            draft.write_bytes(BOM_UTF8 + draft.read_bytes().removeprefix(BOM_UTF8))
