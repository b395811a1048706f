"""Invented look-alikes of what each site and tool writes."""

import json
import zipfile
from datetime import UTC, datetime

import pytest

from tagsense.posts.reader import DELETED, NO_POST, PRIVATE, PostReader, read_posts

NOON = datetime(2027, 1, 1, 12, tzinfo=UTC)
ISO = "2027-01-01T12:00:00.000Z"
X_TIME = "Fri Jan 01 12:00:00 +0000 2027"
ALL = "id created_at author text lang repost_of reply_to hashtags"
PUBLIC = "https://www.w3.org/ns/activitystreams#Public"


def skipped(path):
    reader = PostReader(path)
    list(reader)
    return reader.skipped.counts


def test_x_v1_takes_the_original_in_full(read):
    original = {"id_str": "7", "text": "go #cl…", "extended_tweet": {"full_text": "go #climate &amp; #cop"}}
    retweet = {
        "id": 1355191242137743400,
        "id_str": "1355191242137743365",
        "created_at": X_TIME,
        "user": {"name": "Bo B.", "screen_name": "bo"},
        "text": "RT @a: go #clim…",
        "lang": "en",
        "retweeted_status": original,
    }
    assert read("a.jsonl", [retweet], ALL) == [
        ("1355191242137743365", NOON, "bo", "go #climate & #cop", "en", "7", None, ["climate", "cop"])
    ]
    assert read("a.jsonl", [retweet], text_column="text") == ["go #climate & #cop"]


def test_a_long_post_that_is_rare_is_still_whole(read):
    tweets = [{"id_str": str(number), "text": "short"} for number in range(1000)]
    tweets[777] |= {"extended_tweet": {"full_text": "long"}}
    assert read("a.jsonl", tweets)[776:779] == ["short", "long", "short"]


def test_stream_notices_are_counted(save):
    path = save("a.jsonl", [{"limit": {"track": 5}}, {"id_str": "1", "text": "a"}, {"message": "slow"}])
    assert read_posts(path)["text"].to_list() == ["a"]
    assert skipped(path) == {NO_POST: 2}


@pytest.mark.parametrize("noun", ["tweet", "post"])
@pytest.mark.parametrize("shape", ["page", "stream", "flattened"])
def test_x_v2(read, noun, shape):
    original = {"id": "7", "text": "go #cl…", f"note_{noun}": {"text": "go #climate &gt; all"}}
    links = [{"type": "quoted", "id": "5"}, {"type": "retweeted", "id": "7"}]
    post = {
        "id": "9",
        "author_id": "3",
        "created_at": ISO,
        "text": "RT @a: go #c…",
        f"referenced_{noun}s": links,
    }
    includes = {f"{noun}s": [{"id": "5", "text": "no"}, original], "users": [{"id": "3", "username": "bo"}]}
    record = {
        "page": {"data": [post], "includes": includes},
        "stream": {"data": post, "includes": includes},
        "flattened": post
        | {"author": {"username": "bo"}, f"referenced_{noun}s": [links[0], links[1] | original]},
    }[shape]
    assert read("a.jsonl", [record], ALL) == [
        ("9", NOON, "bo", "go #climate > all", None, "7", None, ["climate"])
    ]


def test_pages_and_flattened_posts_in_one_file(read):
    post = {"id": "1", "edit_history_tweet_ids": ["1"], "text": "a"}
    assert sorted(
        read("a.jsonl", [{"data": [post]}, post | {"text": "b"}, {"errors": [{"title": "x"}]}])
    ) == ["a", "b"]


def test_twarc_csv_spells_out_line_breaks(read):
    content = "id,referenced_tweets.retweeted.id,author_id,text,author.username\n9,7,3,a\\n#b,bo\n"
    assert read("a.csv", content, "author text repost_of hashtags") == [("bo", "a\n#b", "7", ["b"])]


def test_twint_dates_use_the_offset(read):
    content = (
        "id,conversation_id,created_at,date,time,timezone,username,tweet,language,reply_to\n"
        "9,9,2027-01-01 17:30:00 IST,2027-01-01,17:30:00,+0530,bo,a #b,und,[]\n"
    )
    assert read("a.csv", content, ALL) == [("9", NOON, "bo", "a #b", None, None, None, ["b"])]


def test_snscrape(read):
    post = {"id": 1278115358860173313, "date": ISO, "content": "a", "renderedContent": "b"}
    post |= {"user": {"username": "bo"}, "inReplyToTweetId": 1278107055677636609}
    assert read("a.jsonl", [post], "id created_at author text reply_to") == [
        ("1278115358860173313", NOON, "bo", "a", "1278107055677636609")
    ]


@pytest.mark.parametrize("given", ["archive.zip", "archive", "archive/data/tweets.js"])
def test_x_archive_gives_whole_posts_and_nothing_private(save, tmp_path, given):
    def script(name, items):
        save(
            f"archive/data/{name}.js",
            f"window.YTD.{name.replace('-', '_')}.part0 = {json.dumps(items, indent=2)}",
        )

    cut = {"id_str": "1", "created_at": X_TIME, "full_text": "@al A long story of many words… https://t.co/x"}
    script("tweets", [{"tweet": cut}, {"tweet": {"id_str": "2", "full_text": "short"}}])
    script(
        "note-tweet", [{"noteTweet": {"createdAt": ISO, "core": {"text": "A long story of many words #end"}}}]
    )
    script("direct-messages", [{"dmConversation": {"text": "secret"}}])
    script("deleted-tweets", [{"tweet": {"id_str": "3", "full_text": "gone"}}])
    save("archive/assets/terms.txt", "not a post")
    with zipfile.ZipFile(tmp_path / "archive.zip", "w") as archive:
        for path in (tmp_path / "archive").rglob("*"):
            archive.write(path, path.relative_to(tmp_path / "archive"))
    assert read_posts(tmp_path / given)["text"].to_list() == ["@al A long story of many words #end", "short"]


TOOT = (
    '<p>l&#39;eau <a href="https://m.example/tags/ete">#<span>Été</span></a><br>1 &lt;b&gt;</p>'
    '<p><a href="x"><span class="invisible">https://</span><span>example.org/a</span><span>#top</span></a></p>'
)
TOOT_TEXT = "l'eau #Été\n1 <b>\n\nhttps://example.org/a#top"


def test_mastodon_statuses(read):
    boost = {
        "id": "9",
        "created_at": ISO,
        "content": "",
        "account": {"acct": "bo@m.example"},
        "language": "fr",
    }
    boost["reblog"] = {"id": "7", "content": TOOT}
    direct = {"id": "10", "content": "<p>secret</p>", "visibility": "direct"}
    assert read("a.json", json.dumps([boost, direct]), ALL) == [
        ("9", NOON, "bo@m.example", TOOT_TEXT, "fr", "7", None, ["été"])
    ]


def test_mastodon_outbox(read, tmp_path):
    def activity(audience, note):
        return {"actor": "https://m.example/users/bo", "to": [audience], "cc": [], "object": note}

    items = [
        activity(PUBLIC, {"id": "https://m.example/1", "published": ISO, "content": TOOT}),
        activity(PUBLIC, "https://other.example/boosted"),
        activity("https://m.example/users/al", {"id": "https://m.example/2", "content": "secret"}),
    ]
    assert read("outbox.json", json.dumps({"orderedItems": items}), "id created_at author text") == [
        ("https://m.example/1", NOON, "bo@m.example", TOOT_TEXT)
    ]
    assert skipped(tmp_path / "outbox.json") == {NO_POST: 1, PRIVATE: 1}


SKEET = {
    "text": "é #co-op &amp; #plain",
    "createdAt": ISO,
    "langs": ["en-US"],
    "tags": ["Outside"],
    "facets": [
        {"index": {"byteStart": 90, "byteEnd": 99}, "features": [{"tag": "co-op"}]},
        {"features": [{"uri": "https://example.org"}]},
    ],
}
URI = "at://did:plc:bo/app.bsky.feed.post/1"
VIEW = {"uri": URI, "author": {"handle": "did:plc:bo"}, "record": SKEET}
COMMIT = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "1", "record": SKEET}


@pytest.mark.parametrize(
    "record",
    [
        {"feed": [{"post": VIEW}], "cursor": "x"},
        {"posts": [VIEW]},
        VIEW,
        {"records": [{"uri": URI, "value": SKEET}]},
        {"did": "did:plc:bo", "commit": COMMIT},
        {"$type": "message", "payload": COMMIT | {"did": "did:plc:bo"}},
    ],
)
def test_bluesky(read, record):
    assert read("a.json", [record], ALL) == [
        (URI, NOON, "did:plc:bo", SKEET["text"], "en", None, None, ["co-op", "plain", "outside"])
    ]


def test_a_post_deleted_in_a_later_file_is_left_out(save, tmp_path):
    def event(**commit):
        return {"did": "did:plc:bo", "commit": {"collection": "app.bsky.feed.post"} | commit}

    save("1.jsonl", [event(**COMMIT), event(**COMMIT | {"rkey": "2"}), {"did": "x", "account": {"did": "x"}}])
    save(
        "2.jsonl",
        [event(operation="delete", rkey="1"), event(operation="delete", rkey="2", collection="like")],
    )
    assert read_posts(tmp_path)["id"].to_list() == ["at://did:plc:bo/app.bsky.feed.post/2"]
    assert skipped(tmp_path) == {NO_POST: 3, DELETED: 1}


@pytest.mark.parametrize(
    "data",
    [
        {"id": "9", "pk": "8", "taken_at": 1798804800, "user": {"username": "bo"}, "caption": {"text": "#a"}},
        {"id": "9", "createTime": "1798804800", "author": {"uniqueId": "bo"}, "desc": "#a"},
        {
            "rest_id": "9",
            "core": {"user_results": {"result": {"legacy": {"screen_name": "bo"}}}},
            "legacy": {"created_at": X_TIME, "full_text": "…"},
            "note_tweet": {"note_tweet_results": {"result": {"text": "#a"}}},
        },
    ],
)
def test_zeeschuimer(read, data):
    record = {"id": 423, "item_id": "9", "timestamp_collected": 1, "data": data}
    assert read("a.ndjson", [record], "id created_at author text") == [("9", NOON, "bo", "#a")]


@pytest.mark.parametrize(
    ("written", "text", "hashtags"),
    [
        ("l&#x27;eau &amp; #vin", "l'eau & #vin", ["vin"]),
        ("at the lake #sunset…", "at the lake #sunset…", ["sunset"]),
        ("https://example.org/?a=1&region=2;&region;", "https://example.org/?a=1&region=2;&region;", []),
        ("&amp;lt; #B #a #b", "&lt; #B #a #b", ["b", "a"]),
    ],
)
def test_entities(read, written, text, hashtags):
    assert read("a.txt", written, "text hashtags") == [(text, hashtags)]
