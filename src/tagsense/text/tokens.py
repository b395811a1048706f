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
from tagsense.text.characters import character_classes, code_points, split_separated
from tagsense.text.normalize import SIGNS, fold_all
from tagsense.text.sites import CLOSED, DEFAULT_SITE, Site, hashtag_rules

# The end of `#topic#`. Weibo and Xiaohongshu may write the kind of topic before it.
_CLOSING = rf"(?:\[(?:超话|话题)\])?[{SIGNS}]$"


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
    """A token's `text` is `post[start:end]`."""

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
        """The forms as written, less the signs of a hashtag or a mention."""
        signed = (self.form_kinds == Kind.HASHTAG) | (self.form_kinds == Kind.MENTION)
        bodies = self.forms.str.slice(pl.Series(signed.astype(np.int64)))
        tags = np.flatnonzero(self.form_kinds == Kind.HASHTAG)
        return bodies.scatter(tags, bodies.gather(tags).str.replace(_CLOSING, "")) if len(tags) else bodies

    @cached_property
    def form_keys(self) -> pl.Series:
        return fold_all(self.form_bodies)

    def names(self, forms: np.ndarray) -> pl.Series:
        """These hashtags and mentions as a segmenter takes them: no sign, and no server's name."""
        bodies = self.form_bodies.gather(forms)
        return bodies.zip_with(
            pl.Series(self.form_kinds[forms] == Kind.HASHTAG), bodies.str.replace(r"[@.].*", "")
        )


def tokenize(texts: pl.Series | Iterable[str], site: str | pl.Series = DEFAULT_SITE) -> Tokens:
    """`site` decides what a hashtag is: one for all the texts, or a column with each text's."""
    padding = " " * scanner.PADDING
    points, bounds = code_points(pl.concat([pl.Series([""]), as_series(texts).rename("")]) + padding)
    bounds = bounds[1:]
    offsets, start, end, kind, hashes = _scan(points, bounds, site)
    form = np.empty(len(start), np.int32)
    slots = np.zeros(2 << len(start).bit_length(), np.int32)
    form_hashes, form_kinds = np.empty_like(hashes), np.empty_like(kind)
    letters = np.empty(len(points) + len(start), np.uint32)
    count, length = _intern(
        points, bounds, offsets, start, end, kind, hashes, slots, form, form_hashes, form_kinds, letters
    )
    forms = split_separated(letters[:length])
    return Tokens(offsets, start.copy(), end.copy(), kind.copy(), form, forms, form_kinds[:count].copy())


def split(text: str, site: str = DEFAULT_SITE) -> list[Token]:
    """The tokens of one text."""
    padding = " " * scanner.PADDING
    points = np.frombuffer(f"{padding}{text}{padding}".encode("utf-32-le", "surrogatepass"), np.uint32)
    _, starts, ends, kinds, _ = _scan(points, np.array([len(padding), len(points)], np.int64), site)
    spans = zip(starts.tolist(), ends.tolist(), kinds.tolist(), strict=True)
    return [Token(text[start:end], Kind(kind), start, end) for start, end, kind in spans]


def find_hashtags(text: str, *, site: Site = DEFAULT_SITE) -> list[Token]:
    """Find the hashtags in a text.

    Args:
        text: One post.
        site: The site whose rule decides what a hashtag is.

    Returns:
        Each hashtag as written, with its sign, and its `start` and `end` in the text.

    Example:
        >>> [tag.text for tag in find_hashtags("Evening walk #sunset#beach", site="instagram")]
        ['#sunset', '#beach']
    """
    return [token for token in split(text, site) if token.kind is Kind.HASHTAG]


def is_hashtag(text: str, site: str = DEFAULT_SITE) -> bool:
    """Whether the whole of `text`, with or without its sign, is one valid hashtag."""
    signed = text if text.startswith(tuple(SIGNS)) else f"#{text}"
    if hashtag_rules(site) & CLOSED and not signed[1:].endswith(tuple(SIGNS)):
        signed += "#"
    return split(signed, site) == [Token(signed, Kind.HASHTAG, 0, len(signed))]


def _scan(points: np.ndarray, bounds: np.ndarray, site: str | pl.Series) -> tuple[np.ndarray, ...]:
    rules = np.zeros(len(bounds) - 1, np.int64)
    if isinstance(site, str):
        rules[:] = hashtag_rules(site)
    else:
        for name in site.drop_nulls().unique():
            rules[site.eq_missing(name).to_numpy()] = hashtag_rules(name)
    offsets = np.zeros(len(bounds), np.int64)
    # Room for a token at every character: only the pages that get written take memory.
    columns = [np.empty(len(points), dtype) for dtype in (np.int32, np.int32, np.uint8, np.uint64)]
    scanner.scan(points, character_classes(), bounds, rules, offsets, *columns)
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
                letters[length] = scanner.SEPARATOR_POINT
                length += 1
            form[token] = slots[slot] - 1
    return count, length
