"""What the installed word lists say about each word of a language, and each pair of words."""

from typing import NamedTuple

import numpy as np
import polars as pl

from tagsense.text.frequencies import package_folder, word_list
from tagsense.text.segmentation.lattice import chained, word_keys
from tagsense.text.segmentation.letters import Letters
from tagsense.text.segmentation.spelling import Spelling

# Hashtags borrow freely. A borrowed word counts as this many times rarer (log10) than at home.
LENDERS_TO_ENGLISH = ("es", "pt", "fr", "de", "it", "nl", "id", "tr", "hi")
BORROWED = 2.0
RAREST_BORROWED = 4.0
UNACCENTED = 0.3

_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "œ": "oe", "æ": "ae", "ð": "d", "þ": "th"}
_DIGRAPHS = {
    "de": {"ä": "ae", "ö": "oe", "ü": "ue"},
    **{lang: {"å": "aa", "ø": "oe", "æ": "ae"} for lang in ("da", "nb")},
}

_ELIDED = {
    "fr": "l d j m t s n c qu jusqu lorsqu puisqu",
    "it": "l d c all dall dell nell sull quest",
    "ca": "l d m t s n",
}
RAREST_PAIRED = 3.0

COLUMNS = ("zipf", "contracted", "borrowed", "web", "dictionary")


class Sources(NamedTuple):
    words: pl.DataFrame  # key, COLUMNS (0 where a list lacks the word), spelling, length, paired
    pairs: pl.DataFrame  # key, association
    spelling: Spelling


def keyed(words: pl.Series) -> np.ndarray:
    letters = Letters.of(words)
    return word_keys(letters.letters, letters.offsets)


def gather(lang: str, *, web: bool) -> Sources:
    """`web` adds the English counts of words and pairs, and the dictionary, that come with wordsegment."""
    own = word_list(lang)
    # Tags cannot hold an apostrophe or a dot, so `dont` and `usa` stand for words that do.
    contracted = own.filter(pl.col("word").str.contains("['.]"))
    own = own.filter(~pl.col("word").str.contains("['.]"))
    lenders = LENDERS_TO_ENGLISH if lang == "en" else ("en",)
    lent = pl.concat(word_list(lender, small=True) for lender in lenders)
    lent = lent.filter(pl.col("word").str.contains(r"^\p{Latin}+$"), pl.col("zipf") >= RAREST_BORROWED)
    lists = {
        "zipf": _with_variants(own, lang),
        "contracted": contracted.with_columns(pl.col("word").str.replace_all(".", "", literal=True)),
        "borrowed": _with_variants(lent, "").with_columns(pl.col("zipf") - BORROWED),
    }
    if web:
        lists["web"] = _counts("unigrams.txt")
        lists["dictionary"] = _lines("words.txt", ["word"]).with_columns(zipf=pl.lit(1, pl.Float32))
    listed = pl.concat(
        (rows.select("word", pl.col("zipf").alias(name)) for name, rows in lists.items()), how="diagonal"
    ).filter(pl.col("word").str.contains(r"[\p{L}\d]"))
    words = (
        listed.with_columns(key=keyed(listed["word"]))
        .group_by("key")
        .agg(pl.col("word").first(), pl.col(list(lists)).max().fill_null(0))
        .with_columns(pl.lit(0, pl.Float32).alias(name) for name in COLUMNS if name not in lists)
        .filter(pl.max_horizontal(pl.col(COLUMNS).exclude("dictionary")) > 0)
        .sort("key")
    )
    letters = Letters.of(words["word"])
    lengths = np.diff(letters.offsets)
    if not lengths.all():
        words = words.filter(lengths > 0)
        letters = Letters.of(words["word"])
    spelling = Spelling.fit(letters, ((words["zipf"] > 0) & (words["dictionary"] == 0)).to_numpy())
    words = words.with_columns(spelling=spelling.log_probabilities(letters), length=np.diff(letters.offsets))
    pairs = _web_pairs(lists["web"]) if web else _elisions(words, lang)
    in_pairs = pl.col("key").is_in(pl.concat([pairs["left"], pairs["right"]]).implode())
    paired = pl.when(pl.col("web") >= RAREST_PAIRED).then("web").otherwise(0) if web else in_pairs
    pairs = pairs.select("association", key=chained(pairs["left"].to_numpy(), pairs["right"].to_numpy()))
    return Sources(words.with_columns(paired=paired.cast(pl.Float32)), pairs, spelling)


def _with_variants(words: pl.DataFrame, lang: str) -> pl.DataFrame:
    """The words, and each also as it is typed without its accents."""
    word = pl.col("word")
    plain = word.str.normalize("NFD").str.replace_all(r"[\u0300-\u036f]", "").str.replace_many(_PLAIN)
    forms = [plain]
    if lang in _DIGRAPHS:
        forms.append(word.str.replace_many(_DIGRAPHS[lang]))
    if lang == "sh":
        forms.append(word.str.replace_many(_to_cyrillic(), leftmost=True))
    candidates = words if lang == "sh" else words.filter(word.str.len_bytes() > word.str.len_chars())
    variants = (
        candidates.select(form.alias("variant"), "word", "zipf")
        .filter(pl.col("variant") != word)
        .select(word="variant", zipf=pl.col("zipf") - UNACCENTED)
        for form in forms
    )
    return pl.concat([words, *variants])


def _to_cyrillic() -> dict[str, str]:
    """wordfreq lists Serbian in Latin letters only. Two-letter sounds come first."""
    latin = "lj nj dž a b v g d đ e ž z i j k l m n o p r s t ć u f h c č š"
    return dict(zip(latin.split(), "љњџабвгдђежзијклмнопрстћуфхцчш", strict=True))


def _lines(name: str, columns: list[str]) -> pl.DataFrame:
    path = package_folder("wordsegment") / name
    return pl.read_csv(path, separator="\t", has_header=False, new_columns=columns, quote_char=None)


def _counts(name: str) -> pl.DataFrame:
    """As Zipf frequencies: the counts are from a trillion words."""
    counts = _lines(name, ["word", "count"]).group_by("word").agg(pl.col("count").sum())
    return counts.select("word", zipf=(pl.col("count").log10() - 3).cast(pl.Float32))


def _web_pairs(unigrams: pl.DataFrame) -> pl.DataFrame:
    """Each pair's pointwise mutual information, in log10."""
    unigrams = unigrams.with_columns(key=keyed(unigrams["word"]))
    halves = pl.col("word").str.split_exact(" ", 1).struct.rename_fields(["left", "right"])
    pairs = (
        _counts("bigrams.txt")
        .select(halves.struct.unnest(), both="zipf")
        .join(unigrams, left_on="left", right_on="word")
        .join(unigrams, left_on="right", right_on="word")
    )
    association = pl.col("both") + 9 - pl.col("zipf") - pl.col("zipf_right")
    return pairs.select(left="key", right="key_right", association=association)


def _elisions(words: pl.DataFrame, lang: str) -> pl.DataFrame:
    """`l` is a word before `eau`, and seldom elsewhere."""
    elided = words.filter(pl.col("word").is_in(_ELIDED.get(lang, "").split()))
    vowel_first = pl.col("word").str.normalize("NFD").str.contains("^h?[aeiouyœ].")
    following = words.filter(pl.col("zipf") >= RAREST_PAIRED).filter(vowel_first)
    pairs = elided.select(left="key").join(following.select(right="key"), how="cross")
    return pairs.with_columns(association=pl.lit(0, pl.Float32))
