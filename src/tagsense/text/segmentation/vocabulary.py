"""Gotti, Langlais and Farzindar's segmentation (section 3.3): every split into known words and numbers."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from tagsense.base.arrays import as_series
from tagsense.text.segmentation.lattice import blank_lexicon, keys_of, read_only, search, word_rows
from tagsense.text.segmentation.letters import Letters
from tagsense.text.segmentation.written import Written

_UNKNOWN = -1  # for each letter outside the vocabulary's words; all else scores 0


class Vocabulary:
    """Splits tags into the given words, in any case, on the segmenter's own lattice."""

    def __init__(self, words: pl.Series | Iterable[str]) -> None:
        letters = Letters.of(as_series(words))
        known = word_rows(np.unique(keys_of(letters)), scores=0)
        lexicon = blank_lexicon(known)
        lexicon.rarities[:] = _UNKNOWN
        lexicon.rarities[ord("0") : ord("9") + 1] = 0
        self._lexicon = read_only(lexicon)

    def can_split(self, tags: pl.Series | Iterable[str]) -> np.ndarray:
        """Whether each tag has a split at all."""
        return search(Written.many(tags).letters, self._lexicon, 1, margin=0).scores[:, 0] == 0

    def all_splits(self, tag: str) -> Iterator[list[str]]:
        """Found as they are asked for, since a long tag can have very many."""
        written, given = Written.one(tag), 0
        while True:
            paths = search(written.letters, self._lexicon, 4 * given + 8, margin=0)
            for score, starts in zip(paths.scores[0, given:], paths.starts[given:], strict=True):
                if score != 0:
                    return
                yield written.words(starts)
            given = len(paths.starts)
