import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagsense
from tagsense.kb.wikipedia.build import build_kb
from tagsense.meaning.explain.acronyms import INITIAL, Texts, find_phrases
from tagsense.text.tokens import tokenize
from tagsense.text.words import read_words
from tests.dumps import write_dump

# Invented, as are all posts here.
POSTS = [
    ("ann", "We voted for the Clean Rivers and Lakes Act today #CRLA", True),
    ("ann", "The Clean Rivers and Lakes Act is law #CRLA #water", True),
    ("bo", "Proud of the Clean Rivers and Lakes Act (#CRLA), write to bo@example.org", True),
    ("cy", "Cold rain lasted all day #CRLA", True),
    ("cy", "A fine day for it #zqx #ClimateAction", True),
    ("bo", "Drink more water #water #zqx", True),
    ("di", "Our Secret Harbour Plan Office (#SHPO) opens", False),
    ("ed", "The Secret Harbour Plan Office is ready #SHPO", False),
    ("bo", "What is going on there? #SHPO", True),
    ("ann", "Join us on Trans-Atlantic Reading Day #TARD24", True),
    ("cy", "Ready for Trans-Atlantic Reading Day #TARD24", True),
]


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    statuses = [
        {
            "id": str(100 + number),
            "url": f"https://example.org/@{author}/{100 + number}",
            "created_at": f"2024-03-{number + 1:02}T10:00:00Z",
            "content": f"<p>{text}</p>",
            "visibility": "public" if public else "private",
            "account": {"acct": author},
        }
        for number, (author, text, public) in enumerate(POSTS)
    ]
    folder = tmp_path_factory.mktemp("definitions")
    (folder / "posts.json").write_text(json.dumps(statuses), encoding="utf-8")
    return tagsense.analyze(folder / "posts.json", folder / "analysis", lang="en")


def spelt(abbreviation, text, lang="en"):
    words = read_words(tokenize(pl.Series([text])))
    texts = Texts.of(words.offsets, words.word, words.flags, words.vocabulary, lang)
    found = find_phrases(pl.Series([abbreviation]), np.zeros(1), np.zeros(1, int), texts)
    spans = found.sort("fit", descending=True).select("start", "end", "fit").rows()
    return [(text[words.start[start] : words.end[end - 1]], fit) for start, end, fit in spans]


@pytest.mark.parametrize(
    ("abbreviation", "text", "lang", "phrase", "fit"),
    [
        ("doj", "ask the Department of Justice now", "en", "Department of Justice", 2.7 + 1.7 + 2.7),
        ("cla", "a Clean and Lovely Air", "en", "Clean and Lovely Air", 3 * 2.7 - 0.3),
        ("assnat", "à l'Assemblée nationale", "fr", "Assemblée nationale", 2 * 2.7 + 4 * 1.2),
        ("md", "back in Maryland", "en", "Maryland", 2.7 - 0.8),
        ("рдш", "наше Российское движение школьников", "ru", "Российское движение школьников", 3 * 2.7),
    ],
)
def test_phrases_are_spelt_by_initials_syllables_and_inner_letters(abbreviation, text, lang, phrase, fit):
    assert spelt(abbreviation, text, lang)[0] == (phrase, pytest.approx(fit, abs=0.002))


@pytest.mark.parametrize(
    ("abbreviation", "text"),
    [("cla", "so Crisp. Lovely Air"), ("mlscup", "the MLS Cup Playoffs"), ("wwi", "in World War II")],
)
def test_what_spells_no_abbreviation(abbreviation, text):
    assert spelt(abbreviation, text) == []


@given(st.lists(st.text("bcdfg", min_size=4, max_size=6), min_size=2, max_size=6))
def test_any_words_spell_their_initials(endings):
    initials = "klmpqr"[: len(endings)]
    phrase = " ".join(initial + ending for initial, ending in zip(initials, endings, strict=True))
    assert spelt(initials, f"zz {phrase} zz") == [(phrase, pytest.approx(INITIAL * len(endings), abs=0.002))]


def test_every_row_asked_for_gets_its_meaning_or_none(analysis):
    tags = ["#crla", "zqx", "ClimateAction", "water", "tard24", "SaveTheWhales", "#XQJ", "crla"]
    assert analysis.define(tags=tags).select("meaning", "source", "in_corpus").rows() == [
        ("Clean Rivers and Lakes Act", "posts", True),
        (None, None, True),
        ("Climate Action", "words", True),
        ("water", "words", True),
        ("Trans-Atlantic Reading Day 24", "posts", True),
        ("Save The Whales", "words", False),
        (None, None, False),
        ("Clean Rivers and Lakes Act", "posts", True),
    ]


def test_a_hashtag_is_not_its_own_expansion_and_chinese_gets_no_spaces():
    posts = [f"La crise du Covid19 dure depuis {days} jours #COVID19" for days in range(9)]
    found = tagsense.analyze([*posts, "#全球抗疫第一线"], lang="fr").define(
        tags=["covid19", "全球抗疫第一线"]
    )
    assert found["meaning"].to_list() == [None, "全球抗疫第一线"]


def test_a_row_does_not_depend_on_the_others(analysis):
    whole = analysis.define()
    assert pl.concat(analysis.define(tags=[tag]) for tag in whole["hashtag"]).equals(whole)
    assert analysis.define(tags=["unheard"]).schema == whole.schema


def test_the_codebook_cites_posts_by_different_authors(analysis, cli, tmp_path):
    assert cli("define", analysis.path, "-o", tmp_path / "codebook.csv").status == 0
    assert pl.read_csv(tmp_path / "codebook.csv")["meaning"][0] == "Clean Rivers and Lakes Act"
    row = analysis.define().row(0, named=True)
    assert (row["evidence"], row["top_author_share"]) == (["102", "100"], 0.5)
    assert row["example"] == "Proud of the Clean Rivers and Lakes Act (#CRLA), write to [address]"
    assert (row["example_date"], row["example_url"]) == (
        "2024-03-03T10:00:00Z",
        "https://example.org/@bo/102",
    )
    assert [post.id for post in analysis.explain("crla").definition.evidence] == row["evidence"]
    first_line = cli("explain", analysis.path, "crla").out.splitlines()[0]
    assert first_line == "#CRLA: Clean Rivers and Lakes Act (from the posts)"


def test_posts_that_are_not_public_are_no_evidence(analysis):
    card = analysis.explain("shpo")
    assert (card.posts, card.definition.meaning, card.typical_posts) == (3, None, [POSTS[8][1]])
    assert "Harbour" not in f"{card}{analysis.define().rows()}"


def test_a_filter_leaves_only_its_own_evidence(analysis):
    assert analysis.filter(where="author=ann").define(tags=["crla"])["evidence"].to_list() == [["100"]]


@pytest.mark.slow
def test_wikipedia_adds_pages_and_takes_nothing_away(example, tmp_path):
    pages = {
        "Sourdough": "'''Sourdough''' is bread baked from a starter of flour and water, with a crisp crust.",
        "NBA": "The '''National Basketball Association''' (NBA) is a basketball league with playoffs.",
        "Linker": "[[Sourdough]] [[NBA]]",
        "Other": "[[Sourdough]] [[NBA]]",
    }
    build_kb(write_dump(tmp_path / "wiki.xml", pages), tmp_path / "kb")
    posts = example.graph.posts.scan().select("text", "author").collect()
    defined = tagsense.analyze(posts, kb=tmp_path / "kb").define()
    assert defined.filter(pl.col("url").is_not_null()).sort("hashtag").select("meaning", "source").rows() == [
        ("National Basketball Association", "wikipedia"),
        ("Sourdough", "wikipedia"),
    ]
    assert (defined["meaning"].is_not_null() >= example.define()["meaning"].is_not_null()).all()
