"""Keep users' text from acting as a formula in a spreadsheet, or as a command in a terminal."""

import re

import polars as pl

FORMULA_START = r"[=+\-@\t\r]"

# C0 and C1 controls, line separators, and the overrides that reorder the rest of a line.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_SHORT_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}


def guard_formulas(cells: pl.Expr) -> pl.Expr:
    """Put an apostrophe before a formula, and before a cell that only looks guarded already."""
    return pl.when(cells.str.contains(f"^'*{FORMULA_START}")).then("'" + cells).otherwise(cells)


def unguard_formulas(cells: pl.Expr) -> pl.Expr:
    """Undo `guard_formulas`."""
    guarded = cells.str.contains(f"^'+{FORMULA_START}")
    return pl.when(guarded).then(cells.str.strip_prefix("'")).otherwise(cells)


def printable(text: str) -> str:
    """One line, with every control character spelled out as JSON would spell it."""
    return _CONTROLS.sub(lambda m: _SHORT_ESCAPES.get(m[0], f"\\u{ord(m[0]):04x}"), text)
