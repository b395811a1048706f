from itertools import islice, pairwise, product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsense.base.compiled import LazyKernel
from tagsense.text.segmentation import viterbi
from tagsense.text.segmentation.character_model import SYMBOLS, CharacterModel
from tagsense.text.segmentation.crf import lexicon_for
from tagsense.text.segmentation.letters import Letters, TagText
from tagsense.text.segmentation.segmenter import Vocabulary

short_words = st.text("abc", min_size=1, max_size=3)


def every_split(tag):
    for cuts in product([False, True], repeat=len(tag) - 1):
        places = [0, *(at for at, cut in enumerate(cuts, 1) if cut), len(tag)]
        yield [tag[start:end] for start, end in pairwise(places)]


@given(
    st.text("abc", min_size=1, max_size=7),
    st.dictionaries(short_words, st.integers(-50, 0)),
    st.integers(1, 9),
)
def test_the_search_finds_what_trying_everything_finds(tag, scores, width):
    keys = viterbi.keys_of(Letters.of(pl.Series(list(scores), dtype=pl.String)))
    lexicon = viterbi.blank_lexicon(viterbi.word_rows(keys, np.array(list(scores.values()))[:, None]))
    lexicon.letter_scores[:] = -20

    def score(words):
        return sum(scores.get(word, -20 * len(word)) for word in words)

    written = TagText.one(tag)
    paths = viterbi.search(written.letters, viterbi.read_only(lexicon), width)
    expected = sorted(map(score, every_split(tag)), reverse=True)[:width]
    assert paths.scores[0, : len(expected)].tolist() == expected
    assert [score(written.words(starts)) for starts in paths.starts[: len(expected)]] == expected


def test_interpreted_and_compiled_loops_agree(monkeypatch):
    tags = pl.Series(["NASAMoonLanding", "newyorkcity2027", "l'été_x", "東京GO!", "", "ofthe" * 9])
    lexicon, found = lexicon_for("en"), []
    for limit in (np.inf, -1):
        monkeypatch.setattr(LazyKernel, "COMPILE_AFTER", limit)
        found.append([array.tolist() for array in viterbi.search(Letters.of(tags), lexicon, 4)])
    assert found[0] == found[1]


def test_the_character_model():
    words = Letters.of(pl.Series(["ab"]))
    spelling = CharacterModel.fit(words, np.array([True]))
    assert (10**spelling.grams).reshape(-1, SYMBOLS).sum(axis=1) == pytest.approx(1, abs=1e-4)
    probability = (1 + 12 / 32) / (3 + 12)  # of a, of b and of the end: each seen once among three
    for _ in range(3):
        probability = (1 + 4 * probability) / (1 + 4)  # and once after each longer context
    assert spelling.log_probabilities(words) == pytest.approx(3 * np.log10(probability), abs=1e-5)


def test_the_papers_example():
    vocabulary = Vocabulary(["Nouvelle", "écosse", "no", "uv", "el", "le"])
    assert list(vocabulary.all_splits("#nouvelleÉcosse2014")) == [
        ["nouvelle", "Écosse", "2014"],
        ["no", "uv", "el", "le", "Écosse", "2014"],
    ]
    assert vocabulary.can_split(["nouvelleecosse", "#le_2", "2009"]).tolist() == [False, True, True]


@given(st.text("abc", min_size=1, max_size=8), st.sets(short_words))
def test_all_splits_are_those_into_known_words(tag, words):
    expected = sorted(split for split in every_split(tag) if words.issuperset(split))
    vocabulary = Vocabulary(words)
    assert sorted(vocabulary.all_splits(tag)) == expected
    assert vocabulary.can_split([tag]).tolist() == [bool(expected)]


def test_splits_are_found_only_as_they_are_asked_for():
    splits = islice(Vocabulary(["a", "aa"]).all_splits("a" * 200), 100)
    assert len({tuple(words) for words in splits}) == 100
