"""The best paths through the lattice of a tag's substrings, in time linear in its length.

A path scores its words, its cuts and its pairs of neighbours. Scores are integers. A backward
pass (Viterbi, without pairs) finds the best way on from each gap. A forward beam search then adds
pairs to the few paths that come near the best.
"""

from typing import Any, NamedTuple

import numpy as np

from tagsense.base.compiled import LazyKernel
from tagsense.base.errors import TagsenseError
from tagsense.text.segmentation.letters import ALWAYS_CUT, LOWER_UPPER, NEIGHBOURS, NEVER_CUT, Letters

LONGEST_WORD = 32  # letters; a longer word is found only after a forced cut
NO_PATH = -(1 << 60)
ANY_MARGIN = 1 << 50
MOST_STEPS = 30_000_000  # a tag's letters times the paths asked for, at 40 bytes each

# Two common words would be a listed pair if they went together. If they are not, the path loses the sum of
# their pair penalties, where that is positive. A word that is in no pair has this penalty.
UNPAIRED = -30000
# A word's role: one of several, all that stands between two forced cuts, or with a capital inside (YouTube).
PART, WHOLE, INNER_CAPITAL = range(ROLES := 3)

SYMBOL_BITS = 5  # of each letter in a 4-gram; symbol 0 is the edge of a word
GRAM_MASK = (1 << 4 * SYMBOL_BITS) - 1

WORD = np.dtype([("key", "i8"), ("scores", "i2", ROLES), ("pair_penalty", "i2")], align=True)
PAIR = np.dtype([("key", "i8"), ("score", "i2")], align=True)
# The end of a path: its last word, how far it lies behind the best without pairs, and the step before.
_STEP = np.dtype([("score", "i8"), ("key", "i8"), ("pair_penalty", "i8"), ("loss", "i8"), ("before", "i8")])

EMPTY = (1 << 63) - 1
_MULTIPLIER = 0x5851F42D4C957F2D
_BLOOM_SHIFT = 47
_index = np.uint64  # spares Numba the test for a negative index


class Lexicon(NamedTuple):
    """The score tables of one language."""

    words: np.ndarray  # a `hash_table` of WORD
    bloom: np.ndarray  # a Bloom filter of the words, small enough for the processor's cache
    pairs: np.ndarray  # a `hash_table` of PAIR
    symbols: np.ndarray  # by letter
    letter_scores: np.ndarray  # by letter: what it adds to an unlisted word's score, beyond its symbol
    grams: np.ndarray  # by 4-gram of symbols: what the last adds to an unlisted word's score
    lengths: np.ndarray  # by length and role: what that adds to an unlisted word's score
    cuts: np.ndarray  # by gap


class Paths(NamedTuple):
    """Best first: `scores[tag, rank]`, and whether a word `starts[rank, letter]`."""

    scores: np.ndarray
    starts: np.ndarray


def word_rows(keys: np.ndarray, scores: Any, pair_penalty: Any = UNPAIRED) -> np.ndarray:
    rows = np.zeros(len(keys), WORD)
    rows["key"], rows["scores"], rows["pair_penalty"] = keys, scores, pair_penalty
    return rows


def hash_table(rows: np.ndarray) -> np.ndarray:
    """Rows with distinct keys, in ascending order with gaps, so that a miss ends as soon as a hit would."""
    rows = rows[np.argsort(rows["key"], kind="stable")]
    table = np.zeros(2 * len(rows) + 128, rows.dtype)
    table["key"] = EMPTY
    rank = np.arange(len(rows))
    table[np.maximum.accumulate(_home(rows["key"], len(table)) - rank) + rank] = rows
    return table


def bloom_filter(keys: np.ndarray) -> np.ndarray:
    """A Bloom filter with each key's bits in one cell."""
    cells = np.zeros((EMPTY >> _BLOOM_SHIFT) + 1, np.int64)
    np.bitwise_or.at(cells, keys >> _BLOOM_SHIFT, _bloom_bits(keys))
    return cells


def blank_lexicon(words: np.ndarray) -> Lexicon:
    """A lexicon with these rows of WORD, in which all other scores are 0."""
    return Lexicon(
        words=hash_table(words),
        bloom=bloom_filter(words["key"]),
        pairs=hash_table(np.zeros(0, PAIR)),
        symbols=np.zeros(0x110000, np.uint8),
        letter_scores=np.zeros(0x110000, np.int16),
        grams=np.zeros(GRAM_MASK + 1, np.int16),
        lengths=np.zeros((LONGEST_WORD + 1, ROLES), np.int16),
        cuts=np.zeros(ALWAYS_CUT + 1, np.int16),
    )


def read_only(lexicon: Lexicon) -> Lexicon:
    """Mark the arrays read-only, as mapped ones are, so that Numba compiles one signature."""
    for array in lexicon:
        array.flags.writeable = False
    return lexicon


def search(tags: Letters, lexicon: Lexicon, width: int, margin: int = ANY_MARGIN) -> Paths:
    """Up to `width` paths a tag, of those within `margin` of the best before pairs are counted."""
    room = int((tags.offsets[1:] - tags.offsets[:-1]).max(initial=0)) + 1
    if room * width > MOST_STEPS:
        raise TagsenseError(f"a tag of {room - 1:,} letters is too long to search for {width:,} splits")
    scores = np.empty((len(tags.offsets) - 1, width), np.int64)
    paths = Paths(scores, np.zeros((width, len(tags.letters)), np.bool_))
    scratch = np.empty(room, np.int64), np.empty(room, _STEP), np.empty(room * width, _STEP)
    _SEARCH(len(tags.letters) * (1 + width**2 // 32), tags, lexicon, margin, *scratch, *paths)
    return paths


def keys_of(words: Letters) -> np.ndarray:
    keys = np.empty(len(words.offsets) - 1, np.int64)
    _KEYS(len(words.letters), words.letters, words.offsets, keys)
    return keys


def chained(key: Any, following: Any) -> Any:
    """A word's key after one more letter, starting from 0; or the key of a pair of words."""
    return ((key ^ key >> 29 ^ following + 1) * _MULTIPLIER) & EMPTY


def _keys(letters: np.ndarray, offsets: np.ndarray, keys: np.ndarray) -> None:
    for word in range(len(keys)):
        key = 0
        for at in range(offsets[word], offsets[word + 1]):
            key = chained(key, int(letters[at]))
        keys[word] = key


def _home(key: Any, size: int) -> Any:
    return (key >> 32) * (size - 64) >> 31  # leaves room for the last keys to overflow


def _find(table: np.ndarray, key: int) -> int:
    slot = _home(key, len(table))
    for _ in range(2):  # nearly always enough, and without a branch the processor can fetch ahead
        slot += table[_index(slot)]["key"] < key
    while table[_index(slot)]["key"] < key:
        slot += 1
    return slot if table[_index(slot)]["key"] == key else -1


def _bloom_bits(key: Any) -> Any:
    return 1 << (key >> 42 & 31) | 1 << 31 << (key >> 37 & 31) | 1 << 16 << (key >> 32 & 31)


def _edges(
    tags: Letters, lexicon: Lexicon, first: int, size: int, start: int, rest: np.ndarray, edges: np.ndarray
) -> int:
    """Score in `edges[end]` each word that may start here, with the cut before it. Returns the last end.

    `rest[gap]` is the best score from that gap to the end of the tag; this fills in `rest[start]`.
    """
    opening = tags.gaps[first + start]
    key, gram, spelling, role, best = 0, 0, 0, PART, NO_PATH
    cut = int(lexicon.cuts[opening])
    for end in range(start + 1, size + 1):
        letter = int(tags.letters[_index(first + end - 1)])
        key = chained(key, letter)
        gram = (gram << SYMBOL_BITS | int(lexicon.symbols[_index(letter)])) & GRAM_MASK
        spelling += int(lexicon.grams[gram]) + int(lexicon.letter_scores[_index(letter)])
        closing = tags.gaps[_index(first + end)] if end < size else ALWAYS_CUT
        if closing == ALWAYS_CUT and opening == ALWAYS_CUT and role == PART:
            role = WHOLE
        score = spelling + int(lexicon.grams[gram << SYMBOL_BITS & GRAM_MASK])
        score += int(lexicon.lengths[_index(min(end - start, LONGEST_WORD)), _index(role)])
        pair_penalty = UNPAIRED
        if _bloom_bits(key) & ~lexicon.bloom[key >> _BLOOM_SHIFT] == 0:
            slot = _find(lexicon.words, key)
            if slot >= 0:
                word = lexicon.words[_index(slot)]
                score, pair_penalty = int(word["scores"][role]), int(word["pair_penalty"])
        edge = edges[_index(end)]
        edge["score"], edge["key"], edge["pair_penalty"] = cut + score, key, pair_penalty
        best = max(best, cut + score + int(rest[_index(end)]))
        if closing & NEIGHBOURS == LOWER_UPPER:
            role = INNER_CAPITAL
        if closing == ALWAYS_CUT or (
            end - start >= LONGEST_WORD and opening != ALWAYS_CUT and closing != NEVER_CUT
        ):
            break
    rest[start] = best
    return end


def _search(
    tags: Letters,
    lexicon: Lexicon,
    margin: int,
    rest: np.ndarray,
    edges: np.ndarray,
    beams: np.ndarray,
    scores: np.ndarray,
    starts: np.ndarray,
) -> None:
    width = len(starts)
    for tag in range(len(scores)):
        first = int(tags.offsets[tag])
        size = int(tags.offsets[tag + 1]) - first
        rest[size] = 0
        for start in range(size - 1, 0, -1):
            rest[start] = NO_PATH
            if tags.gaps[first + start] != NEVER_CUT:
                _edges(tags, lexicon, first, size, start, rest, edges)

        for place in range((size + 1) * width):
            beams[place]["score"] = NO_PATH
        beams[0]["score"], beams[0]["loss"], beams[0]["pair_penalty"] = 0, 0, UNPAIRED
        for start in range(size):
            if beams[start * width]["score"] > NO_PATH:
                for end in range(start + 1, _edges(tags, lexicon, first, size, start, rest, edges) + 1):
                    loss = rest[start] - edges[end]["score"] - rest[end]
                    if loss <= margin:
                        _extend(lexicon.pairs, beams, width, start, end, edges[end], loss, margin)

        for rank in range(width):
            place = size * width + rank
            scores[tag, rank] = beams[place]["score"]
            while place >= width and scores[tag, rank] > NO_PATH:
                place = beams[place]["before"]
                starts[rank, first + place // width] = True


def _extend(
    pairs: np.ndarray, beams: np.ndarray, width: int, start: int, end: int, word: Any, loss: int, margin: int
) -> None:
    """Add a word to the paths that end at `start`, and keep the best of all that then end at `end`."""
    for before in range(start * width, (start + 1) * width):
        path = beams[before]
        if path["score"] == NO_PATH or path["loss"] + loss > margin:
            continue
        score, expected = path["score"] + word["score"], path["pair_penalty"] + word["pair_penalty"]
        if expected > UNPAIRED // 2:
            slot = _find(pairs, chained(int(path["key"]), int(word["key"])))
            score += pairs[slot]["score"] if slot >= 0 else -max(0, expected)
        place = (end + 1) * width - 1
        if score > beams[place]["score"]:
            while place > end * width and beams[place - 1]["score"] < score:
                beams[place] = beams[place - 1]
                place -= 1
            beams[place] = word
            step = beams[place]
            step["score"], step["loss"], step["before"] = score, path["loss"] + loss, before


_SEARCH = LazyKernel(_search, chained, _home, _find, _bloom_bits, _edges, _extend)
_KEYS = LazyKernel(_keys, chained)
