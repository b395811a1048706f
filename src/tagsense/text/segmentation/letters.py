"""Tags as case-folded letters with a code for each gap between them, and back from cuts to words."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import NamedTuple, Self
from unicodedata import category, normalize, unidata_version

import numpy as np
import polars as pl

from tagsense.base.arrays import as_series
from tagsense.base.cache import Arrays, cached_arrays
from tagsense.base.compiled import LazyKernel
from tagsense.base.errors import TagsenseError
from tagsense.text.characters import code_points
from tagsense.text.frequencies import simplified_chinese
from tagsense.text.normalize import SIGNS

# A letter's shape. The first four fit in two bits; a caseless letter counts as LOWER.
EDGE, LOWER, UPPER, DIGIT, CASELESS, SYMBOL, MARK, UNDERSCORE = range(8)

# The gap before a letter is the shapes of the two letters on each side of it, plus CAMEL if the tag
# has a capital after a small letter; or else it is NEVER_CUT or ALWAYS_CUT.
CAMEL = 256
NEVER_CUT, ALWAYS_CUT = 512, 513
NEIGHBOURS = 0b111100  # the bits of the two letters next to a gap
LOWER_UPPER = LOWER << 4 | UPPER << 2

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

    def count_marked(self, marks: np.ndarray) -> np.ndarray:
        """Given a mark for each letter, how many each string has."""
        return np.diff(np.searchsorted(np.flatnonzero(marks), self.offsets))


def gaps_like(pattern: str) -> np.ndarray:
    """A mask of the gap codes whose names match a regex.

    `aa|Aac` is a capital between small letters, in a camel-case tag. A digit is `0`, a missing letter `-`.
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
                letters[size], origins[size], gaps[size] = folded[entry], origin, NEVER_CUT
                if shape != MARK or previous == UNDERSCORE:
                    if _always_cut(previous, shape):
                        gaps[size], recent = ALWAYS_CUT, _two_bits(shape)
                    else:
                        recent = (recent << 2 | _two_bits(shape)) & 255
                        if gaps[last] < NEVER_CUT:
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
            if gaps[at] < NEVER_CUT:
                gaps[at] += camel
        offsets[string + 1] = size


def _always_cut(previous: int, shape: int) -> bool:
    """No word spans an underscore, the edge of a run of symbols or a change of script."""
    low, high = min(previous, shape), max(previous, shape)
    return high >= CASELESS and low != high and not (low == DIGIT and high == CASELESS)


def _two_bits(shape: int) -> int:
    return shape if shape < CASELESS else LOWER


_READ = LazyKernel(_read, _always_cut, _two_bits)


@cache
def _folding() -> Arrays:
    return cached_arrays(f"segmenter-letters-{unidata_version}", _tabulate)


def _tabulate() -> Arrays:
    """Each code point's folded letters and their shapes. Most code points fold to themselves."""
    alike = simplified_chinese() | str.maketrans(_LOOK_ALIKES)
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


_SIGNS = SIGNS + "@＠"
_UNDERSCORE = ord("_")


class TagText(NamedTuple):
    """Tag `i`, less its sign, is `points[bounds[i]:bounds[i + 1]]`."""

    points: np.ndarray
    bounds: np.ndarray
    letters: Letters

    @classmethod
    def one(cls, tag: str) -> Self:
        if not isinstance(tag, str):
            raise TagsenseError(f"give one hashtag as a string, not {tag!r:.60}; for many, use segment_many")
        points = np.frombuffer(tag.lstrip(_SIGNS).encode("utf-32-le", "surrogatepass"), np.uint32)
        bounds = np.array([0, len(points)], np.int64)
        return cls(points, bounds, Letters.read(points, bounds))

    @classmethod
    def many(cls, tags: pl.Series | Iterable[str]) -> Self:
        points, bounds = code_points(as_series(tags).str.strip_chars_start(_SIGNS))
        return cls(points, bounds, Letters.read(points, bounds))

    def words(self, starts: np.ndarray) -> list[str]:
        """The pieces of the only tag, given the letters that start one."""
        return self._joined(starts)[0].split("_")[1:]

    def word_lists(self, starts: np.ndarray) -> pl.Series:
        joined, firsts = self._joined(starts)
        words = pl.Series("words", [joined]).str.split("_")
        if len(firsts) == 1:
            return words.clear()
        spans = pl.DataFrame({"first": firsts[:-1] + 1, "count": np.diff(firsts)})
        return spans.select(pl.lit(words).list.slice("first", "count")).to_series()

    def phrases(self, starts: np.ndarray, chosen: np.ndarray) -> pl.Series:
        """Pieces joined by spaces, for each `chosen[rank, tag]` in turn. Those tags must have a letter."""
        ranks = np.flatnonzero(chosen.any(axis=1))
        joined = "".join(self._joined(starts[rank], chosen[rank], between=" ")[0] for rank in ranks)
        return pl.Series([joined]).str.split("_")[0][1:]

    def _joined(
        self, starts: np.ndarray, chosen: np.ndarray | None = None, between: str = "_"
    ) -> tuple[str, np.ndarray]:
        """The pieces, each tag opened by an underscore (which no piece holds); and each tag's first piece."""
        kept = self.points != _UNDERSCORE
        if chosen is not None:
            kept &= np.repeat(chosen, np.diff(self.bounds))
        opening = np.empty(len(kept) + 1, np.bool_)
        opening[1:] = ~kept
        opening[self.bounds] = opening[self.letters.origins[starts]] = True
        opening = opening[:-1] & kept
        firsts = np.searchsorted(np.flatnonzero(opening), self.bounds)
        separators = np.full(firsts[-1] + 1, ord(between), np.uint32)
        separators[firsts] = _UNDERSCORE
        points = np.insert(self.points[kept], np.flatnonzero(opening[kept]), separators[:-1])
        return str(points.data, "utf-32-le", "surrogatepass"), firsts
