"""The fitted part: how the sources' evidence becomes the scores that the search adds up.

A split's probability is proportional to e to its score (a semi-Markov conditional random field).
Listed words are scored once, by a small network, so that the search only looks them up.
"""

import json
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from tagsense.text.segmentation.lattice import (
    LONGEST_WORD,
    PAIR,
    ROLES,
    UNPAIRED,
    Lexicon,
    hash_table,
    sieve,
    word_rows,
)
from tagsense.text.segmentation.letters import gaps_like
from tagsense.text.segmentation.sources import Sources

WEIGHTS = Path(__file__).with_name("weights.json")
UNIT = 256  # whole-number scores to a nat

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


class Weights(NamedTuple):
    """`direct`, `output` and `lengths` give a score for each role."""

    direct: np.ndarray
    hidden: np.ndarray
    output: np.ndarray
    spelling: np.ndarray  # of an unlisted word: its log probability, and each letter
    lengths: np.ndarray
    cuts: np.ndarray
    pairs: np.ndarray  # being listed, the association, and the surprise of not being listed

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
    """Of an unlisted word, by its length."""
    lengths = np.maximum(1, np.arange(LONGEST_WORD + 1))
    return np.stack([lengths > 0, lengths <= 3, lengths == 4, np.log(lengths)], axis=1, dtype=np.float32)


def cut_features() -> np.ndarray:
    return np.stack([gaps_like(pattern) for pattern in CUTS], axis=1, dtype=np.float32)


def weigh(sources: Sources, weights: Weights) -> Lexicon:
    words, pairs, spelling = sources
    paired_as = words["paired"].to_numpy()
    scores = _whole(weights.word_scores(word_features(words, len(weights.direct))))
    commonness = _whole(-weights.pairs[2] * (paired_as - LISTED_PAIRS / 2))
    listed = word_rows(words["key"].to_numpy(), scores, np.where(paired_as > 0, commonness, UNPAIRED))
    paired = np.zeros(len(pairs), PAIR)
    paired["key"] = pairs["key"]
    paired["score"] = _whole(weights.pairs[0] + weights.pairs[1] * pairs["association"].to_numpy())
    return Lexicon(
        hash_table(listed),
        sieve(listed["key"]),
        hash_table(paired),
        spelling.symbols,
        _whole(weights.spelling[0] * spelling.rarities + weights.spelling[1]),
        _whole(weights.spelling[0] * spelling.grams),
        _whole(length_features() @ weights.lengths),
        _whole(cut_features() @ weights.cuts),
    )


def _whole(nats: np.ndarray) -> np.ndarray:
    return np.rint(nats * UNIT).clip(-32000, 32000).astype(np.int16)
