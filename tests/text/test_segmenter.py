from concurrent.futures import ThreadPoolExecutor
from unicodedata import normalize

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsense.base.errors import TagsenseError
from tagsense.text.segmentation import segmenter as module
from tagsense.text.segmentation.segmenter import Segmenter, segment

anything = st.text(max_size=40) | st.text("aAeEnNtT019_ '-é\u0301ß東\u200d😀\uffff#", max_size=40)


@pytest.mark.parametrize(
    "words",
    [
        "NASA Moon Landing",
        "throwback thursday",
        "black lives matter",
        "Raise A Reader Day",
        "Health for All",
        "LeBron James",
        "YouTube",
        "iPhone 15 Pro",
        "4th of july",
        "MAGA 2020",
        "2009",
        "therapist",
        "The Rapist",
        "don't stop",
        "co - op",
        "東京 olympics",
        "👩🏽‍🚀 go",
        "ｇｏｏｄ ｍｏｒｎｉｎｇ",
    ],
)
def test_english(words):
    assert segment("#" + words.replace(" ", "")) == words.split()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("fr", "fête de l été"),
        ("fr", normalize("NFD", "fête de l été")),
        ("fr", "fete de l ete"),
        ("fr-CA", "nouvelle écosse"),
        ("fr", "droits de l' homme"),
        ("ru", "день победы"),
        ("de", "fuer dich"),
        ("de", "große straße"),
        ("tr", "İSTANBUL SÖZLEŞMESİ"),
        ("sr", "добро јутро"),
        ("hi", "जय हिंद"),
        ("zh", "武汉 加油"),
        ("zh", "台灣 電影"),
        ("ja", "東京 オリンピック"),
        ("th", "น้ำท่วม Bangkok Now 2024"),
        ("cy", "NASA Moon"),
        ("cy", "dyddgwyldewi"),
    ],
)
def test_other_languages(lang, words):
    assert segment(words.replace(" ", ""), lang) == words.split()


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        "quedate en casa",
        "fête de l été",
        "день победы",
        "слава україні",
        "يوم المعلم",
        "जय हिंद",
        "今日 の ごはん",
        "武汉 加油",
        "น้ำท่วม now",
        "taco tuesday",
    ],
)
def test_without_a_language_one_is_chosen(words):
    tag = words.replace(" ", "")
    assert segment(tag) == Segmenter().n_best(tag, 1)[0].words == words.split()
    assert Segmenter().segment_many(["nbafinals", "", tag, "x"])[2].to_list() == words.split()


def test_bad_arguments_are_refused():
    with pytest.raises(TagsenseError, match="'xx' is not a language code"):
        segment("#nbafinals", lang="xx")
    with pytest.raises(TagsenseError, match="list of texts"):
        Segmenter().segment_many("#nbafinals")


@pytest.mark.parametrize(
    ("tag", "words"),
    [("", []), ("#", []), ("__", []), ("@_green__apple_", ["green", "apple"]), ("＃a", ["a"])],
)
def test_signs_and_underscores_are_dropped(tag, words):
    assert segment(tag) == words


@given(st.lists(anything, max_size=6))
def test_pieces_rejoin_and_do_not_depend_on_the_batch(tags):
    segmenter = Segmenter()
    found = segmenter.segment_many(tags).to_list()
    assert found == [segmenter.segment(tag) for tag in tags]
    assert ["".join(words) for words in found] == [tag.lstrip("#＃@＠").replace("_", "") for tag in tags]
    assert all(all(words) for words in found)


@given(anything)
def test_the_n_best_are_distinct_ranked_splits(tag):
    splits = Segmenter().n_best(tag, 20)
    scores = [split.score for split in splits]
    assert {"".join(split.words) for split in splits} == {"".join(segment(tag))}
    assert len({tuple(split.words) for split in splits}) == len(splits)
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) == pytest.approx(1)


def test_n_best():
    splits = Segmenter().n_best("#therapist", 2)
    assert [split.words for split in splits] == [["therapist"], ["the", "rapist"]]
    assert len(Segmenter().n_best("abc", 10)) == 4
    with pytest.raises(TagsenseError, match="from 1 to 1000"):
        Segmenter().n_best("abc", 0)


@pytest.mark.parametrize("unit", ["a", "7", "a7", "\u0301", "_", "#x", "aB", "東", "goodmorning"])
def test_long_runs(unit):
    tag = "ab" + unit * (100_000 // len(unit)) + "cd"
    assert "".join(segment(tag)) == tag.replace("_", "")


def test_a_search_that_would_fill_the_memory_is_refused():
    with pytest.raises(TagsenseError, match="40,000 letters is too long"):
        Segmenter().n_best("a" * 40_000, 1000)


def test_a_long_sentence_is_read_to_its_end():
    words = ["the", "quick", "brown", "fox", "jumps", "over", "the", "lazy", "dog"] * 50
    assert segment("".join(words)) == words


def test_threads_and_batches_change_nothing(monkeypatch):
    monkeypatch.setattr(module, "SMALL_BATCH", 7)
    segmenter = Segmenter()
    tags, words = ["#nbafinals", None, "GoodMorning"] * 30, [["nba", "finals"], [], ["Good", "Morning"]] * 30
    with ThreadPoolExecutor(4) as pool:
        assert [found.to_list() for found in pool.map(segmenter.segment_many, [tags] * 8)] == [words] * 8


def test_no_tags():
    found = Segmenter(names=lambda phrases: np.ones(len(phrases))).segment_many([])
    assert (len(found), found.dtype) == (0, pl.List(pl.String))


def corpus(lang="en", **counts):
    schema = {"spelling": pl.String, "count": pl.UInt32}
    return Segmenter(lang, spellings=pl.DataFrame(list(counts.items()), schema, orient="row"))


def test_a_corpus_lends_its_capitals_to_other_spellings():
    assert segment("zorquib") == ["zorquib"]
    found = corpus(ZorQuib=2, zorquib=9, ZorqUib=1).segment_many(["zorquib", "ZORQUIB", "zorq_uib"])
    assert found.to_list() == [["zor", "quib"], ["ZOR", "QUIB"], ["zorq", "uib"]]
    assert corpus("cy", dydd_gwyl=1).segment("dyddgwyl") == ["dydd", "gwyl"]


def test_a_corpus_never_cuts_a_number():
    assert corpus(season_20_21=5).segment("season2021") == ["season", "2021"]


def test_a_rare_spelling_does_not_decide():
    assert corpus(TheRapist=1, therapist=99).segment("therapist") == ["therapist"]
    assert corpus().segment("therapist") == ["therapist"]


def test_a_corpus_teaches_words():
    assert segment("vexmoosnews") != ["vexmoos", "news"]
    taught = corpus(VexmoosLive=1, VexmoosDay=1, GoVexmoos=1)
    assert taught.segment("vexmoosnews") == ["vexmoos", "news"]


def test_a_name_decides_a_close_choice():
    first, second = (split.words for split in Segmenter().n_best("rockstar", 2))
    named = Segmenter(names=lambda phrases: (phrases == " ".join(second)).to_numpy().astype(float))
    assert segment("rockstar") == first
    assert named.segment("rockstar") == named.n_best("rockstar", 1)[0].words == second
    assert named.segment_many(["goodmorning", "rockstar"]).to_list() == [["good", "morning"], second]


@pytest.mark.parametrize("given", [None, float("nan"), ["#a", "#b"]])
def test_what_is_no_string_is_pointed_to_segment_many(given):
    with pytest.raises(TagsenseError, match="segment_many"):
        Segmenter("en").segment(given)
