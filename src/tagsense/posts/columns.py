"""Choose the columns of a table by their names and by a sample of their values.

The weights and shares are guesses, checked on the exports of many tools.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

import polars as pl
from polars import col

from tagsense.posts import column_names as by_name
from tagsense.posts.column_names import FIELDS, FULL_TEXT, HINTED, TEXT, TITLE, USUAL, VAGUE_TEXT, words
from tagsense.posts.dates import ANY_ORDER, CLOCK_ONLY, DateReader, has_zone
from tagsense.posts.exports import Field
from tagsense.posts.tags import CUT, listed_hashtags, site_named_in
from tagsense.tables.batches import EACH, UNNAMED, Batch, plain_name

SAMPLE_ROWS = 500
TIE = 0.25  # texts whose scores are nearer than this cannot be told apart
RUINED_ID = r"^\d[.,]\d+[eE]\+"  # by a spreadsheet: 1.23457E+18

_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "None", "NULL", "null", "-", "\\N"]
_MOST = 0.9
_CANDIDATES = 300  # the most columns whose values are looked at, which bounds the time for deep JSON
_TAG = r"[#＃]\pL"
_PROSE = rf"\pL\S*\s+\S*\pL|[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}\p{{Thai}}]{{4}}|(?:^|\s){_TAG}"
_NOT_PROSE = r"""^(?:\[?\{["']|\[["']|https?://\S*$)|^[^#]{0,20}\b\d\d?:\d\d[^#]{0,20}$"""
_NUMBER = r"^(?:[-+\d.eE]+|(?:user|channel|ID: ?)\d{3,}|did:\w+:\S+|UC[\w-]{22})$"
_NAME_INSIDE = (
    r"""^\{.*?["'](?:username|screen_name|handle|acct)["']: *["']([^"']+)|^https?://[^/]+/@?([\w.]+)/?$"""
)
_TRUE = ["true", "yes", "y", "t", "1", "1.0", "vrai", "wahr", "是"]
_FALSE = ["false", "no", "n", "f", "0", "0.0", "faux", "falsch", "否"]
_REPOST_KINDS = r"(?i)^(?:\w+ )?(?:retweet(?:ed)?|repost(?:ed)?|reblog|(?:re)?share|rt|boost)$"
_RESTRICTED = r"(?i)private|follower|friend|connection|unlisted|direct|self|only|limited|closed|protected"
_ZONE_IN_HEADING = r"\b(?:GMT|UTC) ?[+-]\d[\d:]*|(?<=\()(?:[A-Z]{2,3}T|[A-Z]\w+/\w+)(?=\))"
_ZONE = r"^(?:[A-Z]{3,4})?(?:[+-][\d:]+)?$|^\w+/[\w/]+$"


class Sample:
    """The first rows of the columns at one place in a batch, trimmed, and read when first asked for."""

    def __init__(self, batch: Batch, within: str, names: Iterable[str]) -> None:
        self._batch, self._within = batch, within
        self._values: dict[str, pl.Series] = {}
        self.text: str | None = None
        self.names = list(names)
        self.scalars = [name for name in self.names if EACH not in name]

    def __getitem__(self, name: str) -> pl.Series:
        if name not in self._values:
            values = self._batch.table([name], self._within, SAMPLE_ROWS)[name]
            self._values[name] = present(values.list.join(",") if EACH in name else values)
        return self._values[name]

    def filled(self, name: str) -> float:
        """The share of rows with a value. Once `text` is chosen, only rows that have one count."""
        values = self[name] if self.text is None else self[name].filter(self[self.text].is_not_null())
        return _share(values.is_not_null())

    def share(self, name: str, pattern: str) -> float:
        """The share of the non-null values that match."""
        return _share(self[name].str.contains(pattern))

    def fullest(self, names: list[str], by_length: bool) -> str:
        """The first column with the most distinct values, or with the most words and then letters."""

        def size(name: str) -> tuple[float, ...]:
            values = self[name].drop_nulls()
            if by_length:
                return int(values.str.count_matches(r"\s+").sum()), int(values.str.len_bytes().sum())
            return (values.n_unique(),)

        return max(names, key=size) if len(names) > 1 else names[0]

    def matching(self, pattern: re.Pattern[str]) -> list[str]:
        return [name for name in self.scalars if pattern.search(words(name))]


def present(values: pl.Series) -> pl.Series:
    """Trimmed, and null where R, pandas or a database wrote its word for nothing."""
    if values.null_count() == len(values):
        return values
    values = values.str.strip_chars()
    return values.set(values.is_in(_MISSING), None)


def pieced(names: Iterable[str]) -> list[str]:
    """The columns that are lists, and may hold one text in pieces."""
    lists = (re.fullmatch(r"([^\[]+)\[\](?:\.text)?", name) for name in names)
    return [match[1] for match in lists if match and by_name.PIECES.search(words(match[1]))]


def rank_texts(sample: Sample) -> dict[str, float]:
    """The columns that may hold the posts, best first, scored up to 10 by name and by reading like posts."""
    named = {name: _text_weight(name) for name in [*sample.scalars, *pieced(sample.names)]}
    scores = {}
    for name, weight in list(_ranked({it: w for it, w in named.items() if w is not None}).items())[
        :_CANDIDATES
    ]:
        values = sample[name]
        if weight <= HINTED and not values.count():
            continue
        prose = _share((values.str.contains(_PROSE) & ~values.str.contains(_NOT_PROSE)).fill_null(False))
        if weight > HINTED or prose > (0 if weight else 0.3):
            tagged = _share(values.str.contains(_TAG).fill_null(False))
            varied = values.drop_nulls().n_unique() / max(len(values), 1)
            length = min(_share(values.str.len_chars().fill_null(0)) / 100, 1)
            scores[name] = weight + 2 * prose + 2 * tagged**0.5 + varied + length
    return _ranked(scores)


def tied_columns(sample: Sample, texts: dict[str, float]) -> list[str]:
    """The best column and those that are as likely but hold other texts; or none if the choice is clear."""
    best = next(iter(texts))
    close = [name for name in texts if texts[best] - texts[name] < TIE and not _is_title(name)]
    others = [name for name in close if _share(~_open_alike(sample[name], sample[best])) > 0.5]
    return [best, *others] if others and best in close else []


def text_field(sample: Sample, texts: dict[str, float]) -> Field:
    """The best text, a fuller one where that is cut, and before it a title that has hashtags of its own."""
    best = next(iter(texts))
    beside = [name for name in texts if _holder(name) == _holder(best) and _text_weight(name)]
    body = next((name for name in beside if not _is_title(name)), best) if _is_title(best) else best
    values = sample[body]
    fuller, instead = [], []
    for name in (name for name in texts if name != body):
        is_longer = _open_alike(sample[name], values) & (
            sample[name].str.len_chars() > values.str.len_chars()
        )
        never_both = not (values.is_not_null() & sample[name].is_not_null()).any()
        if plain_name(name) in FULL_TEXT or (is_longer & values.str.contains(CUT)).any():
            fuller.append(name)
        elif (_text_weight(name) or 0) >= USUAL and (plain_name(body) in FULL_TEXT or never_both):
            instead.append(name)
    # A column of full text that only the long posts have may be missing from the first records.
    rare = [] if "fulltext" in map(plain_name, sample.names) else ["full_text"]
    text = pl.coalesce(col(name).replace("", None) for name in [*rare, *fuller, body, *instead])
    for title in (
        name for name in texts if _is_title(name) and _holder(name) == _holder(body) and name != body
    ):
        titles = sample[title]
        own_tags = titles.str.contains(_TAG) & ~_open_alike(titles, values).fill_null(False)
        if title == best or (own_tags.any() and titles.n_unique() >= _MOST * values.n_unique()):
            text = pl.concat_str(col(title).replace("", None), text, separator="\n\n", ignore_nulls=True)
            return (text.replace("", None), body)
    return (text, body)


class Chooser:
    """Chooses a table's other fields, given the columns that are `chosen` so far, the text's among them."""

    def __init__(self, sample: Sample, chosen: dict[str, str]) -> None:
        self._sample, self._chosen = sample, chosen

    def field(self, name: str) -> Field:
        """Empty if no column fits. Ask for the date and the author before the id and the link."""
        self._sample.text = self._chosen["text"]
        choose = {
            "date": self._date,
            "author": self._author,
            "id": self._id,
            "url": self._url,
            "lang": lambda: self._first("lang", unlike=r"\d"),
            "repost_of": lambda: self._first("repost_of", unlike=r"\s"),
            "reply_to": lambda: self._first("reply_to", unlike=r"^@"),
            "edited": lambda: self._first("edited", unlike=r"(?i)^(?:true|false)$"),
            "site": lambda: tuple(site_named_in(col(it)) for it in self._sample.matching(by_name.PLATFORM)),
            "site_tags": self._site_tags,
            "repost": self._repost,
            "restricted": self._restricted,
        }
        return choose[name]()

    def _named(self, field: str, least: float = 0.01) -> list[str]:
        """The columns whose names fit, best first. Of two alike, that in the text's own object wins."""
        text, weights = self._chosen["text"], {}
        for name in (name for name in self._sample.scalars if name != text):
            shared = _shared_holder(name, text)
            own = name[len(shared) :]
            is_anothers = field == "id" and "." in own.lstrip("_").removeprefix("id.")
            if not is_anothers and (weight := FIELDS[field].weight(own)) is not None and weight >= least:
                weights[name] = weight + shared.count(".") / 4
        return list(_ranked(weights))[:_CANDIDATES]

    def _unnamed(self, values: str, names: re.Pattern[str] = re.compile("")) -> list[str]:
        """Where no name fits, the unused columns whose values vary and match the pattern `values`."""
        sample, taken = self._sample, self._chosen.values()
        free = [
            it for it in self._named("author", 0) if it not in taken and names.match(it) and "." not in it
        ]
        varied = [
            name for name in free if sample[name].n_unique() >= max(2, min(len(sample[name]), 20) * 0.7)
        ]
        return [name for name in varied if sample.filled(name) * sample.share(name, values) > _MOST]

    def _first(self, field: str, unlike: str) -> Field:
        return tuple(name for name in self._named(field) if self._sample.share(name, unlike) < 0.5)[:1]

    def _date(self) -> Field:
        sample, named = self._sample, self._named("date")
        usual = [name for name in named if _is_usual("date", name)]
        if named == usual[:1] and usual:
            return (self._with_zone(self._with_clock(usual[0]), usual[0]),)
        times = self._times(named) or self._times(
            name for name in self._named("date", 0) if sample.share(name, r"\d\D+\d+\D+\d") > _MOST
        )
        if not times:
            return tuple(usual[:1])
        best = next(iter(times))
        if not by_name.POSTING.search(words(best)):  # a bare `timestamp` may be when a scraper ran
            posted = (it for it in times if by_name.POSTING.search(words(it)))
            best = next((it for it in posted if _share(times[it] < times[best]) > _MOST), best)
        zoned = [name for name in times if _share(has_zone(sample[name])) > _MOST]
        timed = [
            name for name in times if sample.share(name, ":") > _MOST and (times[name].dt.hour() > 0).any()
        ]
        # The same moment may stand twice: take the one with a zone, or else the one with a time of day.
        for name in [best] if best in zoned else [*zoned, *([best] if best in timed else timed)]:
            gap = (times[name] - times[best]).dt.total_seconds()
            is_zone_offset = (gap.abs() <= 15 * 3600) & ((gap + 60) % 900 <= 120)
            if _share(is_zone_offset if best in timed else gap.abs() < 40 * 3600) > _MOST:
                return (self._with_zone(col(name), name), best)
        return (self._with_zone(self._with_clock(best), best),)

    def _with_clock(self, date: str) -> pl.Expr:
        """A column with the time of day has a telling name, or follows the date."""
        sample, free = self._sample, self._named("date", 0)
        beside = [it for before, it in pairwise(sample.scalars) if before == date and it in free]
        for name in (*sample.matching(by_name.CLOCK), *beside):
            if sample.share(name, CLOCK_ONLY) > _MOST:
                return _date_with_time(col(date), col(name))
        return col(date)

    def _times(self, names: Iterable[str]) -> dict[str, pl.Series]:
        """The times in those columns that mostly hold some."""
        times = {}
        for name in (name for name in names if self._sample.share(name, CLOCK_ONLY) < _MOST):
            read = DateReader(ANY_ORDER).read(self._sample[name], str)
            if read.count() > self._sample[name].count() / 2:
                times[name] = read
        most = max((read.count() for read in times.values()), default=0)
        return {name: read for name, read in times.items() if read.count() > most / 2}

    def _with_zone(self, date: pl.Expr, name: str) -> pl.Expr:
        """A zone may stand in the heading, as in `Date (GMT+2)`, or in a column of its own."""
        zones = [pl.lit(zone) for zone in re.findall(_ZONE_IN_HEADING, name)]
        zones += [
            col(it) for it in self._sample.matching(by_name.ZONE) if self._sample.share(it, _ZONE) > _MOST
        ]
        if not zones or has_zone(self._sample[name]).any():
            return date
        return pl.coalesce(pl.when(date.str.contains(":")).then(date + " " + zones[0]), date)

    def _author(self) -> Field:
        """A handle beats a display name, a name beats a number, and a number beats none."""
        sample, named = self._sample, self._named("author")
        named = named or self._unnamed(r"^@\w[\w.]*$") or self._unnamed(r"^\w*\pL\w*$", UNNAMED)
        usable = [it for it in named if sample.share(it, r"(?i)^(?:true|false)$|^[\[{]|.{100}") < 0.5]
        numbers = [name for name in usable if sample.share(name, _NUMBER + "|://") > _MOST]
        most = max((sample.filled(name) for name in usable if name not in numbers), default=0)
        people = [name for name in usable if name not in numbers and sample.filled(name) > most / 2]
        people.sort(key=lambda name: (not by_name.HANDLE.search(words(name)), words(name).endswith(" id")))
        numbers = [it for it in numbers if words(it).endswith(("id", "pk")) or _is_usual("author", it)]
        unseen = [name for name in usable if _is_usual("author", name) and not sample.filled(name)]
        chosen = people[: 1 if most == 1 and sample.filled(people[0]) == 1 else 2] + numbers[:1] or unseen[:1]
        if not people:  # a name may lie in a profile's link, or in an object that was written into a cell
            holders = [name for name in named if sample.share(name, _NAME_INSIDE) > _MOST]
            inside = [col(name).str.extract_groups(_NAME_INSIDE).struct for name in holders[:1]]
            return (*(it[group] for it in inside for group in (0, 1)), *chosen)
        return tuple(col(name).replace("", None) for name in chosen)

    def _is_unique(self, name: str) -> bool:
        """Whether the rows that share a value are one post. A parent's id has several authors or times."""
        marks = [self._chosen[field] for field in ("author", "date") if field in self._chosen]
        marks += [self._chosen["text"]] * (len(marks) < 2)  # with both, another text is an edit
        rows = pl.DataFrame([self._sample[it] for it in dict.fromkeys([name, *marks])]).drop_nulls(name)
        return rows[name].n_unique() >= (0.8 if plain_name(name) == "id" else 0.98) * rows.n_unique()

    def _id(self) -> Field:
        sample = self._sample
        like_text = [it for it in sample.scalars if words(it) == words(self._chosen["text"]) + " id"]
        named = self._named("id") or like_text  # such as `Bericht-ID` beside `Bericht`
        filled = [it for it in named if sample.filled(it) > (0 if _is_usual("id", it) else _MOST)]
        ids = [name for name in filled if sample.share(name, RUINED_ID) < 0.5 and self._is_unique(name)]
        # In an edge list the rows have numbers of their own, and the post's id repeats.
        repeating = [name for name in ids if sample[name].n_unique() < _MOST * sample[ids[0]].n_unique()]
        numbers = (
            name for name in self._unnamed(r"^\d{9,}$", UNNAMED) if not sample[name].is_duplicated().any()
        )
        return tuple(repeating or ids or self._url() or numbers)[:1]

    def _url(self) -> Field:
        sample = self._sample
        links = [
            it for it in self._named("url") if sample.filled(it) * sample.share(it, "^https?://") > _MOST
        ]
        return tuple(filter(self._is_unique, links))[:1]

    def _repost(self) -> Field:
        """A column that says yes, or one that names each row's kind. `retweet` may also be a count."""
        sample = self._sample
        flags = [
            it
            for it in sample.matching(by_name.IS_REPOST)
            if words(it)[0] == "i" or not sample.share(it, r"\d")
        ]
        kinds = [name for name in sample.matching(by_name.KIND) if sample.share(name, _REPOST_KINDS)]
        marks = [_is_among(name, _TRUE) for name in flags] + [
            col(it).str.contains(_REPOST_KINDS) for it in kinds
        ]
        return (pl.any_horizontal(marks).fill_null(False),) if marks else ()

    def _restricted(self) -> Field:
        marks = [col(name).str.contains(_RESTRICTED) for name in self._sample.matching(by_name.AUDIENCE)]
        marks += [_is_among(name, _TRUE) for name in self._sample.matching(by_name.PROTECTED)]
        marks += [_is_among(name, _FALSE) for name in self._sample.matching(by_name.PUBLIC)]
        return (pl.any_horizontal(marks),) if marks else ()

    def _site_tags(self) -> Field:
        """A column of hashtags, and not of keywords or the user's codes, which are not in the texts."""
        sample, text = self._sample, self._chosen["text"]
        named = {name: words(name) for name in sample.names if by_name.HASHTAGS.search(words(name))}
        for spelled in dict.fromkeys(it for it in named.values() if not by_name.NOT_HASHTAGS.search(it)):
            alike = [name for name in named if named[name] == spelled]  # hashtags/0, hashtags/1 and so on
            rows = pl.DataFrame([sample[name] for name in dict.fromkeys([text, *alike])])
            pairs = rows.select(text=text, tag=listed_hashtags(map(col, alike))).explode("tag").drop_nulls()
            pairs = pairs.select(pl.all().str.to_lowercase())
            written = pairs.select(col("text").str.contains("#" + col("tag"), literal=True)).to_series()
            says_so = (
                re.search("hash ?tag(?:s| name| list)", spelled) and pairs["tag"].str.contains(r"\pL").any()
            )
            if says_so or _share(written) >= 0.5:
                return (listed_hashtags(col(it).list.join(",") if EACH in it else col(it) for it in alike),)
        return ()


def _share(flags: pl.Series) -> float:
    return flags.mean() or 0.0  # type: ignore[return-value]


def _ranked(scores: dict[str, float]) -> dict[str, float]:
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def _is_usual(field: str, name: str) -> bool:
    return plain_name(name) in FIELDS[field].usual


def _text_weight(name: str) -> float | None:
    plain = plain_name(name)
    if plain in FULL_TEXT or plain == "text":
        return USUAL + 1 + (plain != "text") / 2
    if plain in TEXT.usual:
        return USUAL
    if plain in VAGUE_TEXT:
        return HINTED + 0.5
    return None if plain in by_name.KNOWN else TEXT.weight(name)


def _is_title(name: str) -> bool:
    return plain_name(name.rpartition(".")[2]) in TITLE


def _holder(name: str) -> str:
    return name[: name.rfind(".") + 1]


def _shared_holder(name: str, other: str) -> str:
    holder = _holder(other)
    while not name.startswith(holder):
        holder = _holder(holder[:-1])
    return holder


def _open_alike(first: pl.Series, second: pl.Series) -> pl.Series:
    openings = [
        texts.str.replace_all(r"<[^>]*>|\W", "").str.head(12).str.to_lowercase() for texts in (first, second)
    ]
    return openings[0] == openings[1]


def _is_among(name: str, values: list[str]) -> pl.Expr:
    return col(name).str.strip_chars().str.to_lowercase().is_in(values)


def _date_with_time(date: pl.Expr, time: pl.Expr) -> pl.Expr:
    """Spreadsheets give a day a midnight, and a time of day a day."""
    day = date.str.replace(r"[ T]00:00:00(\.0+)?$", "")
    clock = time.str.extract(r"\d{1,2}[:h]\d\d.*$", 0)
    return pl.when(day.str.contains(":") | clock.is_null()).then(date).otherwise(day + " " + clock)
