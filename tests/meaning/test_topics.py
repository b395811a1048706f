import json

import numpy as np
import polars as pl
import pytest

import tagsense
from tagsense.base.errors import TagsenseError
from tagsense.base.linalg import unit
from tagsense.embedding.encoders import MULTILINGUAL
from tagsense.meaning.topics.classify import distinct_topics, tidy_labels, topics_say_little
from tagsense.meaning.topics.example_evidence import ExampleEvidence
from tagsense.meaning.topics.name_evidence import name_parts
from tagsense.meaning.topics.prediction import Prediction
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
    assert forced["confidence"].max() < 0.4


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
    assert distinct_topics(["tea", "", "TEA.", "santé", "\uff34ea"]) == ("tea", "santé")


def test_a_topic_means_the_same_however_its_letters_are_encoded(example):
    plain, odd = ["food", "café"], ["\uff46\uff4f\uff4f\uff44", "cafe\u0301"]
    assert example.classify(topics=odd)["confidence"].equals(example.classify(topics=plain)["confidence"])


@pytest.mark.parametrize("nothing", [{"topics": [" ", ""]}, {"labels": {"nba": ""}}])
def test_nothing_to_go_by_is_refused(example, nothing):
    with pytest.raises(TagsenseError, match="name at least one topic"):
        example.classify(**nothing)


@pytest.mark.parametrize(
    ("found", "expected"), [("aab--c", False), ("aaab-", True), ("---ab", True), ("aaa--b", True)]
)
def test_topics_say_little_when_most_tags_share_one_or_have_none(found, expected):
    assert topics_say_little(pl.Series(list(found)).replace("-", None)) == expected


def test_a_name_lists_its_parts():
    assert name_parts("climate and energy") == ["climate and energy", "climate", "energy"]
    assert name_parts("tv_movies") == ["tv movies"]


def test_a_correction_holds_and_similar_tags_follow_it(example):
    tags, names = ["nba", "lakers", "wimbledon", "pasta"], ["sport", "food"]
    assert topics(example, tags, topics=names) == ["sport", "sport", "sport", "food"]
    corrected = example.classify(topics=names, labels={"NBA": "None."}, tags=tags)
    assert corrected["topic"].to_list() == [None, None, "sport", "food"]
    assert corrected["confidence"][0] == 1
    assert topics(example, tags, topics=names, labels={"nba": "hoops"}) == ["hoops", "hoops", "sport", "food"]


def test_the_tag_that_is_on_every_post_has_no_topic():
    texts = pl.read_csv(EXAMPLES / "posts.csv")["text"]
    analysis = tagsense.analyze(texts.filter(texts.str.contains("(?i)#(nba|pasta|vegan|baking)")) + " #food")
    assert topics(analysis, ["food", "pasta", "nba"]) == [None, "food", "sport"]


def test_with_no_encoder_names_give_nothing_and_labels_still_work(caplog):
    posts = ["варим борщ со свёклой #борщ", "суп со свёклой варим #суп", "забил гол вратарь #футбол"]
    analysis = tagsense.analyze([*posts, "вратарь пропустил гол #матч"])
    assert analysis.classify(always=True).select("topic", "confidence").unique().rows() == [(None, None)]
    assert "no topic is given by its name" in caplog.text
    assert analysis.classify(posts=True)["topic"].null_count() == 4
    labels = {"борщ": "еда", "футбол": "спорт"}
    assert topics(analysis, ["суп", "матч"], labels=labels, always=True) == ["еда", "спорт"]


def test_a_name_that_the_encoder_cannot_read_is_pointed_out(example, caplog):
    assert set(example.classify(topics=["спорт", "food"], always=True)["topic"]) == {"food"}
    assert "no hashtag gets the topic спорт" in caplog.text


def test_a_post_goes_by_its_text_and_else_by_its_tags():
    texts = pl.read_csv(EXAMPLES / "posts.csv")["text"].to_list()
    mine = ["Simmer the soup, then bake the bread for dinner", "#lakers", "See you on Tuesday then", ""]
    analysis = tagsense.analyze(pl.DataFrame({"text": mine + texts}).with_row_index("id"))
    found = analysis.classify(topics="basketball,cooking", posts=True)
    assert found.columns == ["id", "topic", "confidence"]
    assert found.head(3).select("id", "topic").rows() == [("0", "cooking"), ("1", "basketball"), ("2", None)]
    assert analysis.classify(labels={"nba": "x1", "pasta": "x2"}, posts=True)["topic"][1] == "x1"


def test_posts_past_the_limit_are_estimated(example, monkeypatch):
    exact = example.classify(posts=True, always=True)["topic"]
    monkeypatch.setattr("tagsense.meaning.topics.post_topics.MAX_ENCODED", 400)
    estimated = tagsense.analyze(EXAMPLES / "posts.csv").classify(posts=True, always=True)["topic"]
    assert (estimated == exact).mean() > 0.8


def test_the_command_gives_the_librarys_answers(example, cli):
    for flags, options in (("--always", {"always": True}), ("--posts", {"posts": True})):
        shown = cli("classify", example.path, "--topics", "sport,food", flags, "--format", "jsonl").out
        assert (
            list(map(json.loads, shown.splitlines()))
            == example.classify(topics="sport,food", **options).to_dicts()
        )
    with pytest.raises(TagsenseError, match="goes without"):
        example.classify(posts=True, tags=["nba"])


@pytest.mark.slow
def test_french_posts_take_names_in_french_or_english():
    subjects = {
        "hopital": ["Les infirmières soignent les malades", "Le médecin vaccine ses patients"],
        "ligue1": ["Quel but de notre attaquant en finale", "Notre équipe gagne le match de football"],
        "lundi": ["Bonne semaine à tous", "Merci et à bientôt les amis"],
    }
    posts = [f"{text} #{tag}" for tag, texts in subjects.items() for text in texts]
    analysis = tagsense.analyze(posts, lang="fr", encoder=MULTILINGUAL)
    for names in (["santé", "sport"], ["health", "sport"]):
        assert topics(analysis, list(subjects), topics=names) == [*names, None]


def test_leaving_one_out_equals_fitting_without_the_example():
    vectors, members = unit(np.random.default_rng(0).normal(size=(7, 4))), np.eye(2)[[0, 0, 0, 1, 1, 1, 1]]
    expected = ExampleEvidence(vectors[1:], members[1:]).features(vectors[:1])[0]
    assert ExampleEvidence(vectors, members).leave_one_out()[0] == pytest.approx(expected)
