"""The archives that sites send their users, and Instaloader's folders: which of their files hold posts."""

import re
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from tagsense.posts.dates import DateReader
from tagsense.tables.batches import Batch, Skipped
from tagsense.tables.formats import file_batches
from tagsense.tables.reading import text_of
from tagsense.tables.sources import Source
from tagsense.text.escapes import unescape

NOTES_FILE = "note-tweet.js"

_MENTIONS = r"^(?:@\w+ )*"
_X_POSTS = r"(?:data/)?(?:community-|note-)?tweets?(?:-part\d+)?\.js"
_INSTALOADER = r"(\d{4}-\d\d-\d\d)_(\d\d)-(\d\d)-(\d\d)_UTC"
# For each archive, its files of posts, and a file that shows it to be one. The rest is private or no post.
_ARCHIVES = {
    _X_POSTS: r"\w[\w-]*(?<!tweets)\.js",
    r"outbox\.json": r"actor\.json|likes\.json",
    r"(?:your_instagram_activity/)?(?:content|media)/(?:posts_\d+|reels)\.json": r".*",
    r"(?:your_facebook_activity/|your_activity_across_facebook/)?posts/your_posts\w*\.json": r".*",
    r"Shares(?:_\d+)?\.csv": r"Connections\.csv|messages\.csv|Profile\.csv",
    _INSTALOADER + r"\.(?:json|json\.xz|txt)": r".*",
}


def posts_files(names: list[str]) -> list[str]:
    """The names, less what an archive holds beside its posts: direct messages, likes, deleted posts."""
    for posts, mark in _ARCHIVES.items():
        found = {name: match[1] for name in names if (match := re.fullmatch(rf"(|.*?/){posts}", name))}
        folders = tuple(set(found.values()))
        others = {name for name in names if name not in found and name.startswith(folders)}
        marks = {name for name in others if re.search(rf"(?:^|/)(?:{mark})$", name)}
        # A lone script beside tweets.js is no post, but the user's own tables there are.
        is_whole = posts != _X_POSTS or any(
            re.search(r"(?:account|manifest|direct-messages|like)\.js$", it) for it in marks
        )
        names = [name for name in names if name not in (others if marks and is_whole else marks)]
    return names


def without_copies(sources: list[Source]) -> list[Source]:
    """Instaloader writes each caption twice: in the post's JSON, and in a text file."""
    names = {source.name for source in sources}
    return [
        source
        for source in sources
        if not re.search(_INSTALOADER + r"\.txt$", source.name)
        or names.isdisjoint(source.name[:-3] + end for end in ("json", "json.xz"))
    ]


def caption_batches(source: Source, encoding: str | None) -> list[Batch]:
    """Instaloader's text file is one post, named after its time. Empty for any other file."""
    if not (time := re.search(_INSTALOADER + r"\.txt$", source.name)):
        return []
    post = {
        "text": text_of(source, encoding).strip(),
        "date": "{} {}:{}:{}".format(*time.groups()),
        "platform": "instagram",
    }
    return [Batch(pl.DataFrame([post]), source.name, lambda _: 1)]


def with_notes(paths: list[Path]) -> list[Path]:
    """The paths, and the notes that lie beside an X archive's tweets.js."""
    notes = {path.with_name(NOTES_FILE) for path in paths if re.fullmatch(_X_POSTS, path.name)}
    return paths + sorted(filter(Path.is_file, notes.difference(paths)))


def read_notes(sources: Iterable[Source], skipped: Skipped) -> pl.DataFrame | None:
    """An X archive cuts long posts, and keeps them whole in a file of notes, without their ids."""
    time, whole = "noteTweet.createdAt", "noteTweet.core.text"
    parts = [batch.table([time, whole]) for it in sources for batch in file_batches(it, (), None, skipped)]
    if not parts:
        return None
    notes = pl.concat(parts).drop_nulls()
    notes = pl.DataFrame({"time": DateReader().read(notes[time], str), "whole": unescape(notes[whole])})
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
