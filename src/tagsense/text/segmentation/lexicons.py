"""The lexicon of each language, built on first use and then mapped from the cache."""

import zlib
from functools import cache
from importlib.metadata import version
from threading import Lock
from unicodedata import unidata_version

import numpy as np

from tagsense.base.cache import cached_arrays
from tagsense.text.frequencies import listed_language
from tagsense.text.segmentation.lattice import WORD, Lexicon, blank_lexicon, read_only
from tagsense.text.segmentation.letters import APART, CASE_CHANGE, NUMBER_EDGE, gaps_like
from tagsense.text.segmentation.model import UNIT, WEIGHTS, Weights, weigh
from tagsense.text.segmentation.sources import gather

FORMAT = 5  # raise it with any change to how a lexicon is built
_building = Lock()


def lexicon_for(lang: str) -> Lexicon:
    """A language that wordfreq lacks is split by case and digits alone."""
    with _building:
        return _lexicon(listed_language(lang))


@cache
def _lexicon(lang: str | None) -> Lexicon:
    if lang is None:
        cuts = np.where(gaps_like(f"{CASE_CHANGE}|{NUMBER_EDGE}"), 2 * UNIT, -5 * UNIT)
        cuts[APART] = 0
        return read_only(blank_lexicon(np.zeros(0, WORD))._replace(cuts=cuts.astype(np.int16)))
    english = lang == "en"
    inputs = f"{FORMAT} {version('wordfreq')} {unidata_version}".encode() + WEIGHTS.read_bytes()
    arrays = cached_arrays(
        f"segmenter-{lang}-{zlib.crc32(inputs):08x}",
        lambda: weigh(gather(lang, web=english), Weights.load("english" if english else "general"))._asdict(),
    )
    return Lexicon(**arrays)
