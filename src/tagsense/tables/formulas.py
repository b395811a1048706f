"""Keep users' text from acting as a formula in a spreadsheet."""

import polars as pl

# Spreadsheets pass over white space before a formula.
FORMULA_START = r"(?:\s*[=+\-@]|[\t\r])"


def guard_formulas(cells: pl.Expr) -> pl.Expr:
    """Put an apostrophe before a formula, and before a cell that only looks guarded already."""
    return pl.when(cells.str.contains(f"^'*{FORMULA_START}")).then("'" + cells).otherwise(cells)


def unguard_formulas(cells: pl.Expr) -> pl.Expr:
    """Undo `guard_formulas`."""
    guarded = cells.str.contains(f"^'+{FORMULA_START}")
    return pl.when(guarded).then(cells.str.strip_prefix("'")).otherwise(cells)
