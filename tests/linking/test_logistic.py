"""The default method, on counts like those of a real Wikipedia."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tagsense
from tagsense.base.errors import TagsenseError
from tagsense.linking import linker as linker_module
from tagsense.linking import logistic
from tagsense.linking.linker import Linker


@pytest.fixture(scope="module")
def kb(make_kb):
    anchors = {
        "good morning": (100, {"Good Morning (song)": 20, "Good Morning (film)": 15}),
        "Barack Obama": (1000, {"Barack Obama": 800}),
        "Obama": (1000, {"Barack Obama": 100}),
        "New York": (1000, {"New York City": 400}),
        "New York Times": (1000, {"The New York Times": 700}),
        "York": (1200, {"York": 100}),
        "Vancouver": (100, {"Vancouver": 70}),
        "Vancouver is": (4, {"Vancouver Island": 2}),
        "Mercury": (500, {"Mercury (element)": 150, "Mercury (planet)": 100}),
        "Venus": (100, {"Venus": 60}),
        "vaccine": (500, {"vaccine": 100}),
        "Justin Trudeau": (100, {"Justin Trudeau": 80}),
        "Pierre Trudeau": (100, {"Pierre Trudeau": 80}),
        "Trudeau": (100, {"Pierre Trudeau": 50}),
        "Michael Jordan": (100, {"Michael Jordan": 80}),
        "Jordan": (100, {"Jordan": 60}),
        "Ada Quill": (100, {"Ada Quill": 80}),
        "Beyoncé": (100, {"Beyoncé": 80}),
        "Москва": (100, {"Москва": 60}),
        "東京": (100, {"東京": 60}),
        "भारत": (100, {"भारत": 60}),
    }
    titles = sorted({title[0].upper() + title[1:] for _, senses in anchors.values() for title in senses})
    in_links = {title: range(500 * row, 500 * row + 500) for row, title in enumerate(titles)}
    in_links |= {
        "Good Morning (song)": range(30),
        "Good Morning (film)": range(30),
        "Vancouver Island": range(50),
    }
    in_links["Venus"] = in_links["Mercury (planet)"]
    return make_kb(anchors, in_links, pages=100_000)


def titles(linker, text):
    return [(annotation.spot, annotation.title) for annotation in linker.link(text)]


@pytest.mark.parametrize("text", ["good morning all", "Good morning, all", "#goodmorning", "#GoodMorning"])
def test_good_morning_is_not_a_song(kb, text):
    assert [title for _, title in titles(Linker(kb, method="tagme"), text)] == ["Good Morning (song)"]
    assert titles(Linker(kb), text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("so barack obama got a vaccine", [("barack obama", "Barack Obama"), ("vaccine", "Vaccine")]),
        ("read the New York Times", [("New York Times", "The New York Times")]),
        ("Vancouver is nice", [("Vancouver", "Vancouver")]),
        ("a drop of Mercury", [("Mercury", "Mercury (element)")]),
        ("look at Mercury and Venus", [("Mercury", "Mercury (planet)"), ("Venus", "Venus")]),
        ("#BarackObama @beyonce", [("BarackObama", "Barack Obama"), ("beyonce", "Beyoncé")]),
        ("Barack #Obama", [("Barack #Obama", "Barack Obama")]),
        ("👩🏽‍🚀 Beyonce\u0301!", [("Beyonce\u0301", "Beyoncé")]),
        ("это МОСКВА", [("МОСКВА", "Москва")]),
        ("明日は東京へ #東京", [("東京", "東京"), ("東京", "東京")]),
        ("मेरा भारत", [("भारत", "भारत")]),
        ("https://example.org/Venus", []),
    ],
)
def test_links(kb, text, expected):
    assert titles(Linker(kb), text) == expected


@pytest.mark.parametrize("text", ["#BrandNew York", "New 🎉 York", "New (York)"])
def test_no_spot_spans_a_break_or_half_a_tag(kb, text):
    assert [spot.spot for spot in Linker(kb).spot(text)] == ["York"]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("Justin Trudeau spoke. Later, Trudeau left.", ("Trudeau", "Justin Trudeau")),
        ("so Pierre Trudeau had a son, Justin Trudeau, and Trudeau won", ("Trudeau", "Justin Trudeau")),
        ("Michael Jordan scored, and so Jordan left", ("Jordan", "Michael Jordan")),
        ("so Ada Quill spoke, and Quill left", ("Quill", "Ada Quill")),
        ("so Ada Quill spoke of a quill, and of Zebedee Quill", ("Ada Quill", "Ada Quill")),
        ("so Justin Trudeau is the son of Pierre Trudeau", ("Pierre Trudeau", "Pierre Trudeau")),
        ("we left New York for a week in York", ("York", "York")),
    ],
)
def test_a_surname_takes_the_person_named_before(kb, text, last):
    assert titles(Linker(kb), text)[-1] == last


def test_a_surname_looks_neither_ahead_nor_into_another_post(kb):
    links = Linker(kb).link_many(["so Trudeau is not Justin Trudeau", "and so Trudeau left"])
    assert links["title"].to_list() == ["Pierre Trudeau", "Justin Trudeau", "Pierre Trudeau"]


def test_link_is_a_linker_for_one_text(kb):
    assert tagsense.link("a drop of Mercury", kb) == Linker(kb).link("a drop of Mercury")


def test_rho_is_the_logistic_of_the_weighted_features(kb):
    linker = Linker(kb)
    linker.weights = {"bias": 0.5, "link_probability": 1, "commonness": 2, "length": 1, "marked": 3}
    # Three words in small letters and one with a capital: that capital tells 1 - 1 / (4 + 2).
    odds = 0.5 + math.log(0.5) + 2 * math.log(0.6) + math.log(7 / 10) + 3 * 5 / 6
    assert linker.link("Just a drop of Mercury")[0].rho == pytest.approx(1 / (1 + math.exp(-odds)))


def test_tags_can_be_left_unread(kb):
    linker, text = Linker(kb, read_tags=False), "#Venus @Beyonce in Vancouver"
    assert titles(linker, text) == [("Vancouver", "Vancouver")]


def test_phrases_learnt_from_posts_go_by_their_link_probability(make_kb):
    anchors = {"game day": (100, {"game day": 50}), "game": (100, {"game": 20}), "fun": (100, {"fun": 9})}
    found = Linker(make_kb(anchors, source="posts")).link("game day: a fun game")
    assert [(each.spot, each.url) for each in found] == [("game day", None), ("game", None)]
    assert found[0].rho == pytest.approx(0.47673, abs=1e-5)  # odds of 0.5 x e^0.6


PIECES = [
    "Venus",
    "Mercury",
    "New",
    "York",
    "Ada Quill",
    "Quill",
    "#NewYork",
    "@Obama",
    "東京",
    "vaccine",
    ".",
    "é😀",
    "and",
]


@settings(max_examples=20)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=7).map(" ".join), max_size=5),
    st.sampled_from(["posts", "tagme"]),
)
def test_a_batch_gives_what_single_calls_give(kb, texts, method):
    linker = Linker(kb, method=method)
    single = [{"post": row} | asdict(each) for row, text in enumerate(texts) for each in linker.link(text)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(linker_module, "BATCH", 3)
        assert linker.link_many(texts).to_dicts() == single


def test_one_linker_serves_many_threads_and_processes(kb):
    texts = ["Mercury and #Venus", "@BarackObama in New York", ""] * 8
    expected = [Linker(kb).link(text) for text in texts]
    linker = Linker(kb)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(linker.link, texts)) == expected
    assert pickle.loads(pickle.dumps(linker)).link(texts[0]) == expected[0]


def test_a_lone_string_is_no_batch(kb):
    with pytest.raises(TagsenseError, match="list of texts"):
        Linker(kb).link_many("Venus")


@pytest.mark.parametrize("options", [{"method": "wat"}, {"rho": 15}, {"epsilon": -1}, {"rho": math.nan}])
def test_bad_settings_are_named(kb, options):
    with pytest.raises(TagsenseError, match=next(iter(options))):
        Linker(kb, **options)


def test_dropping_hopeless_spots_changes_no_link(kb, monkeypatch):
    texts = ["good morning New York Times", "Good Morning, #Obama", "Vancouver is by york, mercury and Venus"]
    found = Linker(kb, rho=0).link_many(texts)
    assert len(found) >= 5
    monkeypatch.setattr(logistic, "best_sense_scores", lambda *_: math.inf)
    assert Linker(kb, rho=0).link_many(texts).equals(found)
    # The bound leaves these out, so they must be penalties.
    weights = logistic.load_weights("wikipedia")
    assert max(weights["everyday_name_in_lower_case"], weights["marked_but_no_name"]) <= 0
