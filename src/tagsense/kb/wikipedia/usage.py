"""The third pass: how often each anchor's phrase is written, linked or not."""

import numpy as np
import polars as pl

from tagsense.base.compiled import kernel
from tagsense.kb.phrases import PhraseTable, WordRuns
from tagsense.kb.wikipedia.catalogue import REPEATED
from tagsense.kb.wikipedia.links import Span
from tagsense.kb.wikipedia.spill import Spill

COLUMNS = ("articles", "occurrences", "lower_case")
_ARTICLES, _OCCURRENCES, _LOWER_CASE, _ANCHOR, _LAST_PAGE = range(5)


def count_piece(spill: Spill, piece: Span) -> tuple[np.ndarray, np.ndarray]:
    """The anchors that a piece's articles contain, and a row of COLUMNS for each."""
    texts = pl.concat([spill.read(name, piece.number) for name in ("prose", "asides")])
    numbers = spill.files.array("numbers")[piece.first_row :]
    texts = texts.filter(numbers[texts["row"].to_numpy()] != REPEATED).sort("row")
    words = WordRuns.of(texts["text"])
    first, length, anchor = PhraseTable(*spill.table("phrases")).spot(words.hashes, words.offsets)
    page = np.repeat(texts["row"].to_numpy(), words.lengths)[first]
    slots = np.zeros(2 << len(anchor).bit_length(), np.int32)
    tallies = np.zeros((len(anchor), 5), np.int32)
    count = _tally(anchor, page, words.capitalised(first, length), slots, tallies)
    return tallies[:count, _ANCHOR].copy(), tallies[:count, : len(COLUMNS)].copy()


@kernel
def _tally(
    anchor: np.ndarray, page: np.ndarray, capital: np.ndarray, slots: np.ndarray, tallies: np.ndarray
) -> int:
    """One row for each distinct anchor, of spots that are ordered by page. Returns how many."""
    count = 0
    mask = len(slots) - 1
    for spot in range(len(anchor)):
        slot = anchor[spot] & mask  # anchors are ordered by hash, so they are spread already
        while slots[slot] and tallies[slots[slot] - 1, _ANCHOR] != anchor[spot]:
            slot = (slot + 1) & mask
        if not slots[slot]:
            tallies[count, _ANCHOR], tallies[count, _LAST_PAGE] = anchor[spot], -1
            count += 1
            slots[slot] = count
        row = slots[slot] - 1
        tallies[row, _ARTICLES] += tallies[row, _LAST_PAGE] != page[spot]
        tallies[row, _OCCURRENCES] += 1
        tallies[row, _LOWER_CASE] += not capital[spot]
        tallies[row, _LAST_PAGE] = page[spot]
    return count
