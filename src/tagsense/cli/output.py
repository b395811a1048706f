"""Show a command's rows where and how the user asked."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tagsense.tables.writing import Rows


def show(rows: Rows, format: str | None = None, output: Path | None = None) -> None:
    """Print a frame, or batches of one, or write them to `output`."""
    from tagsense.tables.writing import write_table

    write_table(rows, None if str(output) == "-" else output, format)


def show_text(text: str, output: Path | None) -> None:
    from tagsense.base.inert import printable
    from tagsense.base.outputs import whole_file

    if output is None or str(output) == "-":
        print(printable(text))
    else:
        with whole_file(output) as draft:
            draft.write_text(text + "\n", encoding="utf-8")


def is_for_reading(format: str | None, output: Path | None) -> bool:
    """Whether the rows are printed as a table for a person, and not kept for a program."""
    return format in (None, "table") and output is None
