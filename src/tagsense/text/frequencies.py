"""How common a word is in everyday language, from the lists that come with wordfreq.

The lists are read as data: importing wordfreq is slow, and its look-up needs a separate
tokeniser for each of Chinese, Japanese and Korean.
"""

import gzip
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgpack
import numpy as np
import polars as pl
from numpy.typing import NDArray

from tagsense.base.errors import TagsenseError


def package_folder(package: str) -> Path:
    """Where an installed package keeps its files, found without importing it."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    return Path(spec.origin).parent


WORDFREQ = package_folder("wordfreq") / "data"
LANGUAGES = frozenset(path.name.split(".")[0][6:] for path in WORDFREQ.glob("small_*"))
_FILED_UNDER = {
    **{"no": "nb", "nn": "nb", "hr": "sh", "sr": "sh", "bs": "sh", "tl": "fil"},
    **{"in": "id", "iw": "he"},  # retired codes, which X still writes
}


def checked_language(lang: str) -> str:
    """`english` must not pass for a language that merely has no word list."""
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_]\w+)*", lang):
        raise TagsenseError(f"{lang!r} is not a language code such as en, fr or pt-BR")
    return lang


def listed_language(lang: str) -> str | None:
    """The list that serves a language tag (`pt-BR` gives `pt`), or None if there is none."""
    code = lang.lower().replace("_", "-").split("-")[0]
    code = _FILED_UNDER.get(code, code)
    return code if code in LANGUAGES else None


def read_packed(path: Path) -> Any:
    return msgpack.unpackb(gzip.decompress(path.read_bytes()), strict_map_key=False)


@cache
def word_list(lang: str, *, small: bool = False) -> pl.DataFrame:
    """A language's words, commonest first, with their Zipf frequencies; empty if it has no list.

    Numbers of two digits or more are listed with zeros for digits.
    """
    code = listed_language(lang)
    bands = []
    if code is not None:
        large = WORDFREQ / f"large_{code}.msgpack.gz"
        path = large if large.exists() and not small else WORDFREQ / f"small_{code}.msgpack.gz"
        bands = read_packed(path)[1:]  # band i holds the words i centibels below certainty
    words = pl.Series([word for band in bands for word in band], dtype=pl.String)
    zipfs = np.repeat(9 - np.arange(len(bands)) / 100, [len(band) for band in bands])
    return pl.DataFrame({"word": words, "zipf": zipfs.astype(np.float32)})


def zipf(words: pl.Series, lang: str) -> NDArray[np.float32]:
    """The log10 of each folded word's uses per billion words, or 0 where it is not listed."""
    word = pl.col("word").str.replace_all("\u2019", "'", literal=True).str.strip_chars("'")
    zeroed = word.str.replace_all(r"\d", "0")
    asked = pl.DataFrame({"word": words.cast(pl.String)}).select(
        pl.when(word.str.contains(r"\d\d")).then(zeroed).otherwise(word)
    )
    found = asked.join(word_list(lang), on="word", how="left", maintain_order="left")
    return found["zipf"].fill_null(0).to_numpy()
