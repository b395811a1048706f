"""Phrases that people mark as names by writing them with capitals in mid-sentence."""

import numpy as np
import polars as pl

from tagsense.kb.phrases import MAX_WORDS
from tagsense.text.words import BREAK, CAPITAL, OPENS, PAUSE, TAG, Words

CAPITALISED = pl.Schema({"phrase": pl.String, "posts": pl.Int64})
HEADLINE_SHARE = 0.6  # with more capitals than this a post is a headline, or shouted
HEADLINE_WORDS = 5
# Capitals that grammar asks for.
_ALWAYS_CAPITAL = ["i", "i'm", "i’m", "i've", "i’ve", "i'll", "i’ll", "i'd", "i’d", "rt"]


def capitalised_phrases(words: Words, texts: pl.Series) -> pl.DataFrame:
    """Each whole run of capitalised words that does not open a sentence, as written, with its posts."""
    flags, post = words.flags, words.post
    plain = flags & TAG == 0
    capital = plain & (flags & CAPITAL != 0) & ~words.vocabulary.is_in(_ALWAYS_CAPITAL).to_numpy()[words.word]
    goes_on = capital & np.roll(capital, 1) & (flags & (PAUSE | BREAK) == 0)
    first = np.flatnonzero(capital & ~goes_on)
    last = np.flatnonzero(capital & ~np.roll(goes_on, -1))

    plain_words, capitals = (np.bincount(post[chosen], minlength=len(texts)) for chosen in (plain, capital))
    headline = (plain_words >= HEADLINE_WORDS) & (capitals > HEADLINE_SHARE * plain_words)
    kept = (flags[first] & OPENS == 0) & (last - first < MAX_WORDS) & ~headline[post[first]]
    first, last = first[kept], last[kept]
    start = words.start[first]
    phrases = texts.gather(post[first]).str.slice(pl.Series(start), pl.Series(words.end[last] - start))
    found = pl.DataFrame({"post": post[first], "phrase": phrases.str.replace_all(r"\s+", " ")})
    return found.unique().group_by("phrase").len("posts").cast(CAPITALISED)
