"""Groups of posts: the values of one of their columns, or of a table joined by author."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import counted, warn
from tagsense.graph.graph import Graph
from tagsense.graph.shards import COLUMNS
from tagsense.tables.arguments import TableLike, table_of
from tagsense.text.languages import known_language

_GROUPING_COLUMNS = ("author", "lang", "site")  # those of COLUMNS worth offering
_SYNONYMS = {"language": "lang"}


@dataclass(frozen=True)
class Groups:
    column: str
    names: pl.Series
    """Sorted. Values that differ only in case are one group."""
    of_post: np.ndarray
    """Each post's group, or -1."""

    @classmethod
    def by(cls, graph: Graph, column: str) -> Self:
        """The posts' values of a column. Says how many posts have none."""
        name = column_named(column, graph.posts.columns, required=True)
        cells = graph.posts.scan().select(pl.col(name).cast(pl.String)).collect().to_series()
        values = cells.rename("name").value_counts().sort(["count", "name"], descending=[True, False])
        values = values.with_columns(key=comparable(values["name"].rename(name))).filter(pl.col("key") != "")
        if values.is_empty():
            raise TagsenseError(f"no post has a value for {column}")
        groups = values.unique("key", keep="first").sort("key")
        numbers = values["key"].rank("dense").cast(pl.Int32) - 1
        of_post = cells.replace_strict(values["name"], numbers, default=-1).to_numpy()
        if missing := int((of_post < 0).sum()):
            warn(f"Left out {counted(missing, 'post')} of {len(cells):,} with no {column}.")
        return cls(column, groups["name"].rename("group"), of_post)


def column_named(asked: str, columns: Sequence[str], *, required: bool = False) -> str:
    """The column that a user means, in any case. If there is none: an error, or the empty string."""
    by_key = {_plain(name): name for name in columns}
    found = (
        asked if asked in columns else by_key.get(_plain(asked), by_key.get(_SYNONYMS.get(_plain(asked), "")))
    )
    if required and not found:
        offered = [name for name in columns if name in _GROUPING_COLUMNS or name not in COLUMNS]
        raise TagsenseError(
            f"the posts have no column {asked!r}. They have {', '.join(offered)}; "
            "a table given as `authors=` can add more"
        )
    return found or ""


def comparable(cells: pl.Series) -> pl.Series:
    """Values as they are compared: in any case, an author with or without `@`, a language with any region."""
    values = cells.cast(pl.String)
    distinct = values.drop_nulls().unique()
    plain = distinct.str.strip_chars().str.normalize("NFC").str.to_lowercase()
    if cells.name == "author":
        plain = plain.str.strip_prefix("@")
    elif cells.name == "lang":
        plain = pl.Series([known_language(tag) or tag for tag in plain], dtype=pl.String)
    return values.replace_strict(distinct, plain, default=None, return_dtype=pl.String)


def author_table(source: TableLike, encoding: str | None) -> pl.DataFrame:
    """A user's table with one row for each author, whose names are made comparable."""
    table = table_of(source, ("author",), encoding=encoding).drop_nulls("author")
    table = table.select(comparable(table["author"]), pl.exclude(*COLUMNS)).unique(maintain_order=True)
    if table.width == 1:
        raise TagsenseError("the table in `authors=` needs a column of its own beside author, such as party")
    for author in table["author"].filter(table["author"].is_duplicated()):
        raise TagsenseError(f"the table in `authors=` has two different rows for {author}")
    return table


def with_author_columns(posts: pl.LazyFrame, authors: pl.DataFrame) -> pl.LazyFrame:
    """The posts with the table's columns, which take the place of any of the same name."""
    author = pl.col("author").map_batches(lambda cells: comparable(cells.rename("author")), pl.String)
    added = authors.drop("author")
    replaced = [column_named(name, posts.collect_schema().names()) or name for name in added.columns]
    return posts.with_columns(
        author.replace_strict(authors["author"], column, default=None).alias(name)
        for name, column in zip(replaced, added, strict=True)
    )


def _plain(name: str) -> str:
    return "_".join(name.casefold().split())
