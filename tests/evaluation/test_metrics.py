import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsense.evaluation.metrics import (
    best_threshold,
    classification_f1,
    clustering_ari,
    f1,
    pair_error,
    recall_at,
    stratified_sample,
    triples_in_order,
)


def test_the_threshold_lies_midway_in_the_gap():
    assert best_threshold([0.1, 0.2, 0.6, 0.9], [0, 0, 1, 1]) == pytest.approx(0.4)


@given(st.lists(st.tuples(st.sampled_from([0, 0.25, 0.5, 1]), st.booleans()), min_size=1))
def test_no_threshold_has_fewer_errors(pairs):
    def errors(tau):
        return sum((score >= tau) != related for score, related in pairs)

    assert errors(best_threshold(*zip(*pairs, strict=True))) == min(map(errors, [0, 0.25, 0.5, 1, 2]))


def test_pair_error_counts_only_the_pairs_left_for_testing():
    # D3 is on the wrong side of every threshold worth having: 4 errors among 8 + 4 + 8 tested pairs.
    scores = [0.8] * 10 + [0.9] * 5 + [0.2] * 10
    related = [1] * 10 + [0] * 15
    result = pair_error(scores, related, ["D1"] * 10 + ["D3"] * 5 + ["D4"] * 10)
    assert (result.error, result.threshold) == pytest.approx((0.2, 0.5))
    assert result.by_subset == {"D1": 0, "D3": 1, "D4": 0}


def test_a_tied_triple_is_wrong():
    assert triples_in_order([0.9, 0.5, 0.2, 0.7], [0.1, 0.5, 0.3, 0.6]) == 0.5


@pytest.mark.parametrize(("size", "counts"), [(0.2, [2, 1]), (0.75, [8, 2]), (1, [1, 1]), (5, [5, 3])])
def test_a_sample_takes_a_count_or_a_share_of_each_group(size, counts):
    groups = np.array([0] * 10 + [1] * 3)
    assert np.bincount(groups[stratified_sample(groups, size, np.random.default_rng(0))]).tolist() == counts


def test_an_answer_outside_the_topics_is_only_a_miss():
    assert f1(list("aab"), ["a", "", "b"]).by_topic == pytest.approx({"a": 2 / 3, "b": 1})


def test_clusters_are_scored_on_balanced_samples():
    topics = np.array(list("a" * 9 + "b" * 4 + "c" * 2))
    asked = []

    def cluster(rows, k):
        asked.append(("".join(topics[rows]), k))
        return topics[rows]

    assert clustering_ari(cluster, topics, per_topic=3, samples=2) == 1
    assert asked == [("aaabbbcc", 3)] * 2


def test_a_classifier_is_never_tested_on_its_training_rows():
    def always_a(known, asked):
        assert len(known) == 4
        assert sorted([*known, *asked]) == list(range(8))
        return ["a"] * len(asked)

    result = classification_f1(always_a, list("aaaaabbb"), train=2)
    assert result.by_topic == pytest.approx({"a": 6 / 7, "b": 0})
    assert result.macro == pytest.approx(3 / 7)


def test_recall_is_a_mean_over_posts():
    assert recall_at(2, [["a", "b"], ["c"]], [["a", "x", "b"], ["y", "c"]]) == 0.75
