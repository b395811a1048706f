import numpy as np
import polars as pl
import pytest

from tagsense.base.errors import TagsenseError
from tagsense.meaning.topics.classify import topics_say_little
from tagsense.meaning.topics.labels import distinct_topics, tidy_labels
from tagsense.meaning.topics.model import Prediction
from tests.corpus import EXAMPLES


def topics(analysis, tags, **options):
    return analysis.classify(tags=tags, **options)["topic"].to_list()


def test_confidence_is_the_probability_of_the_answer():
    probabilities = np.array([[0.6, 0.3], [0.1, 0.2], [0.35, 0.3], [0, 0]])
    found = Prediction(("a", "b"), probabilities, probabilities > 0.25)
    assert found.answers().rows() == [("a", 0.6), (None, 0.7), (None, 0.35), (None, None)]
    assert found.answers(always=True).rows() == [("a", 0.6), ("b", 0.2), ("a", 0.35), (None, None)]
    assert found.answers(multi_label=True)["topics"].to_list() == [["a", "b"], [], [], []]


def test_the_papers_topics_need_no_labels(example):
    labels = pl.read_csv(EXAMPLES / "labels.csv")
    found = example.classify(tags=labels["hashtag"], always=True)
    assert (found["topic"] == labels["topic"].replace("movies", "tv_movies")).mean() > 0.95


def test_any_names_will_do(example):
    names = [" Basketball", "computer security", "basketball.", "", "baking"]
    found = topics(example, ["celtics", "phishing", "sourdough", "senate"], topics=names)
    assert found == ["Basketball", "computer security", "baking", None]


def test_a_tag_that_fits_no_topic_gets_none_however_it_is_asked_for(example):
    named = example.classify(tags=["tbt", "london"])
    assert named["topic"].to_list() == [None, None]
    assert set(named.rows()) <= set(example.classify().rows())
    forced = example.classify(tags=["tbt", "london"], always=True)
    assert forced["topic"].null_count() == 0
    assert forced["confidence"].max() < 0.25


@pytest.mark.parametrize(
    ("name", "tag"), [("sports", "tennis"), ("film", "cinema"), ("tech", "gadgets"), ("travelling", "travel")]
)
def test_a_general_subject_does_not_compete_with_its_synonym(example, name, tag):
    assert topics(example, [tag], topics=[name]) == [name]


def test_a_narrow_topic_does_not_take_in_its_whole_field(example):
    assert topics(example, ["lakers", "wimbledon"], topics="basketball") == ["basketball", None]


def test_a_row_does_not_depend_on_the_others(example):
    every = example.classify(multi_label=True).gather_every(25)
    assert pl.concat(example.classify(tags=[tag], multi_label=True) for tag in every["hashtag"]).equals(every)


@pytest.mark.parametrize("names", [("x1", "x2"), ("food", "sport"), ("sport", "food")], ids="-".join)
def test_labels_win_over_what_their_names_suggest(example, names):
    labels = dict(zip(["pasta", "baking", "nba", "tennis"], np.repeat(names, 2).tolist(), strict=True))
    assert topics(example, ["pizza", "lakers", "senate"], labels=labels) == [*names, None]


def test_labels_with_no_pattern_give_little_confidence(example):
    tags = example.hashtags["hashtag"].shuffle(seed=0)
    labels = dict(zip(tags[:150], np.random.default_rng(0).choice(["x", "y"], 150).tolist(), strict=True))
    assert example.classify(labels=labels, tags=tags[150:], always=True)["confidence"].max() < 0.75


def test_one_label_is_enough(example):
    assert topics(example, ["celtics", "tofu"], labels={"nba": "hoops"}) == ["hoops", None]


def test_a_topic_has_one_spelling_however_it_was_typed():
    typed = ["food.", "Food", " food ", "U.S.", "u.s", "C++", "C#", "None", "sport!", "?"]
    labels = tidy_labels(pl.DataFrame({"hashtag": list("abcdefghij"), "topic": typed}), ("Sport",))
    assert labels["topic"].to_list() == ["food"] * 3 + ["U.S."] * 2 + ["C++", "C#", None, "Sport"]
    assert distinct_topics(["tea", "", "TEA.", "santé"]) == ("tea", "santé")


@pytest.mark.parametrize("nothing", [{"topics": [" ", ""]}, {"labels": {"nba": ""}}])
def test_nothing_to_go_by_is_refused(example, nothing):
    with pytest.raises(TagsenseError, match="name at least one topic"):
        example.classify(**nothing)


@pytest.mark.parametrize(
    ("found", "expected"), [("aab--c", False), ("aaab-", True), ("---ab", True), ("aaa--b", True)]
)
def test_topics_say_little_when_most_tags_share_one_or_have_none(found, expected):
    assert topics_say_little(pl.Series(list(found)).replace("-", None)) == expected
