"""Whether a hashtag's own words say what it means, as those of #ClimateAction do and #tcot's do not."""

import numpy as np
import polars as pl

from tagsense.meaning.explain.acronyms import LONGEST_ABBREVIATION, STOP_WORD_ZIPF
from tagsense.meaning.explain.corpus_words import CorpusWords
from tagsense.text.normalize import fold_all

# Guesses, from reading the results in four languages. Word lists hold "nba" and "nasa" too, so a short
# word needs more than being listed.
SHORT = 5  # letters
EVERYDAY_ZIPF, COMMON_ZIPF, RARE_ZIPF = 4.7, 3.3, 1.5
PLAIN_USES, PLAIN_SHARE = 3, 0.1  # outside hashtags
READABLE_SHARE = 0.6  # of the letters
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}]"


def own_words(tags: pl.Series, corpus: CorpusWords) -> pl.Series:
    """Each hashtag's list of words as a phrase, or null if it is mostly abbreviation."""
    word, letters = pl.col("word"), pl.col("word").str.len_chars()
    words = tags.to_frame("word").with_row_index("tag").explode("word").filter(word.str.contains(r"\pL"))
    distinct = words["word"].unique()
    words = words.with_columns(ordinary=word.is_in(distinct.filter(_ordinary(distinct, corpus)).implode()))
    # Capitals in a hashtag that also has small letters mark an abbreviation, as in #PROAct.
    ordinary = pl.col("ordinary") & ~(word.str.contains(r"^\p{Lu}{2}") & word.str.contains(r"\p{Ll}").any())
    summed = words.group_by("tag").agg(
        count=pl.len(),
        letters=letters.sum(),
        readable=(letters * ordinary).sum(),
        longest=(letters * ordinary).max(),
        capitals=word.str.contains(r"^[^\p{Ll}]+$").and_(word.str.contains(r"\p{Lu}")).all(),
        camel_case=word.str.contains(r"^\p{Lu}").sum() > 1,
        inner_capital=word.str.contains(r"\p{Ll}\p{Lu}").any(),
        caseless=~word.str.contains(r"[\p{Lu}\p{Ll}]").any(),
    )
    short = pl.col("letters") <= SHORT
    # Any run of letters splits into short words somehow (t cot, pot us), so those need capitals between them.
    split_by_chance = (
        (pl.col("count") > 1) & (pl.col("longest") <= 3) & (pl.col("letters") <= LONGEST_ABBREVIATION)
    )
    readable = summed.filter(
        pl.col("caseless")
        | (pl.col("letters") > LONGEST_ABBREVIATION)
        | pl.col("camel_case") & (pl.col("longest") > 3) & ~pl.col("capitals")  # as #TeamUSA
        | (pl.col("readable") > READABLE_SHARE * pl.col("letters"))
        & ~(short & (pl.col("capitals") | pl.col("inner_capital")))
        & ~(split_by_chance & (pl.col("capitals") | ~pl.col("camel_case")))
        & (pl.col("longest") > 2)
    )
    is_readable = pl.int_range(len(tags), eager=True).is_in(readable["tag"].cast(pl.Int64).implode())
    phrases = tags.list.join(" ").str.replace_all(rf" ?({_UNSPACED}) ?", "$1")
    return pl.select(pl.when(is_readable).then(phrases)).to_series()


def _ordinary(words: pl.Series, corpus: CorpusWords) -> np.ndarray:
    """Whether each is a word or a name: listed or used outside hashtags, and not written in capitals."""
    folded = fold_all(words)
    rows = corpus.rows(folded)
    plain, uppercase = (uses[rows] * (rows >= 0) for uses in (corpus.plain_uses, corpus.uppercase_uses))
    frequency = corpus.zipf(folded)
    letters, used = folded.str.len_chars().to_numpy(), plain - uppercase
    has_vowel = ~folded.str.contains(r"^[b-df-hj-np-tv-xz\d]+$|^[бвгджзклмнпрстфхцчшщ]+$").to_numpy()
    like_a_name = words.str.contains(r"^\p{Lu}\p{Ll}{3}").to_numpy()
    in_use = used >= np.maximum(PLAIN_USES, PLAIN_SHARE * corpus.posts[rows])
    known = (
        (frequency >= EVERYDAY_ZIPF)
        | (frequency >= COMMON_ZIPF) & (used > 0)
        | (frequency >= RARE_ZIPF) & ((letters > SHORT) | like_a_name)
        | in_use & (letters > 3)
    )
    return (frequency >= STOP_WORD_ZIPF) | known & has_vowel & (uppercase <= used)
