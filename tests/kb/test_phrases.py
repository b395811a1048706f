import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsense.base.hashtable import HashTable
from tagsense.kb.phrases import MAX_WORDS, PhraseTable, WordRuns, phrase_hashes
from tagsense.linking.milne_witten import milne_witten


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("Spider-Man", "spider man", True),
        ("Beyoncé", "BEYONCE", True),
        ("McDonald’s", "mcdonald's", True),
        ("Straße", "strasse", True),
        ("new york", "york new", False),
        ("мой", "мои", False),
    ],
)
def test_which_phrases_read_the_same(a, b, same):
    first, second = phrase_hashes(pl.Series([a, b]))
    assert (first == second) == same


def test_a_phrase_has_one_to_eight_words():
    assert (phrase_hashes(pl.Series(["·", "a " * 8, "a " * 9])) != 0).tolist() == [False, True, False]


def runs(longest):
    return st.lists(st.sampled_from("ab"), max_size=longest).map(" ".join)


@given(st.lists(runs(9), unique=True), st.lists(runs(14), max_size=3))
def test_spotting_finds_what_trying_every_stretch_finds(phrases, texts):
    expected, before = [], 0
    for words in map(str.split, texts):
        for first in range(len(words)):
            for length in range(1, min(MAX_WORDS, len(words) - first) + 1):
                if (phrase := " ".join(words[first : first + length])) in phrases:
                    expected.append((before + first, length, phrases.index(phrase)))
        before += len(words)
    words = WordRuns.of(pl.Series(texts, dtype=pl.String))
    spots = PhraseTable.of(pl.Series(phrases, dtype=pl.String)).spot(words.hashes, words.offsets)
    assert list(zip(*spots, strict=True)) == expected


@given(st.lists(st.integers(1, 2**62 - 1).map(lambda number: number * 4)))
def test_the_table_gives_each_hash_its_first_row(hashes):
    table = HashTable.of_hashes(np.array(hashes[::2], np.uint64))
    expected = [hashes[::2].index(each) if each in hashes[::2] else -1 for each in hashes]
    assert table.get(np.array(hashes, np.uint64)).tolist() == expected


@pytest.mark.parametrize(
    ("size_a", "size_b", "shared", "expected"),
    [
        (20, 10, 5, 0.69897),
        (10, 20, 5, 0.69897),
        (20, 10, 1, 0),
        (9, 9, 9, 1),
        (500, 500, 2, 0),
        (1000, 1000, 1000, 1),
    ],
)
def test_milne_witten(size_a, size_b, shared, expected):
    assert milne_witten(size_a, size_b, shared, 1000) == pytest.approx(expected)
