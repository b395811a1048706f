"""From the fields as a file spells them to the one table of posts."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256

import polars as pl
from polars import col

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import warn
from tagsense.posts.columns import RUINED_ID, present
from tagsense.posts.dates import ANY_ORDER, UTC_TIME, DateReader, ambiguous_zone
from tagsense.posts.deduplicate import GLOBAL_ID, identities
from tagsense.posts.exports import Export
from tagsense.posts.tags import site_named_in, site_of_texts, usable_site_tags
from tagsense.tables import limits
from tagsense.tables.batches import PLACE, Batch, Skipped
from tagsense.text.escapes import html_to_text, repair_encoding, undo_escapes, unescape
from tagsense.text.languages import known_language
from tagsense.text.sites import DEFAULT_SITE, hashtag_rules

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
        # These three serve to count a post once, and are neither shown nor stored.
        "identity": pl.String(),
        "repost": pl.Boolean(),  # null unless a column marks the reposts
        "edited": pl.Int64(),  # in microseconds
    }
)
NO_TEXT = "posts without text"
NO_DATE = "dates that could not be read (`date_format=` may help)"
GUESSED_ZONE = "times in a zone whose abbreviation has several meanings"

_NO_REFERENCE = ["0", "-1", "False", "FALSE", "false"]
_MARKUP: dict[str, Callable[[pl.Series], pl.Series]] = {
    "unknown": undo_escapes,
    "entities": unescape,
    "html": html_to_text,
    "none": lambda texts: texts,
}


class Cleaner:
    """Cleans the batches of one table, in order.

    `origin` sets the table's row numbers apart from other tables'; a frame's first texts stand for it.
    `site` is the one that the user named, and `usual_site` that of the analysis being added to, which
    holds unless the format or the links tell.
    """

    def __init__(
        self,
        origin: str | None,
        date_format: str | None,
        site: str | None,
        usual_site: str | None,
        skipped: Skipped,
    ) -> None:
        self._origin, self._site, self._usual_site, self._skipped = origin, site, usual_site, skipped
        self._dates = DateReader(date_format)
        self._reads_dates = date_format != "none"
        self._site_of_texts: str | None = None
        self._rows = 0

    def clean(self, records: pl.DataFrame, export: Export, batch: Batch) -> pl.DataFrame:
        def where(row: int) -> str:
            return batch.where(records[PLACE][row])

        texts = records["text"].fill_null("")
        _check_lengths(texts, where)
        texts = repair_encoding(_MARKUP[export.markup](texts))
        if self._origin is None:
            self._origin = sha256(texts.str.join("\n").item().encode()).hexdigest()[:16]
        empty = (texts == "").arg_true()
        self._skipped.add(NO_TEXT, len(empty), lambda: where(empty[0]))
        ids, url = _ids(records["id"]), present(records["url"])
        posts = records.select(
            id=ids,
            created_at=self._times(present(records["date"]), where),
            author=_authors(records["author"]),
            text=texts,
            lang=_languages(records["lang"]),
            repost_of=_references(records["repost_of"]),
            reply_to=_references(records["reply_to"]),
            url=url.set(~url.str.contains(r"^https?://").fill_null(False), None),
            public=~col("restricted").fill_null(False),
            site=self._sites(records, texts, export, batch),
            site_tags="site_tags",
            repost="repost",
            edited=self._edit_times(present(records["edited"]), where),
        )
        row = (pl.int_range(pl.len()) + self._rows + 1).cast(pl.String)
        self._rows += posts.height
        is_global = (ids.str.len_bytes() >= GLOBAL_ID).all(ignore_nulls=False)  # the usual case, and quicker
        posts = posts.with_columns(
            col("id").fill_null(row) if ids.has_nulls() else col("id"),
            usable_site_tags(posts),
            identity=col("id") if is_global else identities(col("id"), self._origin + row),
            edited=pl.when(col("id").is_not_null()).then("edited"),
        )
        return posts.select(SCHEMA.names())

    def _times(self, spelled: pl.Series, where: Callable[[int], str]) -> pl.Series:
        times = self._dates.read(spelled, where)
        if self._reads_dates:
            unread = (times.is_null() & spelled.is_not_null()).arg_true()
            self._skipped.add(
                NO_DATE, len(unread), lambda: f"{spelled[unread[0]][:40]} in {where(unread[0])}"
            )
            guessed = ambiguous_zone(spelled)
            rows = guessed.is_not_null().arg_true()
            self._skipped.add(GUESSED_ZONE, len(rows), lambda: f"{guessed[rows[0]]} in {where(rows[0])}")
        return times

    def _edit_times(self, spelled: pl.Series, where: Callable[[int], str]) -> pl.Series:
        """Only their order matters, so a plain count serves too."""
        times = DateReader(self._dates.order or ANY_ORDER).read(spelled, where).dt.epoch("us")
        return times.fill_null(spelled.cast(pl.Int64, strict=False))

    def _sites(self, records: pl.DataFrame, texts: pl.Series, export: Export, batch: Batch) -> pl.Expr:
        if site := self._site or export.on:
            return pl.lit(site)
        if self._site_of_texts is None:
            shown = site_of_texts(texts)
            self._site_of_texts = self._usual_site or shown or DEFAULT_SITE
            told = records.select(pl.coalesce("site", site_named_in(col("url"))).head(1)).item()
            if shown and not told and hashtag_rules(shown) != hashtag_rules(self._site_of_texts):
                warn(
                    f"{batch.name}: its hashtags look like {shown}'s, but were read like the analysis's, "
                    f'as on {self._usual_site}: `site="{shown}"` would change that'
                )
        links = [site_named_in(col("url"))] if records["url"].count() else []
        uris = [site_named_in(col("id"))] if records["id"].head(1).str.starts_with("at://").any() else []
        return pl.coalesce("site", *links, *uris, pl.lit(self._site_of_texts))


def _check_lengths(texts: pl.Series, where: Callable[[int], str]) -> None:
    limit = limits.POST_CHARACTERS
    for row in (texts.str.len_bytes() > limit).arg_true():
        if len(texts[row]) > limit:
            raise TagsenseError(f"{where(row)}: the post is longer than the limit of {limit:,} characters")


def _authors(written: pl.Series) -> pl.Series:
    distinct = written.drop_nulls().unique()
    meant = repair_encoding(undo_escapes(distinct.str.strip_chars())).replace("", None)
    changed = distinct.ne_missing(meant)
    return written.replace(distinct.filter(changed), meant.filter(changed)) if changed.any() else written


def _ids(ids: pl.Series) -> pl.Series:
    ids = present(ids).str.strip_suffix(".0")  # pandas makes floats of a column with gaps
    return ids.set(ids.str.contains(RUINED_ID), None) if ids.str.contains("+", literal=True).any() else ids


def _references(ids: pl.Series) -> pl.Series:
    if ids.null_count() == len(ids):
        return ids
    ids = _ids(ids)
    return ids.set(ids.is_in(_NO_REFERENCE) | ids.str.starts_with("["), None)


def _languages(written: pl.Series) -> pl.Series:
    if written.null_count() == len(written):
        return written
    written = present(written)
    codes = {name: _language(name) for name in written.drop_nulls().unique()}
    return written.replace_strict(codes, default=None, return_dtype=pl.String)


@cache
def _language(written: str) -> str | None:
    """From a code, or from a name such as `English`."""
    import langcodes

    if (code := known_language(written)) or len(written) < 4:
        return code
    try:
        return known_language(str(langcodes.find(written, language="en")))
    except LookupError:
        return None
