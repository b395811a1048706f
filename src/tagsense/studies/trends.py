"""Counts and shares over time."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.errors import TagsenseError
from tagsense.graph.graph import Graph
from tagsense.studies.groups import Groups
from tagsense.studies.periods import Period, study_periods
from tagsense.studies.uses import posts_and_authors, uses

MOST_ROWS = 20_000_000  # about a gigabyte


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
