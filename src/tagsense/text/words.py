"""A batch of posts as one flat run of words, with hashtags and mentions split into words."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from tagsense.base.arrays import offsets_of, runs_of
from tagsense.base.compiled import lean_kernel
from tagsense.base.hashing import hash_strings
from tagsense.text.characters import DIGIT, LETTER, MARK, character_classes, code_points
from tagsense.text.tokens import Kind, Tokens, tokenize

SplitTags = Callable[[pl.Series], pl.Series]

# A word's flags.
CAPITAL = 1  # has a capital letter
SHOUTED = 2  # has two or more, and no small letter
HASHTAG = 4  # is part of a hashtag
MENTION = 8  # is part of a mention
JOINED = 16  # goes on from the word before, within one hashtag or mention
OPENS = 32  # opens a sentence, so its capital says little
PAUSE = 64  # follows punctuation and a space, which few names span ("St. Louis")
BREAK = 128  # follows what no name spans: the start of the post, a URL, an emoji, a bracket
TAG = HASHTAG | MENTION

_SENTENCE_ENDS = r"[.!?:…|•。！？：؟।]"
_BREAKS = r"[?;()\[\]{}<>|…•\"“”«»。！？；（）「」、，؟।]"


@dataclass(frozen=True)
class Words:
    """Post `i` has the words `offsets[i]:offsets[i + 1]`; `start` and `end` count its code points.

    `word` indexes `vocabulary`, the batch's distinct case-folded words and numbers.
    """

    offsets: np.ndarray
    word: np.ndarray
    start: np.ndarray
    end: np.ndarray
    flags: np.ndarray
    vocabulary: pl.Series

    @cached_property
    def post(self) -> np.ndarray:
        return runs_of(self.offsets)

    @cached_property
    def vocabulary_hashes(self) -> np.ndarray:
        return word_hashes(self.vocabulary)

    @cached_property
    def hashes(self) -> np.ndarray:
        return self.vocabulary_hashes[self.word]


def word_hashes(words: pl.Series) -> np.ndarray:
    """The hashes of case-folded words."""
    other = (words.str.len_bytes() != words.str.len_chars()).arg_true()
    plain = words.gather(other).str.normalize("NFD").str.replace_all(r"([a-z])[\u0300-\u036f]+", "$1")
    hashes = hash_strings(words)
    hashes[other.to_numpy()] = hash_strings(plain.str.replace_all("’", "'", literal=True))
    return hashes


class _Pieces(NamedTuple):
    """One row for each word of a form, with its place within the form."""

    key: pl.Series
    form: np.ndarray
    start: np.ndarray
    end: np.ndarray
    flags: np.ndarray


def read_words(tokens: Tokens, segment: SplitTags | None = None) -> Words:
    """`segment` gets the distinct hashtags and mentions as written, with no sign and no server name.

    Without it they are left out, like URLs.
    """
    parts = [_plain_words(tokens)]
    if segment is not None and _is_tag(tokens.form_kinds).any():
        parts.append(_tag_words(tokens, segment))
    keys = pl.concat([part.key for part in parts])
    form, start, end, flags = np.concatenate([part[1:] for part in parts], axis=1, dtype=np.int32)
    word = keys.rank("dense").to_numpy().astype(np.int32) - 1
    example = np.empty(word.max(initial=-1) + 1, np.int64)
    example[word] = np.arange(len(word))
    vocabulary = keys.gather(example).rename("word")
    table = np.stack([word, start, end, flags], axis=1)[np.argsort(form, kind="stable")]
    counts = np.bincount(form, minlength=len(tokens.forms))

    size = counts.astype(np.int32)[tokens.form].sum()
    offsets = np.zeros(len(tokens.offsets), np.int64)
    found = [np.empty(size, dtype) for dtype in (np.int32, np.int32, np.int32, np.uint8)]
    _spread(
        tokens.offsets, tokens.form, tokens.start, offsets_of(counts), table, _gaps(tokens), offsets, *found
    )
    return Words(offsets, found[0], found[1], found[2], found[3], vocabulary)


def _is_tag(kinds: np.ndarray) -> np.ndarray:
    return (kinds == Kind.HASHTAG) | (kinds == Kind.MENTION)


def _is_word(kinds: np.ndarray) -> np.ndarray:
    return (kinds == Kind.WORD) | (kinds == Kind.NUMBER)


def _case_flags(forms: pl.Series) -> np.ndarray:
    capital = forms.str.contains(r"\p{Lu}").to_numpy()
    shouted = forms.str.contains(r"^\P{Ll}*\p{Lu}\P{Ll}*\p{Lu}\P{Ll}*$").to_numpy()
    return capital * CAPITAL | shouted * SHOUTED


def _gaps(tokens: Tokens) -> np.ndarray:
    """For each form that holds no word, the flags that it leaves on the next word."""
    gaps = np.full(len(tokens.forms), BREAK | OPENS, np.uint8)
    rows = np.flatnonzero(tokens.form_kinds == Kind.PUNCTUATION)
    marks = tokens.forms.gather(rows)
    gaps[rows] = (
        (marks != "&").to_numpy() * PAUSE
        | marks.str.contains(_SENTENCE_ENDS).to_numpy() * OPENS
        | marks.str.contains(_BREAKS).to_numpy() * BREAK
    )
    return gaps


def _plain_words(tokens: Tokens) -> _Pieces:
    rows = np.flatnonzero(_is_word(tokens.form_kinds))
    forms = tokens.forms.gather(rows)
    lengths = forms.str.len_chars().to_numpy()
    return _Pieces(tokens.form_keys.gather(rows), rows, np.zeros_like(rows), lengths, _case_flags(forms))


def _tag_words(tokens: Tokens, segment: SplitTags) -> _Pieces:
    rows = np.flatnonzero(_is_tag(tokens.form_kinds))
    tags = tokens.names(rows)
    spaced = segment(tags).list.join(" ").fill_null("")
    # Tokenised again so that a word is the same inside a tag as outside, in unspaced scripts too.
    inner = tokenize(spaced)
    kept = np.flatnonzero(_is_word(inner.kind))
    tag, form = inner.post[kept], inner.form[kept]
    place = _places(spaced, tags)
    start, last = place(tag, inner.start[kept]), place(tag, inner.end[kept] - 1)
    origin = np.where(tokens.form_kinds[rows[tag]] == Kind.HASHTAG, HASHTAG, MENTION)
    flags = _case_flags(inner.forms)[form] | origin | (np.diff(tag, prepend=-1) == 0) * JOINED
    sign = 1
    return _Pieces(inner.form_keys.gather(form), rows[tag], sign + start, sign + last + 1, flags)


def _places(spaced: pl.Series, tags: pl.Series) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Maps an offset in a segmented tag to the offset of the same letter in the tag as written."""

    def letters(texts: pl.Series) -> tuple[np.ndarray, np.ndarray]:
        points, offsets = code_points(texts)
        return np.flatnonzero(character_classes()[points] & (LETTER | DIGIT | MARK)), offsets

    spaced_letters, spaced_offsets = letters(spaced)
    tag_letters, tag_offsets = letters(tags)
    spaced_first = np.searchsorted(spaced_letters, spaced_offsets)
    tag_first = np.searchsorted(tag_letters, tag_offsets)

    def place(tag: np.ndarray, at: np.ndarray) -> np.ndarray:
        rank = np.searchsorted(spaced_letters, spaced_offsets[tag] + at) - spaced_first[tag]
        return tag_letters[np.minimum(tag_first[tag] + rank, tag_first[tag + 1] - 1)] - tag_offsets[tag]

    return place


@lean_kernel
def _spread(
    token_offsets: np.ndarray,
    forms: np.ndarray,
    token_starts: np.ndarray,
    piece_offsets: np.ndarray,
    pieces: np.ndarray,
    gaps: np.ndarray,
    offsets: np.ndarray,
    word: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    flags: np.ndarray,
) -> None:
    """Fill the last five arrays with each token's pieces, which are rows of word, start, end and flags."""
    count = 0
    for post in range(len(offsets) - 1):
        gap = BREAK | OPENS
        for token in range(token_offsets[post], token_offsets[post + 1]):
            form = forms[token]
            if piece_offsets[form] == piece_offsets[form + 1]:
                gap |= gaps[form]
            elif not gap & BREAK and token_starts[token] - end[count - 1] == 1:
                gap = 0  # punctuation with no space, as in "Spider-Man" or "U.S"
            for piece in range(piece_offsets[form], piece_offsets[form + 1]):
                word[count] = pieces[piece, 0]
                start[count] = token_starts[token] + pieces[piece, 1]
                end[count] = token_starts[token] + pieces[piece, 2]
                flags[count] = pieces[piece, 3] | gap
                gap = 0
                count += 1
        offsets[post + 1] = count
