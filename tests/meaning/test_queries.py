import numpy as np
import pandas as pd
import polars as pl
import pytest

import tagsense


def test_only_related_hashtags_are_given_links(tiny):
    assert tiny.compare("sky", "pond", measure="exp-cos-entity").linked
    unrelated = tiny.compare("sky", "pond", measure="cos-entity")
    assert (unrelated.verdict, unrelated.linked) == ("not related", [])


@pytest.mark.parametrize("tag", ["", "#", None, []])
def test_a_question_about_one_hashtag_needs_one(example, tag):
    with pytest.raises(tagsense.TagsenseError, match="name one hashtag"):
        example.related(tag)


def test_tags_come_as_files_frames_or_lists(tiny, tmp_path):
    file = tmp_path / "tags.csv"
    file.write_text('"#Sky",\n"pond",\n', encoding="utf-8")
    column = {"hashtag": ["#Sky", "pond"]}
    for tags in (file, str(file), pd.DataFrame(column), pl.DataFrame(column), iter(column["hashtag"])):
        assert tiny.classify(tags=tags).select("hashtag", "in_corpus").rows() == [
            ("sky", True),
            ("pond", True),
        ]


@pytest.mark.parametrize("line", ["#sky #pond", "sky,pond", "sky\t12"])
def test_a_line_with_more_than_a_hashtag_is_refused(tiny, tmp_path, line):
    (tmp_path / "tags.txt").write_text(f"band\n{line}\n", encoding="utf-8")
    with pytest.raises(tagsense.TagsenseError, match="more than a hashtag"):
        tiny.cluster(tags=tmp_path / "tags.txt")


def test_pairs_come_as_rows_columns_or_records(tiny):
    rows = [("sky", "pond"), ("band", "mix")]
    columns = {"a": ["sky", "band"], "b": ["pond", "mix"]}
    records = pl.DataFrame(columns).to_dicts()
    for pairs in (iter(rows), np.array(rows), dict(rows), pd.Series(dict(rows)), columns, records):
        assert tiny.compare_many(pairs).select("a", "b").rows() == rows
    with pytest.raises(tagsense.TagsenseError, match=r"each row must be \(a, b\)"):
        tiny.compare_many(["sky", "pond"])


def test_a_blank_gets_no_topic(tiny, caplog):
    assert tiny.classify(tags=[""]).select("topic", "confidence").row(0) == (None, None)
    assert not caplog.text


def test_verdicts(example):
    pairs = [
        ("#Lakers", "celtics"),
        ("lakers", "sourdough"),
        ("lakers", "#BasketballPlayoffGame"),
        ("lakers", ""),
    ]
    found = example.compare_many(pairs)
    assert found["verdict"].gather([0, 1, 3]).to_list() == ["strongly related", "not related", "unknown"]
    assert found["score"][2] > 0.35
    assert found["in_corpus"].to_list() == [True, True, False, False]


def test_an_unseen_tag_is_placed_by_its_words_and_marked(example, caplog):
    found = example.related("#BreadBakingDay", 3)
    assert {"bread", "baking"} <= set(found["hashtag"])
    assert found["by_words"].all()
    assert "placed by its own words" in caplog.text


def test_every_row_asked_gets_a_row_in_order(example):
    tags = ["#NBA", "vegan", "nba", "#NeverSeenTag", ""]
    keys = ["nba", "vegan", "nba", "neverseentag", ""]
    assert example.classify(tags=tags)["hashtag"].to_list() == keys
    found = example.cluster(2, tags=tags)
    assert found["hashtag"].to_list() == keys
    assert found["cluster"][0] == found["cluster"][2] != found["cluster"][1]
    assert found["cluster"][4] is None


def test_labels_may_differ_in_case_and_have_blanks(example, tmp_path):
    sheet = tmp_path / "labels.csv"
    sheet.write_text("Hashtag;Topic\n#NBA;Ball\nnfl;ball\nvegan;Meal\nbread;\n", encoding="utf-8")
    assert example.classify(labels=sheet, tags=["lakers", "tofu"])["topic"].to_list() == ["Ball", "Meal"]
