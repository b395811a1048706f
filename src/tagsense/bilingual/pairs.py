"""Pairs of a post and its translation: from `align`, a side-by-side sheet or a translation memory."""

from collections.abc import Sequence

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform
from tagsense.bilingual.sheets import Languages, Sheet, SheetLike

PairsLike = SheetLike | Sequence[SheetLike] | Sequence[tuple[str, str]]


def read_sheets(pairs: PairsLike, languages: Languages, encoding: str | None = None) -> list[Sheet]:
    if not isinstance(pairs, Sequence) or isinstance(pairs, str):
        return [Sheet.read(pairs, languages, encoding)]
    sheets = [sheet for sheet in pairs if not isinstance(sheet, list | tuple)]
    if sheets:
        return [Sheet.read(sheet, languages, encoding) for sheet in sheets]
    if any(len(pair) != 2 for pair in pairs):  # type: ignore[arg-type]
        raise TagsenseError("a pair is a post and its translation")
    table = pl.DataFrame(list(pairs), dict.fromkeys(languages, pl.String), orient="row")
    return [Sheet("the table", table, languages)]


def pairs_of(sheets: Sequence[Sheet]) -> pl.DataFrame:
    """`source` and `target`, with each pair's `file` and `row`, and its ids where given.

    A pair that several sheets hold counts once. `copy` numbers the repeats within one sheet.
    """
    empty = pl.DataFrame(schema={"source": pl.String, "target": pl.String, "file": pl.String})
    rows = pl.concat([*map(_pairs, sheets)] or [empty.with_columns(row=1, copy=0)], how="diagonal")
    kept = rows.filter(pl.struct("source", "target", "copy").is_first_distinct())
    if "source_id" in rows.columns:
        kept = kept.filter(
            pl.col("source_id").is_null() | pl.struct("source_id", "source").is_first_distinct()
        )
    if kept.height < rows.height:
        inform(f"counted once: {rows.height - kept.height:,} repeated pairs")
    return kept


def read_pairs(pairs: PairsLike, languages: Languages, encoding: str | None = None) -> pl.DataFrame:
    return pairs_of(read_sheets(pairs, languages, encoding))


def _pairs(sheet: Sheet) -> pl.DataFrame:
    if sheet.backwards:
        inform(f"{sheet.name} runs the other way: its columns are swapped")
    columns = {}
    for side, heading in zip(("source", "target"), sheet.asked_sides, strict=True):
        columns[side] = sheet.table[heading]
        if (ids := sheet.column(f"{heading.lower()}_id")) is not None:
            columns[f"{side}_id"] = ids
    table = pl.DataFrame(columns).with_columns(
        file=pl.lit(sheet.name),
        row=pl.int_range(1, pl.len() + 1),
        copy=pl.int_range(pl.len()).over("source", "target"),
    )
    whole = table.filter(pl.col(side).str.strip_chars() != "" for side in ("source", "target"))
    if whole.height < table.height:
        inform(f"{sheet.name}: left out {table.height - whole.height:,} rows that have only one side")
    return whole
