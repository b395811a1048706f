"""Dates as sites, spreadsheets and people spell them. One without a zone is taken as UTC."""

from collections.abc import Callable

import polars as pl
from polars import col

from tagsense.base.errors import TagsenseError

UTC_TIME = pl.Datetime("us", "UTC")

_COMMON_FORMATS = (
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y-%m-%dT%H:%M:%S%.f%#z",
    "%Y-%m-%d %H:%M:%S%.f%#z",
    "%Y-%m-%d %H:%M:%S",
    "%a %b %d %H:%M:%S %z %Y",
)
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "jst": 9}
_ZONES |= {"edt": -4, "est": -5, "cdt": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_CLOCK = (
    r"t?(?<hour>\d{1,2})(?:[:h](?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))?\s*(?:(?<half>[ap])\.?m\b\.?)?"
    rf"|\s*(?<bare_half>[ap])\.?m\b\.?)\s*(?<zone>(?:{'|'.join(_ZONES)})\b)?"
    r"\s*(?:(?<sign>[+-])(?<zone_hours>\d\d?)(?::?(?<zone_minutes>\d\d))?\b)?"
)
_FILLER = r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|of|de|um|à)\b|\(.*\)|(?:st|nd|rd|th|er)\b"
# How the names of the months start in English, French, German, Spanish, Italian and Portuguese.
_MONTHS = (
    "jan|ene|gen", "f[eé][bv]", "m[aä]r", "a[pvb]r", "ma[yig]", "jun|juin|giu",
    "jul|juil|lug", "aug|ao[uû]|ago", "se[pt]", "o[cktu]t", "nov", "d[eé][cz]|dic",
)  # fmt: skip


class DateReader:
    """Reads the dates of one file, whose first batch may settle whether the day or the month leads."""

    def __init__(self, format: str | None = None) -> None:
        if format and format not in ("dmy", "mdy", "none") and "%" not in format:
            raise TagsenseError(f"--date-format is dmy, mdy, none or a pattern like %d/%m/%Y, not {format}")
        self._format = format

    def read(self, values: pl.Series, where: Callable[[int], str]) -> pl.Series:
        """The times in UTC, with null for what is not a date."""
        times = pl.repeat(None, len(values), dtype=UTC_TIME, eager=True)
        if self._format == "none" or values.null_count() == len(values):
            return times
        first = values.drop_nulls().head(1)
        patterns = [self._format] if self._format and "%" in self._format else _COMMON_FORMATS
        # The year check keeps %Y from taking the day of 01-02-27.
        if fit := next((it for it in patterns if _by_pattern(first, it).dt.year().gt(1000).any()), None):
            times = _by_pattern(values, fit)
        rest = ((times.dt.year() <= 1000).fill_null(True) & values.is_not_null()).arg_true()
        if len(rest):
            times.scatter(rest, self._read_loosely(values.gather(rest), lambda row: where(rest[row])))
        return times

    def _read_loosely(self, values: pl.Series, where: Callable[[int], str]) -> pl.Series:
        text = col("value").str.to_lowercase().str.replace(r"^(\d{4})(\d\d)(\d\d)($|t)", "$1-$2-$3$4")
        text = text.str.replace(r"t(\d\d)(\d\d)(\d\d)", " $1:$2:$3")
        parts = values.to_frame("value").select(
            "value", text.str.extract_groups(_CLOCK).struct.unnest(), day=text.str.replace(_CLOCK, " ")
        )
        days = _day_parts(parts["day"].unique())
        order = self._order(days, lambda day: where(parts["day"].index_of(day) or 0))
        parts = parts.join(days.select("day", date=_date(order)), on="day", how="left", maintain_order="left")
        spelled = col("date").cast(UTC_TIME) + _time_of_day()
        return parts.select(pl.coalesce(_from_number(col("value")), spelled)).to_series()

    def _order(self, days: pl.DataFrame, where: Callable[[str], str]) -> str:
        """Whether 01/02/2027 is dmy or mdy: as told, or as the other dates show."""
        if self._format in ("dmy", "mdy"):
            return self._format
        unsure = days.filter(col("month").is_null() & col("a").is_between(1, 31) & col("c").is_not_null())
        shown = {
            "dmy": (unsure["a"] > 12).any() or unsure["day"].str.contains(r"\d\. ?\d+\. ?\d").any(),
            "mdy": (unsure["b"] > 12).any(),
        }
        if shown["dmy"] != shown["mdy"]:
            self._format = max(shown, key=shown.__getitem__)
            return self._format
        if len(doubtful := unsure.filter(col("a") != col("b"))["day"].sort()):
            raise TagsenseError(
                f"{where(doubtful[0])}: the date {doubtful[0].strip()} may have the day or the month first: "
                "say --date-format dmy or --date-format mdy"
            )
        return "dmy"


def _by_pattern(values: pl.Series, pattern: str) -> pl.Series:
    try:
        return values.str.to_datetime(pattern, time_unit="us", time_zone="UTC", strict=False, cache=False)
    except pl.exceptions.PolarsError as error:
        raise TagsenseError(f"--date-format {pattern}: {str(error).splitlines()[0]}") from error


def _day_parts(days: pl.Series) -> pl.DataFrame:
    """The numbers `a`, `b` and `c` of each day, in the order written, and its `month` if that is named."""
    words = col("day").str.replace_all(_FILLER, " ")
    numbers = words.str.extract_all(r"\d+").cast(pl.List(pl.Int64), strict=False)
    named = [pl.when(words.str.contains(rf"(?:^|\PL)(?:{it})")).then(n) for n, it in enumerate(_MONTHS, 1)]
    month = pl.coalesce(named)
    whole = numbers.list.len() + month.is_not_null().cast(pl.UInt32) == 3
    # Any other word, such as a zone that is not known, could change the time.
    whole &= words.str.count_matches(r"\pL+") == month.is_not_null().cast(pl.UInt32)
    three = {
        name: pl.when(whole).then(numbers.list.get(at, null_on_oob=True)) for at, name in enumerate("abc")
    }
    return days.to_frame("day").with_columns(month=month, **three)


def _date(order: str) -> pl.Expr:
    a, b, c, month = col("a"), col("b"), col("c"), col("month")
    numeric = (c, b, a) if order == "dmy" else (c, a, b)
    year, month, day = (
        pl.when(month.is_null())
        .then(pl.when(a > 31).then(iso).otherwise(local))
        .otherwise(pl.when(a > 31).then(year_first).otherwise(year_last))
        for iso, local, year_first, year_last in zip(
            (a, b, c), numeric, (a, month, b), (b, month, a), strict=True
        )
    )
    year = (
        pl.when(year < 70).then(year + 2000).when(year < 100).then(year + 1900).when(year > 1000).then(year)
    )
    return pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False)


def _time_of_day() -> pl.Expr:
    """How long after its day's midnight in UTC a time is; null if no clock shows such a time."""
    hour, minute, second, zone_hours, zone_minutes = (
        col(name).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
        for name in ("hour", "minute", "second", "zone_hours", "zone_minutes")
    )
    half = pl.coalesce("half", "bare_half")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p").cast(pl.Int8))
    ahead = (zone_hours * 60 + zone_minutes) * pl.when(col("sign") == "-").then(-1).otherwise(1)
    ahead += 60 * col("zone").replace_strict(_ZONES, default=0, return_dtype=pl.Int64).fill_null(0)
    microseconds = ((hour * 60 + minute - ahead) * 60 + second) * 1e6
    real = (hour <= 24) & (minute < 60) & (second < 61)
    return pl.when(real).then(microseconds.round().cast(pl.Int64).cast(pl.Duration("us")))


def _from_number(value: pl.Expr) -> pl.Expr:
    """A Unix time in seconds, milli-, micro- or nanoseconds, or a spreadsheet's count of days."""
    number = value.cast(pl.Float64, strict=False)
    units = [
        pl.when((number * unit).is_between(3e14, 5e15)).then(number * unit) for unit in (1e6, 1e3, 1, 1e-3)
    ]
    days = pl.when(number.is_between(30_000, 80_000)).then(((number - 25_569) * 86_400).round() * 1e6)
    return pl.coalesce(*units, days).round().cast(pl.Int64).cast(UTC_TIME)
