"""Pair each post of a feed with its translation."""

from typing import Any, Literal

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform
from tagsense.bilingual.alignment.by_content import align_by_content
from tagsense.bilingual.alignment.by_time import Matches, align_by_time
from tagsense.bilingual.alignment.feeds import read_feeds
from tagsense.bilingual.sheets import language_pair
from tagsense.bilingual.stems import Bags
from tagsense.posts.options import ReadOptions


def align(
    source: Any,
    target: Any | None = None,
    *,
    source_lang: str,
    target_lang: str,
    method: Literal["content", "time"] = "content",
    gap: float = 1800.0,
    keep_replies: bool = False,
    unmatched: bool = False,
    **reading: str | None,
) -> pl.DataFrame:
    """Pairs, oldest first: `source_id`, `target_id`, `source`, `target`, `score` and `created_at`.

    Without `target`, the one feed is split by language. The method "time" is the paper's, in which
    leaving a post out costs `gap` seconds. `unmatched` adds a row for each post that has no partner.
    `reading` takes the fields of `ReadOptions`.
    """
    if method not in ("content", "time"):
        raise TagsenseError(f"the method is content or time, not {method!r}")
    if not 0 < gap < np.inf:
        raise TagsenseError("the gap must be a number of seconds above 0")
    languages = language_pair(source_lang, target_lang)
    first, second = read_feeds(source, target, languages, ReadOptions(**reading), keep_replies)
    times = [feed["created_at"].dt.epoch("ms").to_numpy() / 1000 for feed in (first, second)]
    if method == "time":
        found = align_by_time(times[0], times[1], gap)
    else:
        found = align_by_content(times[0], times[1], Bags.of(first["text"], second["text"]))
    paired = len(found.score)
    inform(
        f"{paired:,} pairs; without a partner: {first.height - paired:,} in {languages[0]}, "
        f"{second.height - paired:,} in {languages[1]}"
    )
    return _rows(first, second, found, unmatched)


def _rows(first: pl.DataFrame, second: pl.DataFrame, found: Matches, unmatched: bool) -> pl.DataFrame:
    how: Literal["full", "inner"] = "full" if unmatched else "inner"
    pairs = pl.DataFrame(
        {"row": found.source, "other": found.target, "score": found.score.astype(float).round(4)}
    )
    source = first.select("created_at", source_id="id", source="text", row=pl.int_range(pl.len()))
    target = second.select(later="created_at", target_id="id", target="text", other=pl.int_range(pl.len()))
    return (
        pairs.join(source, on="row", how=how, coalesce=True)
        .join(target, on="other", how=how, coalesce=True)
        .with_columns(pl.coalesce("created_at", "later"))
        .sort("created_at", "row", "other")
        .select("source_id", "target_id", "source", "target", "score", "created_at")
    )
