"""TagMe against values worked by hand, among W = 1000 pages."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsense.base.errors import TagsenseError
from tagsense.linking.linker import Linker
from tagsense.linking.milne_witten import WINDOW, votes

REL = 0.69897  # sizes 20 and 10, with 5 shared


@pytest.fixture(scope="module")
def kb(make_kb):
    anchors = {
        "mercury": (200, {"Mercury (element)": 60, "Mercury (planet)": 39, "Mercury (god)": 1}),
        "venus": (100, {"Venus": 40, "Venus (goddess)": 40}),
        "jupiter": (100, {"Jupiter": 30}),
        "olympus": (10, {"Olympus": 10}),
        "the": (1000, {"The": 19}),
    }
    in_links = {
        "Mercury (planet)": range(20),
        "Venus": range(15, 25),
        "Jupiter": [0, *range(500, 509)],
        "Mercury (god)": range(700, 710),
        "Olympus": range(700, 710),
    }
    return make_kb(anchors, in_links)


def link(kb, text, **options):
    return [(a.title, round(a.rho, 5)) for a in Linker(kb, method="tagme", **options).link(text)]


def test_relatedness(kb):
    linker = Linker(kb)
    assert linker.relatedness("Mercury_(planet)", "Venus") == pytest.approx(REL, abs=1e-5)
    assert linker.relatedness("Mercury (planet)", "Jupiter") == 0  # one shared in-link
    assert linker.relatedness("The", "The") == 1
    with pytest.raises(TagsenseError, match="no page 'Pluto'"):
        linker.relatedness("Venus", "Pluto")


def test_a_lone_spot_takes_its_commonest_sense_at_half_its_link_probability(kb):
    assert link(kb, "the mercury") == [("Mercury (element)", 0.25)]


def test_votes_choose_the_sense_and_coherence_raises_rho(kb):
    assert link(kb, "Mercury and Venus") == [
        ("Mercury (planet)", pytest.approx((0.5 + REL) / 2, abs=1e-5)),
        ("Venus", pytest.approx((0.8 + REL) / 2, abs=1e-5)),
    ]


def test_coherence_is_the_mean_over_the_other_spots(kb):
    rhos = [rho for _, rho in link(kb, "Mercury, Venus, Jupiter")]
    assert rhos == pytest.approx([(0.5 + REL / 2) / 2, (0.8 + REL / 2) / 2, 0.15], abs=1e-5)


@pytest.mark.parametrize(("epsilon", "title"), [(0.34, "Mercury (planet)"), (0.36, "Mercury (element)")])
def test_within_epsilon_of_the_best_vote_the_commonest_wins(kb, epsilon, title):
    # The planet's vote is 0.69897 x 0.5 = 0.349, and the element's 0.
    assert link(kb, "Mercury and Venus", epsilon=epsilon)[0][0] == title


def test_a_sense_under_two_percent_is_no_candidate(kb):
    assert link(kb, "Mercury on Olympus") == [("Mercury (element)", 0.25), ("Olympus", 0.5)]


def test_rho_is_a_threshold(kb):
    assert link(kb, "Jupiter and Olympus", rho=0.16) == [("Olympus", 0.5)]


def test_far_spots_do_not_vote(kb):
    assert link(kb, "Mercury " + "Olympus " * (WINDOW - 1) + "Venus")[0][0] == "Mercury (planet)"
    assert link(kb, "Mercury " + "Olympus " * WINDOW + "Venus")[0][0] == "Mercury (element)"


@pytest.mark.parametrize(
    ("shorter_links", "spots"),
    [(10, ["red wine"]), (11, ["red wine", "wine"]), (49, ["red wine", "wine"]), (50, ["wine"])],
)
def test_overlap_rule(make_kb, shorter_links, spots):
    kb = make_kb({"red wine": (100, {"Red wine": 10}), "wine": (100, {"Wine": shorter_links})})
    assert [spot.spot for spot in Linker(kb).spot("some red wine")] == spots


@pytest.fixture(scope="module")
def random_sets(make_kb):
    random = np.random.default_rng(0)
    sets = {f"P{n:02}": set(random.choice(1000, int(1.25**n), replace=False).tolist()) for n in range(30)}
    return sets, Linker(make_kb({"p": (1, {"P00": 2})}, sets))


@given(st.lists(st.integers(0, 29), min_size=2, max_size=2, unique=True))
def test_relatedness_follows_the_formula(random_sets, pair):
    sets, linker = random_sets
    titles = [f"P{n:02}" for n in pair]
    small, large = sorted((sets[title] for title in titles), key=len)
    shared = len(small & large)
    expected = 0 if shared < 2 else max(0, 1 - math.log(len(large) / shared) / math.log(1000 / len(small)))
    assert linker.relatedness(*titles) == pytest.approx(expected)


def test_sampling_a_few_in_links_estimates_the_overlap(make_kb):
    kb = make_kb({"a": (1, {"A": 2})}, {"A": range(100), "B": range(50, 250)})
    exact = 1 - math.log(200 / 50) / math.log(1000 / 100)
    pair = np.arange(2)
    assert votes(kb, np.zeros(2), pair, pair, np.ones(2), samples=11)[0] == pytest.approx([exact, exact])
