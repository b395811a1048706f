"""Text with its accents set aside."""

import re
from unicodedata import normalize

import polars as pl

_ACCENTS = "[\u0300-\u036f]"  # of Latin, Greek and Cyrillic only: other scripts' marks are letters


def strip_accents(text: str) -> str:
    return normalize("NFC", re.sub(_ACCENTS, "", normalize("NFD", text)))


def strip_accents_all(texts: pl.Series) -> pl.Series:
    """`strip_accents` over a column."""
    return texts.str.normalize("NFD").str.replace_all(_ACCENTS, "").str.normalize("NFC")
