import subprocess
import sys
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import tagsense
from tagsense.base.linalg import centred, largest, latent_axes, weighted_concat
from tagsense.embedding import fitting, space, terms
from tagsense.embedding.model import author_weights
from tagsense.embedding.projection import corpus_size, smoothed
from tagsense.embedding.similarity import thresholds
from tagsense.evaluation.twins import plant_twins, reciprocal_ranks
from tests.corpus import EXAMPLES

POSTS = pl.read_csv(EXAMPLES / "posts.csv")
RUSSIAN = [
    *(f"и снова {words} #футбол" for words in ("забил гол", "судья дал пенальти", "гол на последней минуте")),
    *(f"и снова {words} #спартак" for words in ("забил гол", "пенальти на последней минуте")),
    *(f"и снова {words} #борщ" for words in ("варим суп", "свёкла со сметаной", "суп с чесноком")),
]


def score(analysis, a, b):
    return analysis.compare(a, b).score


def nearest(analysis, tag, n, **options):
    return analysis.related(tag, n, **options)["hashtag"].to_list()


@given(st.lists(st.integers(0, 5)), st.integers(0, 12))
def test_largest_is_the_head_of_a_stable_sort(values, count):
    expected = sorted(range(len(values)), key=lambda at: -values[at])[:count]
    assert largest(np.array(values), count).tolist() == expected


def test_the_cosine_of_blocks_is_the_weighted_mean_of_theirs():
    alike, crossed = np.array([[3.0, 4], [6, 8]]), np.array([[1.0, 0], [0, 9]])
    first, second = weighted_concat([alike, crossed], np.array([3, 1]))
    assert first @ second == pytest.approx(0.75)


def test_centring_leaves_no_evidence_as_it_is():
    assert centred(np.array([[0.0, 2], [0, 0]]), np.array([0.75, 0])) == pytest.approx(
        np.array([[-0.6, 0.8], [0, 0]])
    )


def test_latent_axes_are_the_singular_vectors():
    random = np.random.default_rng(1)
    matrix = (random.normal(size=(60, 3)) * [9, 3, 1] @ random.normal(size=(3, 40))).astype(np.float32)
    exact = np.linalg.svd(matrix)[2][:2]
    assert np.abs(exact @ latent_axes(csr_array(matrix), 2)) == pytest.approx(np.eye(2), abs=1e-3)


def test_smoothing_favours_near_centroids():
    assert smoothed(np.array([[1.0, 0]]), np.eye(2), np.log([3])) == pytest.approx(np.array([[0.75, 0.25]]))


def test_a_corpus_is_half_vast_at_300_well_used_tags():
    assert corpus_size(np.array([10] * 300 + [9] * 500)).tolist() == [0.5, 0.5]


def test_a_prolific_author_is_discounted():
    weights = author_weights(csr_array(np.ones((1, 14))), np.array([7] * 12 + [0, 0], np.uint64))
    # 1 / (12 + 10) and 1 / (1 + 10), scaled to a mean of 1.
    assert weights.data == pytest.approx([7 / 8] * 12 + [7 / 4] * 2)


def test_dates_are_alike_when_near():
    times = np.array(
        ["2027-03-01T00", "2027-03-01T00", "2027-03-02T00", "2028-03-01T00", "NaT"], "datetime64[us]"
    )
    vectors = terms.date_vectors(csr_array(np.eye(5)), times)
    same, next_day, next_year, undated = (vectors[[0]] @ vectors[1:].T).toarray()[0] * 101 / 100
    assert (same, next_day, next_year, undated) == pytest.approx((1, 0.5, 0, 0), abs=0.01)


def test_the_threshold_ignores_how_related_the_related_pairs_are():
    unrelated = np.random.default_rng(0).normal(0.1, 0.05, 100_000)
    assert thresholds(unrelated, 1000) == pytest.approx([0.25, 0.5], abs=0.005)
    assert thresholds(np.where(unrelated > 0.12, 0.9, unrelated), 1000) == pytest.approx(
        [0.25, 0.5], abs=0.005
    )


@pytest.mark.parametrize("english", [0, 300])
def test_sharing_a_script_and_function_words_relates_nothing(english):
    analysis = tagsense.analyze([*POSTS["text"][:english], *RUSSIAN])
    assert analysis.compare("футбол", "борщ").verdict == "not related"
    assert analysis.compare("футбол", "спартак").verdict != "not related"


def test_a_shared_day_adds_to_shared_words_and_is_nothing_alone():
    rows = [
        ("late goal wins the derby #first", "2027-03-01"),
        ("late goal tonight #sameday", "2027-03-01"),
        ("late goal tonight #otherday", "2027-09-01"),
        ("sourdough starter recipe #bread", "2027-03-01"),
    ]
    analysis = tagsense.analyze(pl.DataFrame(rows, ["text", "date"], orient="row"))
    assert score(analysis, "first", "sameday") > score(analysis, "first", "otherday") + 0.05
    assert analysis.compare("first", "bread").verdict == "not related"


@pytest.mark.parametrize(
    "chain", [("lakers", "nba", "nfl", "sourdough"), ("sourdough", "bread", "curry", "senate")], ids=str
)
def test_relatedness_is_sharp_within_a_topic(example, chain):
    near, same_topic, far = (score(example, chain[0], other) for other in chain[1:])
    assert 1 > near > same_topic > far >= 0


def test_vectors_do_not_depend_on_threads_or_batches(example, monkeypatch):
    assert np.linalg.norm(example.vectors(), axis=1) == pytest.approx(1, abs=1e-5)
    monkeypatch.setattr(fitting, "BATCH_ROWS", 50)
    again = tagsense.analyze(EXAMPLES / "posts.csv", workers=3)
    assert again.vectors() == pytest.approx(example.vectors(), abs=1e-3)
    assert nearest(again, "nba", 10) == nearest(example, "nba", 10)


def test_tags_outside_the_core_are_placed_and_found(monkeypatch):
    monkeypatch.setattr(space, "CORE_TAGS", 60)
    analysis = tagsense.analyze(POSTS)
    assert analysis.graph.row("infosec") not in analysis.space.core
    assert "infosec" in nearest(analysis, "cybersecurity", 3)


def test_adding_a_few_posts_to_many_moves_only_their_hashtags(monkeypatch):
    monkeypatch.setattr(fitting, "REFITTED_POSTS", 100)
    analysis = tagsense.analyze(POSTS.head(500))
    tags = analysis.hashtags["hashtag"]
    before, scores = analysis.vectors(tags), analysis.compare_many(pairwise(tags))
    analysis.add(["Lakers beat the Celtics in overtime #aaa", f"A sourdough loaf #{tags[0]}"])
    assert np.flatnonzero((analysis.vectors(tags) != before).any(axis=1)).tolist() == [0]
    assert analysis.compare_many(pairwise(tags))["score"][1:].equals(scores["score"][1:])
    assert nearest(analysis, "aaa", 1)[0] in {"lakers", "celtics", "nba"}
    assert analysis.graph.manifest.fitted_posts == 500
    assert analysis.add(POSTS[500:600]).graph.manifest.fitted_posts == 602


def test_words_are_placed_whatever_their_case_and_company(example):
    alone = example.space.place_many([["Rye", "LOAF"]])[0]
    together = example.space.place_many([["guitar"], ["rye", "loaf", "loaf"], []])
    assert together[1] == pytest.approx(alone, abs=1e-5)
    assert not together[2].any()


def test_a_post_lies_with_its_subject(example):
    posts = [example.graph.tag_post[[example.graph.row(tag)]].indices[0] for tag in ("lakers", "sourdough")]
    cosines = example.space.post_vectors(np.array(posts)) @ example.vectors(["nba", "bread"]).T
    assert cosines.argmax(axis=1).tolist() == [0, 1]


def test_one_post_stuffed_with_tags_does_not_crowd_out_good_neighbours():
    baked = " ".join(POSTS["text"].filter(POSTS["text"].str.contains("#sourdough")).head(10))
    analysis = tagsense.analyze([*POSTS["text"], f"{baked} #zq1 #zq2 #zq3"])
    assert analysis.compare("sourdough", "zq1").verdict == "strongly related"
    assert not any(tag.startswith("zq") for tag in nearest(analysis, "sourdough", 2))


def test_neighbours_come_in_order_with_the_scores_of_compare(example):
    found = example.related("nba", 1000)
    assert "nba" not in found["hashtag"]
    assert found["score"].is_sorted(descending=True) and found["score"].min() >= 0
    compared = example.compare_many([(tag, "nba") for tag in found["hashtag"]])
    assert found["score"].to_list() == pytest.approx(compared["score"].to_list(), abs=1e-4)
    measure, rows = example.measure(), example.graph.by_use[:70]
    assert [near.tolist() for near, _ in measure.nearest_many(rows, 3)] == [
        measure.nearest(row, 3)[0].tolist() for row in rows
    ]


@pytest.mark.parametrize("measure", ["fused", "cos-text"])
def test_seeds_are_averaged_and_others_are_steered_away_from(example, measure):
    found = example.related(["apple", "vegan"], 3, away_from="iphone", measure=measure)
    pairs = [(tag, other) for tag in found["hashtag"] for other in ("apple", "vegan", "iphone")]
    scores = example.compare_many(pairs, measure=measure)["score"].to_numpy().reshape(3, 3)
    assert found["score"].to_numpy() == pytest.approx(scores @ [0.5, 0.5, -0.5], abs=2e-4)
    assert not {"apple", "vegan", "iphone"} & set(found["hashtag"])


@pytest.mark.parametrize("text", ["!!!", "nba,jazz", "two words", "2027", "a#b"])
def test_what_is_no_hashtag_is_refused(example, text):
    for ask in (
        example.related,
        lambda tag: example.compare("nba", tag),
        lambda tag: example.classify(tags=[tag]),
    ):
        with pytest.raises(tagsense.TagsenseError, match="is not a hashtag"):
            ask(text)


def test_a_misspelt_hashtag_carries_its_hint(example):
    hint = "Did you mean #sourdough?"
    assert example.related("sourdugh")["hint"][0] == example.compare("nba", "sourdugh").hint == hint
    assert example.classify(tags=["nba", "sourdugh", "#garden🌹"])["hint"].to_list()[:2] == [None, hint]


def test_a_twin_takes_one_authors_posts():
    rows = [(f"post {n} #Tea time", "ann" if n < 5 else "bo") for n in range(9)]
    posts = tagsense.read_posts(pl.DataFrame(rows, ["text", "author"], orient="row"))
    twins = plant_twins(posts, seed=0)
    endings = twins.posts["text"].str.slice(7).to_list()
    # Only bo can be chosen: five posts by others must keep the name.
    assert endings[:5] == ["#Tea time"] * 5
    assert sorted(endings[5:]) == [" time"] + [f"#{twins.twins[0]} time"] * 3
    assert reciprocal_ranks(np.array([[3, 2, 2], [3, 2, 2]]), np.array([0, 1])).tolist() == [1, 1 / 3]


def test_the_twin_test_favours_fused_on_the_example():
    fused, *baselines = tagsense.evaluate_twins(EXAMPLES / "posts.csv", draws=1)["mrr"]
    assert fused > max(baselines) > 0.1
    with pytest.raises(tagsense.TagsenseError, match="these 2 posts have none"):
        tagsense.evaluate_twins(["#a", "#b"])


@pytest.mark.parametrize(
    "posts",
    [
        ["#a"],
        ["#same", "#same #Same"],
        ["今日は #花見", "#桜 がきれい", "#寿司 を食べた"],
        ["_ #_1a 🎉", "#b", "#c"],
    ],
    ids=["one", "repeated", "japanese", "no words"],
)
def test_a_handful_of_posts_is_enough(posts):
    analysis = tagsense.analyze(posts)
    assert np.linalg.norm(analysis.space.vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert set(analysis.suggest("anything")["hashtag"]) == set(analysis.hashtags["hashtag"])


def test_three_posts_give_sensible_neighbours():
    posts = ["Baked a rye loaf #bread", "Tomato and basil crust #pizza", "The bill passed #senate"]
    assert tagsense.analyze(posts).related("bread", 1)["hashtag"].to_list() == ["pizza"]


@pytest.mark.slow
def test_asking_for_neighbours_loads_nothing_heavy(example):
    code = (
        f"import sys, tagsense; tagsense.Analysis.open({str(example.path)!r}).related('nba');"
        "print([name for name in ('numba', 'sklearn', 'tokenizers') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
