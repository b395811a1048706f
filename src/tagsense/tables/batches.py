"""Some rows of any table, flat or nested, and the way to a value in them.

A value's name is its column, or a path such as `user.name` or `feed[].post.uri`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property, lru_cache

import numpy as np
import polars as pl

Steps = tuple[str, ...]
EACH = "[]"
RECORD = "\0record"
UNNAMED = re.compile(r"column \d+")


@lru_cache(4096)
def plain_name(name: str) -> str:
    """A column's name without regard to case, spaces or the like: `Tweet ID` is `tweet_id`."""
    return re.sub(r"[\s_\-:*\ufeff]", "", name.casefold())


def name_of(steps: Steps) -> str:
    return ".".join(steps).replace("." + EACH, EACH)


def steps_of(name: str) -> Steps:
    return tuple(filter(None, name.replace(EACH, "." + EACH).split(".")))


def distinct_names(header: Iterable[str | None]) -> list[str]:
    """Column names for a header row. A repeated one gets spaces, so it still has the same name."""
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for number, cell in enumerate(header, 1):
        name = (cell or "").strip() or f"column {number}"
        repeats[name] = repeats.get(name, -1) + 1
        names[name + " " * repeats[name]] = None
    return list(names)


class Batch:
    """Rows held in a frame. `number` gives the line, or other `unit`, of the row at an index."""

    def __init__(
        self, frame: pl.DataFrame, name: str, number: Callable[[int], int], unit: str = "line"
    ) -> None:
        self.frame, self.name, self.number, self.unit = frame, name, number, unit
        self._broken: list[int] = []

    def where(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.number(row):,}"

    @cached_property
    def paths(self) -> list[Steps]:
        """The ways to the values that these rows are seen to have."""
        return list(_leaves(self.frame.schema, ()))

    def load(self, paths: Iterable[Steps], guesses: Iterable[Steps] = ()) -> pl.DataFrame:
        """A frame that holds these paths, where the rows have them, and each row's `RECORD`.

        `guesses` are paths that were not seen in the rows, and give way to the others in a clash.
        """
        roots = dict.fromkeys(path[0] for path in [*paths, *guesses] if path[0] in self.frame.schema)
        index = pl.int_range(self.frame.height, dtype=pl.UInt32, eager=True).alias(RECORD)
        return pl.DataFrame([index, *(self.frame.get_column(root) for root in roots)])

    def as_written(self, records: pl.Series) -> pl.DataFrame:
        """Some of the rows, with all their columns."""
        return self.frame[records]

    def without(self, records: pl.Series) -> "Batch | None":
        """The rows that can be read and are not among `records`, if there are any."""
        others = np.ones(self.frame.height, bool)
        others[records.to_numpy()] = False
        others[self._broken] = False
        if not others.any():
            return None
        rest = copy(self)
        rest.frame, rest._broken = self.frame.filter(others), []
        rest.number = lambda row: self.number(int(np.flatnonzero(others)[row]))
        rest.__dict__.pop("paths", None)
        return rest


def pluck(loaded: pl.DataFrame, within: Steps, paths: Mapping[str, Steps]) -> pl.DataFrame:
    """A row for each item at `within`, with its `RECORD` and a column of strings for each path."""
    if within:
        items = loaded.select(RECORD, _follow(loaded.schema, within, _as_is).alias("item"))
        if isinstance(items.schema["item"], pl.List):
            items = items.explode("item")
        loaded = items.drop_nulls("item")
        paths = {name: ("item", *steps) for name, steps in paths.items()}
    schema = loaded.schema
    columns = [
        _follow(schema, steps, _as_text).cast(_dtype(steps), strict=False).alias(name)
        for name, steps in paths.items()
    ]
    return loaded.select(RECORD, *columns)


def _leaves(schema: Mapping[str, pl.DataType], at: Steps) -> Iterator[Steps]:
    for name, dtype in schema.items():
        steps = (*at, name)
        while isinstance(dtype, pl.List):
            steps, dtype = (*steps, EACH), dtype.inner  # type: ignore[assignment]
        if isinstance(dtype, pl.Struct):
            yield from _leaves(dtype.to_schema(), steps)  # type: ignore[arg-type]
        else:
            yield steps


def _dtype(steps: Steps) -> pl.DataType:
    return pl.List(_dtype(steps[steps.index(EACH) + 1 :])) if EACH in steps else pl.String()


_Leaf = Callable[[pl.Expr, pl.DataType], pl.Expr | None]


def _follow(schema: pl.Schema, steps: Steps, leaf: _Leaf) -> pl.Expr:
    root, rest = steps[0], steps[1:]
    if root not in schema:
        return pl.lit(None)
    value = _descend(pl.nth(schema.names().index(root)), schema[root], rest, leaf)
    return pl.lit(None) if value is None else value


def _descend(value: pl.Expr, dtype: object, steps: Steps, leaf: _Leaf) -> pl.Expr | None:
    if not steps:
        return leaf(value, dtype)  # type: ignore[arg-type]
    step, rest = steps[0], steps[1:]
    if step == EACH and isinstance(dtype, pl.List):
        inner = _descend(pl.element(), dtype.inner, rest, leaf)
        return None if inner is None else value.list.eval(inner)
    if isinstance(dtype, pl.Struct) and step in (fields := dtype.to_schema()):
        return _descend(value.struct.field(step), fields[step], rest, leaf)
    return None


def _as_is(value: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    return value


def _as_text(value: pl.Expr, dtype: pl.DataType) -> pl.Expr | None:
    if dtype.is_float():  # a column of ids with gaps often became floats
        whole = value.cast(pl.Int64, strict=False)
        spelled = pl.when(whole == value).then(whole.cast(pl.String))
        return spelled.otherwise(value.fill_nan(None).cast(pl.String))
    return None if dtype.is_nested() or dtype == pl.Object else value.cast(pl.String)
