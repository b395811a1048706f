import json

import polars as pl
import pytest

from tagsense.base.errors import TagsenseError
from tagsense.posts.stats import stats

POSTS = [
    "#Health: test for #radon today. #health #StanleyCup",  # 9 tokens; its second #health is no new use
    "The bridge is open https://example.org/a",  # 5
    "We love the #stanleycup and the #qzxv2027 show",  # 8
    "#Health",  # 1
]


def test_tables_1_and_2():
    found = stats(POSTS)
    assert found.usage == {
        "posts": 4,
        "tokens": 23,
        "hashtags": 6,
        "hashtag_types": 4,
        "hashtags_per_post": 1.5,
        "percent_of_tokens": 26.09,
        "posts_with_hashtag": 3,
        "hapaxes": 2,
        "zipf_slope": -0.57,
    }
    assert found.layout == {
        "percent_with_prologue": 25.0,
        "percent_with_epilogue": 75.0,
        "percent_with_both": 25.0,
        "percent_tags_in_prologue": 16.67,
        "percent_tags_inline": 50.0,
        "percent_tags_in_epilogue": 33.33,
        "percent_tags_outside_text": 50.0,
    }


def test_figures_2_and_3():
    found = stats(POSTS)
    assert found.tags_per_post.rows() == [(0, 1, 25.0), (1, 1, 25.0), (2, 1, 25.0), (3, 1, 25.0)]
    assert found.frequencies.rows() == [(1, 2, 2, 4), (2, 2, 4, 2)]
    assert found.hashtags.rows()[:2] == [("health", 2), ("stanleycup", 2)]


def test_tables_3_and_4_with_a_vocabulary(tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("Health 120\nstanley 3\ncup 40\nqzxv 1\n", encoding="utf-8")
    assert stats(POSTS, vocabulary=words).vocabulary == {
        "percent_oov": 66.67,
        "percent_oov_types": 75.0,
        "percent_oov_segmented": 16.67,
        "percent_oov_types_segmented": 25.0,
    }


def test_each_tag_is_looked_up_in_the_language_of_its_posts():
    posts = ["We wish you all a happy #WorldOceansDay", "Nous vous souhaitons un bon #déménagement"] * 3
    found = stats(posts)
    assert found.languages.rows() == [("en", 3, 50.0), ("fr", 3, 50.0)]
    assert (found.vocabulary["percent_oov"], found.vocabulary["percent_oov_segmented"]) == (50.0, 0.0)
    assert stats(posts, lang="en").vocabulary["percent_oov"] == 100.0


def test_a_language_without_a_word_list_has_no_rate(caplog):
    assert stats(["Bore da #Cymru"], lang="cy").vocabulary["percent_oov"] is None
    assert "`vocabulary=`" in caplog.text


def test_repeats_count_once_unless_kept():
    posts = pl.DataFrame({"id": ["1", "1", "2"], "text": ["#a", "#a", "#a"]})
    assert (stats(posts).usage["posts"], stats(posts, keep_repeats=True).usage["posts"]) == (2, 3)


def test_batches_add_up():
    found = stats(POSTS * 15_000)
    assert (found.usage["hashtags"], found.usage["hashtag_types"]) == (90_000, 4)
    assert found.layout == stats(POSTS).layout


def test_no_hashtags_and_no_posts():
    found = stats(["plain words", ""])
    assert (found.usage["hashtags"], found.layout["percent_tags_inline"], found.frequencies.height) == (
        0,
        None,
        0,
    )
    with pytest.raises(TagsenseError, match="no post"):
        stats([])


def test_command(cli, tmp_path):
    posts = tmp_path / "posts.csv"
    pl.DataFrame({"text": POSTS}).write_csv(posts)
    assert "hashtag types       4" in cli("stats", posts).out
    rows = [json.loads(line) for line in cli("stats", posts, "--format", "jsonl").out.splitlines()]
    assert rows[0] == {"table": "usage", **stats(POSTS).usage}
    assert cli("stats", posts, "-o", tmp_path / "stats.csv").status == 0
    assert pl.read_csv(tmp_path / "stats.csv").filter(table="frequencies")["types"].to_list() == [2, 2]
