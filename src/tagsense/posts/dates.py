"""Dates as sites, spreadsheets and people spell them. One without a zone is taken as UTC."""

from collections.abc import Callable

import polars as pl
from polars import col

from tagsense.base.errors import TagsenseError

UTC_TIME = pl.Datetime("us", "UTC")
ANY_ORDER = "any"
"""For dates that are only compared: where the order of day and month is unclear, the day comes first."""

_COMMON_FORMATS = (
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y-%m-%dT%H:%M:%S%.f%#z",
    "%Y-%m-%d %H:%M:%S%.f%#z",
    "%Y-%m-%d %H:%M:%S",
    "%a %b %d %H:%M:%S %z %Y",
)
# Hours ahead of UTC. The abbreviations with several meanings get their commonest, and are reported.
_AMBIGUOUS_ZONES = {"cst": -6, "ast": -4, "bst": 1, "ist": 5.5}
_ZONES_AT = {
    -10: "hst", -9: "akst", -8: "pst akdt", -7: "pdt mst", -6: "mdt", -5: "est cdt cot pet",
    -4: "edt clt vet", -3.5: "nst", -3: "brt art clst adt uyt", -2.5: "ndt", -2: "brst", 0: "z utc gmt wet",
    1: "cet west wat mez", 2: "cest eet sast cat mesz", 3: "eest msk eat trt idt", 5: "pkt", 5.75: "npt",
    7: "wib ict", 8: "hkt sgt pht myt awst wita", 9: "jst kst wit", 9.5: "acst", 10: "aest", 10.5: "acdt",
    11: "aedt", 12: "nzst", 13: "nzdt",
}  # fmt: skip
_ZONES = {zone: float(hours) for hours, zones in _ZONES_AT.items() for zone in zones.split()} | {
    zone: float(hours) for zone, hours in _AMBIGUOUS_ZONES.items()
}
_REGION = r"\s*[\[(]?\b([A-Z][a-z]+/[A-Z][\w/]+)[\])]?$"  # such as Europe/Paris
CLOCK_ONLY = r"^(?:1899-12-3[01][ T])?\d{1,2}[:h]\d\d[^/]{0,16}$"  # spreadsheets date a bare time in 1899
_CLOCK = (
    r"t?(?<hour>\d{1,2})(?:[:h](?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))?\s*(?:(?<half>[ap])\.?m\b\.?)?"
    rf"|\s*(?<bare_half>[ap])\.?m\b\.?)\s*(?<zone>(?:{'|'.join(_ZONES)})\b)?"
    r"\s*(?:(?<sign>[+-])(?<zone_hours>\d\d?)(?::?(?<zone_minutes>\d\d))?\b)?"
)
_FILLER = (
    r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|of|de|um|uhr|à)\b|\(.*\)|(?:st|nd|rd|th|er)\b"
    r"|[年月日년월일]|\b(?:г|года|в)\b"
)
# How the names of the months start in English, French, German, Spanish, Italian, Portuguese and Russian.
_MONTHS = (
    "jan|ene|gen|янв", "f[eé][bv]|фев", "m[aä]r|мар", "a[pvb]r|апр", "ma[yig]|ма[йя]", "jun|juin|giu|июн",
    "jul|juil|lug|июл", "aug|ao[uû]|ago|авг", "se[pt]|сен", "o[cktu]t|окт", "nov|ноя", "d[eé][cz]|dic|дек",
)  # fmt: skip


class DateReader:
    """Reads the dates of one file, whose first batch may settle whether the day or the month leads."""

    def __init__(self, format: str | None = None) -> None:
        if format and format not in ("dmy", "mdy", "none", ANY_ORDER) and "%" not in format:
            raise TagsenseError(f"`date_format=` is dmy, mdy, none or a pattern like %d/%m/%Y, not {format}")
        self._format = format

    @property
    def order(self) -> str | None:
        """Whether dates so far were "dmy" or "mdy"."""
        return self._format if self._format in ("dmy", "mdy") else None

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
        text = col("value").str.replace(_REGION, "").str.to_lowercase()
        for half, words in (("am", "上午|午前|오전"), ("pm", "下午|午後|오후")):
            text = text.str.replace(rf"(?:{words})\s*([\d:]+)", f" ${{1}} {half}")
        text = text.str.replace(r"^(\d{4})(\d\d)(\d\d)($|t)", "$1-$2-$3$4")
        text = text.str.replace(r"t(\d\d)(\d\d)(\d\d)", " $1:$2:$3")
        text = text.str.replace(r"(\d{4},? \d\d?)\.(\d\d)$", "$1:$2")
        parts = values.to_frame("value").select(
            "value", text.str.extract_groups(_CLOCK).struct.unnest(), day=text.str.replace(_CLOCK, " ")
        )
        days = _day_parts(parts["day"].unique())
        order = self._order(days, lambda day: where(parts["day"].index_of(day) or 0))
        parts = parts.join(days.select("day", date=_date(order)), on="day", how="left", maintain_order="left")
        spelled = col("date").cast(UTC_TIME) + _time_of_day()
        times = parts.select(pl.coalesce(_from_number(col("value")), spelled)).to_series()
        regions = values.str.extract(_REGION).set(
            parts["sign"].is_not_null() | parts["zone"].is_not_null(), None
        )
        for region in regions.drop_nulls().unique():
            rows = regions.eq_missing(region).arg_true()
            times.scatter(rows, _in_region(times.gather(rows), region))
        return times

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
        if self._format != ANY_ORDER and len(doubtful := unsure.filter(col("a") != col("b"))["day"].sort()):
            raise TagsenseError(
                f"{where(doubtful[0])}: the date {doubtful[0].strip()} may have the day or the month first: "
                'say `date_format="dmy"` or `date_format="mdy"`'
            )
        return "dmy"


def has_zone(values: pl.Series) -> pl.Series:
    """Which dates name a moment by themselves: those with a zone, and Unix times."""
    return values.str.contains(
        rf"(?i):\d\d.*(?:[+-]\d\d|[\d\s](?:{'|'.join(_ZONES)})\b)|^\d{{9,}}(?:\.\d+)?$"
    )


def ambiguous_zone(values: pl.Series) -> pl.Series:
    """For a date in a zone such as CST, how that was understood."""
    meanings = {
        zone.upper(): f"{zone.upper()}, taken as UTC{hours:+}" for zone, hours in _AMBIGUOUS_ZONES.items()
    }
    if not values.str.contains("ST", literal=True).any():
        return values.clear(len(values))
    return values.str.extract(rf"\b(?:{'|'.join(meanings)})\b", 0).replace(meanings)


def _in_region(times: pl.Series, region: str) -> pl.Series:
    """Times that were read as UTC but are a region's. Null if no region has that name."""
    try:
        local = times.dt.replace_time_zone(region, ambiguous="earliest", non_existent="null")
    except pl.exceptions.PolarsError:
        return times.clear(len(times))
    return local.dt.convert_time_zone("UTC")


def _by_pattern(values: pl.Series, pattern: str) -> pl.Series:
    try:
        return values.str.to_datetime(pattern, time_unit="us", time_zone="UTC", strict=False, cache=False)
    except pl.exceptions.PolarsError as error:
        raise TagsenseError(f'`date_format="{pattern}"`: {str(error).splitlines()[0]}') from error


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
    ahead += 60 * col("zone").replace_strict(_ZONES, default=0, return_dtype=pl.Float64).fill_null(0)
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
