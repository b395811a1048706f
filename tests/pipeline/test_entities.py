"""Wikipedia only ever adds: the corpus's phrases stay, and a tag is not evidence for itself."""

import numpy as np
import pytest

import tagsense
from tests.dumps import write_dump

PAGES = {
    "Purchasing power parity": "Purchasing power parity compares currencies.",
    "PPP": "#REDIRECT [[Purchasing power parity]]",
    "National Basketball Association": "The National Basketball Association is a basketball league.",
    "NBA": "#REDIRECT [[National Basketball Association]]",
    "Nebraska": "Nebraska is a state.",
    "Barack Obama": "",
    "Isis": "Isis is a goddess.",
} | {f"Page {n}": "[[PPP]] [[NBA]] [[Nebraska]] [[Barack Obama]] [[Isis]]" for n in range(9)}
LOANS = [f"Apply to the Paycheck Protection Program in Nebraska by day {n} #PPP" for n in range(6)]
GAMES = [f"What a game of basketball on day {n} #NBA" for n in range(3)]
OTHERS = ["Ask about PPP today #loans", "So good #BarackObama", "Strikes on #ISIS", "More on #ISIS"]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("abbreviations")
    return tagsense.build_kb(write_dump(folder / "dump.xml", PAGES), folder / "kb")


@pytest.fixture(scope="module")
def analysis(kb):
    return tagsense.analyze(LOANS + GAMES + OTHERS, kb=kb, lang="en")


def entities(analysis, tag):
    graph = analysis.graph
    counts = graph.tag_entity[[graph.row(tag)]]
    rows = graph.entities[counts.indices].select("title", "source").rows()
    return dict(zip(rows, counts.data.tolist(), strict=True))


def test_phrases_stay_and_a_name_of_a_page_is_that_page(analysis):
    assert entities(analysis, "ppp") == {
        ("Nebraska", "wikipedia"): 6,
        ("PPP", "posts"): 6,
        ("Paycheck Protection Program", "posts"): 6,
    }


def test_a_tag_keeps_the_page_that_its_posts_support(analysis):
    assert entities(analysis, "nba") == {("National Basketball Association", "wikipedia"): 3}
    assert entities(analysis, "barackobama") == {("Barack Obama", "wikipedia"): 1}
    graph = analysis.graph
    named = {
        tag: graph.entities["title"][int(page)]
        for tag, page in zip(graph.hashtags["hashtag"], graph.tag_page, strict=True)
        if page >= 0
    }
    assert named == {"nba": "National Basketball Association", "barackobama": "Barack Obama"}


def test_the_same_word_without_its_sign_loses_the_link_too(analysis):
    assert entities(analysis, "loans") == {("PPP", "posts"): 1}
    assert entities(analysis, "isis") == {("ISIS", "posts"): 2}


def test_the_papers_weights_hold_pages_only(analysis):
    graph = analysis.graph
    assert graph.entities["title"].gather(graph.weights.indices).sort().to_list() == [
        "National Basketball Association",
        "Nebraska",
    ]


def test_tagme_stays_as_published(kb):
    assert entities(tagsense.analyze(LOANS, kb=kb, lang="en", linker="tagme"), "ppp") == {
        ("Nebraska", "wikipedia"): 6,
        ("Purchasing power parity", "wikipedia"): 6,
    }


def test_add_judges_the_earlier_posts_again(kb, tmp_path):
    analysis = tagsense.analyze(["Good night #NBA", "Tonight #NBA"], tmp_path / "a", kb=kb, lang="en")
    assert entities(analysis, "nba") == {("NBA", "posts"): 2}
    analysis.add(GAMES + LOANS)
    assert entities(analysis, "nba") == {("National Basketball Association", "wikipedia"): 5}
    added = entities(analysis, "ppp")
    analysis.refit()
    assert ("Paycheck Protection Program", "posts") in added
    assert entities(analysis, "ppp") == added


def test_a_few_entities_are_related_as_in_the_whole_matrix(tiny):
    every = np.arange(len(tiny.graph.entities))
    assert tiny.graph.relatedness_between(every, every) == pytest.approx(tiny.graph.entity_entity.toarray())
