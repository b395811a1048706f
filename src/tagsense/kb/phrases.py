"""How a phrase becomes a hash, and how known phrases are spotted in a run of words.

A phrase is its words and numbers alone, case-folded and without Latin accents, so that
"Spider-Man" is "spider man" and "Beyoncé" is "beyonce". Builders and linker share this file.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from tagsense.base.arrays import frozen
from tagsense.base.compiled import lean_kernel
from tagsense.base.hashing import chain
from tagsense.base.hashtable import IS_PREFIX, MISSING, HashTable, find_slot
from tagsense.text.frequencies import simplified_chinese
from tagsense.text.tokens import Kind, tokenize
from tagsense.text.words import word_hashes

MAX_WORDS = 8  # a guess
BATCH = 500_000

_IS_WORD = np.isin(np.arange(256), [Kind.WORD, Kind.NUMBER, Kind.HASHTAG, Kind.MENTION])


@dataclass(frozen=True)
class WordRuns:
    """Texts as a flat run of words: text i has the words offsets[i]:offsets[i + 1]."""

    hashes: np.ndarray
    offsets: np.ndarray
    capitals: np.ndarray

    @classmethod
    def of(cls, texts: pl.Series) -> "WordRuns":
        tokens = tokenize(texts)
        kept = np.flatnonzero(_IS_WORD[tokens.kind])
        forms = tokens.form[kept]
        capitals = tokens.forms.str.contains(r"\p{Lu}").to_numpy()
        hashes = word_hashes(tokens.form_keys)
        return cls(hashes[forms], np.searchsorted(kept, tokens.offsets), capitals[forms])

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @cached_property
    def _prefixes(self) -> np.ndarray:
        """For each word, the hash of its text up to and including it."""
        prefixes = np.empty_like(self.hashes)
        _prefixes(self.hashes, self.offsets, prefixes)
        return prefixes

    def phrases(self) -> np.ndarray:
        """The hash of each text as one phrase, or 0 where it has no word or too many."""
        lengths = self.lengths
        fits = (lengths > 0) & (lengths <= MAX_WORDS)
        hashes = np.zeros(len(lengths), np.uint64)
        hashes[fits] = self._prefixes[self.offsets[1:][fits] - 1]
        return hashes

    def capitalised(self, first: np.ndarray, length: np.ndarray) -> np.ndarray:
        """Whether each stretch of words has a capital."""
        before = np.concatenate([[0], np.cumsum(self.capitals, dtype=np.int32)], dtype=np.int32)
        return before[first + length] > before[first]

    def proper_prefixes(self) -> np.ndarray:
        """The hashes of the texts' proper prefixes."""
        return np.delete(self._prefixes, self.offsets[1:][self.lengths > 0] - 1)


def phrase_hashes(phrases: pl.Series) -> np.ndarray:
    """The hash of each phrase as written, or 0 where it has no word or too many."""
    return WordRuns.of(phrases).phrases()


def simplify_chinese(texts: pl.Series) -> pl.Series:
    """One character for another, so that places in a text hold."""
    return texts.str.replace_many(_simplified_characters())


@cache
def _simplified_characters() -> dict[str, str]:
    return {chr(point): simple for point, simple in simplified_chinese().items()}


class Spots(NamedTuple):
    """Matches, ordered by first word and then by length."""

    first: np.ndarray
    length: np.ndarray
    anchor: np.ndarray


class PhraseTable(HashTable):
    """Phrases and their prefixes, so that a miss ends early. The values are anchors."""

    @classmethod
    def of(cls, phrases: pl.Series) -> Self:
        """Row i is anchor i. Of phrases that read the same, the first is kept."""
        wholes, prefixes = [], []
        for start in range(0, len(phrases) or 1, BATCH):
            runs = WordRuns.of(phrases.slice(start, BATCH))
            wholes.append(runs.phrases())
            prefixes.append(pl.Series(runs.proper_prefixes()).unique())
        return cls.of_hashes(np.concatenate(wholes), pl.concat(prefixes).unique().sort().to_numpy())

    def spot(self, hashes: np.ndarray, offsets: np.ndarray) -> Spots:
        """Every known phrase, overlaps included, that lies within one of the runs of words."""
        arrays = [frozen(array) for array in (*self, hashes, offsets.astype(np.int64, copy=False))]
        found = np.empty((3, 2 * len(hashes) + 1), np.int32)
        while (count := _spot(*arrays, found)) >= found.shape[1]:
            found = np.empty((3, count + 1), np.int32)
        return Spots(*found[:, :count])

    def rows(self, phrases: pl.Series) -> np.ndarray:
        """The anchor of each whole phrase, or -1."""
        return self.get(phrase_hashes(phrases))


@lean_kernel
def _prefixes(hashes: np.ndarray, offsets: np.ndarray, prefixes: np.ndarray) -> None:
    for run in range(len(offsets) - 1):
        phrase = np.uint64(0)
        for word in range(offsets[run], offsets[run + 1]):
            phrase = chain(phrase, hashes[word])
            prefixes[word] = phrase


@lean_kernel
def _spot(
    keys: np.ndarray, anchors: np.ndarray, hashes: np.ndarray, offsets: np.ndarray, found: np.ndarray
) -> int:
    """Count the matches, and write them if `found` has room for them and one more."""
    count = 0
    for run in range(len(offsets) - 1):
        for first in range(offsets[run], offsets[run + 1]):
            phrase = np.uint64(0)
            for word in range(first, min(first + MAX_WORDS, offsets[run + 1])):
                phrase = chain(phrase, hashes[word])
                slot, at = find_slot(keys, phrase), min(count, found.shape[1] - 1)
                # Written whether or not it is a match, since the processor could not predict that branch.
                found[0, at], found[1, at], found[2, at] = first, word - first + 1, anchors[slot]
                count += anchors[slot] != MISSING
                if not keys[slot] & IS_PREFIX:
                    break
    return count
