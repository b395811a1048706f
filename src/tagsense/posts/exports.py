"""Where each site and tool keeps a post's fields.

A field lists paths or expressions over them, and takes the first that is not null. The records may
sit inside an envelope (`feed[]`, `orderedItems[]`, `tweet`, Zeeschuimer's `data`): that is found.
"""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl
from polars import col

Value = str | pl.Expr
Field = tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Lookup:
    """A `value` of the item, in one of the envelope's `lists`, whose id equals the post's `key`."""

    key: pl.Expr
    lists: tuple[str, ...]
    value: Field


@dataclass(frozen=True, eq=False)
class Export:
    """A format. It is recognised by having every one of `marks`; `|` separates alternatives."""

    marks: tuple[str, ...]
    text: Field
    id: Field = ()
    created_at: Field = ()
    author: Field = ()
    lang: Field = ()
    repost_of: Field = ()
    reply_to: Field = ()
    site_tags: Field = ()
    url: Field = ("url",)
    public: Field = ()
    private: Field = ()  # true for a direct message
    deletes: Field = ()  # the id of a post that this record withdraws
    markup: Literal["entities", "html", "none"] = "entities"
    lookups: dict[str, Lookup] = field(default_factory=dict)


def _under(prefixes: tuple[str, ...], *paths: str) -> tuple[str, ...]:
    return tuple(prefix + path for prefix in prefixes for path in paths)


def _referenced(kind: str, *paths: str) -> tuple[pl.Expr, ...]:
    """Values of the post that an X v2 post retweets or replies to."""
    values = []
    for posts in ("referenced_tweets[].", "referenced_posts[]."):
        matches = col(posts + "type").list.eval(pl.element() == kind)
        index = pl.when(matches.list.any()).then(matches.list.arg_max())
        values += [col(posts + path).list.get(index, null_on_oob=True) for path in paths]
    return tuple(values)


def _bluesky(marks: tuple[str, ...], record: str, **fields: Field) -> Export:
    tags = [record + "facets[].features[].tag", record + "tags[]"]
    faceted = col(tags[0]).list.eval(pl.element().explode())
    return Export(
        marks=marks,
        text=(col(record + "text"),),
        created_at=(*fields.pop("created_at", ()), record + "createdAt"),
        lang=(col(record + "langs[]").list.first(),),
        reply_to=(record + "reply.parent.uri",),
        site_tags=(pl.concat_list(faceted.fill_null([]), col(tags[1]).fill_null([])),),
        markup="none",
        **fields,  # type: ignore[arg-type]
    )


def _jetstream(event: str) -> Export:
    did = pl.coalesce("did", event + "did")
    uri = pl.format("at://{}/{}/{}", did, event + "collection", event + "rkey")
    deletes = pl.when(col(event + "operation") == "delete").then(uri)
    marks = (f"did|{event}did", f"{event}rkey")
    return _bluesky(marks, event + "record.", id=(uri,), author=(did,), deletes=(deletes,))


_V2_TEXT = ("note_tweet.text", "note_post.text", "full_text", "text")
_V2_MARKS = "author_id|edit_history_tweet_ids[]|referenced_tweets[].id|referenced_posts[].id"
_WEB_REPOST = ("legacy.retweeted_status_result.result.", "legacy.retweeted_status_result.result.tweet.")
_NOTE = "note_tweet.note_tweet_results.result.text"
_AUDIENCE = pl.concat_list(col("to[]").fill_null([]), col("cc[]").fill_null([])).list.join(" ")

EXPORTS = {
    "tagsense": Export(
        marks=("id", "created_at", "author", "text", "lang", "repost_of", "reply_to", "hashtags|hashtags[]"),
        text=("text",),
        repost_of=("repost_of",),
        reply_to=("reply_to",),
        site_tags=(col("hashtags").str.split(" "), "hashtags[]"),
        markup="none",
    ),
    "X v1.1 and the X archive": Export(
        marks=("text|full_text", "id_str|retweeted_status.id|extended_tweet.full_text"),
        text=_under(("retweeted_status.", ""), "extended_tweet.full_text", "full_text", "text"),
        id=("id_str",),
        repost_of=("retweeted_status.id_str", "retweeted_status.id"),
        reply_to=("in_reply_to_status_id_str", "in_reply_to_status_id"),
    ),
    "twarc-csv": Export(
        marks=("text", "referenced_tweets.retweeted.id"),
        text=(pl.coalesce(_V2_TEXT).str.replace_many([r"\n", r"\r"], ["\n", "\r"]),),
        repost_of=("referenced_tweets.retweeted.id",),
        reply_to=("referenced_tweets.replied_to.id",),
    ),
    "X v2": Export(
        marks=("text", f"{_V2_MARKS}|note_tweet.text|note_post.text"),
        text=(*_referenced("retweeted", *_V2_TEXT), "included_text", *_V2_TEXT),
        author=("author.username", "included_author"),
        repost_of=_referenced("retweeted", "id"),
        reply_to=_referenced("replied_to", "id"),
        lookups={
            "included_text": Lookup(
                pl.coalesce(_referenced("retweeted", "id")),
                ("includes.tweets[]", "includes.posts[]"),
                _V2_TEXT,
            ),
            "included_author": Lookup(col("author_id"), ("includes.users[]",), ("username",)),
        },
    ),
    "X's web app, by Zeeschuimer": Export(
        marks=("legacy.full_text",),
        text=_under((*_WEB_REPOST, ""), _NOTE, "legacy.full_text"),
        id=("rest_id", "legacy.id_str"),
        created_at=("legacy.created_at",),
        author=_under(("core.user_results.result.",), "core.screen_name", "legacy.screen_name"),
        lang=("legacy.lang",),
        repost_of=_under(_WEB_REPOST, "rest_id"),
        reply_to=("legacy.in_reply_to_status_id_str",),
    ),
    "snscrape": Export(
        marks=("rawContent|renderedContent",),
        text=(*_under(("retweetedTweet.", ""), "rawContent", "content"), "renderedContent"),
        repost_of=("retweetedTweet.id",),
        reply_to=("inReplyToTweetId",),
    ),
    "twint": Export(
        marks=("tweet", "conversation_id", "date", "time", "timezone"),
        text=("tweet",),
        # Its created_at names the zone by an abbreviation, and those are not unique.
        created_at=(pl.format("{} {} {}", "date", "time", col("timezone").str.extract(r"^([+-]\d{4})$")),),
        repost_of=("retweet_id",),
    ),
    "Mastodon statuses": Export(
        marks=("content", "account.acct|spoiler_text"),
        text=("reblog.content", "content"),
        repost_of=("reblog.id",),
        reply_to=("in_reply_to_id",),
        private=(col("visibility") == "direct",),
        public=(col("visibility") == "public",),
        markup="html",
    ),
    "Mastodon outbox": Export(
        marks=("actor", "object.content"),
        text=("object.content",),
        id=("object.id",),
        created_at=("object.published",),
        author=(col("actor").str.replace(r"^https?://([^/]+)/users/([^/]+)$", "${2}@${1}"),),
        reply_to=("object.inReplyTo",),
        private=((_AUDIENCE != "") & ~_AUDIENCE.str.contains("Public|/followers"),),
        markup="html",
    ),
    "Bluesky feed": _bluesky(
        ("post.uri", "post.record.text"),
        "post.record.",
        id=("post.uri",),
        author=("post.author.handle",),
        repost_of=(pl.when(col("reason.$type").str.ends_with("#reasonRepost")).then("post.uri"),),
    ),
    "Bluesky post views": _bluesky(("uri", "record.text"), "record.", id=("uri",), author=("author.handle",)),
    "Bluesky records": _bluesky(
        ("uri", "value.text"), "value.", id=("uri",), author=(col("uri").str.extract("^at://([^/]+)"),)
    ),
    "Jetstream v2": _jetstream("payload."),
    "Jetstream": _jetstream("commit."),
    "Instagram and Threads, by Zeeschuimer": Export(
        marks=("pk", "taken_at"),
        text=("caption.text", pl.when(col("pk").is_not_null()).then(pl.lit(""))),
        created_at=("taken_at",),
        author=("user.username", "owner.username"),
        markup="none",
    ),
    "TikTok, by Zeeschuimer": Export(
        marks=("desc", "createTime"),
        text=("desc",),
        created_at=("createTime",),
        author=("author.uniqueId",),
        lang=("textLanguage",),
        markup="none",
    ),
}
