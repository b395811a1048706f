"""Pairs of a post and its translation, from `align` or from a team's side-by-side sheet."""

from collections.abc import Sequence

import polars as pl

from tagsense.base.progress import inform
from tagsense.bilingual.sheets import Sheet, language_pair, read_sides, sheet_name

Pairs = Sheet | Sequence[Sheet] | Sequence[tuple[str, str]]


def read_pairs(
    pairs: Pairs, source_lang: str, target_lang: str, *, encoding: str | None = None
) -> pl.DataFrame:
    """Columns `source` and `target`, with each pair's `file` and `row`, and its ids where given."""
    source_lang, target_lang = language_pair(source_lang, target_lang)
    if not isinstance(pairs, list | tuple):
        pairs = [pairs]
    elif all(isinstance(pair, list | tuple) for pair in pairs):
        columns = {source_lang: pl.String, target_lang: pl.String}
        pairs = [pl.DataFrame(list(pairs), schema=columns, orient="row")]
    rows = pl.concat([_read(sheet, (source_lang, target_lang), encoding) for sheet in pairs], how="diagonal")
    if "source_id" not in rows.columns:
        return rows
    kept = rows.filter(pl.col("source_id").is_null() | pl.struct("source_id", "source").is_first_distinct())
    if kept.height < rows.height:
        inform(f"counted once: {rows.height - kept.height:,} repeated pairs")
    return kept


def _read(sheet: Sheet, languages: tuple[str, str], encoding: str | None) -> pl.DataFrame:
    table, backwards = read_sides(sheet, languages, encoding)
    name = sheet_name(sheet)
    sides = ("source", "target")
    origins = sides[::-1] if backwards else sides
    if backwards:
        inform(f"{name} runs from {languages[1]} to {languages[0]}: read the other way round")
    table = table.select(
        *(
            pl.col(origin + suffix).alias(side + suffix)
            for suffix in ("", "_id")
            for side, origin in zip(sides, origins, strict=True)
            if origin + suffix in table.columns
        )
    ).with_columns(file=pl.lit(name), row=pl.int_range(1, pl.len() + 1))
    whole = table.filter(pl.col(side).str.strip_chars() != "" for side in sides)
    if whole.height < table.height:
        inform(f"{name}: left out {table.height - whole.height:,} rows that have only one side")
    return whole
