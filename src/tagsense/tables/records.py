"""JSON records, of which only the values that are asked for are decoded."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import polars as pl

from tagsense.tables import limits
from tagsense.tables.batches import EACH, RECORD, Batch, Steps
from tagsense.tables.blocks import Block
from tagsense.tables.documents import structure, too_deep
from tagsense.tables.orients import rows_of
from tagsense.tables.skipped import CUT_SHORT, UNREADABLE, Skipped

_SAMPLE_RECORDS = 100
_SAMPLE_BYTES = 200_000
_SAMPLE_ITEMS = 20
_SAMPLE_DEPTH = 8
_HALF_EMOJI = r"\\u[dD][89abAB]..(?:[^\\]|\\[^u])"  # which Polars would read as a NUL

# A tree of the wanted keys: EACH leads to a list's items, and an empty tree stands for a string.
_Shape = dict[str, "_Shape"]


class JsonBatch(Batch):
    """Records as a frame of their `line` and their JSON `text`."""

    def __init__(self, records: pl.DataFrame, name: str, skipped: Skipped, unit: str = "line") -> None:
        super().__init__(records, name, records["line"].item, unit)
        self._skipped = skipped
        self._check_depth()

    @cached_property
    def paths(self) -> list[Steps]:
        texts = self.frame["text"]
        affordable = _SAMPLE_BYTES * len(texts) // max(int(texts.str.len_bytes().sum()), 1)
        sample = texts.gather_every(max(1, len(texts) // min(max(affordable, 2), _SAMPLE_RECORDS)))
        records = [record for record in map(_parse, sample) if record is not None]
        records = records or [next(filter(None, map(_parse, texts)), {})]
        return list(dict.fromkeys(path for record in records for path in _leaves(record, ())))

    def load(self, paths: Iterable[Steps], guesses: Iterable[Steps] = ()) -> pl.DataFrame:
        shape = _shape([*sorted(paths, key=len, reverse=True), *sorted(guesses, key=len, reverse=True)])
        records = self.frame.with_row_index(RECORD)
        with suppress(pl.exceptions.PolarsError):
            if not records["text"].str.contains(_HALF_EMOJI).any():
                return _decode(records, shape)
        # Some record is broken, or loose in a way that Python takes: NaN, half an emoji.
        records = records.with_columns(text=pl.Series(_mended(records["text"], shape), dtype=pl.String))
        self._broken = records["text"].is_null().arg_true().to_list()
        self._skipped.add(UNREADABLE, len(self._broken), lambda: self.where(self._broken[0]))
        return _decode(records.drop_nulls("text"), shape)

    def as_written(self, records: pl.Series) -> pl.DataFrame:
        rows = [_parse(text) or {} for text in self.frame["text"].gather(records)]
        names = dict.fromkeys(name for row in rows for name in row)
        return pl.DataFrame(
            {name: [_spelled(row.get(name)) for row in rows] for name in names},
            dict.fromkeys(names, pl.String),
        )

    def by_rows(self, known: Collection[str]) -> "JsonBatch":
        """A lone object may be a whole table, by columns as pandas writes it, or keyed by id."""
        table = _parse(self.frame["text"][0]) if self.frame.height == 1 else None
        if not table or not (rows := rows_of(table, known)):
            return self
        records = pl.DataFrame({"text": list(map(json.dumps, rows))}).with_row_index("line", 1)
        return JsonBatch(records, self.name, self._skipped, "row")

    def _check_depth(self) -> None:
        """Parsers recurse, so depth is refused before any of them sees the record."""
        text = pl.col("text")
        long = self.frame.with_row_index("row").filter(text.str.len_bytes() > 2 * limits.JSON_DEPTH)
        suspects = long.filter(text.str.count_matches(r"[\[{]") > limits.JSON_DEPTH)
        for row, record in suspects.select("row", "text").iter_rows():
            if structure(record.encode())[2].max(initial=0) > limits.JSON_DEPTH:
                raise too_deep(self.where(row))


def json_lines(blocks: Iterable[Block], skipped: Skipped) -> Iterator[pl.DataFrame]:
    """The `line` and `text` of each record. A stream that was stopped ends inside one, and is still read."""
    for block in blocks:
        lines = block.lines()
        if lines.height and not block.data.endswith(b"\n") and _parse(lines["text"][-1]) is None:
            skipped.add(CUT_SHORT, 1, partial(block.place, block.line))
        yield lines


def _decode(records: pl.DataFrame, shape: _Shape) -> pl.DataFrame:
    schema = {key: _dtype(inner) for key, inner in (shape or {"": {}}).items()}
    if records.is_empty():
        return pl.DataFrame(schema={**schema, RECORD: pl.UInt32})
    lines = records["text"].str.join("\n").cast(pl.Binary).item()
    return pl.read_ndjson(lines, schema=schema).hstack([records[RECORD]])


def _parse(text: str) -> dict[str, Any] | None:
    try:
        record = json.loads(text.strip("\ufeff,"), strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None
    if isinstance(record, str):
        return {"text": record}
    return record if isinstance(record, dict) else None


def _mended(texts: Iterable[str], shape: _Shape) -> list[str | None]:
    records = map(_parse, texts)
    return [None if record is None else json.dumps(_pruned(record, shape)) for record in records]


def _pruned(value: Any, shape: _Shape) -> Any:
    """What fits the shape: a string where an object is wanted is left out."""
    if EACH in shape:
        return [_pruned(item, shape[EACH]) for item in value] if isinstance(value, list) else None
    if isinstance(value, dict):
        return {key: _pruned(value[key], shape[key]) for key in shape if key in value} if shape else None
    return None if shape or isinstance(value, list) else _spelled(value)


def _spelled(value: Any) -> str | None:
    if value is None:
        return None
    return without_surrogates(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def without_surrogates(text: str) -> str:
    """Half an emoji, left where a text was cut, is no character."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def _leaves(value: Any, at: Steps) -> Iterator[Steps]:
    if len(at) > _SAMPLE_DEPTH:
        return
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*at, key))
    elif isinstance(value, list):
        for item in value[:_SAMPLE_ITEMS] or [None]:
            yield from _leaves(item, (*at, EACH))
    else:
        yield at


def _shape(paths: Iterable[Steps]) -> _Shape:
    """The tree of some paths. Where two disagree, the earlier wins."""
    shape: _Shape = {}
    ends: set[Steps] = set()
    for path in paths:
        node = shape
        for depth, step in enumerate(path):
            if path[:depth] in ends or (node and (EACH in node) != (step == EACH)):
                break
            node = node.setdefault(step, {})
        else:
            if not node:
                ends.add(path)
    return shape


def _dtype(shape: _Shape) -> pl.DataType:
    if EACH in shape:
        return pl.List(_dtype(shape[EACH]))
    return pl.Struct({key: _dtype(inner) for key, inner in shape.items()}) if shape else pl.String()
