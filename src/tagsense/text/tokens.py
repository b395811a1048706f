"""The post tokeniser: columns of tokens for a batch, or a list for one text."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import polars as pl

from tagsense.base.arrays import as_series, runs_of
from tagsense.base.compiled import lean_kernel
from tagsense.text import scanner
from tagsense.text.characters import character_classes
from tagsense.text.codepoints import SEPARATOR, code_points, split_separated
from tagsense.text.hashtags import SIGNS, fold_all

_SEPARATOR = ord(SEPARATOR)


class Kind(IntEnum):
    WORD = scanner.WORD
    NUMBER = scanner.NUMBER
    HASHTAG = scanner.HASHTAG
    MENTION = scanner.MENTION
    URL = scanner.URL
    EMAIL = scanner.EMAIL
    EMOJI = scanner.EMOJI
    PUNCTUATION = scanner.PUNCTUATION


@dataclass(frozen=True)
class Token:
    text: str
    kind: Kind
    start: int
    end: int


@dataclass(frozen=True)
class Tokens:
    """Text `i` has the tokens `offsets[i]:offsets[i + 1]`; `start` and `end` count its code points.

    `form` indexes the batch's distinct tokens, so that string work is done once for each of those.
    """

    offsets: np.ndarray
    start: np.ndarray
    end: np.ndarray
    kind: np.ndarray
    form: np.ndarray
    forms: pl.Series
    form_kinds: np.ndarray

    @cached_property
    def post(self) -> np.ndarray:
        return runs_of(self.offsets)

    @cached_property
    def form_bodies(self) -> pl.Series:
        """The forms as written, less the sign of a hashtag or a mention."""
        signed = (self.form_kinds == Kind.HASHTAG) | (self.form_kinds == Kind.MENTION)
        return self.forms.str.slice(pl.Series(signed.astype(np.int64)))

    @cached_property
    def form_keys(self) -> pl.Series:
        return fold_all(self.form_bodies)

    def names(self, forms: np.ndarray) -> pl.Series:
        """These hashtags and mentions as a segmenter takes them: no sign, and no server's name."""
        return self.form_bodies.gather(forms).str.replace(r"[@.].*", "")


def tokenize(texts: pl.Series | Iterable[str]) -> Tokens:
    padding = " " * scanner.PADDING
    points, bounds = code_points(pl.concat([pl.Series([""]), as_series(texts).rename("")]) + padding)
    bounds = bounds[1:]
    offsets, start, end, kind, hashes = _scan(points, bounds)
    form = np.empty(len(start), np.int32)
    slots = np.zeros(2 << len(start).bit_length(), np.int32)
    form_hashes, form_kinds = np.empty_like(hashes), np.empty_like(kind)
    letters = np.empty(len(points) + len(start), np.uint32)
    count, length = _intern(
        points, bounds, offsets, start, end, kind, hashes, slots, form, form_hashes, form_kinds, letters
    )
    forms = split_separated(letters[:length])
    return Tokens(offsets, start.copy(), end.copy(), kind.copy(), form, forms, form_kinds[:count].copy())


def split(text: str) -> list[Token]:
    padding = " " * scanner.PADDING
    points = np.frombuffer(f"{padding}{text}{padding}".encode("utf-32-le", "surrogatepass"), np.uint32)
    _, starts, ends, kinds, _ = _scan(points, np.array([len(padding), len(points)], np.int64))
    spans = zip(starts.tolist(), ends.tolist(), kinds.tolist(), strict=True)
    return [Token(text[start:end], Kind(kind), start, end) for start, end, kind in spans]


def find_hashtags(text: str) -> list[Token]:
    return [token for token in split(text) if token.kind is Kind.HASHTAG]


def is_hashtag(text: str) -> bool:
    """Whether the whole of `text`, with or without its sign, is one valid hashtag."""
    signed = text if text.startswith(tuple(SIGNS)) else f"#{text}"
    return [token.text for token in find_hashtags(signed)] == [signed]


def _scan(points: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, ...]:
    offsets = np.zeros(len(bounds), np.int64)
    # Room for a token at every character: only the pages that get written take memory.
    columns = [np.empty(len(points), dtype) for dtype in (np.int32, np.int32, np.uint8, np.uint64)]
    scanner.scan(points, character_classes(), bounds, offsets, *columns)
    return offsets, *(column[: offsets[-1]] for column in columns)


@lean_kernel
def _intern(
    points: np.ndarray,
    bounds: np.ndarray,
    offsets: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    kind: np.ndarray,
    hashes: np.ndarray,
    slots: np.ndarray,
    form: np.ndarray,
    form_hashes: np.ndarray,
    form_kinds: np.ndarray,
    letters: np.ndarray,
) -> tuple[int, int]:
    """Number the distinct tokens in order of appearance, and spell each once into `letters`."""
    count = length = 0
    mask = len(slots) - 1
    for post in range(len(bounds) - 1):
        for token in range(offsets[post], offsets[post + 1]):
            slot = np.int64(hashes[token]) & mask
            while slots[slot] and form_hashes[slots[slot] - 1] != hashes[token]:
                slot = (slot + 1) & mask
            if not slots[slot]:
                form_hashes[count], form_kinds[count] = hashes[token], kind[token]
                count += 1
                slots[slot] = count
                for at in range(bounds[post] + start[token], bounds[post] + end[token]):
                    letters[length] = points[at]
                    length += 1
                letters[length] = _SEPARATOR
                length += 1
            form[token] = slots[slot] - 1
    return count, length
