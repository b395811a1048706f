"""How common a word is in everyday language, from the lists that come with wordfreq.

The lists are read as data: importing wordfreq is slow, and its look-up needs a separate
tokeniser for each of Chinese, Japanese and Korean.
"""

import gzip
from functools import cache
from pathlib import Path
from typing import Any

import msgpack
import numpy as np
import polars as pl
from numpy.typing import NDArray

from tagsense.text.languages import WORDFREQ, word_list_code


def read_packed(path: Path) -> Any:
    return msgpack.unpackb(gzip.decompress(path.read_bytes()), strict_map_key=False)


def simplified_chinese() -> dict[int, str]:
    """The simplified form of each traditional character, by code point."""
    return read_packed(WORDFREQ / "_chinese_mapping.msgpack.gz")


@cache
def word_list(lang: str, *, small: bool = False) -> pl.DataFrame:
    """A language's words, commonest first, with their Zipf frequencies; empty if it has no list.

    The `small` list ends at once in a million words. Numbers of two digits or more have zeros for digits.
    """
    code = word_list_code(lang)
    bands = []
    if code is not None:
        large = WORDFREQ / f"large_{code}.msgpack.gz"
        path = large if large.exists() and not small else WORDFREQ / f"small_{code}.msgpack.gz"
        bands = read_packed(path)[1:]  # band i holds the words i centibels below certainty
    words = pl.Series([word for band in bands for word in band], dtype=pl.String)
    zipfs = np.repeat(9 - np.arange(len(bands)) / 100, [len(band) for band in bands])
    return pl.DataFrame({"word": words, "zipf": zipfs.astype(np.float32)})


def zipf(words: pl.Series, lang: str, *, small: bool = False) -> NDArray[np.float32]:
    """The log10 of each folded word's uses per billion words, or 0 where it is not listed."""
    word = pl.col("word").str.replace_all("\u2019", "'", literal=True).str.strip_chars("'")
    zeroed = word.str.replace_all(r"\d", "0")
    asked = pl.DataFrame({"word": words.cast(pl.String)}).select(
        pl.when(word.str.contains(r"\d\d")).then(zeroed).otherwise(word)
    )
    found = asked.join(word_list(lang, small=small), on="word", how="left", maintain_order="left")
    return found["zipf"].fill_null(0).to_numpy()
