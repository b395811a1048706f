import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsense.kb.phrases import WordRuns
from tagsense.text import words as w
from tagsense.text.normalize import fold
from tagsense.text.segmentation.segmenter import Segmenter
from tagsense.text.tokens import tokenize

SEGMENT = Segmenter().segment_many


def read(text, segment=SEGMENT):
    words = w.read_words(tokenize([text]), segment)
    return [(text[a:b], int(flags)) for a, b, flags in zip(words.start, words.end, words.flags, strict=True)]


def test_tags_are_opened_into_words_with_their_own_spans():
    assert read("👩🏽‍🚀 see #NASA_MoonLanding @green_apple@example.org") == [
        ("see", w.BREAK | w.OPENS),
        ("NASA", w.HASHTAG | w.CAPITAL | w.SHOUTED),
        ("Moon", w.HASHTAG | w.CAPITAL | w.JOINED),
        ("Landing", w.HASHTAG | w.CAPITAL | w.JOINED),
        ("green", w.MENTION),
        ("apple", w.MENTION | w.JOINED),
    ]


def test_unread_tags_break_the_run():
    assert read("new #big york", None) == [("new", w.BREAK | w.OPENS), ("york", w.BREAK | w.OPENS)]


@pytest.mark.parametrize(
    ("between", "flags"),
    [
        (" ", 0),
        ("-", 0),
        (" & ", 0),
        (", ", w.PAUSE),
        (". ", w.PAUSE | w.OPENS),
        (" (", w.PAUSE | w.BREAK),
        (" https://example.org/a ", w.BREAK | w.OPENS),
    ],
)
def test_what_lies_between_words(between, flags):
    assert read(f"one{between}two")[-1] == ("two", flags)


def test_spellings_of_a_word_share_an_id():
    words = w.read_words(tokenize(["Tea TEA", "", "#GreenTea"]), SEGMENT)
    assert words.vocabulary.gather(words.word).to_list() == ["tea", "tea", "green", "tea"]
    assert sorted(words.vocabulary) == ["green", "tea"]
    assert words.post.tolist() == [0, 0, 2, 2]


TEXTS = st.lists(st.text("#@_ .-'aBeZé\u0301ß東京дЖ7😀(", max_size=24), max_size=4)


@given(TEXTS)
def test_every_span_holds_its_word(texts):
    words = w.read_words(tokenize(texts), SEGMENT)
    spans = zip(words.post, words.start, words.end, strict=True)
    assert [fold(texts[post][a:b]) for post, a, b in spans] == words.vocabulary.gather(words.word).to_list()


@given(TEXTS)
def test_words_hash_as_the_knowledge_base_hashes_them(texts):
    texts = [text.replace("#", "").replace("@", "") for text in texts]
    expected = WordRuns.of(pl.Series(texts, dtype=pl.String)).hashes
    assert w.read_words(tokenize(texts)).hashes.tolist() == expected.tolist()
