"""Numbers, amounts, times, dates and phone numbers, read as each language writes them, and compared.

Month names, number words and separators come from the Unicode CLDR.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache, lru_cache
from itertools import filterfalse
from typing import NamedTuple, TypeVar

import polars as pl
import regex
from babel.numbers import format_decimal, get_decimal_symbol
from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

from tagsense.bilingual.checking.findings import Finding
from tagsense.bilingual.wording import locale_of
from tagsense.text.languages import language_code

T = TypeVar("T")

_SPACE = r"[ \u00a0\u202f\u2009]"
_EDGE = r"(?-u:\b)"  # a word boundary that Japanese or Chinese beside a digit does not undo
_CLOCK = r"(?:[0-2]?\d)"
_AM_PM = rf"{_SPACE}?(?i:[ap]\.{_SPACE}?m{_EDGE}\.?|[ap]m\b)"
_TIME = (
    rf"{_CLOCK}(?:[:.][0-5]\d)?{_AM_PM}|{_CLOCK}:[0-5]\d{_EDGE}"
    rf"|{_CLOCK}{_SPACE}?(?:h|heures?|Uhr){_SPACE}?[0-5]\d{_EDGE}|{_CLOCK}(?:\.[0-5]\d)?{_SPACE}?(?:h|Uhr|uur)\b"
)
_GAP = rf"(?:{_SPACE}|[.‑-])"
_PHONE = (
    rf"\+\d{{1,3}}(?:{_GAP}?\(?\d{{1,4}}\)?){{3,6}}|{_EDGE}0\d(?:{_GAP}\d\d){{4}}{_EDGE}"
    rf"|(?:{_EDGE}1{_GAP})?(?:\(\d{{3}}\){_GAP}?|{_EDGE}\d{{3}}{_GAP})\d{{3}}{_GAP}\d{{4}}{_EDGE}|{_EDGE}\d{{3}}[‑-]\d{{4}}{_EDGE}"
    rf"|{_EDGE}0\d{{2,4}}(?:{_GAP}| ?/ ?)\d{{3,4}}{_GAP}?\d{{3,4}}{_EDGE}"
)
_NUMERIC_DATE = rf"{_EDGE}\d\d?\.\d\d?\.\d{{4}}{_EDGE}"
_DAY_AND_MONTH = (
    rf"{_EDGE}[0-3]?\d\.[01]?\d\.(?:\d{{4}}{_EDGE}|\d\d{_EDGE})?"  # where dates have dots: 14.03.
)
_DIGITS = rf"\d{{1,3}}(?:{_SPACE}\d{{3}})+{_EDGE}(?:[.,]\d+)?|\d+(?:[.,٫٬]\d+)*"
_SIGNS = r"\p{Sc}%"
_UNIT_WORDS = {"dollar": "$", "dólar": "$", "euro": "€", "usd": "$", "cad": "$", "eur": "€", "gbp": "£"}
_LONGEST_NUMBER = 30  # digits; a longer run is a code, and compared as it stands
_SPELLED = (*range(101), 150, *range(200, 1000, 100))
# Words that posts use and the CLDR lacks.
_MORE_SCALES = {"en": {"k": 3, "m": 6, "bn": 9}, "fr": {"K": 3, "m": 6, "G": 9}}
_MORE_WORDS = {
    "en": {"Sept": ("month", 9), "decade": ("word", 10), "dozen": ("word", 12), "century": ("word", 100)},
    "fr": {"décennie": ("word", 10), "douzaine": ("word", 12), "siècle": ("word", 100)},
}


class Quantity(NamedTuple):
    text: str
    kind: str
    """number, amount, time or phone; or, in words, month, weekday or word."""
    value: Decimal
    """For a time, minutes after midnight."""
    unit: str = ""
    digits: str = ""
    """The number as it is written, without its scale or unit."""
    scale: int = 0
    open_half: bool = False
    """A time that may be twelve hours later."""


class QuantityReader:
    """Finds the quantities in one language's texts."""

    def __init__(self, lang: str) -> None:
        self.locale = locale_of(lang)
        # Spanish has 1,500 in Mexico and the United States, and 1.500 in Spain.
        self._decimal_point = None if str(self.locale) == "es" else get_decimal_symbol(self.locale)
        self._date = _DAY_AND_MONTH if "d.M" in self.locale.date_formats["short"].pattern else _NUMERIC_DATE
        periods = [it for width in self.locale.day_periods["format"].values() for it in width.items()]
        early = {name for it, name in periods if not it.startswith(("afternoon", "evening", "night"))}
        late = {name: it for it, name in periods if name not in early}
        self._time = f"(?:{_TIME})(?P<late> (?:{_alternation(late)}))?"  # "7:30 de la tarde"
        self._twelve_hours = "h" in self.locale.time_formats["short"].pattern
        self._scales = self._scale_words() | _MORE_SCALES.get(lang, {})
        self._words = self._date_words() | _number_words(language_code(lang)) | _MORE_WORDS.get(lang, {})
        self._words |= {word: ("word", 10**power) for word, power in self._scales.items() if len(word) > 4}
        months = self.locale.months["format"]
        short = {name.rstrip(".") for name in months["abbreviated"].values()} - set(months["wide"].values())
        short_months = {it: it for it in short if it.islower() and self._words.get(it, [""])[0] == "month"}
        self._no_month = (
            rf"(\D{{5}})\b(?:{_alternation(short_months)})(\D{{3}}|\D*$)"  # `mar` is also the sea
        )
        scale, word = _alternation(self._scales), _alternation(self._words)
        unit = rf"[{_SIGNS}]|(?:\w\w? )?(?i:{'|'.join(_UNIT_WORDS)})(?:e?s)?{_EDGE}"
        self._number = (
            rf"(?:(?P<before>[{_SIGNS}]){_SPACE}?)?(?:(?P<digits>{_DIGITS})|\b(?P<word>{word}))"
            rf"(?:(?:{_SPACE}|-)?(?P<scale>{scale}))?(?:{_SPACE}?(?P<after>{unit}))?"
        )
        self._read = lru_cache(1 << 16)(self._quantities)

    def read(self, texts: pl.Series) -> list[list[Quantity]]:
        texts = texts.str.replace_all(self._no_month, "${1}|${2}").str.replace_all(r"\b(\d)-1-1\b", "${1}11")
        found = texts.str.extract_all(f"{_PHONE}|{self._date}|{self._time}|{self._number}")
        return [[quantity for text in row for quantity in self._read(text)] for row in found.to_list()]

    def written(self, quantity: Quantity, like: Quantity) -> str | None:
        """Another language's quantity, written in the style of `like`."""
        if quantity.kind in ("month", "weekday"):
            names = self.locale.months if quantity.kind == "month" else self.locale.days
            return names["format"]["wide"][int(quantity.value)]
        if quantity.kind == "time" and not quantity.open_half:
            hour, minute = divmod(int(quantity.value), 60)
            if self._twelve_hours:
                return f"{(hour - 1) % 12 + 1}:{minute:02} {'ap'[hour > 11]}.m.".replace(":00", "")
            if like.text.endswith(("Uhr", "uur")):
                return f"{hour}:{minute:02} {like.text[-3:]}".replace(":00", "")
            return f"{hour} h {minute:02}".removesuffix(" 00") if "h" in like.text else f"{hour}:{minute:02}"
        if quantity.kind == "phone":
            return quantity.text
        if not (quantity.digits and like.digits) or like.kind == "time" or quantity.scale != like.scale:
            return None
        value = quantity.value.scaleb(-quantity.scale)
        places = -int(value.as_tuple().exponent)
        number = format_decimal(
            value,
            format="#,##0." + "0" * places if places > 0 else None,  # 12.50 keeps its zero
            locale=self.locale,
            decimal_quantization=False,
            group_separator=not quantity.digits.isdecimal(),
        )
        written = like.text.replace(like.digits, number, 1)
        return written.replace(like.unit, quantity.unit) if like.unit and quantity.unit else written

    def _quantities(self, text: str) -> tuple[Quantity, ...]:
        numbers = re.findall(r"\d+", text)
        if _whole(_PHONE, text):
            return (Quantity(text, "phone", Decimal("".join(numbers)[-9:])),)  # less any country code
        if _whole(self._date, text):
            return tuple(Quantity(number, "number", Decimal(number), digits=number) for number in numbers)
        if time := _whole(self._time, text):
            hour, minute = map(int, [*numbers, "0"][:2])
            if half := re.search(r"(?i)\d\s?([ap])\.?\s?m", text):
                hour = hour % 12 + 12 * (half[1] in "pP")
            is_open = not half and bool(self._twelve_hours or time["late"]) and hour <= 12
            return (Quantity(text, "time", Decimal(60 * hour + minute), open_half=is_open),)
        parts = _whole(self._number, text)
        if parts is None:
            return ()
        scale = self._scales.get(parts["scale"], 0)
        if parts["word"]:
            kind, value = self._words[parts["word"]]
            return (Quantity(text, kind, Decimal(value).scaleb(scale)),)
        unit = parts["before"] or parts["after"] or ""
        unit = next((sign for word, sign in _UNIT_WORDS.items() if word in unit.lower()), unit)
        if parts["scale"] == "m" and not unit:  # `500m` is metres
            scale = 0
        kind = "amount" if unit not in ("", "%") else "number"
        return (
            Quantity(text, kind, self._value(parts["digits"]).scaleb(scale), unit, parts["digits"], scale),
        )

    def _value(self, digits: str) -> Decimal:
        """`1,500` is read by the language's own rule. `1,5` and `1.5` are the same in any."""
        *groups, last = re.split("[.,٫٬]", re.sub(_SPACE, "", digits)[:_LONGEST_NUMBER].rstrip(".,٫٬"))
        is_point = digits[-len(last) - 1 :][:1] in (self._decimal_point, "٫") and len(groups) == 1
        is_fraction = groups and (len(last) != 3 or is_point or not int(groups[0]))
        return Decimal("".join(groups) + "." * bool(is_fraction) + last)

    def _scale_words(self) -> dict[str, int]:
        """`million`, `M` and `万`, with their powers of ten."""
        scales = {}
        for width in ("long", "short"):
            for patterns in self.locale.compact_decimal_formats[width].values():
                for size, pattern in patterns.items():
                    if word := pattern.pattern.replace("'.'", "").strip("0 \u00a0"):
                        scales[word] = len(size) - pattern.pattern.count("0")
        scales = {word: power for word, power in scales.items() if "0" not in word and power < 13}
        return _in_any_case({word: power for word, power in scales.items() if len(word) > 2}) | scales

    def _date_words(self) -> dict[str, tuple[str, int]]:
        words: dict[str, tuple[str, int]] = {}
        for context in ("format", "stand-alone"):
            for kind, names in (
                ("month", self.locale.months[context]["abbreviated"]),
                ("month", self.locale.months[context]["wide"]),
                ("weekday", self.locale.days[context]["wide"]),
            ):
                words |= {name.rstrip("."): (kind, number) for number, name in names.items()}
        periods = self.locale.day_periods["format"]["wide"]
        words |= {periods[name]: ("word", 12) for name in ("noon", "midnight") if name in periods}
        return _in_any_case({word: meaning for word, meaning in words.items() if not re.search(r"\d", word)})


@cache
def quantity_reader(lang: str) -> QuantityReader:
    return QuantityReader(lang)


def quantity_findings(
    source: Sequence[Quantity], target: Sequence[Quantity], reader: QuantityReader, tags: tuple[str, str]
) -> Iterator[Finding]:
    """The quantities that only one side has. `tags` are each side's hashtags, handles and links."""
    lost, added = _unmatched(source, target, tags[1]), _unmatched(target, source, tags[0])
    if len(lost) != len(added) and _digits(lost) == _digits(added):  # `1-800` and `1 800`
        lost = added = []
    pairs = []
    for quantity in lost:
        # A quantity in words is no finding alone, but it can be what a number became.
        others = [it for it in added if it.kind == quantity.kind] or added
        like = min(others, key=lambda it: abs(len(it.text) - len(quantity.text)), default=None)
        added = [it for it in added if it is not like]
        pairs.append((quantity, like))
    # The source may have the month as a number, as in `2027-03-05`. Without any, it has no date to compare.
    months = {it.value for it in source if it.kind in ("month", "number")}
    if months and not _only(source, target, "month"):
        has_names = any(it.kind == "month" for it in source)
        added += [it for it in _only(target, source, "month") if has_names or it.value not in months]
    for kind in ("month", "weekday", "word"):
        pairs += zip(_only(source, target, kind), _only(target, source, kind), strict=False)
    for quantity, like in pairs:
        if like is None and not _is_wording(quantity):
            yield Finding(_finding_kind(quantity), f"{quantity.text} is missing")
        elif like is not None:
            fix = reader.written(quantity, like)
            yield Finding(_finding_kind(quantity), f"{quantity.text} became {like.text}", like.text, fix)
    for quantity in filterfalse(_is_wording, added):
        yield Finding(_finding_kind(quantity), f"{quantity.text} is not in the source", quantity.text)


def _finding_kind(quantity: Quantity) -> str:
    return {"month": "date", "weekday": "date", "word": "number"}.get(
        quantity.kind, quantity.kind
    ) + "_differs"


def _is_wording(quantity: Quantity) -> bool:
    """A bare 1 or 2 on one side only is mostly "a" or "both" on the other."""
    return quantity.text in ("1", "2")


def _unmatched(quantities: Sequence[Quantity], others: Sequence[Quantity], tags: str) -> list[Quantity]:
    """The quantities in digits that `others` lack. `#Canada150` accounts for a 150."""
    in_digits = [it for it in dict.fromkeys(quantities) if it.kind not in ("month", "weekday", "word")]
    return [
        quantity
        for quantity in in_digits
        if not any(_same(quantity, other) or _same(other, quantity) for other in others)
        and quantity.text not in re.findall(r"\d+", tags)
    ]


def _only(quantities: Sequence[Quantity], others: Sequence[Quantity], kind: str) -> list[Quantity]:
    """Words for 0 and 1 do not count, since they are also articles."""
    values = {other.value for other in others if other.kind == kind or (kind == "word" and other.digits)}
    return [
        it
        for it in quantities
        if it.kind == kind and it.value not in values and (kind != "word" or it.value > 1)
    ]


def _same(a: Quantity, b: Quantity) -> bool:
    if "weekday" in (a.kind, b.kind) or (a.unit and b.unit and a.unit != b.unit):
        return False
    if a.kind == "time":
        if b.kind == "time":
            return a.value % 1440 == b.value % 1440 or (a.open_half and a.value % 720 == b.value % 720)
        if clock := re.fullmatch(r"(\d\d?)\.(\d\d)", b.text):  # "9.30 bis 18 Uhr"
            return a.value % 720 == (60 * int(clock[1]) + int(clock[2])) % 720
        # As in "at 7" and "19 h".
        return b.kind != "month" and b.value <= 72 and a.value % 720 == 60 * b.value % 720
    short_year = (
        len(a.digits) == 2 and a.text == a.digits and 1900 <= b.value < 2100 and b.value % 100 == a.value
    )
    return b.kind != "time" and (a.value == b.value or short_year)


def _whole(pattern: str, text: str) -> "regex.Match[str] | None":
    """Take apart what Polars has found."""
    return _compiled(pattern).fullmatch(text)


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    return regex.compile(pattern.replace(_EDGE, ""))


def _digits(quantities: Sequence[Quantity]) -> str:
    return re.sub(r"\D", "", "".join(quantity.text for quantity in quantities))


def _number_words(lang: str) -> dict[str, tuple[str, int]]:
    """Cardinals and ordinals in every gender and case, where the language has rules for them."""
    lang = {"nb": "no"}.get(lang, lang)
    if lang not in RbnfEngine.get_supported_languages():
        return {}
    engine, words = RbnfEngine.for_language(lang), {}
    for purpose in (FormatPurpose.ORDINAL, FormatPurpose.CARDINAL):
        with suppress(RbnfError, ValueError):  # some languages have no ordinals
            for number in _SPELLED:
                for word in engine.format_number(number, purpose=purpose).text_by_ruleset.values():
                    words[word.replace("\u00ad", "")] = ("word", number)
    return _in_any_case({word: meaning for word, meaning in words.items() if not re.search(r"\d", word)})


def _in_any_case(words: dict[str, T]) -> dict[str, T]:
    """Also capitalised and in capitals, but never lowered: `may` is no month."""
    return {form: value for word, value in words.items() for form in (word.upper(), word.capitalize(), word)}


def _alternation(words: dict[str, T]) -> str:
    """Longest first. Chinese and Japanese words need no boundary after them."""
    ranked = sorted(words, key=len, reverse=True)
    spaced = "|".join(pl.escape_regex(word) for word in ranked if word[-1] < "\u3000") or "\0"
    return "|".join([rf"(?:{spaced})\b", *(word for word in ranked if word[-1] >= "\u3000")])
