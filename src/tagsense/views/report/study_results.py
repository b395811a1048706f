"""The studies' results, as the page shows them: without post ids, or anything that privacy withholds."""

from itertools import permutations

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import collecting_warnings
from tagsense.embedding.encoders import STATIC
from tagsense.studies.groups import column_named
from tagsense.text.languages import main_languages
from tagsense.text.normalize import keys
from tagsense.views.map.atlas import Atlas
from tagsense.views.redaction import redact_rows
from tagsense.views.report.cards import Json

CONTRASTED_TAGS = 20
# Each pair of languages takes as long as the rest of the page.
MOST_LANGUAGES, LEAST_LANGUAGE_SHARE = 3, 0.1
MOST_GROUPS = 40  # more would be no page to read


def bursts(atlas: Atlas, rows: np.ndarray) -> list[Json]:
    """The bursts of these hashtags, strongest first. `start` and `end` are the first and last second."""
    found = atlas.analysis.bursts(atlas.graph.hashtags["hashtag"].gather(rows))
    found = redact_rows(atlas, found, quotes=False)
    last_second = 86_399 if found.schema["end"] == pl.Date else 0
    return found.select(
        "hashtag",
        "posts",
        "authors",
        "strength",
        "phrases",
        pl.col("share", "usual_share").round_sig_figs(2),
        start=pl.col("start").dt.epoch("s"),
        end=pl.col("end").dt.epoch("s") + last_second,
    ).to_dicts()


def counterparts(atlas: Atlas) -> Json:
    """For each hashtag that has any: its counterpart, that one's language and the score."""
    posts = atlas.graph.manifest.languages
    found: Json = {}
    if atlas.analysis.space.encoder_name in (None, STATIC):
        return found
    least = LEAST_LANGUAGE_SHARE * sum(posts.values())
    languages = [lang for lang in main_languages(posts)[:MOST_LANGUAGES] if posts.get(lang, 0) >= least]
    for source, target in permutations(languages, 2):
        pairs = atlas.analysis.counterparts(source, target)
        pairs = redact_rows(atlas, pairs, quotes=False).drop_nulls("counterpart")
        for hashtag, other, score in zip(
            pairs["hashtag"], keys(pairs["counterpart"]), pairs["score"], strict=True
        ):
            if other != hashtag:
                found.setdefault(hashtag, []).append((other, target, round(score, 2)))
    return found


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
    found = redact_rows(atlas, found, quotes=False)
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
