"""Strings as arrays of code points for compiled loops, and each code point's classes as bit flags."""

from functools import cache
from importlib.metadata import version

import numpy as np
import polars as pl

from tagsense.base.arrays import offsets_of
from tagsense.base.cache import cached_arrays

# Stands between strings while they are decoded together. Unicode reserves it for such internal use.
SEPARATOR = "\uffff"

LETTER, MARK, DIGIT, TAG_BODY, SPACE, UNSPACED, PICTURE, EMOJI_TAIL, FLAG_HALF, HANDLE, URL_STOP = (
    1 << bit for bit in range(11)
)
PUNCTUATION_MARK, ADDRESS = 1 << 11, 1 << 12

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc\uff70]"
_CLASSES = {
    LETTER: r"[\p{L}--\p{Extended_Pictographic}]",
    MARK: r"[\p{M}--[\ufe0e\ufe0f\u20e3]]",
    DIGIT: r"\p{Nd}",
    # X's grammar. The emoji selectors are marks too, but no tag holds one.
    TAG_BODY: r"[[\p{L}\p{M}\p{Nd}_\u200c\u200d\ua67e\u05be\u05f3\u05f4\uff5e\u301c\u309b\u309c\u30a0\u30fb"
    r"\u3003\u0f0b\u0f0c\u00b7]--[\ufe0e\ufe0f\u20e3\p{Extended_Pictographic}]]",
    SPACE: r"[\s\p{Cc}\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\uffff]",
    UNSPACED: _UNSPACED,
    PICTURE: r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]",
    EMOJI_TAIL: r"[\ufe0e\ufe0f\u20e3\p{Emoji_Modifier}\U000e0020-\U000e007f]",
    FLAG_HALF: r"\p{Regional_Indicator}",
    HANDLE: r"[A-Za-z0-9_]",
    PUNCTUATION_MARK: r"\p{P}",
    # Of an e-mail address. In a script without spaces, it would take in the sentence around it.
    ADDRESS: rf"[[\p{{L}}\p{{M}}\p{{Nd}}_]--{_UNSPACED}--[\ufe0e\ufe0f\u20e3\p{{Extended_Pictographic}}]]",
    URL_STOP: r"[<>\"“”«»…\u3000-\u303f\uff01-\uff0f\uff1a-\uff20"
    r"\p{Extended_Pictographic}\p{Regional_Indicator}]",
}


@cache
def character_classes() -> np.ndarray:
    name = f"characters-{version('regex')}"
    return cached_arrays(name, _classify)["classes"]


def _classify() -> dict[str, np.ndarray]:
    import regex

    every = str(np.arange(0x110000, dtype="<u4").data, "utf-32-le", "surrogatepass")
    classes = np.zeros(len(every), np.uint16)
    for flag, pattern in _CLASSES.items():
        for run in regex.finditer(f"{pattern}+", every, regex.VERSION1):
            classes[run.start() : run.end()] |= flag
    return {"classes": classes}


def code_points(texts: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """String `i` is `points[offsets[i]:offsets[i + 1]]`. The points are read-only."""
    joined = texts.str.join("").item()
    points = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
    return points, offsets_of(texts.str.len_chars().to_numpy())


def split_separated(points: np.ndarray) -> pl.Series:
    """The strings in `points`, each of which ends with `SEPARATOR`."""
    joined = str(points.data, "utf-32-le")
    return pl.Series([joined]).str.split(SEPARATOR)[0][:-1]
