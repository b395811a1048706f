"""Who used what: the counting that the studies share."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.counts import row_numbers
from tagsense.base.progress import warn
from tagsense.graph.graph import Graph
from tagsense.meaning.query import refuse_non_hashtags
from tagsense.text.normalize import keys

EXAMPLE_POSTS = 3


def uses(graph: Graph, row_post: csr_array, **by_post: np.ndarray) -> pl.DataFrame:
    """A line for each post of each row: row, post, author (a hash, or null), voice and the columns given.

    A post with a negative value in one of those columns is left out.
    """
    posts = row_post.indices
    authors = graph.post_authors[posts]
    table = pl.DataFrame(
        {"row": row_numbers(row_post), "post": posts, "author": authors, "voice": voices(graph)[posts]}
        | {name: values[posts] for name, values in by_post.items()}
    )
    table = table.filter(pl.col(name) >= 0 for name in by_post) if by_post else table
    return table.with_columns(pl.col("author").replace(0, None))


def known_rows(graph: Graph, tags: pl.Series) -> np.ndarray:
    """Each hashtag's number, or -1 with a warning."""
    rows = graph.rows(tags)
    if len(unknown := tags.filter(rows < 0)):
        refuse_non_hashtags(graph, keys(unknown).filter(keys(unknown) != ""))
        others = f" Nor are {len(unknown) - 1:,} more of those asked for." if len(unknown) > 1 else ""
        warn(f"{graph.unknown(unknown[0])}{others}")
    return rows


def voices(graph: Graph) -> np.ndarray:
    """Each post's author, where a post of unknown authorship counts as an author of its own."""
    authors = graph.post_authors
    return np.where(authors == 0, np.arange(len(authors), dtype=authors.dtype), authors)


def posts_and_authors() -> list[pl.Expr]:
    """The two counts that every study reports, for a group of `uses`."""
    authors = pl.col("author").drop_nulls().n_unique()
    return [pl.len().cast(pl.Int64).alias("posts"), authors.cast(pl.Int64).alias("authors")]


def example_ids(graph: Graph, members: csr_array) -> pl.Series:
    """For each row, the ids of a few of its public posts, evenly spaced and by different authors."""
    table = uses(graph, members).filter(graph.privacy.public[members.indices])
    table = table.unique(["row", "voice"], keep="first", maintain_order=True)
    place = pl.int_range(pl.len()).over("row") * EXAMPLE_POSTS // pl.len().over("row")
    table = table.with_columns(place=place).unique(["row", "place"], keep="first", maintain_order=True)
    ids = graph.posts.take(table["post"].to_numpy(), ["id"])["id"]
    return lists_by_row(table["row"], ids, members.shape[0])


def lists_by_row(rows: pl.Series | np.ndarray, values: pl.Series, count: int) -> pl.Series:
    """The values of each row from 0 to `count`, in their order."""
    lists = pl.DataFrame({"row": rows, "value": values}).cast({"row": pl.Int64}).group_by("row").agg("value")
    every = pl.DataFrame({"row": np.arange(count, dtype=np.int64)})
    return every.join(lists, on="row", how="left", maintain_order="left")["value"].fill_null([])


def first_of_each(table: pl.DataFrame, column: str, count: int) -> pl.DataFrame:
    """The first `count` rows for each value of a column."""
    return table.filter(pl.int_range(pl.len()).over(column) < count)
