"""Choosing posts by date and by column, as they are read or from a stored analysis."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import counted, warn
from tagsense.base.time_spans import time_range
from tagsense.graph.graph import Graph
from tagsense.graph.subgraph import Subgraph
from tagsense.studies.groups import author_table, column_named, comparable, with_author_columns
from tagsense.tables.arguments import TableLike, table_of
from tagsense.text.normalize import keys

DateLike = str | date
"""A year, month, day or time in ISO 8601 (`2026`, `2026-03`, `2026-03-14`), a date or a datetime."""
Where = str | Sequence[str] | Mapping[str, str | Sequence[str]]
"""Conditions such as `party=D` and `author!=bot`, or a mapping from columns to their values."""

_LISTED_VALUES = 20


class Condition(NamedTuple):
    column: str
    value: str
    wanted: bool

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"([^=]+?)\s*(!?)==?(.*)", text.strip(), re.DOTALL)
        if not found:
            raise TagsenseError(f"`where=` takes COLUMN=VALUE or COLUMN!=VALUE, not {text!r}")
        return cls(found[1], found[3].strip(), not found[2])

    def __str__(self) -> str:
        return f"{self.column}{'=' if self.wanted else '!='}{self.value}"


@dataclass(frozen=True)
class Filter:
    """Which posts count. A post must meet a condition on each column that has any, and break none."""

    since: str | None = None
    until: str | None = None
    where: tuple[Condition, ...] = ()
    authors: pl.DataFrame | None = None

    @classmethod
    def of(
        cls,
        since: DateLike | None,
        until: DateLike | None,
        where: Where | None,
        authors: TableLike | None,
        encoding: str | None = None,
    ) -> Self:
        """From what a user gives, checked."""
        if isinstance(where, Mapping):
            where = [f"{column}={value}" for column, values in where.items() for value in _several(values)]
        first, last = (None if each is None else str(each).strip() for each in (since, until))
        time_range(first, last)  # so that a wrong date is refused before any work
        conditions = tuple(map(Condition.parse, _several(where or ())))
        return cls(first, last, conditions, None if authors is None else author_table(authors, encoding))

    def to_json(self) -> dict[str, Any]:
        """For the manifest. Empty if the filter does nothing."""
        authors = None if self.authors is None else self.authors.to_dict(as_series=False)
        given = {
            "since": self.since,
            "until": self.until,
            "where": list(map(str, self.where)),
            "authors": authors,
        }
        return {name: value for name, value in (given | {"description": str(self)}).items() if value}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        authors = pl.DataFrame(stored["authors"]).cast(pl.String) if "authors" in stored else None
        where = tuple(map(Condition.parse, stored.get("where", ())))
        return cls(stored.get("since"), stored.get("until"), where, authors)

    def with_columns(self, posts: pl.LazyFrame) -> pl.LazyFrame:
        return posts if self.authors is None else with_author_columns(posts, self.authors)

    def __str__(self) -> str:
        dates = [f"{name} {each}" for name, each in (("since", self.since), ("until", self.until)) if each]
        return ", ".join([*dates, *map(str, self.where)])


class Selection:
    """Applies a filter to batches of posts, and remembers enough of them to explain the outcome."""

    def __init__(self, filter: Filter) -> None:
        self.filter = filter
        self.read = self.chosen = 0
        self._undated = self._unlisted = 0
        self._times: list[datetime] = []
        self._columns: dict[str, None] = {}
        self._values: dict[str, Counter[str]] = {}

    def matches(self, posts: pl.LazyFrame) -> np.ndarray:
        """Whether each post is chosen. The posts have their authors' columns already."""
        names = posts.collect_schema().names()
        self._columns |= dict.fromkeys(names)
        found = {each.column: column_named(each.column, names) for each in self.filter.where}
        rows = posts.select({"created_at", "author", *filter(None, found.values())}).collect()
        chosen = np.ones(len(rows), bool)
        for name in set(found.values()):
            conditions = [each for each in self.filter.where if found[each.column] == name]
            chosen &= self._meets(rows[name] if name else rows["author"].clear(len(rows)), conditions)
        if self.filter.authors is not None:
            listed = comparable(rows["author"]).is_in(self.filter.authors["author"].implode())
            self._unlisted += len(rows) - int(listed.sum())
        if self.filter.since or self.filter.until:
            self._undated += rows["created_at"].filter(chosen).null_count()
            chosen &= self._within(rows["created_at"])
        self.read += len(rows)
        self.chosen += int(chosen.sum())
        return chosen

    def check(self) -> None:
        """Refuse a filter that names what the posts lack, or that chooses nothing."""
        if self.filter.authors is not None and self._unlisted == self.read:
            raise TagsenseError("the table in `authors=` names none of these posts' authors")
        for each in self.filter.where:
            name = column_named(each.column, list(self._columns), required=True)
            values = pl.Series(name, list(self._values.get(each.column, ())), pl.String)
            if each.value and comparable(pl.Series(name, [each.value]))[0] not in comparable(values):
                raise TagsenseError(f"no post has {each.column}={each.value}. {self._listing(each.column)}")
        if not self.chosen:
            listings = map(self._listing, dict.fromkeys(each.column for each in self.filter.where))
            dates = [self._date_range()] if self.filter.since or self.filter.until else []
            raise TagsenseError(" ".join([f"no post matches {self.filter}.", *dates, *listings]))

    def warn_of_gaps(self) -> None:
        if self._undated:
            warn(f"Left out {counted(self._undated, 'post')} with no date.")
        if self._unlisted:
            warn(f"The table of authors lacks the authors of {counted(self._unlisted, 'post')}.")

    def _meets(self, cells: pl.Series, conditions: list[Condition]) -> np.ndarray:
        counts = dict(cells.drop_nulls().rename("value").value_counts().iter_rows())
        for column in {each.column for each in conditions}:
            self._values.setdefault(column, Counter()).update(counts)
        cells = comparable(cells).fill_null("")

        def has(wanted: bool) -> np.ndarray:
            values = [each.value for each in conditions if each.wanted == wanted]
            return cells.is_in(comparable(pl.Series(cells.name, values, pl.String)).implode()).to_numpy()

        return ~has(False) & (has(True) if any(each.wanted for each in conditions) else True)

    def _within(self, times: pl.Series) -> np.ndarray:
        self._times += [each for each in (times.min(), times.max()) if isinstance(each, datetime)]
        start, end = time_range(self.filter.since, self.filter.until)
        within = times.is_not_null() & (times >= start if start else True) & (times < end if end else True)
        return within.to_numpy()

    def _date_range(self) -> str:
        if not self._times:
            return "No post has a date."
        return f"The posts run from {min(self._times):%Y-%m-%d} to {max(self._times):%Y-%m-%d}."

    def _listing(self, column: str) -> str:
        values = sorted(self._values.get(column, {}).items(), key=lambda each: (-each[1], each[0]))
        listed = [f"{value[:40]} ({posts:,})" for value, posts in values[:_LISTED_VALUES]]
        more = f" and {len(values) - _LISTED_VALUES:,} more" if len(values) > _LISTED_VALUES else ""
        return f"The values of {column}, with their posts: {', '.join(listed) or 'none'}{more}."


def filtered_graph(graph: Graph, filter: Filter, aliases: TableLike | None, encoding: str | None) -> Subgraph:
    """The graph of the posts that match, with each variant in `aliases` counted under its hashtag."""
    merged = {} if aliases is None else read_aliases(aliases, encoding)
    withheld = set(graph.hashtags["hashtag"].filter(graph.withheld))
    merged = {variant: tag for variant, tag in merged.items() if not withheld & {variant, tag}}
    selection = Selection(filter)
    chosen = selection.matches(filter.with_columns(graph.posts.scan()))
    selection.check()
    selection.warn_of_gaps()
    notes = [str(filter), f"{counted(len(merged), 'variant spelling')} merged" if merged else ""]
    description = ", ".join(note for note in notes if note)
    part = Subgraph(graph, np.flatnonzero(chosen), merged, filter.with_columns, description)
    if not len(part.tag_rows):
        raise TagsenseError(
            f"none of the {counted(selection.chosen, 'post')} chosen ({filter}) has a hashtag"
        )
    return part


def read_aliases(table: TableLike, encoding: str | None = None) -> dict[str, str]:
    """Each variant's key, and the key that it is counted under. A row with an empty cell is ignored."""
    rows = (
        table_of(table, ("hashtag", "variant"), encoding=encoding).select("hashtag", "variant").drop_nulls()
    )
    aliases: dict[str, str] = {}
    for hashtag, variant in zip(keys(rows["hashtag"]), keys(rows["variant"]), strict=True):
        if variant != hashtag and aliases.setdefault(variant, hashtag) != hashtag:
            raise TagsenseError(f"the aliases put #{variant} under both #{aliases[variant]} and #{hashtag}")
    for variant in aliases:
        chain = [variant]
        while chain[-1] in aliases:
            if aliases[chain[-1]] in chain:
                raise TagsenseError(f"the aliases go round in a circle: #{', #'.join(chain)}")
            chain.append(aliases[chain[-1]])
        aliases[variant] = chain[-1]
    return aliases


def _several(values: str | Iterable[str]) -> Iterable[str]:
    return values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
