"""Cutting time into hours, days, weeks or longer periods, in UTC."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import counted, warn

Period = Literal["hour", "day", "week", "month", "quarter", "year"]


class _Unit(NamedTuple):
    interval: str
    hours: int
    label: str


_UNITS: dict[Period, _Unit] = {
    "hour": _Unit("1h", 1, "%-d %b %Y, %H:00"),
    "day": _Unit("1d", 24, "%-d %b %Y"),
    "week": _Unit("1w", 168, "%-d %b %Y"),
    "month": _Unit("1mo", 730, "%b %Y"),
    "quarter": _Unit("1q", 2191, "Q%q %Y"),
    "year": _Unit("1y", 8766, "%Y"),
}
# Guesses at a readable chart. A small corpus gets longer periods, or each tag's would be a row of ones.
_CHART_PERIODS = (16, 100)
_POSTS_A_PERIOD = 50
_POSTS_AN_HOUR = 5  # fewer will do, as the next unit would leave an event of two days with two points
_STRAY_SPANS = 5  # a guess: how many times the posts' own span a date must lie from them to be a mistake
MOST_PERIODS = 250_000  # 28 years of hours


@dataclass(frozen=True)
class Periods:
    """Every period from the first post's to the last's. A week starts on Monday."""

    unit: Period
    starts: pl.Series
    """Dates, or times if the unit is the hour."""
    of_post: np.ndarray
    """Each post's period, or -1 if it has no plausible date."""

    @classmethod
    def of(cls, times: np.ndarray, unit: Period | None = None) -> Self | None:
        """None if no post has a date. The default unit is the shortest that gives a readable chart."""
        is_dated = plausible(times)
        dated = times[is_dated]
        if not len(dated):
            return None
        hours = np.ptp(dated) / np.timedelta64(1, "h")
        most = np.clip(len(dated) / _POSTS_A_PERIOD, *_CHART_PERIODS)
        has_hours = (dated != dated.astype("datetime64[D]")).any()
        if has_hours and hours < np.clip(len(dated) / _POSTS_AN_HOUR, *_CHART_PERIODS):
            unit = unit or "hour"
        longer = {name: each for name, each in _UNITS.items() if name != "hour"}
        unit = unit or next((name for name, each in longer.items() if hours / each.hours < most), "year")
        if unit not in _UNITS:
            raise TagsenseError(f"`period=` must be one of {', '.join(_UNITS)}, not {unit!r}")
        if hours / _UNITS[unit].hours > MOST_PERIODS:
            raise TagsenseError(f"these posts span over {MOST_PERIODS:,} {unit}s: choose a longer period")
        interval = _UNITS[unit].interval
        first, last = pl.Series(np.array([dated.min(), dated.max()])).dt.truncate(interval)
        starts = pl.datetime_range(first, last, interval, time_unit="us", eager=True).rename("period")
        periods = np.searchsorted(starts.to_physical().to_numpy(), times.view(np.int64), side="right") - 1
        starts = starts.dt.replace_time_zone("UTC") if unit == "hour" else starts.dt.date()
        return cls(unit, starts, np.where(is_dated, periods, -1).astype(np.int32))

    @property
    def labels(self) -> list[str]:
        return period_labels(self.starts, self.unit)

    @property
    def ends(self) -> pl.Series:
        """Each period's last day, or last second."""
        following = self.starts.dt.offset_by(_UNITS[self.unit].interval)
        return following.dt.offset_by("-1s" if self.unit == "hour" else "-1d")

    @property
    def posts(self) -> np.ndarray:
        """The number of posts in each period."""
        return np.bincount(self.of_post + 1, minlength=len(self.starts) + 1)[1:]


def period_labels(starts: pl.Series, unit: Period) -> list[str]:
    return starts.dt.strftime(_UNITS[unit].label).to_list()


def unit_of(starts: pl.Series) -> Period | None:
    """The unit of periods with these starts, which are sorted. None if there is only one."""
    if len(starts) < 2:
        return None
    hours = np.diff(starts.to_numpy()).min() / np.timedelta64(1, "h")
    return min(_UNITS, key=lambda unit: abs(np.log(_UNITS[unit].hours / hours)))


def study_periods(times: np.ndarray, unit: Period | None) -> Periods:
    """The periods of a study. It needs dates, and says how many posts it leaves out for want of one."""
    periods = Periods.of(times, unit)
    if periods is None:
        raise TagsenseError("these posts have no dates: analyse an export with a date column")
    undated = int(np.isnat(times).sum())
    if undated:
        warn(f"Left out {counted(undated, 'post')} of {len(times):,} with no date.")
    if strays := int((periods.of_post < 0).sum()) - undated:
        warn(f"Left out {counted(strays, 'post')} dated far from all the others.")
    return periods


def short_period(times: np.ndarray) -> Period:
    """The day, or the hour for posts that span under two weeks."""
    dated = times[plausible(times)]
    return "hour" if len(dated) and np.ptp(dated) < np.timedelta64(14, "D") else "day"


def plausible(times: np.ndarray) -> np.ndarray:
    """A placeholder such as 1970, or one stray date, would squeeze all the others into one period."""
    dated = times > np.datetime64("1970-01-02")
    if not dated.any():
        return dated
    tail = int(dated.sum()) // 200
    ends = [tail, -1 - tail]
    first, last = np.partition(times[dated].view(np.int64), ends)[ends].view(times.dtype)
    reach = _STRAY_SPANS * (last - first + np.timedelta64(1, "D"))
    return dated & (times >= first - reach) & (times <= last + reach)
