"""Each measure against plain NumPy on the graph of `tests.corpus`."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import tagsense
from tagsense.meaning.clustering.kmedoids import kmedoids
from tagsense.meaning.measures.labeled_lda import gibbs_sample
from tagsense.meaning.measures.registry import MEASURES
from tagsense.meaning.topics.svm import category_vectors
from tests import corpus
from tests.corpus import FALCON_HERON, HASHTAGS, RELATEDNESS, WEIGHTS

LINKED = ["band", "mix", "pond", "sky"]
W = WEIGHTS[[HASHTAGS.index(tag) for tag in LINKED]]


def cosines(vectors):
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit @ unit.T


def pagerank():
    prior = rank = W / W.sum(axis=1, keepdims=True)
    for _ in range(10):
        rank = 0.15 * prior + 0.85 * rank @ (RELATEDNESS / (RELATEDNESS > 0).sum(axis=1, keepdims=True))
    return rank


def tfidf():
    bags = [
        [
            word
            for post in corpus.POSTS
            if f"#{tag}" in post.lower()
            for word in set(post.lower().replace("#", "").split())
        ]
        for tag in HASHTAGS
    ]
    words = sorted({word for bag in bags for word in bag})
    counts = np.array([[bag.count(word) for word in words] for bag in bags])
    return (counts * np.log(len(bags) / (counts > 0).sum(axis=0)))[[HASHTAGS.index(tag) for tag in LINKED]]


R = FALCON_HERON
EXPECTED = {
    "cos-entity": cosines(W),
    "exp-cos-entity": cosines(W + W @ RELATEDNESS),
    "cos-ppr": cosines(pagerank()),
    "cos-text": cosines(tfidf()),
    "topk-pairs": np.array([[1, 1, 0, 1], [1, 1, 0, 0.5], [0, 0, 1, R / 2], [1, 0.5, R / 2, 1]]),
}


@pytest.mark.parametrize("measure", EXPECTED)
def test_scores(tiny, measure):
    expected = EXPECTED[measure]
    pairs = tiny.compare_many(list(product(LINKED, LINKED)), measure=measure)
    assert pairs["score"].to_numpy() == pytest.approx(expected.ravel(), abs=1e-4)
    rows = tiny.graph.rows(LINKED)
    assert tiny.measure(measure).across(rows, rows[:3]) == pytest.approx(expected[:, :3], abs=1e-5)
    nearest = dict(tiny.related("#Sky", measure=measure).select("hashtag", "score").rows())
    assert [nearest.get(tag, 0) for tag in LINKED[:3]] == pytest.approx(expected[3, :3], abs=1e-4)


def test_expansion_relates_tags_that_share_no_entity(tiny):
    assert tiny.compare("sky", "pond", measure="cos-entity").verdict == "not related"
    found = tiny.compare("sky", "pond", measure="exp-cos-entity")
    assert (found.verdict, found.shared) == ("strongly related", [])
    assert found.linked == ["Falcon ~ Heron", "Oboe ~ Viola"]


def test_a_tag_with_no_edge_gets_an_honest_answer(tiny, caplog):
    assert tiny.related("empty", measure="exp-cos-entity").is_empty()
    assert "#empty has no entity" in caplog.text
    found = tiny.compare("once", "band", measure="cos-ppr")
    assert (found.score, found.verdict, found.shared) == (None, "unknown", ["Viola"])


def test_labeled_lda_gives_a_shared_posts_words_to_the_label_that_explains_them():
    labels = csr_array(np.array([[1, 0]] * 30 + [[0, 1]] * 30 + [[1, 1]]))
    words = np.array([0] * 30 + [1] * 30 + [0, 1], np.int32)
    topics = gibbs_sample(labels, np.array([*range(61), 62]), words, csr_array(np.ones((2, 2))))
    assert topics.toarray().tolist() == [[31, 0], [0, 31]]


def test_cos_llda_is_the_cosine_of_word_counts_when_posts_have_one_label():
    analysis = tagsense.analyze(["the oboe oboe viola #a", "the oboe heron #b"])
    assert analysis.compare("a", "b", measure="cos-llda").score == pytest.approx(2 / np.sqrt(5 * 2), abs=1e-4)


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_clusters_repeatably(example, measure):
    tags = ["nba", "lakers", "celtics", "sourdough", "bread", "baking"]
    found = example.cluster(2, tags=tags, measure=measure, seed=3)
    assert found.equals(example.cluster(2, tags=tags, measure=measure, seed=3))
    assert sorted(found["cluster"].unique()) == [0, 1]
    if measure != "cos-llda":
        assert found["cluster"].rle().struct["len"].to_list() == [3, 3]


@given(st.lists(st.floats(0, 1), min_size=3, max_size=7))
def test_kmedoids_finds_the_best_pair(points):
    similarities = 1 - np.abs(np.subtract.outer(points, points))

    def total(medoids):
        return similarities[list(medoids)].max(axis=0).sum()

    assert total(kmedoids(similarities, 2)) == pytest.approx(
        max(map(total, combinations(range(len(points)), 2)))
    )


@pytest.mark.parametrize(
    ("depth", "expected"),
    [
        (1, {"Raptors": 1, "Instruments": 1}),
        (3, {"Raptors": 1, "Birds": 1, "Animals": 1, "Instruments": 1}),
        (50, {"Raptors": 1, "Birds": 1, "Animals": 1, "Life": 1, "Instruments": 1}),
    ],
)
def test_the_category_walk_stops_at_its_depth_and_survives_the_cycle(tiny, depth, expected):
    vector = category_vectors(tiny.graph, tiny.graph.rows(["sky"]), depth)
    assert dict(zip(tiny.graph.kb.category_names.take(vector.indices), vector.data, strict=True)) == expected


def test_category_counts_are_scaled_by_their_maximum(tiny_kb):
    graph = tagsense.analyze(corpus.POSTS, kb=tiny_kb, linker="tagme", min_weight=1).graph
    vector = category_vectors(graph, graph.rows(["mix"]), 2)
    found = dict(zip(graph.kb.category_names.take(vector.indices), vector.data, strict=True))
    assert found == {"Birds": 1, "Instruments": 1, "Raptors": 0.5, "Animals": 0.5}


@pytest.mark.parametrize("features", ["categories", "mixed"])
def test_the_svm_generalises_through_categories(tiny, features):
    found = tiny.classify(
        labels={"pond": "birds", "band": "music"}, tags=["mix", "pond", "nope"], features=features
    )
    assert found["topic"].to_list() == ["music", "birds", None]


def test_categories_need_a_wikipedia(example):
    with pytest.raises(tagsense.TagsenseError, match="tagsense kb install"):
        example.classify(labels={"nba": "sport", "vegan": "food"}, features="categories")
