"""The corpus in figures, and how it was analysed."""

from importlib.metadata import version
from typing import Any

import numpy as np
import polars as pl

from tagsense.graph.graph import UNKNOWN_LANGUAGE, Graph
from tagsense.graph.statistics import degree_distributions
from tagsense.text.layout import Region, regions
from tagsense.text.tokens import Kind, tokenize
from tagsense.views.report.masking import Privacy

MOST_TAGS_A_POST = 10
REGION_SAMPLE = 20_000
_ZIPF_POINTS = 200
_INPUTS_NAMED = 12
_DEGREES = {
    "hashtag out-degree": ("Entities per hashtag", "How many hashtags are joined to so many entities."),
    "entity in-degree": ("Hashtags per entity", "How many entities are joined to so many hashtags."),
    "entity degree among entities": (
        "Entities per entity",
        "How many entities are related to so many others.",
    ),
}


def corpus_figures(graph: Graph) -> dict[str, Any]:
    uses = np.sort(graph.hashtags["posts"].to_numpy())[::-1]
    per_post = np.bincount(graph.tag_post.indices, minlength=len(graph.posts))
    ranks = np.unique(np.geomspace(1, len(uses), _ZIPF_POINTS).round().astype(int))
    degrees = degree_distributions(graph).filter(pl.col("value") > 0)
    return {
        "posts": len(graph.posts),
        "hashtags": len(uses),
        "hapaxes": int((uses == 1).sum()),
        "totals": [
            ("posts", len(graph.posts)),
            ("hashtags", len(uses)),
            ("uses of hashtags", int(uses.sum())),
            ("entities found", len(graph.entities)),
            ("hashtag-entity edges", graph.weights.nnz),
        ],
        "tags_per_post": np.bincount(per_post.clip(max=MOST_TAGS_A_POST), minlength=4).tolist(),
        "zipf": np.column_stack([ranks, uses[ranks - 1]]).tolist(),
        "regions": _regions(graph),
        "degrees": [
            {"title": title, "caption": caption, "points": degrees.filter(distribution=name)[:, 1:].rows()}
            for name, (title, caption) in _DEGREES.items()
        ],
    }


def facts(graph: Graph, privacy: Privacy) -> list[tuple[str, str]]:
    about = graph.about
    inputs = about["inputs"][:_INPUTS_NAMED]
    read = [f"{privacy.file_name(each['name'])} ({_size(each['bytes'])})" for each in inputs]
    if len(about["inputs"]) > len(inputs):
        read.append(f"and {len(about['inputs']) - len(inputs):,} more")
    languages = sorted(about["languages"].items(), key=lambda each: -each[1])[:6]
    rows = {
        "Read": ", ".join(read),
        "Counted once": ", ".join(
            f"{about[name]:,} {name}" for name in ("repeats", "reposts") if about[name]
        ),
        "Skipped": "; ".join(note.partition(" (the first")[0] for note in about["skipped"]),
        "Dates": _dates(graph.post_times),
        "Languages": ", ".join(
            f"{'not known' if lang == UNKNOWN_LANGUAGE else lang} ({posts:,} posts)"
            for lang, posts in languages
        ),
        "Knowledge": _knowledge(about["knowledge"]),
        "Settings": ", ".join(
            f"{name.replace('_', ' ')}: {_setting(v)}" for name, v in about["settings"].items()
        ),
        "Map": "t-SNE of the hashtags' vectors. Nearness has meaning; long distances and directions do not.",
        "Made with": f"tagsense {version('tagsense')}",
    }
    return [(term, value) for term, value in rows.items() if value]


def _regions(graph: Graph) -> dict[str, Any]:
    step = -(-len(graph.posts) // REGION_SAMPLE)
    texts = pl.concat(
        shard.read(graph.files, ["text"])["text"].gather_every(step) for shard in graph.posts.shards
    )
    tokens = tokenize(texts)
    counts = np.bincount(regions(tokens, texts)[tokens.kind == Kind.HASHTAG], minlength=len(Region))
    return {"posts": len(texts), "counts": {region.name.lower(): int(counts[region]) for region in Region}}


def _knowledge(knowledge: dict[str, Any]) -> str:
    entities = knowledge["counts"]["entities"]
    if knowledge["source"] == "posts":
        return f"No Wikipedia: the entities are {entities:,} phrases that recur in these posts"
    source = ", ".join(str(knowledge[name]) for name in ("wiki", "lang", "dump_date") if knowledge.get(name))
    return f"Wikipedia ({source}), {entities:,} pages. Its descriptions are under CC BY-SA"


def _dates(times: np.ndarray) -> str:
    dated = times[~np.isnat(times)].astype("datetime64[D]")
    return f"{dated.min()} to {dated.max()}, in UTC" if len(dated) else ""


def _setting(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "not set" if value is None else str(value)


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:,.1f} kB"
