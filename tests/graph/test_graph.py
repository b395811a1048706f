import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import tagsense
from tagsense.base.counts import Total
from tagsense.graph.entity_edges import entity_edges
from tagsense.graph.graph import UnknownHashtagError
from tests import corpus


def test_the_graph_is_the_one_worked_by_hand(tiny):
    graph = tiny.graph
    assert graph.hashtags["hashtag"].to_list() == corpus.HASHTAGS
    assert graph.hashtags["posts"].to_list() == [3, 1, 3, 1, 3, 3]
    assert graph.entities["title"].to_list() == corpus.ENTITIES
    assert graph.tag_entity.toarray().tolist() == corpus.COUNTS.tolist()
    assert graph.weights.toarray().tolist() == corpus.WEIGHTS.tolist()
    assert graph.entity_entity.toarray() == pytest.approx(corpus.RELATEDNESS)
    assert graph.tag_tag.toarray()[graph.row("#MIX")].tolist() == [1, 0, 0, 0, 1, 1]


def test_statistics_and_degrees(tiny):
    assert list(tiny.graph_statistics().values())[4:] == [4, 4, 6, 2, 0, 1.5, 1.5, 1.0, 2.5, 1, 2, 2]
    degrees = tiny.degree_distributions().rows()
    assert degrees[:4] == [
        ("hashtag out-degree", 1, 2),
        ("hashtag out-degree", 2, 2),
        ("entity in-degree", 1, 3),
        ("entity in-degree", 3, 1),
    ]


def test_thresholds_and_the_cap_are_options(tiny_kb):
    options = {"min_weight": 1, "min_relatedness": 0.9, "posts_per_tag": 1}
    graph = tagsense.analyze(corpus.POSTS, kb=tiny_kb, linker="tagme", **options).graph
    assert graph.weights.toarray()[[graph.row("sky"), graph.row("mix")]].tolist() == [
        [1, 0, 0, 0],
        [1, 0, 1, 0],
    ]
    assert graph.entity_entity.nnz == 2
    assert graph.hashtags["posts"].to_list() == [3, 1, 3, 1, 3, 3]


def test_an_unknown_tag_gets_a_suggestion(tiny):
    with pytest.raises(UnknownHashtagError, match=r"#ponds is not in these posts\. Did you mean #pond\?"):
        tiny.explain("#Ponds")


def test_posts_come_back_in_the_order_asked(tiny):
    assert tiny.graph.posts.take([9, 0, 9])["text"].to_list() == [corpus.POSTS[i] for i in (9, 0, 9)]


def brute_force(sets, pages, threshold):
    related = np.zeros((len(sets), len(sets)))
    for i, a in enumerate(sets):
        for j, b in enumerate(sets):
            if i != j and len(a & b) >= 2:
                small, large = sorted((len(a), len(b)))
                related[i, j] = 1 - np.log(large / len(a & b)) / np.log(pages / small)
    return related * (related >= threshold)


@given(st.lists(st.sets(st.integers(0, 11)), min_size=1, max_size=12), st.sampled_from([None, 2]))
def test_entity_edges_equal_the_formula(sets, cap):
    in_links = csr_array(np.array([[page in links for page in range(41)] for links in sets]))
    found = entity_edges(in_links, 0.5, cap).toarray()
    expected = brute_force(sets, 41, 0.5)
    assert (found == found.T).all()
    order = np.argsort([len(links) for links in sets], kind="stable")
    onward = [np.sort(np.triu(edges[np.ix_(order, order)]), axis=1)[:, ::-1] for edges in (found, expected)]
    onward[1][:, cap or len(sets) :] = 0
    assert onward[0] == pytest.approx(onward[1], abs=1e-6)


@given(st.lists(st.text(max_size=2)))
def test_a_total_adds_every_part_in_order(parts):
    total = Total(operator.add, "")
    for part in parts:
        total.add(part)
    assert total.result() == "".join(parts)


def test_an_entity_seen_once_with_each_tag_is_no_node_of_the_papers_graph(tiny_kb):
    posts = ["a Falcon #sky", "the Falcon and a Heron #sky"]
    graph = tagsense.analyze(posts, kb=tiny_kb, linker="tagme").graph
    assert (graph.entity_entity.nnz, graph.relatedness.nnz) == (2, 0)
