"""Some rows of a table, the names of their columns, and a count of what could not be read."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import polars as pl

BATCH_ROWS = 50_000
EACH = "[]"
"""In a name such as `feed[].post.uri`, each item of a list."""
PLACE = "\0place"
"""The column that `Batch.where` turns into a line or a row."""
LABEL_NAME = "$key"
"""The key that a record stands under, in an object such as `{"123": {...}, "124": {...}}`."""
ABOVE = "../"
"""Before a name: the value is in the object that holds the list of records."""
UNNAMED = re.compile(r"column \d+")

UNREADABLE = "lines that could not be read"
CUT_SHORT = "files that end in the middle of a row, as if cut short"

_LISTED_COLUMNS = 30  # enough for a message


class Batch:
    """Rows of a flat table. `number` gives the line, or other `unit`, of the row at an index."""

    def __init__(
        self, frame: pl.DataFrame, name: str, number: Callable[[int], int], unit: str = "line"
    ) -> None:
        self.name = name
        self._frame, self._number, self._unit = frame, number, unit

    @property
    def names(self) -> list[str]:
        return self._frame.columns

    @property
    def holders(self) -> list[str]:
        """The paths to the objects in nested records, starting with the records' own."""
        return []

    def where(self, place: int) -> str:
        return f"{self.name}, {self._unit} {self._number(int(place)):,}"

    def table(self, names: Iterable[str], within: str = "", limit: int | None = None) -> pl.DataFrame:
        """`PLACE` and these columns as strings, for the first `limit` rows. An absent one is null."""
        size = min(self._frame.height, limit or self._frame.height)
        columns = [
            no_values(name, size) if values is None else _as_text(values[:size])
            for name, values in {it: self._frame.get_column(it, default=None) for it in names}.items()
        ]
        return pl.DataFrame([pl.Series(PLACE, np.arange(size)), *columns])

    def as_written(self, places: pl.Series) -> pl.DataFrame:
        """Some of the rows, with all their columns."""
        return self._frame[places]

    def without(self, places: pl.Series) -> "Batch | None":
        """The records that have none of these places, if there are any."""
        rows = np.delete(np.arange(self._frame.height), places.to_numpy())
        return (
            Batch(self._frame[rows], self.name, lambda row: self._number(int(rows[row])), self._unit)
            if len(rows)
            else None
        )

    def in_records_of(self, places: pl.Series, others: pl.Series) -> np.ndarray:
        """Which places share a record with one of the others."""
        return np.isin(places.to_numpy(), others.to_numpy())


@dataclass
class Skipped:
    """What a reader could not use: for each reason, how many there were and where the first is."""

    counts: dict[str, int] = field(default_factory=dict)
    firsts: dict[str, str] = field(default_factory=dict)

    def add(self, reason: str, count: int, first: Callable[[], str]) -> None:
        if count:
            self.counts[reason] = self.counts.get(reason, 0) + count
            if reason not in self.firsts:
                self.firsts[reason] = first()

    def notes(self) -> list[str]:
        return [
            f"{reason}: {count:,} (the first: {self.firsts[reason]})" for reason, count in self.counts.items()
        ]


@lru_cache(8192)
def plain_name(name: str) -> str:
    """A column's name without regard to case, spaces or the like: `Tweet ID` is `tweet_id`."""
    return re.sub(r"[\s_\-:*\ufeff]", "", name.casefold()).replace("/", ".")


def distinct_names(header: Iterable[str | None]) -> list[str]:
    """Column names for a header row. A repeated one gets spaces, so it still has the same plain name."""
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for number, cell in enumerate(header, 1):
        name = (cell or "").strip() or f"column {number}"
        repeats[name] = repeats.get(name, -1) + 1
        names[name + " " * repeats[name]] = None
    return list(names)


def listing(names: Iterable[str]) -> str:
    """Column names for a message, the least nested first."""
    short = [name.strip()[:60] for name in sorted(names, key=lambda name: name.count("."))]
    return ", ".join(short[:_LISTED_COLUMNS]) + (", ..." if len(short) > _LISTED_COLUMNS else "") or "none"


def no_values(name: str, size: int) -> pl.Series:
    return pl.Series(name, dtype=pl.List(pl.String) if EACH in name else pl.String).clear(size)


def _as_text(values: pl.Series) -> pl.Series:
    if not values.dtype.is_float():
        return values.cast(pl.String)
    whole = values.cast(pl.Int64, strict=False)  # a column of ids with gaps often became floats
    return whole.cast(pl.String).zip_with(whole.eq_missing(values), values.fill_nan(None).cast(pl.String))
