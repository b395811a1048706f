"""Show a report that is made of several small tables."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from tagsense.cli.output import show

if TYPE_CHECKING:
    import polars as pl

_SHOWN_ROWS = 12


def show_sections(
    tables: dict[str, pl.DataFrame],
    titles: dict[str, str],
    format: str | None,
    output: Path | None = None,
    upright: tuple[str, ...] = (),
) -> None:
    """For people, each table under its title. Otherwise all their rows, told apart by the field `table`.

    The tables named in `upright` have one row, which people get as a column.
    """
    import polars as pl

    from tagsense.tables.writing import format_of

    format = format_of(output, format) if output and str(output) != "-" else format
    if output or format not in (None, "table"):
        parts = [
            table.select(pl.lit(name).alias("table"), pl.all())
            for name, table in tables.items()
            if table.height
        ]
        show(
            parts if format in ("jsonl", "json") else pl.concat(parts, how="diagonal_relaxed"), format, output
        )
        return
    for number, (name, table) in enumerate(tables.items()):
        print("\n" * bool(number) + titles[name])
        if name in upright:
            values = ["" if value is None else f"{value:,}" for value in table.row(0)]
            table = pl.DataFrame(
                {"statistic": [name.replace("_", " ") for name in table.columns], "value": values}
            )
        show(table.head(_SHOWN_ROWS).cast({pl.Float64: pl.Decimal(scale=1)}))
        if table.height > _SHOWN_ROWS:
            print(f"and {table.height - _SHOWN_ROWS:,} more rows: --format csv has them all")
