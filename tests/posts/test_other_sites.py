"""Tables and JSON of tools that have no row in the table of formats, and text as they damage it."""

import json
import logging
import lzma
from datetime import UTC, datetime

import polars as pl
import pytest

from tagsense.base.errors import TagsenseError
from tagsense.posts.deduplicate import Deduplicator
from tagsense.posts.reader import PostReader, ReadOptions, read_posts
from tagsense.text.escapes import repair_encoding, undo_escapes
from tagsense.text.normalize import key, keys

NOON = datetime(2027, 3, 14, 12, tzinfo=UTC)
EPOCH = int(NOON.timestamp())
MAIN = "id created_at author text"


@pytest.mark.parametrize(
    "content",
    [
        # A parent's id, the time of scraping, an account's number and its biography.
        "post_id,cid,timestamp,pubDate,user_id,nickName,user bio,Inhalt\n"
        "9,1,2027-04-01 09:00,2027-03-14 12:00,5,ana,I like #plants a lot,sown #a\n"
        "9,2,2027-04-01 09:00,2027-03-14 12:00,6,bo,Me #too,frost\n",
        "Post ID;Date (GMT+2);Sender Screen Name;Hit Words\n1;14.03.2027 14:00;ana;sown #a\n2;;bo;a frost\n",
        f"id,date,date_epoch,from,snippet,rawText\n1,2027-03-14 15:00,{EPOCH},ana,sown #a,sown #a\n",
        "id,day,time,timezone,user,text\n1,2027-03-14,13:00,Europe/Paris,https://example.org/@ana,sown #a\n",
        "微博id,发布时间,用户昵称,正文\n1,2027年3月14日 下午12:00,ana,sown #a\n",
        "id,Post Created,Page Name,Page Description,Message\n1,2027-03-14 09:00:00 BRT,ana,Us #p,sown #a\n",
    ],
)
def test_columns_are_chosen_by_name_and_value(read, content):
    assert read("a.csv", content, MAIN)[0] == ("1", NOON, "ana", "sown #a")


@pytest.mark.parametrize(
    "document",
    [
        {
            "error": {"message": "all went well"},
            "data": {"clips": [{"id": 1, "create_time": EPOCH, "username": "ana", "caption": "sown #a"}]},
        },
        {"username": "ana", "posts": [{"id": 1, "taken": EPOCH, "text": ["sown ", {"text": "#a"}]}]},
        {
            "edges": [
                {
                    "node": {
                        "id": "1",
                        "published": EPOCH,
                        "owner": {"id": "7", "handle": "ana", "created_at": 1_000_000_000},
                        "body": {"runs": [{"text": "sown "}, {"text": "#a"}]},
                        "comments": [{"text": "so very #nice", "date": EPOCH}, {"text": "yes #indeed"}],
                    }
                }
            ]
        },
        {"items": {"1": {"created": EPOCH, "authorMeta": {"name": "ana"}, "desc": "sown #a"}}},
    ],
)
def test_posts_are_found_in_nested_json(read, document):
    assert read("a.json", json.dumps(document), MAIN) == [("1", NOON, "ana", "sown #a")]


def test_a_table_without_a_header_and_one_whose_header_is_short(read):
    content = "170000000001,2027-03-14 12:00,ana,sown #a\n170000000002,2027-03-14 12:00,bo,a frost\n"
    assert read("a.csv", content, MAIN)[0] == ("170000000001", NOON, "ana", "sown #a")
    with pytest.raises(TagsenseError, match="line 2: the row has 3 cells and the header 2"):
        read("a.csv", "id,text\n1,a,b\n2,c,d\n")


def test_the_run_says_what_it_used_and_an_empty_column_is_an_error(save, caplog):
    caplog.set_level(logging.INFO, "tagsense")
    path = save("a.csv", "Tweet,who\nsown #a,x\n")
    read_posts(path)
    assert caplog.messages == [
        f"Read {path} as a table, with text from 'Tweet', no id, no date, no author; hashtags as on x."
    ]
    with pytest.raises(TagsenseError, match=r"no post with text in .*b.csv.*text from 'text'"):
        read_posts([path, save("b.csv", "id,text\n1,\n2,\n")])


def test_keywords_are_laid_over_options():
    frame = pl.DataFrame({"text": ["#a"], "other": ["#b#c"]})
    posts = read_posts(frame, ReadOptions(site="instagram"), text_column="other")
    assert posts.select("hashtags", "original_text").rows() == [(["b", "c"], "#a")]


@pytest.mark.parametrize(
    ("content", "site", "hashtags"),
    [
        ("text\n#早餐##咖啡#好喝\n去看#马拉松#，好\n", "weibo", [["早餐", "咖啡"], ["马拉松"]]),
        ("text\nwalk #sun#sea\nloaf#bake #a#b\n", "instagram", [["sun", "sea"], ["bake", "a", "b"]]),
        ("text\nC#で書く #a#b\n", "x", [[]]),
        ("text\n#a#b https://t.co/x\n#c#d #e\n", "x", [[], ["e"]]),
        ("text,url\n#a🌹,https://www.tiktok.com/@b/video/1\n", "tiktok", [["a🌹"]]),
        # The file's own list counts where the text is cut, or follows another rule.
        (
            "text,hashtags\nsown #gard… https://t.co/x,\"['garden', 'b']\"\n#a,a c\n",
            "x",
            [["garden", "b"], ["a"]],
        ),
        ('id,text,tags\nat://d/app.bsky.feed.post/1,#co-op,"co-op,b"\n', "bluesky", [["co-op", "b"]]),
        ("text,tags\nno sign here,my code\n", "x", [[]]),
    ],
)
def test_the_site_and_its_hashtags(read, content, site, hashtags):
    assert read("a.csv", content, "site hashtags") == [(site, tags) for tags in hashtags]


def test_a_list_that_is_sometimes_empty_is_not_taken_for_a_text(read):
    tags = [[], [{"text": "a"}, {"text": "b"}]]
    posts = [{"text": "#a #b…", "entities": {"hashtags": listed}} for listed in tags]
    assert read("a.jsonl", posts, "hashtags") == [["a", "b"]] * 2


def test_turkish_capitals_and_emoji_selectors_give_one_key():
    tags = ["#İstanbul", "ISTANBUL", "#kadın", "KADIN", "#❤️"]
    assert keys(pl.Series(tags)).to_list() == list(map(key, tags)) == ["istanbul"] * 2 + ["kadin"] * 2 + ["❤"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"b'caf\xc3\xa9\n#l\'eau \\n'", "café\n#l'eau \\n"),
        (r"a\n\n#b \u00e9\ud83c\udf39 <U+0001F339>", "a\n\n#b é🌹 🌹"),
        (r"C:\new\rules", r"C:\new\rules"),
        ("print \\n\nfor a new line", "print \\n\nfor a new line"),
        ('<a href="x">#a</a><br>1 &lt; 2', "#a\n1 < 2"),
        ("1 <b 2> 3", "1 <b 2> 3"),
        ("#cafÃ© ðŸŒ¹ itâ€™s", "#café 🌹 it’s"),
        ("« NÃO » à l’été…", "« NÃO » à l’été…"),
    ],
)
def test_text_as_it_was_meant(written, meant):
    assert repair_encoding(undo_escapes(pl.Series([written]))).item() == meant


def test_a_mark_or_western_letters_decide_the_encoding(read):
    for encoding in ("utf-16", "utf-32", "cp1252"):
        assert read("a.csv", "id\ttext\n1\tdéjà l’été…\n".encode(encoding)) == ["déjà l’été…"]
    for text, encoding in (("zażółć gęślą", "cp1250"), ("kadın işçi", "cp1254"), ("春天来了", "gbk")):
        with pytest.raises(TagsenseError, match="encoding="):
            read("a.csv", f"text\n{text}\n".encode(encoding))


@pytest.mark.parametrize(
    ("content", "kept"),
    [
        ("id,author,text\n1,ana,hi #a\n2,bo,RT @ana hi #a\n3,cy,RT @ana: hi #a\n4,bo,hi #a\n", ["1", "4"]),
        ("id,type,text\n1,Retweet,hi #a\n2,Tweet,hi #a\n3,Retweet,hi #a\n4,Tweet,hi #a\n", ["1", "4"]),
        ("ID,to,Tweet,Imported ID\n3,a,hi #a,7\n4,b,hi #a,7\n5,c,yo #a,8\n", ["7", "8"]),
        ("post_id,username,text\n900000001,ana,hi #a\n900000001,bo,hi #a\n", ["1", "2"]),
        ("id,username,text\n1.7E+18,ana,hi #a\n1.7E+18,bo,hi #a\n", ["1", "2"]),
    ],
)
def test_each_post_counts_once_and_no_two_fold(save, content, kept):
    assert Deduplicator().keep_first(next(iter(PostReader(save("a.csv", content)))))["id"].to_list() == kept


def test_the_last_version_wins(read):
    history = {"edit_history_tweet_ids": ["1", "2"]}
    assert read(
        "a.jsonl", [{"id": "1", "text": "fxed"} | history, {"id": "2", "text": "fixed"} | history]
    ) == ["fixed"]
    assert read("a.jsonl", [{"id": "1", "text": "only one collected"} | history]) == ["only one collected"]
    notice = {"delete": {"status": {"id_str": "1"}}}
    assert read("a.jsonl", [{"id_str": "1", "text": "a"}, {"id_str": "2", "text": "b"}, notice]) == ["b"]
    content = "id,date,user,text,edited_at\n1,2027-01-01,a,new,2027-01-02\n1,2027-01-01,a,old,\n"
    assert read("a.csv", content) == ["new"]


def test_what_not_everyone_may_see_is_marked(read):
    statuses = [
        {"id": str(at), "content": "<p>a</p>", "spoiler_text": "", "visibility": visibility}
        for at, visibility in enumerate(["public", "unlisted", "private"])
    ]
    assert read("a.jsonl", statuses, "public") == [True, False, False]
    assert read("a.jsonl", [{"id_str": "1", "text": "a", "user": {"protected": True}}], "public") == [False]
    assert read("a.csv", "text,Visibility\na,MEMBER_NETWORK\nb,CONNECTIONS_ONLY\n", "public") == [True, False]


def test_telegram_joins_pieces_and_uses_the_epoch(read):
    message = {"id": 1, "type": "message", "date": "2027-03-14T15:00:00", "date_unixtime": str(EPOCH)}
    message |= {"from": "Club", "from_id": "channel100", "text": ["sown ", {"type": "hashtag", "text": "#a"}]}
    chat = {"type": "private_group", "messages": [message | {"type": "service"}, message]}
    assert read("result.json", json.dumps(chat), MAIN + " public") == [("1", NOON, "Club", "sown #a", False)]


def test_downloads_give_their_posts_and_no_messages(save, tmp_path):
    photo = {"uri": "a.jpg", "creation_timestamp": EPOCH, "title": ""}
    save("ig/content/posts_1.json", json.dumps([{"media": [photo, photo], "title": "#cafÃ©"}]))
    save("ig/messages/inbox/bo/message_1.json", json.dumps({"messages": [{"content": "a secret"}]}))
    assert read_posts(tmp_path / "ig").select("created_at", "text").rows() == [(NOON, "#café")]

    save("in/Shares.csv", 'Date,ShareLink,ShareCommentary\n2027-03-14,https://a.example/1,"sown""\n""#a"\n')
    save("in/messages.csv", "CONTENT\na secret\n")
    assert read_posts(tmp_path / "in")["text"].to_list() == ["sown\n#a"]

    node = {"id": "1", "shortcode": "A", "edge_media_to_caption": {"edges": [{"node": {"text": "a\n#b"}}]}}
    save("il/2027-03-13_12-00-00_UTC.json.xz", lzma.compress(json.dumps({"node": node}).encode()))
    save("il/2027-03-13_12-00-00_UTC.txt", "a\n#b\n")
    save("il/2027-03-14_12-00-00_UTC.txt", "c\n#d\n")
    assert read_posts(tmp_path / "il").select("created_at", "text").rows() == [
        (None, "a\n#b"),
        (NOON, "c\n#d"),
    ]


def test_other_columns_are_kept_but_only_the_counts_of_a_deep_object(save, cli):
    files = [save("a.csv", "text,party,site\na,007,north\n")]
    tweet = {"id_str": "1", "text": "b", "truncated": False, "favorite_count": 4, "user": {"verified": True}}
    files.append(save("b.jsonl", [tweet]))
    rows = pl.read_csv(cli("posts", *files, "--format", "csv").out.encode(), infer_schema=False)
    assert rows[:, 11:].to_dicts() == [
        {"party": "007", "original_site": "north", "favorite_count": None},
        {"party": None, "original_site": None, "favorite_count": "4"},
    ]


@pytest.mark.parametrize(
    "sheet",
    [
        "Identifiant;Date de publication;Heure;Nom du compte;Texte\n7;14/03/2027;12h00;ana;semé #a\n",
        "Beitrags-ID;Abgerufen am;Veröffentlicht am;Verfasser;Beitragstext\n"
        "7;01.04.2027;14.03.2027 12:00 Uhr;ana;gesät #a\n",
        "Date (GMT);Instagram Id;Instagram Post ID;Account;Message\n2027-03-14 12:00;5;7;ana;sown #a\n",
        "Bericht-ID;Datum;Tijd;Auteur;Bericht\n7;14-03-2027;12:00;ana;gezaaid #a\n",
        "ID post;Data;Autore;Testo\n7;14/03/2027 12.00;ana;seminato #a\n",
    ],
)
def test_columns_named_in_a_language_or_after_a_site(read, sheet):
    assert read("a.csv", sheet, "id created_at author") == [("7", NOON, "ana")]


def test_vk_and_threads_are_not_taken_for_other_sites(read):
    wall = {"id": 7, "type": "post", "date": EPOCH, "from_id": -5, "owner_id": -5, "text": "#дача#сад🌹"}
    assert read("a.jsonl", [wall], "site hashtags") == [("vk", ["дача", "сад"])]
    texts = "text\n[club5|Сад] #дача#сад🌹\n#дача#сад#лук\n"
    assert read("a.csv", texts, "hashtags") == [["дача", "сад"], ["дача", "сад", "лук"]]
    thread = {"id": "7", "shortcode": "A", "text": "sown #a", "is_quote_post": False}
    assert read("b.jsonl", [thread], "site") == ["threads"]


def test_a_column_that_only_marks_posts_is_not_named_as_their_text(save, caplog):
    caplog.set_level(logging.INFO, "tagsense")
    record = {"text": "sown #a", "createdAt": "2027-03-14T12:00:00Z"}
    commit = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "a1", "record": record}
    read_posts(save("a.jsonl", json.dumps({"did": "did:plc:a", "kind": "commit", "commit": commit})))
    assert "text from 'commit.record.text'" in caplog.text
