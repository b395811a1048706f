"""Values as flat cells: times, lists and records, and text that a spreadsheet must not take for a formula."""

import polars as pl
import polars.selectors as cs

_SPACED_LISTS = ("words", "hashtags")
# Spreadsheets pass over white space before a formula.
FORMULA_START = r"(?:\s*[=+\-@]|[\t\r])"


def spell_times(frame: pl.DataFrame) -> pl.DataFrame:
    """Times as ISO 8601 strings, in UTC where their zone is known."""
    return frame.with_columns(
        cs.datetime(time_zone="*").dt.convert_time_zone("UTC").dt.to_string("%FT%T%.fZ"),
        cs.datetime(time_zone=None).dt.to_string("%FT%T%.f"),
    )


def flatten(frame: pl.DataFrame) -> pl.DataFrame:
    """Only numbers, booleans and strings: plain lists are joined, deeper values become JSON."""
    frame = spell_times(frame)
    return frame.select(_flat(name, dtype).alias(name) for name, dtype in frame.schema.items())


def _flat(name: str, dtype: pl.DataType) -> pl.Expr:
    column = pl.col(name)
    if dtype.is_numeric() or dtype == pl.Boolean:
        return column
    if not dtype.is_nested():
        return column.cast(pl.String)
    if isinstance(dtype, pl.List | pl.Array) and not dtype.inner.is_nested():
        return column.cast(pl.List(pl.String)).list.join(" " if name in _SPACED_LISTS else "; ")
    wrapped = pl.struct(v=column).struct.json_encode()
    return pl.when(column.is_not_null()).then(wrapped.str.slice(len('{"v":')).str.head(-1))


def guard_formulas(cells: pl.Expr) -> pl.Expr:
    """Put an apostrophe before a formula, and before a cell that only looks guarded already."""
    return pl.when(cells.str.contains(f"^'*{FORMULA_START}")).then("'" + cells).otherwise(cells)


def unguard_formulas(cells: pl.Expr) -> pl.Expr:
    """Undo `guard_formulas`."""
    guarded = cells.str.contains(f"^'+{FORMULA_START}")
    return pl.when(guarded).then(cells.str.strip_prefix("'")).otherwise(cells)
