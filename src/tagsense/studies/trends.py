"""Counts and shares over time."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.counts import incidence
from tagsense.base.errors import TagsenseError
from tagsense.graph.graph import Graph
from tagsense.graph.subgraph import Subgraph
from tagsense.studies.groups import Groups
from tagsense.studies.periods import Period, study_periods
from tagsense.studies.uses import posts_and_authors, uses
from tagsense.text.normalize import keys

MOST_USED = 5
MOST_ROWS = 20_000_000  # about a gigabyte
_IMPLIES = {"tags": "hashtags", "topics": "topics", "labels": "topics", "k": "clusters"}


def subject(of: str, **given: object) -> str:
    """What is to be counted, which the other parameters can imply."""
    implied = {_IMPLIES[name] for name, value in given.items() if value is not None} | {of} - {"hashtags"}
    if len(implied) > 1 or not implied <= set(_IMPLIES.values()):
        raise TagsenseError(
            f"trends counts hashtags, topics or clusters, not {' and '.join(sorted(implied))}"
        )
    return implied.pop() if implied else of


def hashtag_posts(graph: Graph, tags: pl.Series | None) -> tuple[pl.Series, csr_array]:
    """The keys and posts of some hashtags, or of the most used. One that a filter left out has no posts."""
    if tags is None:
        tags = graph.hashtags["hashtag"].gather(graph.listed[:MOST_USED])
    rows = graph.asked_rows(tags)
    for tag in tags.filter(rows < 0):
        if not isinstance(graph, Subgraph) or graph.whole.asked_rows([tag])[0] < 0:
            raise graph.unknown(tag)
    names = graph.hashtags["hashtag"].gather(rows.clip(0)).zip_with(pl.Series(rows >= 0), keys(tags))
    names, rows = names.unique(maintain_order=True), rows[names.is_first_distinct().to_numpy()]
    known = np.flatnonzero(rows >= 0)
    return names, incidence(known, rows[known], (len(rows), len(graph.hashtags))) @ graph.tag_post


def posts_by_hashtag(graph: Graph, labels: pl.DataFrame) -> tuple[pl.Series, csr_array]:
    """Each label, and the posts that hold any of its hashtags. The columns are hashtag and the label."""
    labels = labels.drop_nulls()
    names, label = labels.to_series(1).unique(maintain_order=True), labels.to_series(1)
    numbers = label.replace_strict(names, np.arange(len(names)), return_dtype=pl.Int32).to_numpy()
    label_tag = incidence(numbers, graph.rows(labels["hashtag"]), (len(names), len(graph.hashtags)))
    return names, label_tag @ graph.tag_post


def trends(
    graph: Graph, names: pl.Series, members: csr_array, period: Period | None = None, by: str | None = None
) -> pl.DataFrame:
    """A row for each name, group and period, the empty ones too. `members` holds each name's posts.

    `share` is of `total`: all posts of that period and group, with or without a hashtag.
    """
    periods = study_periods(graph.post_times, period)
    groups = Groups.by(graph, by) if by else Groups("", pl.Series([""]), np.zeros_like(periods.of_post))
    shape = (len(names), len(groups.names), len(periods.starts))
    if (size := int(np.prod(shape))) > MOST_ROWS:
        raise TagsenseError(
            f"that would be {size:,} rows: ask for longer periods, or fewer hashtags or groups"
        )
    counted = (groups.of_post >= 0) & (periods.of_post >= 0)
    cell = np.where(counted, groups.of_post.astype(np.int64) * shape[2] + periods.of_post, -1)
    totals = np.bincount(cell[counted], minlength=shape[1] * shape[2])

    found = uses(graph, members, cell=cell).group_by("row", "cell").agg(posts_and_authors())
    posts, authors = np.zeros((2, len(names), len(totals)), np.int64)
    places = found["row"].to_numpy(), found["cell"].to_numpy()
    posts[places], authors[places] = found["posts"], found["authors"]

    name, group, start = np.indices(shape).reshape(3, -1)
    rows = pl.DataFrame(
        {
            "period": periods.starts.gather(start),
            names.name: names.gather(name),
            **({"group": groups.names.gather(group)} if by else {}),
            "posts": posts.ravel(),
            "authors": authors.ravel(),
            "total": np.tile(totals, len(names)),
        }
    )
    return rows.insert_column(-1, (pl.col("posts") / pl.col("total")).fill_nan(None).alias("share"))
