import polars as pl
import pytest
import wordfreq

from tagsense.text.frequencies import word_list, zipf
from tagsense.text.languages import WORD_LISTS


def test_every_language_of_wordfreq_is_listed():
    assert set(wordfreq.available_languages()) == WORD_LISTS


def test_zipf_agrees_with_wordfreq_and_keeps_the_order():
    words = ["zebra", "the", "xqzzqx", "don't", "the"]
    expected = [wordfreq.zipf_frequency(word, "en") for word in words]
    assert zipf(pl.Series(words), "en").tolist() == pytest.approx(expected, abs=0.011)


def test_tokens_are_looked_up_as_wordfreq_lists_them():
    as_written = zipf(pl.Series(["don’t", "l'", "1987"]), "en")
    assert as_written.all()
    assert as_written.tolist() == zipf(pl.Series(["don't", "l", "0000"]), "en").tolist()


def test_a_language_without_a_list_knows_no_word():
    assert word_list("th").is_empty()
    assert zipf(pl.Series(["the"]), "th").tolist() == [0]
