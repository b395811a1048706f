"""Normal forms of text: case-folded, without accents, and the key that a hashtag is counted under."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING
from unicodedata import normalize

from tagsense.base.errors import TagsenseError

if TYPE_CHECKING:
    import polars as pl

SIGNS = "#＃"
TAG_LETTER = r"[\p{L}\p{M}\p{Extended_Pictographic}\p{Regional_Indicator}]"

# Turkish writes kadın as KADIN and istanbul as İSTANBUL, so its four i's must be one letter.
# An emoji is the same with or without its selector.
_ALIKE = {"i\u0307": "i", "ı": "i", "\ufe0f": "", "\ufe0e": ""}
_ACCENTS = "[\u0300-\u036f]"  # of Latin, Greek and Cyrillic only: other scripts' marks are letters


def fold(text: str) -> str:
    """NFC and case-folded. Folding can undo a composition, hence the second pass."""
    return normalize("NFC", normalize("NFC", text).casefold())


def key(hashtag: str) -> str:
    """The form that all spellings of a hashtag share: no sign, and case-folded."""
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


def refuse_wordless(tags: pl.Series) -> None:
    """Punctuation alone has nothing to split."""
    for text in tags.filter(~tags.str.contains(rf"{TAG_LETTER}|\p{{N}}")):
        raise TagsenseError(f"{text!r:.60} is not a hashtag.")


def strip_accents(text: str) -> str:
    return normalize("NFC", re.sub(_ACCENTS, "", normalize("NFD", text)))


def strip_accents_all(texts: pl.Series) -> pl.Series:
    """`strip_accents` over a column."""
    return texts.str.normalize("NFD").str.replace_all(_ACCENTS, "").str.normalize("NFC")


def run_together(texts: pl.Series) -> pl.Series:
    """Lower-case letters and digits alone, so that `Kai Ward`, `kai_ward` and `#KaiWard` compare equal."""
    return texts.str.to_lowercase().str.replace_all(r"[\W_]+", "")
