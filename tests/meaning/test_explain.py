from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagsense
from tagsense.meaning.explain.weighted_uses import Uses
from tests import corpus


def test_a_card(tiny):
    card = tiny.explain("#SKY")
    assert (card.hashtag, card.spelling, card.words, card.posts) == ("sky", "sky", ["sky"], 3)
    assert [(entity.title, entity.posts) for entity in card.entities] == [("Falcon", 3), ("Oboe", 2)]
    assert card.entities[0].description == "A falcon is a bird of prey."
    assert card.entities[0].url == "https://en.wikipedia.org/wiki/Falcon"
    assert card.categories == ["Raptors", "Instruments"]
    assert corpus.POSTS[1] in card.typical_posts
    assert set(card.typical_posts) <= set(corpus.POSTS[:3])
    assert (card.top_author_share, card.dominated) == (None, False)


def test_a_single_post_still_explains_its_tag(tiny):
    assert [entity.title for entity in tiny.explain("once").entities] == ["Viola"]
    assert tiny.explain("empty").entities == []


def test_one_answer_however_it_is_asked(example):
    tags = ["nba", "apple", "sourdough", "apple"]
    cards = example.explain_many(tags)
    assert cards == [example.explain(tag) for tag in tags]
    for card, short in zip(cards, example.explain_many(tags, 2), strict=True):
        assert short.entities == card.entities[:2]
        assert replace(short, entities=card.entities, neighbours=card.neighbours) == card
    assert [near.hashtag for near in cards[0].neighbours] == example.related("nba")["hashtag"].to_list()
    assert example.explain_many([]) == []


def test_apple_has_two_senses_and_lakers_one(example):
    company, fruit = sorted(example.explain("apple").senses, key=lambda sense: "dessert" in sense.neighbours)
    assert "iphone" in company.neighbours
    assert "dessert" in fruit.neighbours
    assert company.share + fruit.share == pytest.approx(1)
    assert fruit.typical_post == fruit.citation.text
    assert example.explain("lakers").senses == []


def test_a_sense_with_a_tenth_of_the_posts_is_found_and_named():
    posts = pl.read_csv(corpus.EXAMPLES / "posts.csv").select("text", "author")
    text = pl.col("text")
    sport = text.str.contains("(?i)#(nba|lakers|celtics|basketball|playoffs|nbafinals|warriors)")
    bread = text.str.contains("(?i)#sourdough")
    chosen = posts.select(sport.sum()).item()
    marked = sport | bread & (bread.cum_sum() <= round(chosen / 9))
    analysis = tagsense.analyze(posts.with_columns(pl.when(marked).then(text + " #qzx").otherwise(text)))
    large, small = analysis.explain("qzx").senses
    assert (large.share, small.share) == pytest.approx((0.9, 0.1), abs=0.03)
    assert "dough" in small.name


@pytest.mark.slow
def test_one_loud_account_does_not_speak_for_a_hashtag(tiny_kb):
    loud = [("ann", f"my Heron number {number} #x") for number in range(9)]
    others = [(name, f"a Falcon for {name} #x") for name in ("bo", "cy", "di", "ed")]
    posts = pl.DataFrame(loud + others, ["author", "text"], orient="row")
    card = tagsense.analyze(posts, kb=tiny_kb, linker="tagme", lang="en").explain("x")
    # Nine posts by one author count as three, against four.
    assert [(entity.title, entity.posts) for entity in card.entities] == [("Falcon", 4), ("Heron", 9)]
    assert (card.top_author_share, card.dominated) == (0.69, True)
    authors = [posts.filter(text=text)["author"].item() for text in card.typical_posts]
    assert 1 < len(authors) == len(set(authors))


@given(st.lists(st.integers(0, 40), max_size=5), st.integers(1, 20))
def test_a_sample_has_as_many_posts_as_asked_for_or_all(sizes, count):
    tag = np.repeat(np.arange(len(sizes)), sizes)
    sample = Uses(len(sizes), tag, np.arange(len(tag)), tag).sample(count)
    assert sample.sizes.tolist() == [min(size, count) for size in sizes]


def test_results_show_as_tables_of_text_in_a_notebook():
    analysis = tagsense.analyze(["Tea <3 & toast #tea", "green #tea #cup"])
    card = analysis.explain("tea")._repr_html_()
    assert "Tea &lt;3 &amp; toast #tea" in card
    assert "senses" not in card
    assert analysis.compare("tea", "cup").verdict in analysis.compare("tea", "cup")._repr_html_()
