import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import tagsense
from tagsense.base.files import Files
from tagsense.base.linalg import centred, largest, latent_axes, unit, weighted_concat
from tagsense.embedding import fitting, terms
from tagsense.embedding.languages import main_languages, word_weights
from tagsense.embedding.projection import blend, maturity_mix
from tagsense.embedding.space import Space
from tagsense.embedding.static import static_vectors
from tests.corpus import EXAMPLES


def refitted(analysis, folder, threads=1):
    fitting.fit_space(analysis.graph, Files(folder), threads)
    return Space(analysis.graph, Files(folder))


def score(analysis, a, b):
    space = analysis.space
    return space.scores(space.vectors[analysis.graph.row(a)], space.vectors[analysis.graph.row(b)])


def nearest(space, vector, n, own_row=None):
    return space.graph.hashtags["hashtag"].gather(space.nearest(vector, n, own_row)[0]).to_list()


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


def test_a_blend_favours_near_landmarks():
    assert blend(np.array([[1.0, 0]]), np.eye(2), np.log([3])) == pytest.approx(np.array([[0.75, 0.25]]))


def test_a_corpus_is_half_mature_at_300_well_used_tags():
    assert maturity_mix(np.array([10] * 300 + [9] * 500)).tolist() == [0.5, 0.5]


def test_a_term_counts_by_its_share_of_the_tags_posts(tiny):
    chosen = terms.choose_terms(tiny.graph)
    weights = dict(zip(chosen.spelled, chosen.bags([tiny.graph.row("sky")]).toarray()[0], strict=False))
    # In three, two, one and none of its three posts; s / (s + 1/4).
    assert [weights[word] for word in ("falcon", "oboe", "dives", "heron")] == pytest.approx(
        [4 / 5, 8 / 11, 4 / 7, 0]
    )


def test_static_vectors_add_up_and_know_english():
    cat, kitten, senate, both, nothing = static_vectors(["cat", "kitten", "senate", "cat senate", ""])
    assert both == pytest.approx(cat + senate, abs=1e-4)
    assert unit(cat) @ unit(kitten) > 0.4 > unit(cat) @ unit(senate)
    assert not nothing.any()


def test_only_the_small_words_of_other_languages_are_played_down():
    les, the, hockey = word_weights(pl.Series(["les", "should", "hockey"]), ["en", "fr"])
    assert les < 0.05 and the > 0.9 and hockey > 0.85
    assert main_languages(pl.Series("lang", ["en"] * 50 + ["fr"] * 10 + ["es"] * 9 + [None])) == ["en", "fr"]


def test_wikipedia_joins_tags_whose_words_differ(tiny):
    # Both are birds by their pages, and an oboe is not.
    falcon, heron, oboe, _ = terms.glosses(tiny.graph.entities.sort("title"))
    assert falcon @ heron > falcon @ oboe + 0.2


@pytest.mark.parametrize(
    "chain", [("lakers", "nba", "nfl", "sourdough"), ("sourdough", "bread", "curry", "senate")], ids=str
)
def test_relatedness_is_sharp_within_a_topic(example, chain):
    near, same_topic, far = (score(example, chain[0], other) for other in chain[1:])
    assert 1 > near > same_topic > far >= 0


def test_vectors_do_not_depend_on_threads_or_batches(example, tmp_path, monkeypatch):
    assert np.linalg.norm(example.space.vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.array_equal(refitted(example, tmp_path / "threads", 3).vectors, example.space.vectors)
    monkeypatch.setattr(fitting, "BATCH_TAGS", 50)
    assert refitted(example, tmp_path / "batches").vectors == pytest.approx(example.space.vectors, abs=1e-5)


def test_tags_outside_the_core_are_placed_and_found(example, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "CORE_TAGS", 60)
    space, row = refitted(example, tmp_path), example.graph.row("cybersecurity")
    assert example.graph.row("infosec") not in space.core
    assert nearest(space, space.vectors[row], 3, row)[0] == "infosec"


def test_a_tag_with_only_rare_words_falls_back_on_its_name(tmp_path, monkeypatch):
    monkeypatch.setattr(terms, "MAX_WORDS", 3)
    space = refitted(tagsense.analyze(["fresh hot #pizza"] * 2 + ["hot fresh #pizza", "#violin"]), tmp_path)
    assert nearest(space, space.place(["violin"]), 1) == ["violin"]


def test_words_are_placed_whatever_their_case_and_company(example):
    space = example.space
    alone = space.place(["Rye", "LOAF"])
    assert nearest(space, alone, 1)[0] in {"bread", "sourdough", "baking"}
    together = space.place_many([["guitar"], ["loaf", "rye", "rye"], []])
    assert together[1] == pytest.approx(alone, abs=1e-5)
    assert not together[2].any()
    assert nearest(space, together[2], 5) == []


def test_one_post_stuffed_with_tags_does_not_crowd_out_good_neighbours():
    posts = pl.read_csv(EXAMPLES / "posts.csv")["text"]
    baked = " ".join(posts.filter(posts.str.contains("#sourdough")).head(10))
    stuffed = f"{baked} #zq1 #zq2 #zq3"
    analysis = tagsense.analyze([*posts, stuffed])
    space, row = analysis.space, analysis.graph.row("sourdough")
    by_score = analysis.graph.hashtags["hashtag"].gather(largest(space.vectors @ space.vectors[row], 4))
    assert by_score.str.starts_with("zq").sum() >= 2
    assert not any(tag.startswith("zq") for tag in nearest(space, space.vectors[row], 3, row))


def test_neighbours_come_in_order_with_their_plain_scores(example):
    row = example.graph.row("nba")
    rows, scores = example.space.nearest(example.space.vectors[row], 1000, row)
    assert row not in rows
    assert scores.tolist() == sorted(scores, reverse=True)
    assert scores == pytest.approx(
        example.space.scores(example.space.vectors[rows], example.space.vectors[row]), abs=1e-6
    )
    assert scores[-1] > 0


def test_a_tag_is_nearer_to_its_translation_than_to_its_language():
    subjects = [
        *(("hockey", "hockeyqc"), ("pizza", "pizzeria"), ("guitar", "guitare"), ("vaccine", "vaccin")),
        *(("election", "élection"), ("tennis", "tennisqc"), ("chocolate", "chocolat"), ("cinema", "cinéma")),
        *(("forest", "forêt"), ("hospital", "hôpital"), ("train", "tramway"), ("music", "musique")),
    ]
    english = "Thank you all for a wonderful evening with friends in our beautiful country #{}"
    french = "Merci à toutes et tous pour cette merveilleuse soirée entre amis dans notre beau pays #{}"
    rows = [row for en, fr in subjects for row in ((english.format(en), "en"), (french.format(fr), "fr"))]
    analysis = tagsense.analyze(pl.DataFrame(rows, ["text", "lang"], orient="row"))
    assert score(analysis, "guitar", "guitare") > score(analysis, "guitar", "vaccine") + 0.2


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
    assert analysis.classify()["confidence"].is_between(0, 1).all()
    assert set(analysis.suggest("anything")["hashtag"]) == set(analysis.hashtags["hashtag"])


def test_three_posts_give_sensible_neighbours():
    posts = ["Baked a rye loaf #bread", "Tomato and basil crust #pizza", "The bill passed #senate"]
    assert tagsense.analyze(posts).related("bread", 1)["hashtag"].to_list() == ["pizza"]


def test_asking_for_neighbours_loads_nothing_heavy(example):
    code = (
        f"import sys, tagsense; tagsense.Analysis.open({str(example.path)!r}).related('nba');"
        "print([name for name in ('numba', 'sklearn', 'tokenizers') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
