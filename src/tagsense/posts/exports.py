"""Where each known site and tool keeps a post's fields.

A field lists paths, or expressions over them, and takes the first that is not null. A field that a row leaves
out, or whose paths a file lacks, is chosen by `columns`. The records may sit anywhere in an envelope.
"""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl
from polars import col

from tagsense.text.sites import Site

Field = tuple[str | pl.Expr, ...]


@dataclass(frozen=True, eq=False)
class Lookup:
    """A `value` of the item, in one of the envelope's `lists`, whose id equals the post's `key`."""

    key: pl.Expr
    lists: tuple[str, ...]
    value: Field


@dataclass(frozen=True, eq=False)
class Export:
    """A format. It is recognised by having every one of `marks`; `|` separates alternatives."""

    name: str
    marks: tuple[str, ...] = ()
    on: Site | None = None
    markup: Literal["unknown", "entities", "html", "none"] = "unknown"
    lookups: dict[str, Lookup] = field(default_factory=dict)
    own_columns: tuple[str, ...] = ()  # that say nothing beyond the fields, and are not kept

    text: Field = ()
    id: Field = ()
    date: Field = ()
    author: Field = ()
    lang: Field = ()
    url: Field = ()
    site: Field = ()
    site_tags: Field = ()
    repost_of: Field = ()
    repost: Field = ()  # true for a repost, whose original need not be named
    reply_to: Field = ()
    restricted: Field = ()  # true for a post that not everyone may see
    direct: Field = ()  # true for a direct message
    edited: Field = ()  # when this version replaced an earlier one with the same id
    withdraws: Field = ()  # the ids, between spaces, of the posts or accounts that this record deletes


def _under(prefixes: tuple[str, ...], *paths: str) -> tuple[str, ...]:
    return tuple(prefix + path for prefix in prefixes for path in paths)


def _filled(*paths: str | pl.Expr) -> Field:
    """The first that is not empty. Without any, the record is a post with no text."""
    return (*((col(it) if isinstance(it, str) else it).replace("", None) for it in paths), pl.lit(""))


def _is(value: str, *paths: str) -> Field:
    return (pl.any_horizontal(col(path).str.to_lowercase() == value for path in paths),)


def _on_x(*ids: str) -> Field:
    return ("https://x.com/i/status/" + pl.coalesce(ids).str.extract(r"^\d+$", 0),)


def _earlier_versions(id: str, *histories: str) -> Field:
    """X gives each edit a new id, and lists them all in order."""
    versions = pl.coalesce(col(it).list.join(" ") if it.endswith("[]") else col(it) for it in histories)
    versions = " " + versions.str.replace_all(r"\D+", " ") + " "
    at = versions.str.find(" " + col(id) + " ", literal=True)
    return (pl.when(at.is_not_null()).then(versions.str.head(at)),)


def _referenced(kind: str, *paths: str) -> tuple[pl.Expr, ...]:
    """Values of the post that an X v2 post retweets or replies to."""
    values = []
    for posts in ("referenced_tweets[].", "referenced_posts[]."):
        matches = col(posts + "type").list.eval(pl.element() == kind)
        index = pl.when(matches.list.any()).then(matches.list.arg_max())
        values += [col(posts + path).list.get(index, null_on_oob=True) for path in paths]
    return tuple(values)


def _bluesky(name: str, marks: tuple[str, ...], record: str, uri: pl.Expr, **fields: Field) -> Export:
    tags = [col(record + it).fill_null([]) for it in ("facets[].features[].tag", "tags[]")]
    labels = col(record.removesuffix("record.") + "author.labels[].val")
    return Export(
        name,
        marks,
        "bluesky",
        "none",
        text=(pl.when(uri.str.contains("/app.bsky.feed.post/", literal=True)).then(record + "text"),),
        id=(uri,),
        date=(record + "createdAt",),
        lang=(col(record + "langs[]").list.first(),),
        url=(uri.str.replace(r"^at://([^/]+)/[^/]+/", "https://bsky.app/profile/${1}/post/"),),
        reply_to=(record + "reply.parent.uri",),
        site_tags=(pl.concat_list(tags),),
        restricted=(labels.list.contains("!no-unauthenticated"),),
        **fields,  # type: ignore[arg-type]
    )


def _jetstream(name: str, event: str, account: str) -> Export:
    did = pl.coalesce("did", event + "did")
    uri = pl.format("at://{}/{}/{}", did, event + "collection", event + "rkey")
    operation = col(event + "operation")
    is_deleted = (operation == "delete") & (col(event + "collection") == "app.bsky.feed.post")
    is_gone = pl.coalesce(account + "status", event + "status") == "deleted"
    return _bluesky(
        name,
        (f"did|{event}did", f"{event}rkey|{account}active|{event}active"),
        event + "record.",
        uri,
        author=(did,),
        edited=(pl.when(operation == "update").then(pl.coalesce("time_us", event + "time", pl.lit("0"))),),
        withdraws=(pl.when(is_deleted).then(uri).when(is_gone).then("at://" + did),),
    )


_V2_TEXT = ("note_tweet.text", "note_post.text", "full_text", "text")
_V2_MARKS = (
    "edit_history_tweet_ids[]|referenced_tweets[].id|referenced_posts[].id|public_metrics.retweet_count"
)
_WEB = ("", "tweet.")  # a post with limited visibility is wrapped
_WEB_REPOST = _under(_under(_WEB, "legacy.retweeted_status_result.result."), *_WEB)
_WEB_USER = _under(_WEB, "core.user_results.result.")
_WEB_TEXT = ("note_tweet.note_tweet_results.result.text", "legacy.full_text")
_AUDIENCE = pl.concat_list(col("to[]").fill_null([]), col("cc[]").fill_null([])).list.join(" ")
_SERVER_AND_NAME = r"^https?://([^/]+)/(?:@|users/)([^/]+).*"

EXPORTS = (
    Export(
        "tagsense's own table",
        ("id", "created_at", "author", "text", "lang", "repost_of", "reply_to", "hashtags|hashtags[]"),
        markup="none",
        own_columns=("hashtags", "hashtags[]", "public", "site"),
        text=("text",),
        id=("id",),
        date=("created_at",),
        author=("author",),
        url=("url",),
    ),
    Export(
        "X API v1.1",
        ("text|full_text", "id_str|retweeted_status.id|extended_tweet.full_text"),
        "x",
        "entities",
        text=_under(("retweeted_status.", ""), "extended_tweet.full_text", "full_text", "text"),
        id=("id_str", "id"),
        url=_on_x("id_str", "id"),
        repost_of=("retweeted_status.id_str", "retweeted_status.id"),
        reply_to=("in_reply_to_status_id_str", "in_reply_to_status_id"),
        restricted=_is("true", "user.protected", "retweeted_status.user.protected"),
        withdraws=_earlier_versions(
            "id_str",
            "edit_history.edit_tweet_ids[]",
            *_under(("edit_info.initial.", "edit_info.edit.editControlInitial."), "editTweetIds[]"),
        ),
    ),
    Export(
        "X's deletion notices",
        ("delete.status.id_str",),
        "x",
        text=("text",),
        withdraws=("delete.status.id_str",),
    ),
    Export(
        "twarc-csv",
        ("text", "referenced_tweets.retweeted.id"),
        "x",
        text=_V2_TEXT,
        id=("id",),
        url=_on_x("id"),
        repost_of=("referenced_tweets.retweeted.id",),
        reply_to=("referenced_tweets.replied_to.id",),
        withdraws=_earlier_versions("id", "edit_history_tweet_ids"),
    ),
    Export(
        "X API v2",
        (
            "text",
            f"{_V2_MARKS}|note_tweet.text|note_post.text|../includes.users[].username|../meta.result_count",
        ),
        "x",
        "entities",
        text=(*_referenced("retweeted", *_V2_TEXT), "included_text", *_V2_TEXT),
        id=("id",),
        author=("author.username", "included_author", "author_id"),
        url=_on_x("id"),
        repost_of=_referenced("retweeted", "id"),
        reply_to=_referenced("replied_to", "id"),
        restricted=_is("true", "author.protected", "included_protected"),
        withdraws=_earlier_versions("id", "edit_history_tweet_ids[]", "edit_history_post_ids[]"),
        lookups={
            "included_text": Lookup(
                pl.coalesce(_referenced("retweeted", "id")),
                ("includes.tweets[]", "includes.posts[]"),
                _V2_TEXT,
            ),
            "included_author": Lookup(col("author_id"), ("includes.users[]",), ("username",)),
            "included_protected": Lookup(col("author_id"), ("includes.users[]",), ("protected",)),
        },
    ),
    Export(
        "X's web app",
        ("legacy.full_text|tweet.legacy.full_text",),
        "x",
        "entities",
        text=_under((*_WEB_REPOST, *_WEB), *_WEB_TEXT),
        id=_under(_WEB, "rest_id", "legacy.id_str"),
        date=_under(_WEB, "legacy.created_at"),
        author=_under(_WEB_USER, "core.screen_name", "legacy.screen_name"),
        lang=_under(_WEB, "legacy.lang"),
        url=_on_x(*_under(_WEB, "rest_id", "legacy.id_str")),
        repost_of=_under(_WEB_REPOST, "rest_id"),
        reply_to=_under(_WEB, "legacy.in_reply_to_status_id_str"),
        restricted=_is("true", *_under(_WEB_USER, "legacy.protected", "privacy.protected")),
    ),
    Export(
        "snscrape",
        ("rawContent|renderedContent", "conversationId|retweetedTweet|inReplyToTweetId"),
        "x",
        "entities",
        text=(*_under(("retweetedTweet.", ""), "rawContent", "content"), "renderedContent"),
        repost_of=("retweetedTweet.id",),
        reply_to=("inReplyToTweetId",),
    ),
    Export(
        "twint",
        ("tweet", "conversation_id", "date", "time", "timezone"),
        "x",
        text=("tweet",),
        # Its created_at names the zone by an abbreviation, and those are not unique.
        date=(
            pl.concat_str(
                "date",
                "time",
                col("timezone").str.extract(r"^[+-]\d{4}$", 0),
                separator=" ",
                ignore_nulls=True,
            ),
        ),
    ),
    Export(
        "NodeXL",
        ("Vertex 1", "Vertex 2"),
        id=("Imported ID",),
        author=("Vertex 1",),
        date=("Tweet Date (UTC)", "Relationship Date (UTC)"),
    ),
    Export(
        "Mastodon statuses",
        ("content", "account.acct|spoiler_text"),
        "mastodon",
        "html",
        text=("reblog.content", "content"),
        id=("id",),
        url=("reblog.url", "url"),
        site_tags=("reblog.tags[].name", "tags[].name"),
        repost_of=("reblog.id",),
        reply_to=("in_reply_to_id",),
        restricted=(pl.any_horizontal(col("visibility") != "public", col("reblog.visibility") != "public"),),
        direct=_is("direct", "visibility"),
        edited=("edited_at",),
    ),
    Export(
        "a Mastodon outbox",
        ("actor", "object.content"),
        "mastodon",
        "html",
        text=("object.content",),
        id=("object.id",),
        date=("object.published",),
        # Newer servers number their accounts, and only a post's link has the name.
        author=(
            *(
                pl.when(col(it).str.contains(_SERVER_AND_NAME)).then(
                    col(it).str.replace(_SERVER_AND_NAME, "${2}@${1}")
                )
                for it in ("actor", "object.url")
            ),
            col("actor").str.replace(r"^https?://([^/]+).*/([^/]+)$", "${2}@${1}"),
        ),
        url=("object.url",),
        reply_to=("object.inReplyTo",),
        restricted=((_AUDIENCE != "") & ~col("to[]").list.join(" ").fill_null("").str.contains("Public"),),
        direct=((_AUDIENCE != "") & ~_AUDIENCE.str.contains("Public|/followers"),),
        edited=("object.updated",),
    ),
    _bluesky(
        "a Bluesky feed",
        ("post.uri", "post.record.text"),
        "post.record.",
        col("post.uri"),
        author=("post.author.handle",),
        repost_of=(pl.when(col("reason.$type").str.ends_with("#reasonRepost")).then("post.uri"),),
    ),
    _bluesky("Bluesky posts", ("uri", "record.text"), "record.", col("uri"), author=("author.handle",)),
    _bluesky(
        "Bluesky records",
        ("uri", "value.text"),
        "value.",
        col("uri"),
        author=(col("uri").str.extract("^at://([^/]+)"),),
    ),
    _jetstream("Jetstream", "commit.", "account."),
    _jetstream("Jetstream v2", "payload.", "payload.account."),
    Export("Threads' API", ("text", "is_quote_post|media_product_type"), "threads"),
    Export(
        "Instagram posts",
        ("pk|shortcode", "caption.text|taken_at|taken_at_timestamp|edge_media_to_caption.edges[].node.text"),
        "instagram",
        "none",
        text=(
            pl.when(pl.coalesce("pk", "shortcode").is_not_null()).then(
                pl.coalesce(
                    _filled(
                        "caption.text", col("edge_media_to_caption.edges[].node.text").list.first(), "caption"
                    )
                )
            ),
        ),
        id=("id", "pk"),
        date=("taken_at", "taken_at_timestamp", "date"),
        author=("user.username", "owner.username", "iphone_struct.user.username", "owner.id"),
        url=("https://www.instagram.com/p/" + pl.coalesce("shortcode", "code"),),
        restricted=_is("true", "user.is_private", "owner.is_private"),
    ),
    Export(
        "Instagram's download",
        ("media[].uri", "media[].creation_timestamp"),
        "instagram",
        "none",
        text=_filled("title", col("media[].title").list.first()),
        id=(col("media[].uri").list.first(),),
        date=("creation_timestamp", col("media[].creation_timestamp").list.first()),
    ),
    Export("a table of Instagram posts", ("shortcode|ownerUsername",), "instagram"),
    Export(
        "Facebook's download",
        ("timestamp", "data[].post"),
        "facebook",
        "none",
        text=_filled(col("data[].post").list.drop_nulls().list.first()),
    ),
    Export(
        "TikTok posts",
        ("desc", "createTime"),
        "tiktok",
        "none",
        text=("desc",),
        date=("createTime",),
        author=("author.uniqueId", "author"),
    ),
    Export("a table of TikTok posts", ("video_description|aweme_id|diggCount|video_diggcount",), "tiktok"),
    Export("YouTube's API", ("etag", "snippet.publishedAt|snippet.topLevelComment.id"), "youtube"),
    Export("a table from YouTube", ("channelTitle|authorChannelId|authorDisplayName",), "youtube"),
    Export(
        "LinkedIn's download",
        ("ShareLink", "ShareCommentary"),
        "linkedin",
        "none",
        # It quotes each line of a post once more.
        text=(col("ShareCommentary").str.replace_all(r'"\r?\n"', "\n"),),
    ),
    Export("VK's API", ("text", "date", "owner_id", "from_id|post_type"), "vk"),
    Export(
        "Telegram's export",
        ("type", "date", "text|text[]|text[].text", "from_id|actor_id|text_entities[].type"),
        "telegram",
        "none",
        text=(pl.when(col("type") != "service").then(col("text").fill_null("")),),
        date=("date_unixtime", "date"),
        author=("from", "from_id"),
        restricted=(~col("../type").str.starts_with("public_"),),
        edited=("edited_unixtime", "edited"),
    ),
    Export(
        "Meltwater",
        ("Hit Sentence", "Opening Text|Headline"),
        text=_filled("Hit Sentence", "Opening Text", "Headline")[:-1],
    ),
)
