"""Small helpers for columns, and for runs of items that lie end to end in one array."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError


def as_series(texts: pl.Series | Iterable[str]) -> pl.Series:
    """A column of strings. A lone string or a frame is refused: its items are letters or columns."""
    if isinstance(texts, str):
        raise TagsenseError(f"give a list of texts, not one string: [{texts[:40]!r}]")
    if hasattr(type(texts), "columns"):
        raise TagsenseError('give a list of texts, or one column of the frame, such as frame["text"]')
    if isinstance(texts, pl.Series):
        return texts.cast(pl.String).fill_null("")
    # Half an emoji, as cut posts have, becomes one "?", so that spans still hold.
    return pl.Series([_text(text).encode(errors="replace").decode() for text in texts], dtype=pl.String)


def _text(value: object) -> str:
    """pandas marks a missing value with NaN or NA."""
    return str(value) if isinstance(value, str | int) else ""


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """Where each run starts when runs of these lengths lie end to end, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def runs_of(offsets: np.ndarray) -> np.ndarray:
    """The run that each item lies in."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def find_sorted(known: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each wanted value, a row of the sorted, non-empty `known`, and whether that row holds it."""
    rows = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    return rows, known[rows] == wanted


def distinct(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each distinct number, and each row's place among those. Unlike `np.unique` it does not sort.

    The numbers index a scratch array, of which only the pages that get written take memory.
    """
    places, rows = np.empty(numbers.max(initial=-1) + 1, np.int32), np.arange(len(numbers), dtype=np.int32)
    places[numbers] = rows
    examples = np.flatnonzero(places.take(numbers) == rows)
    places[numbers[examples]] = rows[: len(examples)]
    return examples, places.take(numbers)


def rows_in_sorted(known: pl.Series, wanted: pl.Series) -> np.ndarray:
    """The row of each wanted value in a sorted column, or -1."""
    if known.is_empty():
        return np.full(len(wanted), -1)
    rows = np.minimum(known.search_sorted(wanted).to_numpy().astype(np.int64), len(known) - 1)
    return np.where((known.gather(rows) == wanted).fill_null(False).to_numpy(), rows, -1)


def ranges(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Concatenate each `arange(start, start + count)`. Returns each item's range number, and its value."""
    row = np.repeat(np.arange(len(starts)), counts)
    return row, np.arange(len(row)) + (starts - offsets_of(counts)[:-1])[row]


def in_blocks(items: np.ndarray, size: int) -> list[np.ndarray]:
    """Split into blocks of `size`. An empty array gives one empty block."""
    return np.split(items, range(size, len(items), size))


def byte_slices(data: pl.Series, starts: np.ndarray, sizes: np.ndarray) -> pl.Series:
    """Strings cut out of the one binary value that `data` holds."""
    if not len(starts):
        return pl.Series(dtype=pl.String)
    spans = pl.DataFrame({"start": starts, "size": sizes})
    return spans.select(pl.lit(data).first().bin.slice("start", "size").alias("")).to_series().cast(pl.String)


def frozen(array: np.ndarray) -> np.ndarray:
    """A read-only view, like a mapped array, so that Numba compiles one signature."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def utf8_bytes(strings: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """String `i` is `data[offsets[i]:offsets[i + 1]]`. A null counts as the empty string."""
    strings = strings.fill_null("")
    data = np.frombuffer(strings.str.join("").cast(pl.Binary).item(), np.uint8)
    return data, offsets_of(strings.str.len_bytes().to_numpy())
