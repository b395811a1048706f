"""What the page shows before any card is opened: the map, its groups, and the corpus in figures."""

from collections import Counter
from dataclasses import asdict
from pathlib import PureWindowsPath

import numpy as np
import polars as pl

from tagsense import __version__
from tagsense.base.counts import column_counts
from tagsense.graph.graph import Graph
from tagsense.graph.manifest import Manifest
from tagsense.graph.statistics import degree_distributions
from tagsense.meaning.topics.classify import topics_say_little
from tagsense.posts.stats import hashtag_uses
from tagsense.studies.periods import Periods
from tagsense.studies.trends import posts_by_hashtag
from tagsense.text.layout import Region
from tagsense.views.map.atlas import Atlas
from tagsense.views.report.cards import TAG_COLUMNS, Json, use_over_time

COLOURS = 8  # as many as colour-blind readers can tell apart; the style sheet has them

MOST_TAGS_A_POST = 10
SAMPLED_POSTS = 20_000  # enough for shares to within a point
_ZIPF_POINTS = 200
_INPUTS_NAMED = 12
_LANGUAGES_NAMED = 6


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


def corpus_figures(graph: Graph) -> Json:
    posts = np.sort(graph.hashtags["posts"].to_numpy())[::-1]
    ranks = np.unique(np.geomspace(1, len(posts), _ZIPF_POINTS).round().astype(int))
    per_post = column_counts(graph.tag_post)
    degrees = degree_distributions(graph, among_entities=False).filter(pl.col("value") > 0)
    return {
        "posts": len(graph.posts),
        "hashtags": len(posts),
        "accounts": pl.Series(graph.post_authors).replace(0, None).drop_nulls().n_unique(),
        "entities": graph.entity_count,
        "languages": Counter(graph.manifest.languages).most_common(_LANGUAGES_NAMED),
        "hapaxes": int((posts == 1).sum()),
        "zipf": np.column_stack([ranks, posts[ranks - 1]]).tolist(),
        "uses": graph.tag_post.nnz,
        "tags_per_post": np.bincount(per_post.clip(max=MOST_TAGS_A_POST), minlength=4).tolist(),
        "regions": _regions(graph),
        "degrees": degrees.rows_by_key("distribution"),
    }


def facts(graph: Graph, periods: Periods | None) -> list[tuple[str, str]]:
    manifest = graph.manifest
    read = [
        f"{graph.privacy.file_name(each.name)} ({_size(each.bytes)})"
        for each in manifest.inputs[:_INPUTS_NAMED]
    ]
    if len(manifest.inputs) > len(read):
        read.append(f"and {len(manifest.inputs) - len(read):,} more")
    repeated = {"repeats": manifest.repeats, "reposts": manifest.reposts}
    rows = {
        "Read": ", ".join(read),
        "Counted once": ", ".join(f"{count:,} {name}" for name, count in repeated.items() if count),
        "Dates": periods and _dates(graph.post_times[periods.of_post >= 0]),
        "Knowledge": _knowledge(manifest),
        "Settings": ", ".join(
            f"{name.replace('_', ' ')}: {_setting(value)}"
            for name, value in asdict(manifest.settings).items()
            if name != "encoder"
        ),
        "Encoder": manifest.encoder and PureWindowsPath(manifest.encoder.name).name,
        "Map": "t-SNE of the hashtags' vectors. Nearness has meaning; long distances and directions do not.",
        "Made with": f"tagsense {__version__}",
    }
    return [(term, value) for term, value in rows.items() if value]


def _regions(graph: Graph) -> Json:
    """As `stats` counts them, on every post of a small corpus and an even sample of a large one."""
    step = -(-len(graph.posts) // SAMPLED_POSTS)
    posts = graph.posts.scan().select("text", "site", "site_tags").gather_every(step).collect()
    counts = np.bincount(hashtag_uses(posts)["region"], minlength=len(Region))
    return {"posts": len(posts), "counts": {region.name.lower(): int(counts[region]) for region in Region}}


def _knowledge(manifest: Manifest) -> str:
    knowledge = manifest.knowledge
    if not manifest.has_wikipedia:
        return "No Wikipedia: the entities are phrases that recur in these posts"
    source = ", ".join(str(knowledge[name]) for name in ("wiki", "lang", "dump_date") if knowledge.get(name))
    pages = knowledge["counts"]["entities"]
    return f"Wikipedia ({source}), {pages:,} pages. Its descriptions are under CC BY-SA"


def _dates(times: np.ndarray) -> str:
    return f"{times.min().astype('datetime64[D]')} to {times.max().astype('datetime64[D]')}, in UTC"


def _setting(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "not set" if value is None else str(value)


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:,.1f} kB"
