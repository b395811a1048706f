"""A character model of words: how likely a string is as a word that no list has."""

from typing import NamedTuple, Self

import numpy as np

from tagsense.text.segmentation.letters import Letters
from tagsense.text.segmentation.viterbi import GRAM_MASK, SYMBOL_BITS

SYMBOLS = 1 << SYMBOL_BITS
OTHER = SYMBOLS - 1  # shared by all but the commonest letters
BACKOFF = 4  # multiplies the Witten-Bell weight of the shorter context; set by hand


class CharacterModel(NamedTuple):
    """Interpolated 4-grams of letters, as log10 probabilities."""

    symbols: np.ndarray
    letter_scores: np.ndarray
    grams: np.ndarray

    @classmethod
    def fit(cls, words: Letters, chosen: np.ndarray) -> Self:
        """Count each of the `chosen` words once: unlisted words are like rare ones, not common ones."""
        chosen_letters = np.repeat(chosen, np.diff(words.offsets))
        uses = np.bincount(words.letters[chosen_letters], minlength=0x110000)
        seen = np.flatnonzero(uses)
        commonest = seen[np.argsort(-uses[seen], kind="stable")[: OTHER - 1]]
        symbols = np.full(len(uses), OTHER, np.uint8)
        symbols[commonest] = np.arange(1, len(commonest) + 1)
        uses[commonest] = 0
        letter_scores = np.log10((uses + 1) / (uses.sum() + SYMBOLS), dtype=np.float32)
        letter_scores[commonest] = 0
        inner, final = _grams(symbols[words.letters], words.offsets)
        counts = np.bincount(np.concatenate([inner[chosen_letters], final[chosen]]), minlength=GRAM_MASK + 1)
        return cls(symbols, letter_scores, np.log10(_interpolated(counts.astype(np.float32))))

    def log_probabilities(self, words: Letters) -> np.ndarray:
        """The log10 probability of each word, which must not be empty."""
        inner, final = _grams(self.symbols[words.letters], words.offsets)
        each = self.grams[inner] + self.letter_scores[words.letters]
        return np.add.reduceat(each, words.offsets[:-1]) + self.grams[final]


def _grams(symbols: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 4-gram that ends at each letter, and the one that ends each word."""
    inner = symbols.astype(np.int32)
    for _ in range(3):
        before = np.roll(inner, 1)
        before[offsets[:-1]] = 0
        inner = before << SYMBOL_BITS | symbols
    return inner, inner[offsets[1:] - 1] << SYMBOL_BITS & GRAM_MASK


def _interpolated(counts: np.ndarray) -> np.ndarray:
    """P(last symbol | the others), from counts of n-grams."""
    if len(counts) == 1:
        return np.full(SYMBOLS, 1 / SYMBOLS, np.float32)
    shorter = _interpolated(counts.reshape(SYMBOLS, -1).sum(0))
    rows = counts.reshape(-1, SYMBOLS)
    weight = BACKOFF * np.maximum(1, np.count_nonzero(rows, axis=1, keepdims=True)).astype(np.float32)
    fallback = np.resize(shorter, rows.shape)
    return ((rows + weight * fallback) / (rows.sum(1, keepdims=True) + weight)).ravel()
