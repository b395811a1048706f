"""From the fields as a file spells them to the one table of posts."""

from collections.abc import Callable

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.posts.dates import UTC_TIME, DateReader
from tagsense.posts.markup import html_to_text, unescape
from tagsense.tables import limits
from tagsense.tables.batches import RECORD, Batch
from tagsense.tables.skipped import Skipped

SCHEMA = pl.Schema(
    {
        "id": pl.String(),
        "created_at": UTC_TIME,
        "author": pl.String(),
        "text": pl.String(),
        "lang": pl.String(),
        "repost_of": pl.String(),
        "reply_to": pl.String(),
        "url": pl.String(),
        "public": pl.Boolean(),
        "site": pl.String(),
        "site_tags": pl.List(pl.String),
        "numbered": pl.Boolean(),  # the id is only the row's number
    }
)
NO_TEXT = "posts without text"
NO_DATE = "dates that could not be read (--date-format may help)"

_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "None", "NULL", "null", "-", "\\N"]
_NO_REFERENCE = ["0", "-1", "False", "FALSE", "false"]
# X's codes for "undetermined" and "only links or tags" are no languages; two of its others are old.
_LANGUAGES = {"in": "id", "iw": "he"} | dict.fromkeys(
    ["und", "zxx", "art", "qam", "qct", "qht", "qme", "qst"]
)
_MARKUP = {"entities": unescape, "html": html_to_text, "none": lambda texts: texts}


class Cleaner:
    """Cleans the batches of one table, in order."""

    def __init__(self, date_format: str | None, skipped: Skipped) -> None:
        self._dates = DateReader(date_format)
        self._reads_dates = date_format != "none"
        self._skipped = skipped
        self._rows = 0

    def clean(self, records: pl.DataFrame, markup: str, batch: Batch) -> pl.DataFrame:
        def where(row: int) -> str:
            return batch.where(records[RECORD][row])

        texts = _MARKUP[markup](records["text"].fill_null(""))
        _check_lengths(texts, where)
        empty = (texts == "").arg_true()
        self._skipped.add(NO_TEXT, len(empty), lambda: where(empty[0]))

        spelled = _present(records["created_at"])
        times = self._dates.read(spelled, where)
        unread = (times.is_null() & spelled.is_not_null() & self._reads_dates).arg_true()
        self._skipped.add(NO_DATE, len(unread), lambda: f"{spelled[unread[0]][:40]} in {where(unread[0])}")

        ids = _present(records["id"])
        numbered = ids.is_null()
        if ids.has_nulls():
            ids = ids.fill_null((pl.int_range(len(ids), eager=True) + self._rows + 1).cast(pl.String))
        self._rows += len(ids)
        columns = {
            "id": ids,
            "created_at": times,
            "author": records["author"].str.strip_chars().replace("", None),
            "text": texts,
            "lang": _language(records["lang"]),
            "repost_of": _reference(records["repost_of"]),
            "reply_to": _reference(records["reply_to"]),
            "url": records["url"],
            "public": records["public"],
            "site": pl.repeat("x", len(ids), eager=True),
            "site_tags": records["site_tags"],
            "numbered": numbered,
        }
        return pl.DataFrame(columns)


def _check_lengths(texts: pl.Series, where: Callable[[int], str]) -> None:
    limit = limits.POST_CHARACTERS
    for row in (texts.str.len_bytes() > limit).arg_true():
        if len(texts[row]) > limit:
            raise TagsenseError(f"{where(row)}: the post is longer than the limit of {limit:,} characters")


def _present(values: pl.Series) -> pl.Series:
    """Trimmed, and null where R, pandas or a database wrote its word for nothing."""
    if values.null_count() == len(values):
        return values
    values = values.str.strip_chars()
    return values.set(values.is_in(_MISSING), None)


def _reference(ids: pl.Series) -> pl.Series:
    if ids.null_count() == len(ids):
        return ids
    ids = _present(ids).str.strip_suffix(".0")
    return ids.set(ids.is_in(_NO_REFERENCE) | ids.str.starts_with("["), None)


def _language(codes: pl.Series) -> pl.Series:
    if codes.null_count() == len(codes):
        return codes
    return _present(codes).str.to_lowercase().str.extract(r"^([a-z]{2,3})(?:$|[-_])").replace(_LANGUAGES)
