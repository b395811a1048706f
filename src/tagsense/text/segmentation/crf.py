"""The segmenter's fitted model, which turns word frequencies into the scores that the search adds up.

A split's probability is proportional to e to its score (a semi-Markov conditional random field).
Listed words are scored once, by a small network, so that the search only looks them up. A language's
scores are built on first use, and then mapped from the cache.
"""

import json
from functools import cache
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import NamedTuple, Self
from unicodedata import unidata_version

import numpy as np
import polars as pl

from tagsense.base.cache import cached_arrays
from tagsense.text.languages import word_list_code
from tagsense.text.segmentation.letters import ALWAYS_CUT, CASE_CHANGE, NUMBER_EDGE, gaps_like
from tagsense.text.segmentation.viterbi import (
    LONGEST_WORD,
    PAIR,
    ROLES,
    UNPAIRED,
    WORD,
    Lexicon,
    blank_lexicon,
    bloom_filter,
    hash_table,
    read_only,
    word_rows,
)
from tagsense.text.segmentation.word_lists import WordLists, read_word_lists

WEIGHTS = Path(__file__).with_name("weights.json")
UNIT = 256  # integer score units in a nat

# Kinds of gap, as `gaps_like` reads them. A cut gains the weight of each kind that its gap is of.
CUTS = (
    r"a\|A", r"a\|A[A0-]", r"-a\|A", r"Aa\|A", r"A\|Aa", r"-A\|Aa",
    r"A\|a", r"-A\|a", r"AA\|a", r"AA\|aA", r"aa\|Aa", r"A\|A", r"A\|A.c", r"a\|a.c", r"A\|a.c",
    r"[aA]\|0", r"[aA]\|00", r"-[aA]\|0", r"[aA]\|0[aA]", r"A\|0",
    r"0\|[aA]", r"00\|[aA]", r"0\|[aA][0-]", r"0\|Aa", r"0\|a.c",
)  # fmt: skip

_BY_LISTS = pl.max_horizontal("zipf", "borrowed", pl.col("web") - 0.3, pl.col("contracted") - 0.5)
_BY_SPELLING = 0.85 * pl.col("spelling") + 6.5

# Of a listed word, scaled to about 1.
FEATURES = {
    "log probability": (10**_BY_LISTS + 10**_BY_SPELLING).log10() - 9,
    "constant": pl.repeat(1, pl.len()),
    "contracted": pl.col("contracted") / 2,
    "borrowed": pl.col("borrowed") / 2,
    "digits": pl.col("word").str.contains(r"\d"),
    # The rest do not carry over from English to other languages and scripts.
    "ordinal": pl.col("word").str.contains(r"^\d+(s|st|nd|rd|th)$"),
    "frequency": (pl.col("zipf") - 3) / 1.5,
    "not in wordfreq": pl.col("zipf") == 0,
    "web frequency": (pl.col("web") - 3) / 1.5 * (pl.col("web") > 0),
    "on the web": pl.col("web") > 0,
    "dictionary": pl.col("dictionary"),
    "spelling": (pl.col("spelling") + 6) / 2.5,
    "length": (pl.col("length").log() - 1.2) * 2,
}

LISTED_PAIRS = 13.0  # two words whose Zipf frequencies add up to more would be listed, if at all usual


class CrfWeights(NamedTuple):
    """`direct`, `output` and `lengths` give a score for each role."""

    direct: np.ndarray
    hidden: np.ndarray
    output: np.ndarray
    spelling: np.ndarray  # of an unlisted word: its log probability, and each letter
    lengths: np.ndarray
    cuts: np.ndarray
    pairs: np.ndarray  # being a listed pair, its mutual information, and the penalty for an unlisted pair

    @classmethod
    def load(cls, model: str) -> Self:
        stored = json.loads(WEIGHTS.read_text(encoding="utf-8"))[model]
        weights = cls(**{name: np.array(values, np.float32) for name, values in stored.items()})
        return weights._replace(output=weights.output.reshape(-1, ROLES))  # which may have no rows

    def word_scores(self, features: np.ndarray) -> np.ndarray:
        return features @ self.direct + (features @ self.hidden).clip(min=0) @ self.output


def word_features(words: pl.DataFrame, count: int) -> np.ndarray:
    """The first `count` of FEATURES."""
    chosen = islice(FEATURES.items(), count)
    return words.select(feature.cast(pl.Float32).alias(name) for name, feature in chosen).to_numpy()


def length_features() -> np.ndarray:
    """The features of an unlisted word, with a row for each length."""
    lengths = np.maximum(1, np.arange(LONGEST_WORD + 1))
    return np.stack([lengths > 0, lengths <= 3, lengths == 4, np.log(lengths)], axis=1, dtype=np.float32)


def cut_features() -> np.ndarray:
    return np.stack([gaps_like(pattern) for pattern in CUTS], axis=1, dtype=np.float32)


def build_lexicon(lists: WordLists, weights: CrfWeights) -> Lexicon:
    words, pairs, spelling = lists
    paired_as = words["paired"].to_numpy()
    scores = _as_integers(weights.word_scores(word_features(words, len(weights.direct))))
    pair_penalty = _as_integers(-weights.pairs[2] * (paired_as - LISTED_PAIRS / 2))
    listed = word_rows(words["key"].to_numpy(), scores, np.where(paired_as > 0, pair_penalty, UNPAIRED))
    paired = np.zeros(len(pairs), PAIR)
    paired["key"] = pairs["key"]
    paired["score"] = _as_integers(weights.pairs[0] + weights.pairs[1] * pairs["association"].to_numpy())
    return Lexicon(
        hash_table(listed),
        bloom_filter(listed["key"]),
        hash_table(paired),
        spelling.symbols,
        _as_integers(weights.spelling[0] * spelling.letter_scores + weights.spelling[1]),
        _as_integers(weights.spelling[0] * spelling.grams),
        _as_integers(length_features() @ weights.lengths),
        _as_integers(cut_features() @ weights.cuts),
    )


def _as_integers(nats: np.ndarray) -> np.ndarray:
    return np.rint(nats * UNIT).clip(-32000, 32000).astype(np.int16)


_building = Lock()


def lexicon_for(lang: str) -> Lexicon:
    """The lexicon of a language. One that wordfreq lacks is split by case and digits alone."""
    with _building:
        return _lexicon(word_list_code(lang))


@cache
def _lexicon(lang: str | None) -> Lexicon:
    if lang is None:
        cuts = np.where(gaps_like(f"{CASE_CHANGE}|{NUMBER_EDGE}"), 2 * UNIT, -5 * UNIT)
        cuts[ALWAYS_CUT] = 0
        return read_only(blank_lexicon(np.zeros(0, WORD))._replace(cuts=cuts.astype(np.int16)))
    english = lang == "en"
    arrays = cached_arrays(
        f"segmenter-{lang}-{version('wordfreq')}-{unidata_version}",
        lambda: build_lexicon(
            read_word_lists(lang, web=english), CrfWeights.load("english" if english else "general")
        )._asdict(),
    )
    return Lexicon(**arrays)
