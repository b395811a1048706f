"""The studies' results, as the page shows them: without post ids, or anything that privacy withholds."""

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import collecting_warnings
from tagsense.studies.groups import column_named
from tagsense.views.map.atlas import Atlas
from tagsense.views.report.cards import Json

CONTRASTED_TAGS = 20
MOST_GROUPS = 40  # more would be no page to read


def bursts(atlas: Atlas, rows: np.ndarray) -> list[Json]:
    """The bursts of these hashtags, strongest first. `start` and `end` are the first and last second."""
    graph = atlas.graph
    found = atlas.analysis.bursts(graph.hashtags["hashtag"].gather(rows))
    phrases = found["phrases"].explode().drop_nulls().unique()
    allowed = phrases.filter(graph.privacy.allows(phrases)).implode()
    last_second = 86_399 if found.schema["end"] == pl.Date else 0
    return found.select(
        "hashtag",
        "posts",
        "authors",
        "strength",
        pl.col("share", "usual_share").round_sig_figs(2),
        start=pl.col("start").dt.epoch("s"),
        end=pl.col("end").dt.epoch("s") + last_second,
        phrases=pl.col("phrases").list.filter(pl.element().is_in(allowed)),
    ).to_dicts()


def contrast(atlas: Atlas, by: str) -> Json:
    graph = atlas.graph
    if column_named(by, graph.posts.columns) in ("author", "id", "url", "text"):
        raise TagsenseError(f"the page names no author or post, so it cannot contrast by {by}: run contrast")
    with collecting_warnings() as warnings:
        found = atlas.analysis.contrast(by, n=CONTRASTED_TAGS)
    if (groups := found["group"].n_unique()) > MOST_GROUPS:
        raise TagsenseError(
            f"{by} has {groups:,} groups, and the page shows up to {MOST_GROUPS}: run contrast"
        )
    found = found.filter(atlas.shown[graph.rows(found["hashtag"])])
    return {
        "by": by,
        "warnings": warnings,
        "unit": found["unit"].first(),
        "groups": [
            {
                "name": graph.privacy.mask(marked["group"])[0],
                "hashtags": marked.select(
                    "hashtag", "score", "odds_ratio", "low", "high", "q", "posts", "authors"
                ).to_dicts(),
            }
            for marked in found.partition_by("group")
        ],
    }
