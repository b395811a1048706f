"""When a hashtag rose above its own usual share: Kulldorff's (1997) scan statistic, over time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from tagsense.base.arrays import offsets_of, ranges
from tagsense.base.counts import incidence
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform, warn
from tagsense.graph.graph import Graph
from tagsense.studies.keyness import Terms
from tagsense.studies.periods import Period, Periods, short_period, study_periods
from tagsense.studies.uses import example_ids, known_rows, posts_and_authors, uses, with_unknown

# Guesses, in periods: with days, a burst lasts up to four weeks and is compared with the half year before.
LONGEST = 28
SURROUNDINGS = 182
LEAST_RATIO = 2
FALSE_ALARMS = 0.01
"""For each hashtag, roughly: the threshold is a Bonferroni bound over the periods."""


class _Windows(NamedTuple):
    """Spans of periods, each of one hashtag."""

    row: np.ndarray
    first: np.ndarray
    last: np.ndarray
    after: np.ndarray
    """How many later periods it is compared with, beside the `SURROUNDINGS` earlier ones."""


def bursts(
    graph: Graph, tags: pl.Series | None, n: int | None, period: Period | None, min_authors: int
) -> pl.DataFrame:
    """The `n` strongest bursts of some hashtags; None for all."""
    if min_authors < 1:
        raise TagsenseError(f"`min_authors=` must be 1 or more, not {min_authors}")
    periods = study_periods(graph.post_times, period or short_period(graph.post_times))
    every = uses(graph, graph.tag_post, period=periods.of_post)
    if every["author_key"].n_unique() < min_authors:
        warn(f"These posts have under {min_authors} authors, so none can burst: see `min_authors=1`.")
    if tags is not None:
        every = every.filter(pl.col("row").is_in(known_rows(graph, tags).tolist()))
    every = every.filter(graph.hashtags["posts"].to_numpy()[every["row"]] >= 3).sort("row", "period", "post")
    # An author counts once a period, however much they post.
    every = every.with_columns(counts=pl.struct("row", "period", "author_key").is_first_distinct())
    once = every.filter("counts")
    scan = _Scan(once, periods)
    windows = scan.strongest_apart()

    inside = _Scan(every, periods)
    posts, near = inside.counts(windows)
    members = inside.members(windows)
    by_author = members.group_by("window", "author_key").agg(pl.col("counts").sum())
    activity = by_author.group_by("window").agg(authors=pl.len(), most=pl.col("counts").max()).sort("window")
    # One busy account is not a trend: the burst must stand without its most active author.
    strength = scan.strength(windows, activity["most"].to_numpy() * (min_authors > 1))
    total, total_near = inside.exposures(windows)
    found = (
        members.group_by("window")
        .agg(posts_and_authors())
        .sort("window")
        .with_columns(
            row=windows.row,
            start=periods.starts.gather(windows.first),
            end=periods.ends.gather(windows.last),
            strength=strength.round(2),
            share=posts / total,
            usual_share=(near - posts) / (total_near - total),
        )
        .filter(
            (strength >= scan.threshold) & (activity["authors"].to_numpy() >= min_authors),
            pl.col("share") >= LEAST_RATIO * pl.col("usual_share"),
        )
        .sort(["strength", "row", "start"], descending=[True, False, False])
        .slice(0, n)
    )
    if found.is_empty():
        inform(f"Found no burst: none rose clearly above its usual share, by {periods.unit}.")
    rows = found["row"].to_numpy()
    shown = members.filter("counts").join(found.select("window").with_row_index("place"), on="window")
    burst_post = incidence(
        shown["place"].to_numpy(), shown["post"].to_numpy(), (len(found), len(graph.posts))
    )
    tag_post = incidence(once["row"].to_numpy(), once["post"].to_numpy(), graph.tag_post.shape)
    listed = found.select(
        graph.hashtags["hashtag"].gather(rows),
        *("start", "end", "posts", "authors", "strength", "share", "usual_share"),
        phrases=Terms(graph).marking(burst_post, rows, tag_post),
        post_ids=example_ids(graph, burst_post),
    )
    return with_unknown(graph, listed, tags)


def log_likelihood_ratio(inside: np.ndarray, overall: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Kulldorff's Poisson model: a higher rate inside a window than outside, against one rate for all."""
    outside = overall - inside
    ratio = inside * np.log(np.maximum(inside, 1) / expected)
    ratio += outside * np.log(np.maximum(outside, 1) / (overall - expected))
    return np.where(inside > expected, ratio, 0)


class _Scan:
    """Counts of uses in any span of periods. The uses are sorted by row and period."""

    def __init__(self, table: pl.DataFrame, periods: Periods) -> None:
        self._table = table
        self._volume = offsets_of(periods.posts)
        # With this stride, no window's surroundings reach into the next hashtag's periods.
        self._stride = len(periods.starts) + 2 * SURROUNDINGS
        self._places = table["row"].to_numpy().astype(np.int64) * self._stride + table["period"].to_numpy()
        self.threshold = np.log(np.count_nonzero(periods.posts) / FALSE_ALARMS)

    def counts(self, windows: _Windows) -> tuple[np.ndarray, np.ndarray]:
        """The uses in each window, and in it together with its surroundings."""
        inside, near = self._span(windows, 0, 0), self._span(windows, SURROUNDINGS, windows.after)
        return inside[1] - inside[0], near[1] - near[0]

    def exposures(self, windows: _Windows) -> tuple[np.ndarray, np.ndarray]:
        """The same two counts, of all posts."""
        volume, (_, first, last, after) = self._volume, windows
        near = volume.take(last + 1 + after, mode="clip") - volume.take(first - SURROUNDINGS, mode="clip")
        return volume[last + 1] - volume[first], near

    def members(self, windows: _Windows) -> pl.DataFrame:
        """The uses in each `window`."""
        starts, ends = self._span(windows, 0, 0)
        window, places = ranges(starts, ends - starts)
        return self._table[places].with_columns(window=window)

    def strength(self, windows: _Windows, discounted: np.ndarray) -> np.ndarray:
        inside, near = self.counts(windows)
        total, total_near = self.exposures(windows)
        inside, near = inside - discounted, np.maximum(near - discounted, 1)
        return log_likelihood_ratio(inside, near, near * total / total_near)

    def strongest_apart(self) -> _Windows:
        """Each hashtag's strongest window, then the strongest that does not overlap it, and so on."""
        # The time after sharpens the test of a rise that ends, but would hide one that lasts.
        found = [*self._significant(SURROUNDINGS), *self._significant(0)]
        strength = np.concatenate([strength for _, strength in found])
        left = np.hstack([windows for windows, _ in found])[:, np.argsort(-strength, kind="stable")]
        chosen = [left[:, :0]]
        while left.size:
            row, first, last, _ = left
            best = np.full(row.max() + 1, len(row))
            np.minimum.at(best, row, np.arange(len(row)))
            chosen.append(left[:, best[best < len(row)]])
            left = left[:, (last < first[best[row]]) | (first > last[best[row]])]
        return _Windows(*np.hstack(chosen))

    def _significant(self, after: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The windows that pass the threshold (as columns), and their strengths.

        Only windows that start and end on a period with a use are tried, as no other can be the best.
        """
        before = np.flatnonzero(np.diff(self._places, prepend=-1))
        places, through = self._places[before], np.append(before[1:], len(self._places))
        row, period = np.divmod(places, self._stride)
        near_before = np.searchsorted(self._places, places - SURROUNDINGS)
        near_through = np.searchsorted(self._places, places + after, side="right")
        starts = np.arange(len(places))
        for step in range(LONGEST):
            starts = starts[starts + step < len(places)]
            starts = starts[places[starts + step] - places[starts] < LONGEST]
            ends = starts + step
            windows = _Windows(row[starts], period[starts], period[ends], np.full(len(starts), after))
            inside, near = through[ends] - before[starts], near_through[ends] - near_before[starts]
            total, total_near = self.exposures(windows)
            rises = inside * (total_near - total) >= LEAST_RATIO * (near - inside) * total
            # A window of most of the posts has no usual share to be compared with.
            tried = np.flatnonzero(rises & (2 * total <= total_near) & (inside > 1))
            expected = near[tried] * total[tried] / total_near[tried]
            strength = log_likelihood_ratio(inside[tried], near[tried], expected)
            passes = strength >= self.threshold
            yield np.stack([column[tried[passes]] for column in windows]), strength[passes]

    def _span(self, windows: _Windows, before: int, after: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
        origin = windows.row * self._stride
        return (
            np.searchsorted(self._places, origin + windows.first - before),
            np.searchsorted(self._places, origin + windows.last + after, side="right"),
        )
