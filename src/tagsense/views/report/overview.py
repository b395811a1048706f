"""What the page shows before any card is opened: the map, the topics and the clusters."""

import numpy as np
import polars as pl

from tagsense.meaning.topics.classify import topics_say_little
from tagsense.views.map.atlas import Atlas
from tagsense.views.report.cards import TAG_COLUMNS, Json

COLOURS = 8  # as many as colour-blind readers can tell apart; the style sheet has them


def map_and_groups(atlas: Atlas) -> Json:
    points, sizes = atlas.discs(len(atlas.mapped))
    tags = atlas.hashtags[atlas.mapped].with_columns(
        x=points.real.round(1), y=points.imag.round(1), radius=sizes.round(2)
    )
    is_chosen = atlas.topics or atlas.labels is not None
    return {
        "tags": tags.select(*TAG_COLUMNS, "x", "y", "radius").rows(),
        "colour_by": "topic" if is_chosen or not topics_say_little(tags["topic"]) else "cluster",
        "topics": _groups(atlas.hashtags, tags, "topic", "topic", "No topic"),
        "clusters": _groups(atlas.hashtags, tags, "cluster", "name", "No cluster"),
    }


def _groups(tags: pl.DataFrame, mapped: pl.DataFrame, kind: str, name: str, rest: str) -> list[Json]:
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
    named = groups.select("id", "name", label="name", colour=pl.Series(colours, dtype=pl.Int64))
    return [*named.to_dicts(), {"id": None, "name": rest, "label": rest, "colour": None}]


def spread_colours(centres: np.ndarray) -> list[int]:
    """Once the colours run out, each group takes the one whose nearest other group is farthest away."""
    colours: list[int] = []
    for centre in centres:
        nearest = np.full(COLOURS, np.inf)
        np.minimum.at(nearest, colours, np.abs(centres[: len(colours)] - centre))
        colours.append(int(nearest.argmax()))
    return colours
