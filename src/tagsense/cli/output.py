"""Show a command's rows where and how the user asked."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

    from tagsense.tables.writing import Rows


_SHOWN_ROWS = 12


def output_file(output: Path | None) -> Path | None:
    """The file to write, or None for standard output, which `-` also names."""
    return None if str(output) == "-" else output


def output_format(format: str | None, output: Path | None) -> str | None:
    """The format asked for, by --format or by the file's ending."""
    from tagsense.tables.writing import format_of

    return format_of(file, format) if (file := output_file(output)) else format


def show(rows: Rows, format: str | None = None, output: Path | None = None) -> None:
    """Print a frame, or batches of one, or write them to `output`."""
    from tagsense.tables.writing import write_table

    write_table(rows, output_file(output), format)


def show_text(text: str, output: Path | None) -> None:
    from tagsense.base.escaping import printable
    from tagsense.base.outputs import whole_file

    if (file := output_file(output)) is None:
        print(printable(text))
    else:
        with whole_file(file) as draft:
            draft.write_text(text + "\n", encoding="utf-8")


def is_for_reading(format: str | None, output: Path | None) -> bool:
    """Whether the rows are printed as a table for a person, and not kept for a program."""
    return format in (None, "table") and output is None


def show_sections(
    tables: dict[str, pl.DataFrame],
    titles: dict[str, str],
    format: str | None,
    output: Path | None = None,
    upright: tuple[str, ...] = (),
) -> None:
    """Print each table under its title. A file or --format gets all their rows, with a column `table`.

    The tables named in `upright` have one row, and are printed transposed.
    """
    import polars as pl

    format = output_format(format, output)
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
