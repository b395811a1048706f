"""What the page shows before any card is opened: the map, the groups and the corpus."""

from typing import Any

import numpy as np
import polars as pl

from tagsense.views.map.atlas import Atlas
from tagsense.views.report.masking import Privacy

COLOURS = 8  # as many as colour-blind readers can tell apart; the style sheet has them
TAG_COLUMNS = ("hashtag", "spelling", "posts", "topic", "cluster")


def map_and_groups(atlas: Atlas, privacy: Privacy) -> dict[str, Any]:
    points, sizes = atlas.discs(len(atlas.mapped))
    tags = atlas.hashtags[atlas.mapped].with_columns(
        x=points.real.round(1), y=points.imag.round(1), radius=sizes.round(2)
    )
    clusters = atlas.hashtags.select("cluster", "name").unique()
    clusters = clusters.with_columns(privacy.cluster_names(clusters["name"]))
    return {
        "tags": tags.select(*TAG_COLUMNS, "x", "y", "radius").to_dicts(),
        "colour_by": "topic" if _topics_suit(atlas, tags["topic"]) else "cluster",
        "topics": _groups(atlas.hashtags, tags, "topic", "topic", "No topic"),
        "clusters": _groups(clusters, tags, "cluster", "name", "No cluster"),
    }


def _topics_suit(atlas: Atlas, topics: pl.Series) -> bool:
    """The usual topics are English words, and may leave most of a map grey or all of it alike."""
    if atlas.topics:
        return True
    found = topics.drop_nulls()
    commonest = found.unique_counts().to_numpy().max(initial=0)
    return atlas.graph.lang == "en" and len(found) > len(topics) / 2 and bool(commonest < 0.7 * len(found))


def _groups(
    tags: pl.DataFrame, mapped: pl.DataFrame, kind: str, name: str, rest: str
) -> list[dict[str, Any]]:
    """Largest on the map first, and last the tags that are in none."""
    places = mapped.group_by(id=kind).agg(pl.len(), pl.col("x", "y").median())
    groups = (
        tags.select(id=kind, name=name)
        .drop_nulls("id")
        .unique("id")
        .join(places, on="id", how="left")
        .fill_null(0)
        .sort("len", "id", descending=[True, False])
    )
    colours = spread_colours(groups["x"].to_numpy() + 1j * groups["y"].to_numpy())
    named = groups.select("id", "name", colour=pl.Series(colours, dtype=pl.Int64))
    return [*named.to_dicts(), {"id": None, "name": rest, "colour": None}]


def spread_colours(centres: np.ndarray) -> list[int]:
    """Once the colours run out, each group takes the one whose nearest wearer is farthest off."""
    colours: list[int] = []
    for centre in centres:
        nearest = np.full(COLOURS, np.inf)
        np.minimum.at(nearest, colours, np.abs(centres[: len(colours)] - centre))
        colours.append(int(nearest.argmax()))
    return colours
