"""Show a command's rows where and how the user asked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tagsense.base.errors import TagsenseError

if TYPE_CHECKING:
    import polars as pl

    from tagsense.tables.writing import Rows


def show(rows: Rows, format: str | None = None, output: Path | None = None) -> None:
    """Print a frame, or batches of one, or write them to `output`."""
    import polars as pl

    from tagsense.tables.writing import write_table

    frames = [rows] if isinstance(rows, pl.DataFrame) else rows
    if output is None or str(output) == "-":
        write_table(frames, None, format)
    else:
        write_table(_sparing_inputs(frames, output), output, format)


def is_for_reading(format: str | None, output: Path | None) -> bool:
    """Whether the rows are printed as a table for a person, and not kept for a program."""
    return format in (None, "table") and output is None


def refuse_input(output: Path) -> None:
    """Stop if `output` is one of the files that this command reads, or part of a stored folder."""
    from tagsense.base.folders import LOCK, MANIFEST
    from tagsense.tables.sources import is_input

    if is_input(output):
        raise TagsenseError(f"{output} is an input of this command: write to another file")
    target = output.resolve()
    stored = target.name == MANIFEST or any(part.name.startswith("gen-") for part in target.parents)
    if stored and target.exists() and any((folder / LOCK).exists() for folder in target.parents):
        raise TagsenseError(f"{output} is part of a folder that tagsense keeps: write to another file")


def _sparing_inputs(frames: Iterable[pl.DataFrame], output: Path) -> Iterator[pl.DataFrame]:
    # Lazy batches name their inputs only once they are read.
    for frame in frames:
        refuse_input(output)
        yield frame
