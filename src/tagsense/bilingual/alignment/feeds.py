"""The posts of twin feeds that can have a translation, in order of time."""

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform, warn
from tagsense.posts.cleaning import SCHEMA
from tagsense.posts.deduplicate import REPOST_LEAD
from tagsense.posts.reader import PostReader, PostsLike, ReadOptions
from tagsense.text.detection import detect_languages
from tagsense.text.languages import word_list_code
from tagsense.text.tokens import tokenize

_SAMPLE = 500  # posts that are enough to tell a feed's language


def read_feeds(
    source: PostsLike,
    target: PostsLike | None,
    languages: tuple[str, str],
    options: ReadOptions,
    keep_replies: bool,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Two feeds, or the two languages of one."""
    if target is None:
        return _split(_read(source, "the feed", options, keep_replies), languages)
    first, second = (
        _read(feed, f"the {lang} feed", options, keep_replies)
        for feed, lang in zip((source, target), languages, strict=True)
    )
    if (_main_language(second, languages), _main_language(first, languages)) == languages:
        raise TagsenseError(
            f"the feeds are in {languages[1]} and {languages[0]}: swap the feeds, or the languages"
        )
    if first["text"].equals(second["text"]):
        raise TagsenseError("the two feeds are the same: give a feed once to have it split by language")
    return first, second


def _read(feed: PostsLike, name: str, options: ReadOptions, keep_replies: bool) -> pl.DataFrame:
    posts = pl.concat([pl.DataFrame(schema=SCHEMA), *PostReader(feed, options)])
    if posts["created_at"].null_count() == posts.height:
        raise TagsenseError(
            f"{name} has no dated post, and pairing needs dates: name theirs with `date_column=`"
        )
    if undated := posts.filter(pl.col("created_at").is_null(), pl.col("text") != "").height:
        warn(f"{name}: left out {undated:,} posts that have no date")
    reasons = {
        "empty posts": pl.col("text").str.strip_chars() == "",
        "repeats": ~pl.struct("id", "text").is_first_distinct(),
        "reposts": pl.col("repost_of").is_not_null() | pl.col("text").str.contains(REPOST_LEAD),
        "replies": pl.lit(False) if keep_replies else _is_reply(posts),
    }
    posts, counts = posts.drop_nulls("created_at"), []
    for reason, unwanted in reasons.items():
        kept = posts.filter(~unwanted)
        if kept.height < posts.height:
            counts.append(f"{reason} {posts.height - kept.height:,}")
        posts = kept
    if counts:
        inform(f"{name}, left out: {', '.join(counts)}")
    if posts.is_empty():
        raise TagsenseError(f"{name} has no post left to pair")
    # Posts of one timestamp keep their order, which most exports write backwards.
    if posts["created_at"][0] > posts["created_at"][-1]:
        posts = posts.reverse()
    return posts.sort("created_at", maintain_order=True)


def _is_reply(posts: pl.DataFrame) -> pl.Expr:
    """A reply to someone else. A reply to one of the feed's own posts is part of a thread."""
    if posts["reply_to"].null_count() == posts.height:
        return pl.col("text").str.contains(r"^@\w")
    return ~pl.col("reply_to").is_in(posts["id"].implode()).fill_null(True)


def _main_language(posts: pl.DataFrame, languages: tuple[str, str]) -> str | None:
    sample = posts["text"].gather_every(posts.height // _SAMPLE + 1)
    return detect_languages(tokenize(sample), languages).drop_nulls().mode().sort().first()  # type: ignore[return-value]


def _split(posts: pl.DataFrame, languages: tuple[str, str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """By their words or, for a language without a word list, by the export's own column.

    A site's label comes second because it is often just the account's setting.
    """
    stated = posts["lang"]
    if all(map(word_list_code, languages)):
        spoken = detect_languages(tokenize(posts["text"]), languages).fill_null(stated)
    elif stated.null_count() < posts.height:
        spoken = stated
    else:
        unlisted = " or ".join(lang for lang in languages if not word_list_code(lang))
        raise TagsenseError(f"cannot recognise {unlisted}: give the posts a `lang` column, or give two feeds")
    first, second = (posts.filter(spoken == lang) for lang in languages)
    for lang, feed in zip(languages, (first, second), strict=True):
        if feed.is_empty():
            raise TagsenseError(f"the feed has no post in {lang}: give its twin as a second file")
    if neither := posts.height - first.height - second.height:
        inform(f"the feed: left out {neither:,} posts that are in neither language, or have no words")
    return first, second
