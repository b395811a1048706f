import numpy as np
import polars as pl
import pytest

import tagsense
from tagsense.evaluation.classification import cross_validation
from tagsense.evaluation.judgements import agreed_pairs, agreed_topics
from tests import corpus


def test_only_rows_on_which_all_judges_agree_are_kept(tmp_path, caplog):
    (tmp_path / "one.csv").write_text(
        "hashtag,judge_1,judge_2,judge_3\n#NBA,Sport,sport,\ntea,food,health,\nx,skip,skip,\ny,food,,\nz,food,food,\n"
    )
    (tmp_path / "two.csv").write_text("Hashtag;Topic\nnba;sport\nz;games\n")
    assert agreed_topics([tmp_path / "one.csv", tmp_path / "two.csv"]).rows() == [("nba", "sport")]
    assert "1 of 5" in caplog.text


def test_judges_may_spell_yes_and_no_as_they_like():
    sheet = pl.DataFrame(
        {"a": ["x", "y", "z"], "b": ["w"] * 3, "judge 1": ["1", "No", "yes"], "judge 2": ["Yes", "0", "n"]}
    )
    assert agreed_pairs(sheet).select("a", "related").rows() == [("x", True), ("y", False)]
    with pytest.raises(tagsense.TagsenseError, match="'maybe'"):
        agreed_pairs(sheet.with_columns(related=pl.lit("maybe")))


def test_labels_may_be_a_mapping_or_rows():
    assert agreed_topics({"#NBA": "Sport"}).rows() == [("nba", "sport")]
    assert agreed_pairs([("x", "y", 1), ("x", "z", False)])["related"].to_list() == [True, False]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ({"pairs": [("sky", f"tag{number}", 1) for number in range(10)]}, "both related and unrelated"),
        ({"labels": {"sky": "birds", "pond": "birds"}}, "two topics"),
        ({"triples": []}, "no triples"),
    ],
)
def test_labels_that_any_measure_would_pass_are_refused(tiny, sheet, message):
    with pytest.raises(tagsense.TagsenseError, match=message):
        tagsense.evaluate_relatedness(tiny, **sheet, measures="fused")


def test_cross_validation_tests_each_row_once_and_never_trains_on_it():
    topics, tested = np.array(list("aaabbb")), []

    def classify(known, held):
        assert not set(known) & set(held)
        assert sorted(topics[held]) == ["a", "b"]
        tested.extend(held)
        return np.array(["a", "a"])

    assert cross_validation(classify, topics, 3, seed=0).by_topic == {"a": pytest.approx(2 / 3), "b": 0}
    assert sorted(tested) == [0, 1, 2, 3, 4, 5]


def test_triples_on_the_tiny_graph(tiny):
    triples = pl.DataFrame({"hashtag": ["sky"], "near": ["pond"], "far": ["band"]})
    found = tagsense.evaluate_relatedness(tiny, triples=triples, measures=["cos-entity", "exp-cos-entity"])
    assert found.rows() == [("cos-entity", 0), ("exp-cos-entity", 100)]


def test_the_default_beats_cos_entity_on_the_examples(example):
    files = {"pairs": corpus.EXAMPLES / "pairs.csv", "labels": corpus.EXAMPLES / "labels.csv"}
    fused, entities = tagsense.evaluate_relatedness(example, **files, measures=["fused", "cos-entity"]).rows(
        named=True
    )
    assert fused["error"] < 5 < entities["error"]
    assert fused["ari"] > 0.8 > entities["medoids_best"] >= entities["medoids_mean"]


def test_table_3_has_a_row_for_each_classifier_and_share(example):
    found = tagsense.evaluate_topics(example, corpus.EXAMPLES / "labels.csv", train=[25, 75])
    assert found.select("features", "training").rows() == [
        ("fused", "25%"),
        ("fused", "75%"),
        ("words", "25%"),
        ("words", "75%"),
    ]
    assert found["f1"].to_list() == pytest.approx(
        found.select(pl.mean_horizontal(r"^f1_.*$")).to_series().to_list(), abs=1e-3
    )


def test_a_sampled_sheet_is_filled_in_and_read_back(tiny):
    sheet = tagsense.sample_tags(tiny, min_posts=3, min_entities=3)
    assert sheet["hashtag"].to_list() == ["mix"]
    assert agreed_topics(sheet.with_columns(judge_1=pl.lit("music"))).rows() == [("mix", "music")]


def test_pairs_come_from_each_band(tiny, caplog):
    sheet = tagsense.sample_pairs(tiny, 1, min_posts=3, min_entities=1)
    assert sorted("mix" in pair for pair in sheet.select("a", "b").rows()) == [False, True]
    assert "0 over 20 times" in caplog.text
