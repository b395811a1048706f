import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import tagsense
from tagsense.pipeline import survey
from tests import corpus
from tests.same import assert_same_analysis
from tests.waiting import wait_until

POSTS = tagsense.read_posts(corpus.EXAMPLES / "posts.csv").select("id", "created_at", "author", "text")


def command(*arguments):
    return subprocess.Popen([sys.executable, "-m", "tagsense", *map(str, arguments)], stderr=subprocess.PIPE)


def test_neither_batches_nor_workers_change_the_result(example, monkeypatch):
    monkeypatch.setattr(survey, "SHARD_POSTS", 77)
    analysis = tagsense.analyze(POSTS, workers=3)
    assert len(analysis.graph.posts.shards) == 13
    rows = [990, 77, 76, 500, 77]
    assert analysis.graph.posts.take(rows)["text"].to_list() == POSTS["text"].gather(rows).to_list()
    assert analysis.graph.posts.take([]).is_empty()
    assert_same_analysis(analysis, example)


def test_entities_are_the_phrases_that_people_mark():
    posts = [
        "we met Mira Voss at the fair #market",
        "a talk by Mira Voss today #market",
        "Everyone loves mira voss and @quiet_fox #market",
        "Everyone asks @quiet_fox about Plain Once #talk",
    ]
    analysis = tagsense.analyze(posts)
    entities = analysis.graph.entities
    assert entities.select("title", "url", "from_mention").rows() == [
        ("Mira Voss", None, False),
        ("market", None, False),
        ("quiet fox", None, True),
    ]
    assert analysis.graph.kb.link_probabilities(pl.Series(["mira voss"])) == pytest.approx([2 / 3])


def test_each_tag_is_split_in_the_language_of_its_posts():
    posts = [
        "nous allons tous à la plage avec les enfants #fêtedelété",
        "this is the best day of my life #summerparty",
    ]
    analysis = tagsense.analyze(posts * 3)
    assert analysis.graph.hashtags.select("lang", "words").rows() == [
        ("fr", ["fête", "de", "l", "été"]),
        ("en", ["summer", "party"]),
    ]


def test_the_summary_says_what_was_folded_and_what_is_not_covered(tiny_kb):
    frame = pl.DataFrame({"id": ["1", "1", "2"], "text": ["nous allons tous à la plage #été"] * 3})
    summary = tagsense.analyze(frame, kb=tiny_kb).summary()
    assert summary.startswith("2 posts, 1 hashtag")
    assert "1 repeat" in summary
    assert "does not cover French" in summary


def test_add_counts_as_one_run_does_and_refit_equals_it(example, tmp_path):
    analysis = tagsense.analyze(POSTS[:400], tmp_path / "a")
    analysis.add(POSTS[300:700]).add(POSTS[700:]).add(POSTS[:50])
    assert analysis.graph.manifest.repeats == 150
    assert analysis.hashtags.equals(example.hashtags)
    assert (analysis.graph.tag_tag != example.graph.tag_tag).nnz == 0
    assert (analysis.graph.tag_post != example.graph.tag_post).nnz == 0
    assert_same_analysis(analysis.refit(), example)


def test_with_wikipedia_add_equals_one_run(tiny, tiny_kb):
    frame = pl.DataFrame({"id": [str(row + 1) for row in range(10)], "text": corpus.POSTS})
    analysis = tagsense.analyze(frame[:4], kb=tiny_kb, linker="tagme", lang="en").add(frame[4:])
    assert_same_analysis(analysis, tiny)


def test_add_learns_new_names_without_reading_old_posts(tmp_path):
    analysis = tagsense.analyze(["we saw Old Harbour #sea", "back at Old Harbour #sea"], tmp_path / "a")
    (segment,) = (tmp_path / "a").glob("gen-*/posts/*")
    segment.write_bytes(bytes(segment.stat().st_size))
    analysis.add(["go to Zorbo Point #sea", "fog on Zorbo Point #fog", "leaving Old Harbour #fog"])
    assert (
        dict(analysis.graph.entities.select("title", "posts").rows()).items()
        >= {"Old Harbour": 3, "Zorbo Point": 2}.items()
    )


def test_an_open_reader_outlives_writers(tmp_path):
    writer = tagsense.analyze(POSTS[:500], tmp_path / "a")
    expected, reader = writer.explain("nba"), tagsense.Analysis.open(tmp_path / "a")
    writer.add(POSTS[500:]).refit()
    assert reader.explain("nba") == expected
    assert "lakers" in reader.related("nba", measure="exp-cos-entity")["hashtag"]


@pytest.mark.slow
def test_two_writers_at_once_both_land(tmp_path):
    tagsense.analyze(POSTS[:300], tmp_path / "a")
    POSTS[300:600].write_parquet(tmp_path / "b.parquet")
    POSTS[600:].write_parquet(tmp_path / "c.parquet")
    writers = [command("add", tmp_path / "a", tmp_path / name) for name in ("b.parquet", "c.parquet")]
    assert [(writer.communicate()[1], writer.returncode)[1] for writer in writers] == [0, 0]
    assert sorted(tagsense.Analysis.open(tmp_path / "a").graph.posts.scan().collect()["id"]) == sorted(
        POSTS["id"]
    )


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["posts/*", "tag_word.*", "fused/vectors*"])
def test_a_killed_add_leaves_the_old_analysis_or_the_new(tmp_path, moment):
    tagsense.analyze(POSTS[:300], tmp_path / "a")
    writer = command("add", tmp_path / "a", corpus.EXAMPLES / "posts.csv")
    wait_until(lambda: writer.poll() is not None or any((tmp_path / "a" / "gen-2").glob(moment)))
    writer.kill()
    writer.communicate()
    analysis = tagsense.Analysis.open(tmp_path / "a")
    assert len(analysis.graph.posts) in (300, len(POSTS))
    assert analysis.explain("nba").typical_posts
    assert len(analysis.add(POSTS).graph.posts) == len(POSTS)
    listed = json.loads((tmp_path / "a" / "manifest.json").read_text())["files"]
    assert sys.platform == "win32" or len(
        [path for path in tmp_path.glob("a/gen-*/**/*") if path.is_file()]
    ) == len(listed)


@pytest.mark.parametrize("posts", [["#solo"], ["#a #b", ""], ["😀 #日本", "@x #日本"]])
def test_the_smallest_corpora_work(posts):
    analysis = tagsense.analyze(posts)
    tag = analysis.hashtags["hashtag"][0]
    assert analysis.explain(tag).posts == sum(f"#{tag}" in post for post in posts)
    assert len(analysis.cluster()) == len(analysis.classify()) == len(analysis.hashtags)
    assert np.isfinite(list(analysis.graph_statistics().values())).all()
    for measure in ("cos-ppr", "topk-pairs", "cos-llda", "cos-text"):
        assert tag not in analysis.related(tag, measure=measure)["hashtag"]


def test_an_analysis_kept_among_the_posts_is_not_read_as_posts(tmp_path):
    (tmp_path / "posts.txt").write_text("tea time #tea\nmore tea #tea\n", encoding="utf-8")
    tagsense.analyze(tmp_path, tmp_path / "analysis")
    assert [each.name for each in tagsense.analyze(tmp_path).graph.manifest.inputs] == [
        str(tmp_path / "posts.txt")
    ]


@pytest.mark.parametrize("option", [{"lang": "english"}, {"rho": 2}, {"posts_per_tag": 0}])
def test_senseless_settings_are_refused(option):
    with pytest.raises(tagsense.TagsenseError, match=str(*option.values())):
        tagsense.analyze(["#a"], **option)


def test_overlapping_exports_without_ids_are_not_counted_twice():
    bare = POSTS.drop("id")
    assert len(tagsense.analyze(bare[:100]).add(bare[50:150]).graph.posts) == 150


def test_a_post_of_thousands_of_hashtags_is_refused():
    with pytest.raises(tagsense.TagsenseError, match="has 1,001 hashtags, and the limit is 1,000"):
        tagsense.analyze(["one #a", " ".join(f"#t{number}" for number in range(1001))])


def test_each_posts_words_are_kept_in_order():
    analysis = tagsense.analyze(["Tea, then more tea #HotDrink", "no tag"], lang="en")
    graph = analysis.graph
    words = graph.shard_words(graph.posts.shards[0])
    assert words.vocabulary.gather(words.word).to_list() == [
        "tea",
        "then",
        "more",
        "tea",
        "hot",
        "drink",
        "no",
        "tag",
    ]
    assert graph.words["word"].gather(graph.post_word[[1]].indices).to_list() == ["no", "tag"]
