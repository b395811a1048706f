"""The phrases in a hashtag's own posts that it may abbreviate.

A phrase's score is a log-odds, in nats: how well it spells the hashtag, less how easily such a phrase would
turn up by chance. The weights are guesses, checked on the tuning half of the labelled abbreviations.
"""

import re

import numpy as np
import polars as pl

from tagsense.meaning.explain.acronyms import INITIAL, Texts, find_phrases, letters_of
from tagsense.meaning.explain.weighted_uses import Uses

PRIOR_POSTS = 10  # smooths a phrase's share of the posts, for a hashtag that has few
CAPITALISED, PART_OF_NAME, GLOSSED = 2.0, -2.0, 3.0
LONE = -2.5  # seen once, and not as a name that gives three initials
LEAST_SCORE = 2.0


def score_phrases(abbreviations: pl.Series, uses: Uses, posts: Texts, vocabulary: pl.Series) -> pl.DataFrame:
    """tag, words, their `letters`, score, and lists of `post` and `author`, the clearest post first."""
    uses = uses.take(np.flatnonzero(abbreviations.is_not_null().to_numpy()[uses.tag]))
    found = find_phrases(abbreviations.fill_null(""), uses.tag, uses.post, posts)
    search = found["search"].to_numpy()
    found = found.with_columns(
        tag=uses.tag[search].astype(np.int64),
        post=uses.post[search],
        author=uses.author[search],
        weight=uses.weight[search],
        total=np.bincount(uses.tag, uses.weight)[uses.tag[search]],
        form=CAPITALISED * pl.col("capitalised") + PART_OF_NAME * pl.col("part_of_name"),
    )
    fit, glossed = pl.col("fit").max(), pl.col("glossed").any()
    share = pl.col("weight").sum() / (pl.col("total").first() + PRIOR_POSTS)
    convincing = (pl.col("capitalised").any() | glossed) & (fit > 2.5 * INITIAL)
    score = fit + share.log() + pl.col("form").mean() + GLOSSED * (glossed & (fit > INITIAL))
    phrases = (
        found.sort("glossed", "form", descending=True, maintain_order=True)
        .unique(["search", "phrase"], keep="first", maintain_order=True)
        .group_by("tag", "phrase", maintain_order=True)
        .agg(
            pl.col("start", "end").first(),
            "post",
            "author",
            score=score + LONE * ((pl.len() == 1) & ~convincing),
        )
        .filter(pl.col("score") >= LEAST_SCORE)
    )
    spans = phrases.select("start", "end").rows()
    words = pl.Series(
        "words", [vocabulary.gather(posts.word[slice(*span)]) for span in spans], pl.List(pl.String)
    )
    return phrases.select("tag", words, "score", "post", "author", letters=letters_of(words.list.join(" ")))


def as_written(words: list[str], text: str) -> str:
    """Case-folded words with the capitals and punctuation that they have in `text`."""
    found = re.search(r"(\W{0,4}|_)".join(f"({re.escape(word)})" for word in words), text, re.IGNORECASE)
    pieces = found.groups() if found else [" ".join(words)]
    spaced = "".join(re.sub(r"[#＃@_]|^$", " ", piece) for piece in pieces)
    return re.sub(r"(?<=\b\w['’]) | (?=['’])", "", " ".join(spaced.split()))
