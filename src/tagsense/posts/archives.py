"""The archives that X and Mastodon send their users: which of their files hold posts."""

import re
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from tagsense.posts.dates import DateReader
from tagsense.posts.markup import unescape
from tagsense.tables.batches import pluck
from tagsense.tables.formats import file_batches
from tagsense.tables.skipped import Skipped
from tagsense.tables.sources import Source

NOTES_FILE = "note-tweet.js"

_MENTIONS = r"^(?:@\w+ )*"
_POSTS_FILE = re.compile(r"(?:^|/)(?:(?:community-|note-)?tweets?(?:-part\d+)?\.js|outbox\.json)$")
_ARCHIVE_FILE = re.compile(
    r"(?:^|/)(?:account\.js|manifest\.js|direct-messages\.js|like\.js|actor\.json|likes\.json)$"
)


def posts_files(names: list[str]) -> list[str]:
    """The names, less what an archive holds beside its posts: direct messages, likes, deleted posts."""
    posts = list(filter(_POSTS_FILE.search, names))
    folders = tuple({name[: name.rfind("/") + 1].removesuffix("data/") for name in posts})
    if any(map(_ARCHIVE_FILE.search, names)):
        return [name for name in names if _POSTS_FILE.search(name) or not name.startswith(folders)]
    return [name for name in names if _POSTS_FILE.search(name) or not (posts and name.endswith(".js"))]


def with_notes(paths: Iterable[str | Path]) -> list[Path]:
    """The paths, and the notes that lie beside an X archive's tweets.js."""
    named = list(map(Path, paths))
    notes = {path.with_name(NOTES_FILE) for path in named if _POSTS_FILE.search(path.name)}
    return named + sorted(filter(Path.is_file, notes.difference(named)))


def read_notes(sources: Iterable[Source], skipped: Skipped) -> pl.DataFrame | None:
    """An X archive cuts long posts, and keeps them whole in a file of notes, without their ids."""
    paths = {"time": ("noteTweet", "createdAt"), "whole": ("noteTweet", "core", "text")}
    batches = (batch for source in sources for batch in file_batches(source, (), None, skipped))
    if not (parts := [pluck(batch.load(paths.values()), (), paths) for batch in batches]):
        return None
    notes = pl.concat(parts).drop_nulls()
    notes = pl.DataFrame([DateReader().read(notes["time"], str).alias("time"), unescape(notes["whole"])])
    return notes.with_columns(opening=_opening(pl.col("whole"))).drop_nulls().sort("time")


def with_whole_texts(posts: pl.DataFrame, notes: pl.DataFrame) -> pl.DataFrame:
    """Replace a cut text by the note that opens alike and was written at the same moment."""
    text = pl.col("text")
    cut = posts.with_row_index().filter(text.str.contains("…"), pl.col("created_at").is_not_null())
    cut = cut.select("index", "text", time="created_at", opening=_opening(text)).sort("time")
    cut = cut.join_asof(
        notes, on="time", by="opening", strategy="nearest", tolerance="1m", check_sortedness=False
    )
    # A note lacks the mentions that a reply starts with.
    whole = text.str.extract(_MENTIONS, 0) + pl.col("whole").str.replace(_MENTIONS, "")
    cut = cut.select("index", text=whole).drop_nulls()
    return posts.with_columns(posts["text"].clone().scatter(cut["index"], cut["text"]))


def _opening(text: pl.Expr) -> pl.Expr:
    return text.str.replace(_MENTIONS, "").str.head(20)
