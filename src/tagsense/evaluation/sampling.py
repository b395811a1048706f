"""Sheets for judges, drawn as in Ferragina et al., section 6."""

import numpy as np
import polars as pl
from scipy.sparse import triu

from tagsense.analysis import Analysis
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import warn
from tagsense.meaning.query import Query
from tagsense.tables.arguments import TagsLike

BANDS = {"over 20 times": (21, np.inf), "10 to 20 times": (10, 20), "once": (1, 1), "never": (0, 0)}
"""Posts together: the bands from which the paper drew D1, D3, D2 and D4."""
_DRAWS_PER_PAIR = 20


def candidate_rows(analysis: Analysis, min_posts: int, min_entities: int) -> np.ndarray:
    graph = analysis.graph
    posts, entities = graph.hashtags["posts"].to_numpy(), np.diff(graph.tag_entity.indptr)
    rows = np.flatnonzero((posts >= min_posts) & (entities >= min_entities))
    if not len(rows):
        raise TagsenseError(
            f"no hashtag has {min_posts} posts and {min_entities} entities: "
            "lower `min_posts=` or `min_entities=`"
        )
    return rows


def sample_tags(
    analysis: Analysis,
    n: int = 500,
    *,
    min_posts: int = 100,
    min_entities: int = 20,
    judges: int = 3,
    seed: int = 0,
) -> pl.DataFrame:
    """Draw hashtags for judges to give topics to.

    Args:
        analysis: The analysis to draw from.
        n: How many hashtags, at most.
        min_posts: The least posts of a hashtag.
        min_entities: Its least distinct entities.
        judges: How many empty columns to add.
        seed: Fixes the draw.

    Returns:
        In random order: `hashtag`, `spelling`, `posts`, typical posts as `examples`, and `judge_1`, ...

    Example:
        >>> tagsense.sample_tags(analysis, 3, min_posts=5, min_entities=5)
    """
    rows = np.random.default_rng(seed).permutation(candidate_rows(analysis, min_posts, min_entities))[:n]
    tags = analysis.graph.hashtags[rows].select("hashtag", "spelling", "posts")
    examples = [" | ".join(card.typical_posts) for card in analysis.explain_many(tags["hashtag"])]
    return _with_judges(tags.with_columns(examples=pl.Series(examples, dtype=pl.String)), judges)


def sample_pairs(
    analysis: Analysis,
    n: int = 250,
    *,
    tags: TagsLike | None = None,
    min_posts: int = 100,
    min_entities: int = 20,
    judges: int = 3,
    seed: int = 0,
) -> pl.DataFrame:
    """Draw pairs for judges, from four bands: posted together over 20 times, 10 to 20 times, once, never.

    Args:
        analysis: The analysis to draw from.
        n: How many pairs from each band, at most.
        tags: The hashtags to pair. By default, those with `min_posts` and `min_entities`.
        min_posts: The least posts of a hashtag.
        min_entities: Its least distinct entities.
        judges: How many empty columns to add.
        seed: Fixes the draw.

    Returns:
        `a`, `b` and `judge_1`, ..., shuffled and without the band, so that it cannot sway a judge.

    Example:
        >>> tagsense.sample_pairs(analysis, 5, min_posts=5, min_entities=5)
    """
    graph, random = analysis.graph, np.random.default_rng(seed)
    if tags is None:
        rows = candidate_rows(analysis, min_posts, min_entities)
    else:
        asked = Query.of(analysis.space, tags)
        asked.warn_of_unseen(analysis.space, "left out")
        rows = np.unique(asked.rows[asked.in_corpus])
    if len(rows) < 2:
        raise TagsenseError("pairs need at least two hashtags that are in these posts")
    together = triu(graph.tag_tag[rows][:, rows], format="csr")
    drawn = np.sort(random.integers(len(rows), size=(n * _DRAWS_PER_PAIR, 2)), axis=1)
    pairs = np.unique(
        np.vstack([np.column_stack(together.nonzero()), drawn[drawn[:, 0] != drawn[:, 1]]]), axis=0
    )
    counts = together[pairs[:, 0], pairs[:, 1]]
    bands = [
        random.permutation(pairs[(low <= counts) & (counts <= high)])[:n] for low, high in BANDS.values()
    ]
    if any(len(band) < n for band in bands):
        found = ", ".join(f"{len(band):,} {name}" for name, band in zip(BANDS, bands, strict=True))
        warn(f"Not every band has {n:,} pairs. Posted together: {found}.")
    chosen = rows[random.permutation(np.vstack(bands))]
    names = graph.hashtags["hashtag"]
    return _with_judges(
        pl.DataFrame({"a": names.gather(chosen[:, 0]), "b": names.gather(chosen[:, 1])}), judges
    )


def _with_judges(sheet: pl.DataFrame, judges: int) -> pl.DataFrame:
    return sheet.with_columns(**{f"judge_{number + 1}": pl.lit(None, pl.String) for number in range(judges)})
