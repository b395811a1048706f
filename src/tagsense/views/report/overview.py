"""What the page shows before any card is opened: the map, the topics and the clusters."""

import numpy as np
import polars as pl

from tagsense.meaning.topics.classify import topics_say_little
from tagsense.studies.periods import Periods
from tagsense.studies.trends import posts_by_hashtag
from tagsense.views.map.atlas import Atlas
from tagsense.views.report.cards import TAG_COLUMNS, Json, use_over_time

COLOURS = 8  # as many as colour-blind readers can tell apart; the style sheet has them


def map_and_groups(atlas: Atlas, periods: Periods | None) -> Json:
    points, sizes = atlas.discs(len(atlas.mapped))
    tags = atlas.hashtags[atlas.mapped].with_columns(
        x=points.real.round(1), y=points.imag.round(1), radius=sizes.round(2)
    )
    is_chosen = atlas.topics or atlas.labels is not None
    return {
        "tags": tags.select(*TAG_COLUMNS, "x", "y", "radius").rows(),
        "colour_by": "topic" if is_chosen or not topics_say_little(tags["topic"]) else "cluster",
        "topics": _groups(atlas, tags, periods, "topic", "topic"),
        "clusters": _groups(atlas, tags, periods, "cluster", "name"),
    }


def _groups(atlas: Atlas, mapped: pl.DataFrame, periods: Periods | None, kind: str, name: str) -> list[Json]:
    """Largest on the map first, and last the hashtags that are in none."""
    places = mapped.group_by(id=kind).agg(pl.len(), pl.col("x", "y").median())
    groups = (
        atlas.hashtags.filter(atlas.shown)
        .select(id=kind, name=name, label="label" if kind == "cluster" else name)
        .drop_nulls("id")
        .unique("id")
        .join(places, on="id", how="left")
        .fill_null(0)
        .sort("len", "id", descending=[True, False])
    )
    colours = spread_colours(groups["x"].to_numpy() + 1j * groups["y"].to_numpy())
    named = groups.select("id", "name", "label", colour=pl.Series(colours, dtype=pl.Int64)).to_dicts()
    if periods and named:
        ids, posts = posts_by_hashtag(atlas.graph, atlas.hashtags["hashtag", kind])
        members = dict(zip(ids, np.split(posts.indices, posts.indptr[1:-1]), strict=True))
        for group in named:
            group["use"] = use_over_time(periods.of_post[members[group["id"]]])
    return [*named, {"id": None, "name": f"No {kind}", "label": f"No {kind}", "colour": None}]


def spread_colours(centres: np.ndarray) -> list[int]:
    """Once the colours run out, each group takes the one whose nearest other group is farthest away."""
    colours: list[int] = []
    for centre in centres:
        nearest = np.full(COLOURS, np.inf)
        np.minimum.at(nearest, colours, np.abs(centres[: len(colours)] - centre))
        colours.append(int(nearest.argmax()))
    return colours
