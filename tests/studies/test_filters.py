import inspect
import re
from datetime import UTC, date, datetime

import numpy as np
import polars as pl
import pytest

import tagsense
from tagsense import TagsenseError
from tagsense.graph.graph import Graph
from tagsense.graph.subgraph import Subgraph
from tagsense.studies.filters import read_aliases
from tests import corpus


def ids(analysis):
    return analysis.graph.posts.scan().select("id").collect().to_series().to_list()


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"since": "2026-03", "until": "2026-04"}, pl.col("created_at").dt.month().is_in([3, 4])),
        (
            {"since": date(2026, 2, 3), "until": "2026-02-03"},
            pl.col("created_at").dt.date() == date(2026, 2, 3),
        ),
        ({"until": "2026"}, pl.col("created_at").is_not_null()),
        ({"until": "2026-01-02T14:00+03:00"}, pl.col("created_at") <= datetime(2026, 1, 2, 11, tzinfo=UTC)),
        ({"where": "Author=@user03"}, pl.col("author") == "User03"),
        (
            {"where": {"author": ["user01", "user02"], "language": "en-GB"}},
            pl.col("author").is_in(["User01", "User02"]),
        ),
        (
            {"where": ["shift=LATE", "author!=user01"]},
            (pl.col("shift") == "late") & (pl.col("author") != "User01"),
        ),
    ],
)
def test_which_posts_are_chosen(year, posts, options, wanted):
    assert ids(year.filter(**options)) == posts.filter(wanted)["id"].to_list()


def test_a_table_joined_by_author_and_a_second_filter(year, posts, parties):
    chosen = year.filter(authors=parties).filter(where="party=blue").filter(since="2026-12")
    wanted = posts.filter(pl.col("author") >= "User10", pl.col("created_at").dt.month() == 12)
    assert ids(chosen) == wanted["id"].to_list()
    assert chosen.graph.filter == "party=blue; since 2026-12"


@pytest.mark.slow
def test_the_counts_are_those_of_the_chosen_posts_analysed_alone(tiny_kb):
    posts = pl.DataFrame({"text": corpus.POSTS, "author": list("abcabcabca")})
    options = {"kb": tiny_kb, "linker": "tagme", "lang": "en", "posts_per_tag": 2}
    analyses = [tagsense.analyze(each, **options) for each in (posts, posts.filter(pl.col("author") != "b"))]
    part, alone = analyses[0].filter(where="author!=b").graph, analyses[1].graph
    assert part.hashtags["hashtag", "posts", "authors"].equals(alone.hashtags["hashtag", "posts", "authors"])
    used = {"word": part.words["posts"].to_numpy() > 0, "entity": part.entities["posts"].to_numpy() > 0}
    for name in ("tag_post", "tag_tag", "tag_word", "tag_entity", "post_word", "post_entity"):
        counts = getattr(part, name).toarray()[:, used.get(name.split("_")[1], slice(None))]
        assert np.array_equal(counts, getattr(alone, name).toarray()), name
    words = [each.shard_words(each.posts.shards[0]) for each in (part, alone)]
    assert np.array_equal(words[0].offsets, words[1].offsets)
    assert (
        words[0].vocabulary.gather(words[0].word).to_list()
        == words[1].vocabulary.gather(words[1].word).to_list()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "shift=noon"}, r"no post has shift=noon\. .*early \(\d+\), late \(\d+\)"),
        ({"where": "party=Red"}, "no column 'party'. They have author, lang, site, shift"),
        ({"where": ["shift=late", "author=user02"]}, "no post matches shift=late, author=user02"),
        ({"since": "2027"}, "The posts run from 2026-01-01 to 2026-12-26"),
        ({"since": "01/02/2026"}, "takes a date such as"),
        ({"since": "2026-05", "until": "2026-04"}, "is after"),
        ({"where": "shift"}, "COLUMN=VALUE"),
        ({"authors": pl.DataFrame({"author": ["nobody"], "party": ["x"]})}, "names none of"),
        (
            {"authors": pl.DataFrame({"author": ["user01", "@User01"], "party": ["x", "y"]})},
            "two different rows",
        ),
    ],
)
def test_a_bad_filter_names_its_cause(year, options, message):
    with pytest.raises(TagsenseError, match=message):
        year.filter(**options)


def test_undated_posts_are_reported(year, caplog):
    year.filter(since="2026")
    assert caplog.messages == ["Left out 1 post with no date."]


def test_aliases_merge_counts_and_count_a_post_once(year):
    merged = year.filter(aliases=[("#COVID19", "#covid_19"), ("pandemic", "covid19")])
    assert merged.hashtags.filter(hashtag="pandemic")["posts", "authors"].row(0) == (10, 9)
    assert not {"covid19", "covid_19"} & set(merged.hashtags["hashtag"])
    assert merged.trends("#covid_19", period="year")["hashtag", "posts"].rows() == [("pandemic", 10)]


def test_alias_tables():
    assert read_aliases([("a", "b"), ("b", "c"), (None, "d"), ("e", "E")]) == {"b": "a", "c": "a"}
    with pytest.raises(TagsenseError, match="circle"):
        read_aliases([("a", "b"), ("b", "a")])
    with pytest.raises(TagsenseError, match="both #a and #c"):
        read_aliases([("a", "b"), ("c", "b")])


def test_a_filtered_analysis_cannot_be_changed_and_says_what_it_lacks(year):
    autumn = year.filter(since="2026-09")
    with pytest.raises(TagsenseError, match="cannot be changed"):
        autumn.add(["#new"])
    with pytest.raises(TagsenseError, match=r"#red is in none of the posts chosen \(since 2026-09\)"):
        autumn.quotes("#red")


def test_all_that_a_graph_reads_by_post_or_hashtag_is_restricted():
    sources = {name: inspect.getsource(it.func) for name, it in vars(Graph).items() if hasattr(it, "func")}
    stored = {name for name, source in sources.items() if "self.files" in source and name[0] != "_"}
    assert "tag_word" in stored
    assert stored <= set(vars(Subgraph))


@pytest.mark.slow
def test_analyze_chooses_the_same_posts_and_add_keeps_to_its_filter(year, posts, parties, cli, tmp_path):
    options = {"since": "2026-02", "where": ["party=Red", "lang=en"], "authors": parties}
    analysis = tagsense.analyze(posts.head(400), tmp_path / "red", kb="posts", **options)
    assert ids(analysis.add(posts)) == ids(year.filter(**options))
    assert analysis.trends("#red", by="party")["group"].unique().to_list() == ["Red"]
    methods = cli("info", tmp_path / "red", "--methods", "--until", "2026-06").out
    assert "(since 2026-02, party=Red, lang=en; until 2026-06)" in methods
    with pytest.raises(TagsenseError, match=r"no post has shift=noon\. .*early"):
        tagsense.analyze(posts, tmp_path / "none", where="shift=noon")
    assert not (tmp_path / "none").exists()


def test_the_methods_paragraph_counts_what_could_not_be_read(tmp_path):
    (tmp_path / "posts.jsonl").write_text('{"text": "one #a"}\n{"text": \n{"text": "two #a"}\n', "utf-8")
    text = tagsense.analyze(tmp_path / "posts.jsonl").methods()
    assert "While reading, lines that could not be read: 1. " in text
    assert "posts.jsonl" not in text


def test_the_methods_paragraph(year):
    text = year.methods()
    assert text.startswith("The corpus holds 860 posts by 20 authors, dated from 2026-01-01 to 2026-12-26")
    assert "For 1 post there is no usable date." in text
    assert f"tagsense {tagsense.__version__}" in text
    body, references = text.split("References")
    cited = set(re.findall(r"(\w+)(?: et al\.| and [A-Z]\w+)? (\d{4})[;)]", body))
    assert cited == set(re.findall(r"^(\w+), .*?\((\d{4})\)", references, re.MULTILINE))


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_question_is_answered_from_the_chosen_posts(example, tmp_path):
    spring, autumn = example.filter(until="2026-08"), example.filter(since="2026-10")
    assert (spring.explain("#apple").posts, autumn.explain("#apple").posts) == (6, 7)
    assert "iphone" in spring.related("#apple", 5)["hashtag"]
    assert "harvest" in autumn.related("#apple", 5)["hashtag"]
    assert [each.classify(tags="#apple")["topic"].item() for each in (spring, autumn)] == [
        "technology",
        "food",
    ]
    assert autumn.classify(posts=True, encoder="static")["id"].to_list() == ids(autumn)
    assert len(autumn.cluster()) == len(autumn.define()) == len(autumn.hashtags) < len(example.hashtags)
    for measure in ("exp-cos-entity", "topk-pairs", "cos-ppr", "cos-text"):
        assert autumn.related("#vegan", measure=measure)["score"].is_between(0, 1).all()
    assert autumn.suggest("Pressing cider in the orchard")["hashtag"][0] in ("apple", "harvest")
    (rows,) = autumn.export(tmp_path / "posts.csv", "posts")
    assert set(pl.read_csv(rows, infer_schema=False)["id"]) <= set(ids(autumn))
    assert "since 2026-10" in autumn.summary()
    assert autumn.report(tmp_path / "autumn.html").stat().st_size
