"""Tags as people type them into a sheet, and text with its case and accents set aside."""

from unicodedata import normalize

import polars as pl
import regex

from tagsense.text.hashtags import SIGNS, fold, fold_all

_ACCENTS = "[\u0300-\u036f]"  # Latin, Greek and Cyrillic only: other scripts' marks are letters


def plain(text: str) -> str:
    return normalize("NFC", regex.sub(_ACCENTS, "", normalize("NFD", fold(text))))


def plain_all(texts: pl.Series) -> pl.Series:
    return fold_all(texts).str.normalize("NFD").str.replace_all(_ACCENTS, "").str.normalize("NFC")


def as_tag(term: str) -> str:
    """A tag without its sign. A term becomes one: `Fête de l'été` gives `FêteDeLÉté`."""
    words = regex.findall(
        r"[\p{L}\p{N}_][\w·・ー־׳״་༌〜～゠〃]*", normalize("NFC", term).strip().lstrip(SIGNS)
    )
    return words[0] if len(words) == 1 else "".join(word[0].upper() + word[1:] for word in words)
