"""Tags as the search reads them: folded letters, and what their writing says about each gap."""

import re
from functools import cache
from itertools import product
from typing import NamedTuple, Self
from unicodedata import category, normalize, unidata_version

import numpy as np
import polars as pl

from tagsense.base.cache import Arrays, cached_arrays
from tagsense.text.codepoints import code_points
from tagsense.text.frequencies import WORDFREQ, read_packed
from tagsense.text.segmentation.tiers import Tiered

# A letter's shape. The first four fit in two bits; a caseless letter counts as LOWER.
EDGE, LOWER, UPPER, DIGIT, CASELESS, SYMBOL, MARK, UNDERSCORE = range(8)

# The gap before a letter is the shapes of the two letters on each side of it, plus CAMEL if the tag
# has a capital after a small letter; or else it is BOUND (never cut) or APART (always cut).
CAMEL = 256
BOUND, APART = 512, 513
NEAREST, HUMP = 0b111100, LOWER << 4 | UPPER << 2  # the bits of a gap's two neighbours, and theirs in `aA`

CASE_CHANGE = r"a\|A|A\|Aa"
NUMBER_EDGE = r"[aA]\|0|0\|[aA]"

ZERO = ord("0")
_SILENT = "'’ʼ\u200c\u200d\u00ad\u0640\u00b7"
_VOWEL_POINTS = range(0x0590, 0x0700)  # of Hebrew and Arabic, which wordfreq leaves out
_JAMO_TAILS = range(0x1160, 0x1200)
_LOOK_ALIKES = {"ı": "i", "İ": "i", "\u0326": "\u0327"}  # Turkish I; Romanian comma or cedilla


class Letters(NamedTuple):
    """String `i` is `letters[offsets[i]:offsets[i + 1]]`; `origins` index the code points read."""

    letters: np.ndarray
    gaps: np.ndarray
    origins: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, strings: pl.Series) -> Self:
        return cls.read(*code_points(strings))

    @classmethod
    def read(cls, points: np.ndarray, bounds: np.ndarray) -> Self:
        table = _folding()
        room = len(points) if points.max(initial=0) < 128 else int(table["sizes"][points].sum())
        letters, gaps = np.empty(room, np.int32), np.empty(room, np.int16)
        origins, offsets = np.empty(room, np.int32), np.zeros(len(bounds), np.int64)
        folding = table["starts"], table["letters"], table["shapes"]
        _READ(room, points, bounds, *folding, letters, gaps, origins, offsets)
        return cls(letters[: offsets[-1]], gaps[: offsets[-1]], origins[: offsets[-1]], offsets)


def gaps_like(pattern: str) -> np.ndarray:
    """Which gaps match. `aa|Aac` is a capital between small letters, in a camel-case tag.

    A digit is written `0`, and a missing letter `-`.
    """
    return np.array([bool(re.search(pattern, name)) for name in _gap_names()] + [False, False])


@cache
def _gap_names() -> list[str]:
    shapes = product(("", "c"), *["-aA0"] * 4)
    return [f"{a}{b}|{c}{d}{camel}" for camel, a, b, c, d in shapes]


def _read(
    points: np.ndarray,
    bounds: np.ndarray,
    starts: np.ndarray,
    folded: np.ndarray,
    shapes: np.ndarray,
    letters: np.ndarray,
    gaps: np.ndarray,
    origins: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """`recent` holds the last four shapes. A gap is completed when the letter after next is read."""
    size = 0
    for string in range(len(bounds) - 1):
        first, last, previous, recent, camel = size, size, UNDERSCORE, 0, 0
        for origin in range(bounds[string], bounds[string + 1]):
            point = points[origin]
            for entry in range(starts[point], starts[point + 1]):
                shape = int(shapes[entry])
                if shape == UNDERSCORE:
                    previous = shape
                    continue
                letters[size], origins[size], gaps[size] = folded[entry], origin, BOUND
                if shape != MARK or previous == UNDERSCORE:
                    if _apart(previous, shape):
                        gaps[size], recent = APART, _two_bits(shape)
                    else:
                        recent = (recent << 2 | _two_bits(shape)) & 255
                        if gaps[last] < BOUND:
                            gaps[last] = recent
                        if previous == DIGIT and shape == DIGIT:
                            letters[last] = letters[size] = ZERO  # as wordfreq lists numbers
                        elif previous != SYMBOL:
                            gaps[size] = recent << 2 & 255
                        if previous == LOWER and shape == UPPER:
                            camel = CAMEL
                    last, previous = size, shape
                size += 1
        for at in range(first, size):
            if gaps[at] < BOUND:
                gaps[at] += camel
        offsets[string + 1] = size


def _apart(previous: int, shape: int) -> bool:
    """No word spans an underscore, the edge of a run of symbols or a change of script."""
    low, high = min(previous, shape), max(previous, shape)
    return high >= CASELESS and low != high and not (low == DIGIT and high == CASELESS)


def _two_bits(shape: int) -> int:
    return shape if shape < CASELESS else LOWER


_READ = Tiered(_read, _apart, _two_bits)


@cache
def _folding() -> Arrays:
    return cached_arrays(f"segmenter-letters-1-{unidata_version}", _tabulate)


def _tabulate() -> Arrays:
    """Each code point's letters and their shapes. Most are one uncased letter or symbol: themselves."""
    simplified = read_packed(WORDFREQ / "_chinese_mapping.msgpack.gz")
    alike = simplified | str.maketrans(_LOOK_ALIKES)
    assigned = [*range(0xD800), *range(0xF900, 0x20000), *range(0xE0000, 0xE01F0)]
    special = {point: _fold(chr(point), alike) for point in assigned}
    sizes = np.ones(0x110000, np.uint8)
    sizes[assigned] = [len(entries) for entries in special.values()]
    letters = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    shapes = np.full(len(letters), CASELESS, np.int8)
    listed = np.isin(letters, assigned, kind="table")
    letters[listed] = [letter for entries in special.values() for letter, _ in entries]
    shapes[listed] = [shape for entries in special.values() for _, shape in entries]
    starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
    return {"sizes": sizes, "starts": starts, "letters": letters, "shapes": shapes}


def _fold(character: str, alike: dict[int, str]) -> list[tuple[int, int]]:
    """Case-folded and decomposed, so that every way to write a word has the same letters."""
    shape = _shape(character)
    if character in _SILENT or (shape == MARK and ord(character) in _VOWEL_POINTS):
        return []
    if shape == SYMBOL:
        return [(ord(character), shape)]
    folded = normalize("NFKD", normalize("NFKD", character.translate(alike)).casefold()).translate(alike)
    return [(ord(letter), MARK if at else shape) for at, letter in enumerate(folded)]


def _shape(character: str) -> int:
    kind = category(character)
    if character == "_":
        return UNDERSCORE
    if kind[0] == "M" or ord(character) in _JAMO_TAILS or character in "\uff9e\uff9f":
        return MARK
    if kind[0] == "L":
        return {"Ll": LOWER, "Lu": UPPER, "Lt": UPPER}.get(kind, CASELESS)
    return DIGIT if kind == "Nd" else SYMBOL
