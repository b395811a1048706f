import numpy as np
import pandas as pd
import polars as pl
import pytest

import tagsense
from tests import corpus


def test_a_card(tiny):
    card = tiny.explain("#SKY")
    assert (card.hashtag, card.spelling, card.words, card.posts) == ("sky", "sky", ["sky"], 3)
    assert [(entity.title, entity.posts) for entity in card.entities] == [("Falcon", 3), ("Oboe", 2)]
    assert card.entities[0].description == "A falcon is a bird of prey."
    assert card.entities[0].url == "https://en.wikipedia.org/wiki/Falcon"
    assert card.categories == ["Raptors", "Instruments"]
    assert card.typical_posts == [corpus.POSTS[1], corpus.POSTS[0]]


def test_a_single_post_still_explains_its_tag(tiny):
    assert [entity.title for entity in tiny.explain("once").entities] == ["Viola"]
    assert tiny.explain("empty").entities == []


def test_apple_has_two_senses_and_lakers_one(example):
    company, fruit = sorted(
        example.explain("apple").senses, key=lambda sense: "iphone" not in sense.neighbours
    )
    assert "iphone" in company.neighbours
    assert "baking" in fruit.neighbours
    assert example.explain("lakers").senses == []


def test_odds_and_ends_are_no_sense():
    posts = pl.read_csv(corpus.EXAMPLES / "posts.csv")["text"]
    basketball = posts.filter(posts.str.contains("(?i)#(nba|lakers)")).to_list()
    bread = posts.filter(posts.str.contains("(?i)#sourdough")).to_list()
    odd = ["kettle soup", "onion tart", "rice pudding", "lemon cake", "bean stew", "garlic noodles"]
    odd += ["pear jam", "mushroom pie", "ginger biscuits", "tomato salad"]
    marked = [f"{post} #court" for post in basketball + odd] + [f"{post} #two" for post in basketball + bread]
    analysis = tagsense.analyze([*posts, *marked])
    assert analysis.explain("court").senses == []
    assert len(analysis.explain("two").senses) == 2


def test_typical_posts_come_from_several_authors():
    texts = ["#x #red #green", "#x #red #blue", "#x #green #blue", "#x #red"]
    analysis = tagsense.analyze(pl.DataFrame({"text": texts, "author": ["ann", "ann", "ann", "bo"]}))
    assert "#x #red" in analysis.explain("x").typical_posts


def test_results_show_as_tables_of_text_in_a_notebook():
    analysis = tagsense.analyze(["<b>Tea</b> time #tea", "green #tea #cup"])
    card = analysis.explain("tea")._repr_html_()
    assert "&lt;b&gt;Tea&lt;/b&gt; time #tea" in card
    assert "senses" not in card
    assert analysis.compare("tea", "cup").verdict in analysis.compare("tea", "cup")._repr_html_()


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
