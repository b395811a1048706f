"""Spellings of one hashtag: those that differ in separators or accents, and typos."""

from itertools import accumulate

import numpy as np
import polars as pl

from tagsense.base.progress import inform
from tagsense.graph.graph import Graph
from tagsense.meaning.measures.measure import Measure
from tagsense.studies.uses import known_rows, with_unknown
from tagsense.text.frequencies import word_list
from tagsense.text.languages import main_languages
from tagsense.text.normalize import strip_accents_all

# Guesses, from reading the results on English, French and Spanish posts.
_SHORTEST_WORD = 5  # one letter apart, shorter ones are other words, states or Roman numerals
_SHORTEST_NAME = 7  # for a word that is in no word list, and so may be an abbreviation: #ncpol, #ndpol
_LONGEST_TAG = 40
_TYPO_RARITY = 4  # the right spelling has at least so many times a typo's posts
_LEAST_SCORE = {"separators": 0.0, "accents": 0.2, "typo": 0.4}

_SEPARATOR = r"[_\p{Pd}\p{Cf}\s·・'’ـ]"
_ARABIC_LETTERS = {"أ": "ا", "إ": "ا", "آ": "ا", "ة": "ه", "ى": "ي", "ی": "ي", "ک": "ك"}


def variants(graph: Graph, measure: Measure, asked: pl.Series | None) -> pl.DataFrame:
    """Each hashtag's other spellings. The most used spelling leads, and is itself no variant."""
    tags = graph.hashtags.select("hashtag", "words", "posts").with_row_index("row").filter(~graph.withheld)
    joined = _without_separators(tags["hashtag"])
    tags = tags.with_columns(joined=joined, plain=_without_accents(joined)).filter(pl.col("plain") != "")
    tags = tags.sort("posts", descending=True, maintain_order=True)
    # Each step joins the leading spellings that the steps before it left.
    found = pl.DataFrame(schema={"row": pl.UInt32, "head": pl.UInt32, "kind": pl.String})
    for kind, alike in (("separators", "joined"), ("accents", "plain"), ("typo", None)):
        leaders = tags.join(found, on="row", how="anti", maintain_order="left")
        pairs = _same(leaders, alike) if alike else _typos(leaders, graph)
        pairs = _scored(pairs, measure).filter(pl.col("score") >= _LEAST_SCORE[kind])
        pairs = pairs.sort(["score", "head"], descending=[True, False]).unique("row", keep="first")
        pairs = pairs.filter(~pl.col("head").is_in(pl.col("row").implode()))
        found = found.with_columns(pl.col("head").replace(pairs["row"], pairs["head"]))
        found = pl.concat([found, pairs.select("row", "head", kind=pl.lit(kind))])
    if asked is not None:
        rows = known_rows(graph, asked).tolist()
        found = found.filter((pl.col("row").is_in(rows) | pl.col("head").is_in(rows)).any().over("head"))
    if found.is_empty():
        inform("Found no variant spellings.")
    heads, others = (graph.hashtags[found[name].to_numpy()] for name in ("head", "row"))
    listed = (
        _scored(found, measure)
        .select(
            heads["hashtag"],
            others["hashtag"].alias("variant"),
            pl.col("score").round(3),
            "kind",
            *others.select("posts", "authors"),
            heads["posts"].alias("hashtag_posts"),
        )
        .sort(["hashtag_posts", "hashtag", "posts", "variant"], descending=[True, False, True, False])
    )
    return with_unknown(graph, listed, asked)


def is_typo(words: list[str], typed: str, known: set[str]) -> bool:
    """Whether `typed` is the words run together, with one slip inside a long word that makes no other word.

    A slip is a letter added, dropped, changed or swapped with the next. Among several words, a final s
    may come or go.
    """
    right = "".join(words)
    at = next(at for at, (a, b) in enumerate(zip(right + "\0", typed + "\1", strict=False)) if a != b)
    wrong_end = at + 1 + len(typed) - len(right)
    swapped = right[at : at + 2] == typed[at : at + 2][::-1] and right[at + 2 :] == typed[at + 2 :]
    added = right[at:] == typed[at + 1 :]
    changed_or_dropped = at <= wrong_end <= at + 1 and right[at + 1 :] == typed[wrong_end:]
    if right == typed or not (added or swapped or changed_or_dropped):
        return False
    touched = typed[at] if added else right[at : at + 1 + swapped] + typed[at:wrong_end]
    ends = list(accumulate(map(len, words)))
    word, end = next((word, end) for word, end in zip(words, ends, strict=True) if end + added > at)
    start = end - len(word)
    mistyped = typed[start : end + len(typed) - len(right)]
    if not touched.isalpha() or at == 0 or len(word) < _SHORTEST_WORD:
        return False
    is_changed = len(typed) == len(right) and not swapped
    if len(word) < _SHORTEST_NAME and (word not in known or (is_changed and len(words) == 1)):
        return False
    if word + "s" == mistyped or word == mistyped + "s":
        return len(words) > 1
    return mistyped not in known and not (added and at == len(right) and typed[-1] != right[-1])


def _without_separators(tags: pl.Series) -> pl.Series:
    # Japanese keyboards give the long vowel mark for a hyphen, as in #covidー19.
    tags = tags.str.normalize("NFKC").str.replace_all(r"([a-z0-9])ー", "${1}_")
    return tags.str.replace_all(rf"(\d){_SEPARATOR}+(\d)", "${1}/${2}").str.replace_all(_SEPARATOR, "")


def _without_accents(tags: pl.Series) -> pl.Series:
    return strip_accents_all(tags).str.replace_many(_ARABIC_LETTERS).str.replace_all("[\u064b-\u0652]", "")


def _same(tags: pl.DataFrame, column: str) -> pl.DataFrame:
    return tags.select("row", head=pl.col("row").first().over(column)).filter(pl.col("row") != pl.col("head"))


def _typos(tags: pl.DataFrame, graph: Graph) -> pl.DataFrame:
    tags = tags.filter(pl.col("plain").str.len_chars().is_between(_SHORTEST_WORD, _LONGEST_TAG))
    heads = tags.filter(pl.col("posts") >= _TYPO_RARITY)
    # Two strings one edit apart are equal once at most a letter is deleted from each (as in SymSpell).
    pairs = _deletions(tags).join(_deletions(heads).rename({"row": "head"}), on="rest").drop("rest").unique()
    pairs = pairs.join(tags.select("row", typed="plain", few="posts"), on="row")
    pairs = pairs.join(heads.select("words", "plain", "posts", head="row"), on="head")
    pairs = pairs.filter(pl.col("posts") >= _TYPO_RARITY * pl.col("few"))
    words = pairs["words"].list.join("/").str.to_lowercase()
    pairs = pairs.with_columns(words=_without_accents(_without_separators(words)).str.split("/"))
    pairs = pairs.filter(pl.col("words").list.join("") == pl.col("plain"))
    lists = pl.concat(
        word_list(lang, small=True)["word"] for lang in main_languages(graph.manifest.languages)
    )
    known = set(_without_accents(lists))
    slips = [is_typo(words, typed, known) for words, typed in pairs.select("words", "typed").iter_rows()]
    return pairs.filter(pl.Series(slips, dtype=pl.Boolean)).select("row", "head")


def _deletions(tags: pl.DataFrame) -> pl.DataFrame:
    """Hashes of each tag, and of it without each letter but the first."""
    plain, length = pl.col("plain"), pl.col("length")
    tags = tags.select("row", "plain", length=plain.str.len_chars())
    return pl.concat(
        tags.filter(length >= at).select(
            "row", rest=(plain.str.slice(0, at) + plain.str.slice(at + 1)).hash()
        )
        for at in range(1, _LONGEST_TAG + 1)
    )


def _scored(pairs: pl.DataFrame, measure: Measure) -> pl.DataFrame:
    scores = measure.between(pairs["head"].to_numpy(), pairs["row"].to_numpy()) if len(pairs) else np.zeros(0)
    return pairs.with_columns(score=pl.Series(scores, dtype=pl.Float64))
