"""Nearest hashtags, and comparisons of two, under any measure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from tagsense.base.escaping import fields_html
from tagsense.base.progress import warn
from tagsense.embedding.space import Space
from tagsense.meaning.explain.profiles import Profiles
from tagsense.meaning.measures.measure import UNKNOWN, UNRELATED, Measure
from tagsense.meaning.query import Query, one_tag


@dataclass(frozen=True)
class Comparison:
    """How two hashtags are related, and why."""

    a: str
    b: str
    score: float | None
    """From 0 to 1, or None if the measure has no evidence for one of the two."""
    verdict: str
    """ "strongly related", "weakly related", "not related" or "unknown"."""
    shared: list[str]
    """Entities that both hashtags have."""
    linked: list[str]
    """Pairs "A ~ B" of an entity of each that the graph joins; none if the hashtags are not related."""
    in_corpus: bool
    hint: str | None = None
    """Near spellings of a hashtag that is not in the posts."""

    def _repr_html_(self) -> str:
        return fields_html(vars(self))


def related(
    space: Space, measure: Measure, tag: str | Sequence[str], away_from: str | Sequence[str], n: int
) -> pl.DataFrame:
    """The rows of `Analysis.related`."""
    seeds = _several(tag) or [one_tag("")]
    tags = Query.of(space, [*seeds, *_several(away_from)])
    rows, scores = measure.related(tags, len(seeds), n)
    tags.warn_of_unseen(space, measure.unseen)
    if not len(rows):
        for hashtag in tags.hashtags.filter(~measure.known(tags)):
            warn(f"#{hashtag} has no {measure.evidence}, so this measure cannot place it.")
    return space.graph.hashtags[rows].select(
        "hashtag",
        pl.Series("score", scores.astype(np.float64).round(4)),
        "posts",
        by_words=not tags.in_corpus.all(),
        hint=pl.lit(" ".join(tags.hints(space.graph).drop_nulls()) or None, pl.String),
    )


def compare(space: Space, measure: Measure, profiles: Profiles, pairs: pl.DataFrame) -> pl.DataFrame:
    """`Comparison`'s fields for each row of `pairs`, which has columns a and b."""
    both = Query.of(space, pl.concat([pairs["a"], pairs["b"].rename("a")]))
    both.warn_of_unseen(space, measure.unseen)
    first, second = map(both.take, np.arange(len(both.rows)).reshape(2, -1))
    scores = measure.pair_scores(first, second)
    scored = ~np.isnan(scores)
    verdicts = np.full(len(pairs), UNKNOWN, dtype=object)
    verdicts[scored] = measure.verdicts(first.rows[scored], second.rows[scored], scores[scored])
    reasons = [
        profiles.in_common(a, b, with_links=verdict != UNRELATED) if min(a, b) >= 0 else ([], [])
        for a, b, verdict in zip(first.rows, second.rows, verdicts, strict=True)
    ]
    hints = [pl.lit(side.hints(space.graph)) for side in (first, second)]
    titles = pl.List(pl.String)
    return pl.DataFrame(
        {
            "a": first.hashtags,
            "b": second.hashtags,
            "score": pl.Series(scores.round(4), nan_to_null=True),
            "verdict": pl.Series(verdicts.tolist(), dtype=pl.String),
            "shared": pl.Series([shared for shared, _ in reasons], dtype=titles),
            "linked": pl.Series([linked for _, linked in reasons], dtype=titles),
            "in_corpus": first.in_corpus & second.in_corpus,
        }
    ).with_columns(hint=pl.concat_str(hints, separator=" ", ignore_nulls=True).replace("", None))


def _several(tags: str | Sequence[str]) -> list[str]:
    return [one_tag(tag) for tag in ([tags] if tags is None or isinstance(tags, str) else tags)]
