"""The key under which every spelling of a hashtag is counted."""

from __future__ import annotations

from typing import TYPE_CHECKING
from unicodedata import normalize

if TYPE_CHECKING:
    import polars as pl

SIGNS = "#＃"

# Turkish writes kadın as KADIN and istanbul as İSTANBUL, so its four i's must be one letter.
# An emoji is the same with or without its selector.
_ALIKE = {"i\u0307": "i", "ı": "i", "\ufe0f": "", "\ufe0e": ""}


def fold(text: str) -> str:
    """NFC and case-folded. Folding can undo a composition, hence the second pass."""
    return normalize("NFC", normalize("NFC", text).casefold())


def key(hashtag: str) -> str:
    folded = fold(hashtag.strip().strip(SIGNS))
    for written, meant in _ALIKE.items():
        folded = folded.replace(written, meant)
    return folded


def fold_all(texts: pl.Series) -> pl.Series:
    """`fold` over a column. For ASCII that is lower-casing, which Polars does without the GIL."""
    other = (texts.str.len_bytes() != texts.str.len_chars()).arg_true()
    folded = texts.str.to_lowercase()
    return folded.scatter(other, [fold(text) for text in texts.gather(other)]) if len(other) else folded


def keys(hashtags: pl.Series) -> pl.Series:
    """`key` over a column."""
    return fold_all(hashtags.str.strip_chars().str.strip_chars(SIGNS)).str.replace_many(_ALIKE)
