"""Post counts over time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

MOST_PERIODS = 100
# Name, Polars' interval, rough length in hours, label.
_UNITS = (
    ("hour", "1h", 1, "%-d %b %Y, %H:00"),
    ("day", "1d", 24, "%-d %b %Y"),
    ("week", "1w", 168, "%-d %b %Y"),
    ("month", "1mo", 730, "%b %Y"),
    ("quarter", "1q", 2191, "Q%q %Y"),
    ("year", "1y", 8766, "%Y"),
)
_POSTS_A_PERIOD = 50  # a small corpus gets longer periods, or each tag's chart would be a row of ones
_FEWEST_PERIODS = 16
_STRAY_SPANS = 5


@dataclass(frozen=True)
class Periods:
    unit: str
    labels: list[str]
    of_post: np.ndarray
    """Each post's period, or -1."""

    @classmethod
    def of(cls, times: np.ndarray) -> Self | None:
        """The shortest unit that gives few enough periods. None if no post has a date."""
        undated = ~_plausible(times)
        dated = times[~undated]
        if not len(dated):
            return None
        hours = np.ptp(dated) / np.timedelta64(1, "h")
        most = np.clip(len(dated) / _POSTS_A_PERIOD, _FEWEST_PERIODS, MOST_PERIODS)
        unit, interval, _, label = next((each for each in _UNITS if hours / each[2] < most), _UNITS[-1])
        first, last = pl.Series(np.array([dated.min(), dated.max()])).dt.truncate(interval)
        starts = pl.datetime_range(first, last, interval, time_unit="us", eager=True)
        periods = np.searchsorted(starts.to_numpy(), times, side="right") - 1
        return cls(unit, starts.dt.strftime(label).to_list(), np.where(undated, -1, periods).astype(np.int32))

    def use(self, posts: np.ndarray | slice) -> list[int] | None:
        """The first period that has one of these posts, then the counts from there to the last."""
        periods = self.of_post[posts]
        periods = periods[periods >= 0]
        return [int(periods.min()), *np.bincount(periods - periods.min()).tolist()] if len(periods) else None


def _plausible(times: np.ndarray) -> np.ndarray:
    """A placeholder such as 1970, or one stray date, would squeeze all the others into one column."""
    dated = times > np.datetime64("1970-01-02")
    if not dated.any():
        return dated
    ordered = np.sort(times[dated])
    first, last = ordered[len(ordered) // 200], ordered[-1 - len(ordered) // 200]
    reach = _STRAY_SPANS * (last - first + np.timedelta64(1, "D"))
    return dated & (times >= first - reach) & (times <= last + reach)
