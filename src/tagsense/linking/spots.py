"""Spots: the runs of words that may name an entity, and their candidate senses."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tagsense.base.arrays import ranges
from tagsense.kb.phrases import PhraseTable, Spots
from tagsense.kb.store import KnowledgeBase, in_script
from tagsense.text.words import BREAK, JOINED, TAG, Words


class LinkedSpots(NamedTuple):
    """The spots of a batch that a method links, each with an entity and its rho."""

    spots: Spots
    entity: np.ndarray
    rho: np.ndarray


def take(spots: Spots, rows: np.ndarray) -> Spots:
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows
    return Spots(*(column.take(rows) for column in spots))


def spot_anchors(table: PhraseTable, words: Words) -> Spots:
    """Every anchor in the words, overlaps included, by first word and then by length."""
    return table.spot(words.hashes, np.append(np.flatnonzero((words.flags & BREAK) != 0), len(words.flags)))


def spot_pages(kb: KnowledgeBase, words: Words) -> Spots:
    """`spot_anchors` for a knowledge base."""
    return spot_anchors(kb.table, words_in_script(kb, words))


def words_in_script(kb: KnowledgeBase, words: Words) -> Words:
    vocabulary = in_script(kb, words.vocabulary)
    return words if vocabulary is words.vocabulary else replace(words, vocabulary=vocabulary)


def usable_spots(
    kb: KnowledgeBase, words: Words, spots: Spots, min_link_probability: float, read_tags: bool
) -> Spots:
    """The spots that a method goes on to score."""
    spots = take(spots, kb.anchors.link_probability[spots.anchor] >= np.float32(min_link_probability))
    if not read_tags:
        return take(spots, (across(np.bitwise_or, words.flags, spots) & TAG) == 0)
    # A spot lies within one tag, or takes its tags whole: "#ILoveNew York" has no New York.
    rows = np.flatnonzero(spots.length > 1)
    phrases = take(spots, rows)
    in_one_tag = (across(np.bitwise_and, words.flags, rest(phrases)) & JOINED) != 0
    kept = np.ones(len(spots.first), bool)
    kept[rows] = in_one_tag | ~cuts_a_tag(words.flags[phrases.first], flags_after(words, phrases))
    return take(spots, kept)


def across(combine: np.ufunc, values: np.ndarray, spots: Spots) -> np.ndarray:
    """The values of each spot's words, combined into one."""
    result = values.take(spots.first, mode="clip")
    rows, step = np.flatnonzero(spots.length > 1), 1
    while len(rows):
        result[rows] = combine(result[rows], values[spots.first[rows] + step])
        step += 1
        rows = rows[spots.length[rows] > step]
    return result


def rest(spots: Spots) -> Spots:
    """Each spot less its first word."""
    return Spots(spots.first + 1, spots.length - 1, spots.anchor)


def flags_after(words: Words, spots: Spots) -> np.ndarray:
    """The flags of the word that follows each spot."""
    return np.append(words.flags, np.uint8(BREAK)).take(spots.first + spots.length)


def cuts_a_tag(first_flags: np.ndarray, following_flags: np.ndarray) -> np.ndarray:
    return ((first_flags | following_flags) & JOINED) != 0


def overlaps(spots: Spots) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of spots that share a word, as two arrays of rows: the later starts within the earlier."""
    rows = np.flatnonzero(spots.length > 1)
    first, end = spots.first[rows], spots.first[rows] + spots.length[rows]
    low = np.searchsorted(spots.first, first)
    row, later = ranges(low, np.searchsorted(spots.first, end) - low)
    earlier = rows[row]
    distinct = (later < earlier) | (spots.first[later] > spots.first[earlier])
    return earlier[distinct], later[distinct]


def senses_of(
    kb: KnowledgeBase, spots: Spots, min_commonness: float, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """The candidate links, as rows of `spots` and rows of `kb.senses`: by spot, and commonest first."""
    first = kb.senses.offsets[spots.anchor]
    spot, sense = ranges(first, np.minimum(kb.senses.offsets[spots.anchor + 1] - first, most))
    common = np.flatnonzero(kb.senses.commonness[sense] >= np.float32(min_commonness))
    return spot[common], sense[common]


def near_best(spot: np.ndarray, scores: np.ndarray, margin: float = 0) -> np.ndarray:
    """For each spot, its first candidate whose score is within `margin` of its best."""
    starts = np.flatnonzero(np.diff(spot, prepend=-1))
    best = np.repeat(np.maximum.reduceat(scores, starts), np.diff(starts, append=len(spot)))
    near = np.flatnonzero(best - scores <= margin)
    return near[np.diff(spot[near], prepend=-1) != 0]
