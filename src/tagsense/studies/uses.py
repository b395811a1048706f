"""Who used what: the counting that the studies share, and the posts behind their results."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.counts import row_numbers
from tagsense.base.progress import counted, inform, warn
from tagsense.graph.graph import Graph
from tagsense.meaning.query import Query, refuse_non_hashtags
from tagsense.text.normalize import keys, run_together

EXAMPLE_POSTS = 3

_QUOTED_COLUMNS = ("id", "created_at", "author", "text", "url")


def uses(graph: Graph, row_post: csr_array, **by_post: np.ndarray) -> pl.DataFrame:
    """A line for each post of each row: row, post, author (a hash, or null), author_key and `by_post`.

    A post with a negative value in a column of `by_post` is left out.
    """
    posts = row_post.indices
    authors = graph.post_authors[posts]
    table = pl.DataFrame(
        {
            "row": row_numbers(row_post),
            "post": posts,
            "author": authors,
            "author_key": author_keys(graph)[posts],
        }
        | {name: values[posts] for name, values in by_post.items()}
    )
    table = table.filter(pl.col(name) >= 0 for name in by_post) if by_post else table
    return table.with_columns(pl.col("author").replace(0, None))


def known_rows(graph: Graph, tags: pl.Series) -> np.ndarray:
    """Each hashtag's number, or -1 with a warning."""
    rows = graph.asked_rows(tags)
    if len(unknown := tags.filter(rows < 0)):
        refuse_non_hashtags(graph, keys(unknown).filter(keys(unknown) != ""))
        others = f" Nor are {len(unknown) - 1:,} more of those asked for." if len(unknown) > 1 else ""
        warn(f"{graph.unknown(unknown[0])}{others}")
    return rows


def with_unknown(graph: Graph, found: pl.DataFrame, tags: pl.Series | None) -> pl.DataFrame:
    """`found`, then a row for each of `tags` that is not in the posts, with its `hint`."""
    tags = pl.Series(dtype=pl.String) if tags is None else tags
    asked = Query(tags, graph.asked_rows(tags)).distinct()
    unknown = pl.DataFrame({"hashtag": asked.hashtags, "hint": asked.hints(graph)}).filter(asked.unseen)
    return pl.concat([found, unknown], how="diagonal")


def author_keys(graph: Graph) -> np.ndarray:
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
    table = table.unique(["row", "author_key"], keep="first", maintain_order=True)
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


def quotes(graph: Graph, tag: int, n: int, word: str | None) -> pl.DataFrame:
    """Up to `n` of a hashtag's public posts, in order of time, by as many authors as possible."""
    posts = graph.tag_post[[tag]].indices
    public = posts[graph.privacy.public[posts]]
    if len(public) < len(posts):
        inform(f"Not shown: {counted(len(posts) - len(public), 'post')} not meant for the public.")
    if word:
        texts = graph.posts.take(public, ["text"]).to_series()
        public = public[
            run_together(texts).str.contains(run_together(pl.Series([word]))[0], literal=True).to_numpy()
        ]
    drawn = np.random.default_rng(0).permutation(public)
    turns = pl.DataFrame({"author_key": author_keys(graph)[drawn]}).select(
        pl.int_range(pl.len()).over("author_key")
    )
    chosen = np.sort(drawn[np.argsort(turns.to_series().to_numpy(), kind="stable")[:n]])
    if len(chosen) < len(public) or not len(chosen):
        inform(f"Showing {len(chosen):,} of {counted(len(public), 'post')}.")
    return graph.posts.take(chosen, _QUOTED_COLUMNS).sort("created_at", nulls_last=True, maintain_order=True)
