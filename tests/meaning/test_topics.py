import numpy as np
import polars as pl
import pytest

from tagsense.base.errors import TagsenseError
from tagsense.base.linalg import unit
from tagsense.meaning.topics.evidence import Examples
from tagsense.meaning.topics.linear import Classifier, from_labels, from_names
from tests.corpus import EXAMPLES

# Each dimension holds the odds of one of two topics and a rival.
PLAIN = Classifier(("a", "b"), np.vstack([np.eye(3), np.zeros(3)]), sharpness=1.0, doubt=1.0)


@pytest.fixture
def vectors(example):
    return lambda tags: example.space.vectors[[example.graph.row(tag) for tag in tags]]


def topics(classifier, vectors, **options):
    return classifier.classify(vectors, **options)["topic"].to_list()


def test_confidence_is_the_chance_of_the_answer():
    odds = np.log([[6, 3, 1], [1, 2, 7], [5, 1, 4]])
    assert PLAIN.classify(odds).rows() == [("a", 0.6), ("b", 0.2), ("a", 0.5)]
    assert PLAIN.classify(odds, may_abstain=True).rows() == [("a", 0.6), (None, 0.7), (None, 0.4)]


def test_a_rare_tag_is_less_sure():
    # One post and a doubt of 1 halve the log-odds: 3, 2, 1. A tag that was never seen counts as one post.
    found = PLAIN.classify(np.log([[9, 4, 1]] * 3), np.array([0, 1, 10**9]))
    assert found["confidence"].to_list() == [0.5, 0.5, 0.6429]


def test_sharpness_leaves_the_chance_of_no_topic():
    sharp = Classifier(PLAIN.topics, PLAIN.odds, sharpness=2.0, doubt=1.0)
    assert sharp.chances(np.log([[2, 1, 3]]))[0] == pytest.approx([0.4, 0.1, 0.5])


def test_a_second_topic_must_be_strong_and_beat_the_rivals():
    odds = np.array([[5, 8, 0], [3, 8, 0], [5, 8, 6], [1, 2, 9]])
    found = PLAIN.classify(odds, multi_label=True, may_abstain=True)
    assert found["topics"].to_list() == [["b", "a"], ["b"], ["b"], []]
    assert PLAIN.classify(odds[:0], multi_label=True).shape == (0, 3)


def test_the_papers_topics_need_no_labels(example, vectors):
    labels = pl.read_csv(EXAMPLES / "labels.csv")
    found = from_names(example.space).classify(vectors(labels["hashtag"]))
    assert (found["topic"] == labels["topic"].replace("movies", "tv_movies")).mean() > 0.95


def test_any_names_will_do(example, vectors):
    classifier = from_names(example.space, [" Basketball", "computer security", "basketball", "", "baking"])
    assert classifier.topics == ("Basketball", "computer security", "baking")
    found = topics(classifier, vectors(["celtics", "phishing", "sourdough", "senate"]), may_abstain=True)
    assert found == [*classifier.topics, None]


def test_a_tag_that_fits_no_topic_gets_none_or_little_confidence(example, vectors):
    classifier, asked = from_names(example.space), vectors(["tbt", "london"])
    assert topics(classifier, asked, may_abstain=True) == [None, None]
    assert classifier.classify(asked)["confidence"].max() < 0.25


@pytest.mark.parametrize(
    ("name", "tag"), [("sports", "tennis"), ("film", "cinema"), ("tech", "gadgets"), ("travelling", "travel")]
)
def test_an_everyday_subject_is_no_rival_to_its_synonym(example, vectors, name, tag):
    assert from_names(example.space, [name]).classify(vectors([tag]))["confidence"][0] > 0.75


def test_a_narrow_topic_does_not_take_in_its_whole_field(example, vectors):
    found = topics(
        from_names(example.space, ["basketball"]), vectors(["lakers", "wimbledon"]), may_abstain=True
    )
    assert found == ["basketball", None]


def test_a_row_does_not_depend_on_the_others(example):
    classifier, every = from_names(example.space), example.space.vectors
    alone = pl.concat(classifier.classify(vector[None], multi_label=True) for vector in every)
    assert alone.equals(classifier.classify(every, multi_label=True))


@pytest.mark.parametrize("names", [("x1", "x2"), ("food", "sport"), ("sport", "food")], ids="-".join)
def test_labels_win_over_what_their_names_suggest(example, vectors, names):
    classifier = from_labels(
        example.space, vectors(["pasta", "baking", "nba", "tennis"]), np.repeat(names, 2)
    )
    assert topics(classifier, vectors(["pizza", "lakers", "senate"]), may_abstain=True) == [*names, None]


def test_labels_with_no_pattern_give_little_confidence(example):
    space = example.space
    at_random = np.random.default_rng(0).choice(["x", "y"], 150)
    found = from_labels(space, space.vectors[:150], at_random).classify(space.vectors[150:])
    assert found["confidence"].max() < 0.7


def test_one_label_is_enough(example, vectors):
    classifier = from_labels(example.space, vectors(["nba"]), ["hoops"])
    assert topics(classifier, vectors(["celtics", "tofu"]), may_abstain=True) == ["hoops", None]


def test_left_out_scores_equal_those_of_fitting_without_the_example():
    known, labels = unit(np.random.default_rng(0).normal(size=(7, 4))), list("aaabbbb")
    without_first = Examples.of(known[1:], labels[1:])
    expected = np.column_stack([known[0] @ without_first.ridge, known[0] @ without_first.centres])
    assert Examples.of(known, labels).left_out[0] == pytest.approx(expected)


def test_nothing_to_go_by_is_refused(example):
    with pytest.raises(TagsenseError, match="name at least one topic"):
        from_names(example.space, [" ", ""])
    with pytest.raises(TagsenseError, match="no labelled hashtags"):
        from_labels(example.space, example.space.vectors[:0], [])
