"""Spots: the runs of words that may name an entity, and their candidate senses."""

from typing import NamedTuple

import numpy as np

from tagsense.kb.phrases import Spots
from tagsense.kb.store import KnowledgeBase
from tagsense.linking.words import BREAK, JOINED, TAG, Words
from tagsense.text.codepoints import offsets_of


class Choices(NamedTuple):
    """What a method makes of a batch: the spots that it links, each with an entity and its rho."""

    spots: Spots
    entity: np.ndarray
    rho: np.ndarray


def take(spots: Spots, rows: np.ndarray) -> Spots:
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows
    return Spots(*(column[rows] for column in spots))


def find_spots(kb: KnowledgeBase, words: Words, min_link_probability: float, read_tags: bool) -> Spots:
    """Every anchor in the words, overlaps included, by first word and then by length."""
    runs = np.append(np.flatnonzero((words.flags & BREAK) != 0), len(words.flags))
    spots = kb.table.spot(words.hashes, runs)
    spots = take(spots, kb.anchors.link_probability[spots.anchor] >= np.float32(min_link_probability))
    if not read_tags:
        return take(spots, count_flagged(words, spots, TAG) == 0)
    # A spot lies within one tag, or takes its tags whole: "#ILoveNew York" has no New York.
    inner = count_flagged(words, spots, JOINED, skip=1)
    return take(spots, ~cuts_a_tag(words, spots) | (inner == spots.length - 1))


def count_flagged(words: Words, spots: Spots, flag: int, skip: int = 0) -> np.ndarray:
    """How many words of each spot, after the first `skip`, have the flag."""
    before = np.zeros(len(words.flags) + 1, np.int32)
    np.cumsum((words.flags & flag) != 0, dtype=np.int32, out=before[1:])
    return before[spots.first + spots.length] - before[spots.first + skip]


def flags_after(words: Words, spots: Spots) -> np.ndarray:
    """The flags of the word that follows each spot."""
    return np.append(words.flags, np.uint8(BREAK))[spots.first + spots.length]


def cuts_a_tag(words: Words, spots: Spots) -> np.ndarray:
    return ((words.flags[spots.first] | flags_after(words, spots)) & JOINED) != 0


def senses_of(
    kb: KnowledgeBase, spots: Spots, min_commonness: float, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Candidates, as rows of `spots` and rows of `kb.senses`: by spot, and commonest first."""
    first = kb.senses.offsets[spots.anchor]
    spot, sense = spread(first, np.minimum(kb.senses.offsets[spots.anchor + 1] - first, most))
    common = np.flatnonzero(kb.senses.commonness[sense] >= np.float32(min_commonness))
    return spot[common], sense[common]


def spread(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ranges written out end to end: for each item, the row of its range and its value."""
    row = np.repeat(np.arange(len(starts)), counts)
    return row, np.arange(len(row)) + (starts - offsets_of(counts)[:-1])[row]


def near_best(spot: np.ndarray, scores: np.ndarray, margin: float = 0) -> np.ndarray:
    """For each spot, its first candidate whose score is within `margin` of its best."""
    starts = np.flatnonzero(np.diff(spot, prepend=-1))
    best = np.repeat(np.maximum.reduceat(scores, starts), np.diff(starts, append=len(spot)))
    near = np.flatnonzero(best - scores <= margin)
    return near[np.diff(spot[near], prepend=-1) != 0]
