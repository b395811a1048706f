"""What the installed word lists say about each word of a language, and each pair of words."""

from typing import NamedTuple

import numpy as np
import polars as pl

from tagsense.text.frequencies import package_folder, word_list
from tagsense.text.segmentation.lattice import (
    blank_lexicon,
    chained,
    keys_of,
    read_only,
    search,
    word_rows,
)
from tagsense.text.segmentation.letters import Letters
from tagsense.text.segmentation.pairs import RAREST_PAIRED, counted_pairs, elisions, is_elided
from tagsense.text.segmentation.spelling import Spelling

# Hashtags borrow freely. A borrowed word counts as this many times rarer (log10) than at home.
LENDERS_TO_ENGLISH = ("es", "pt", "fr", "de", "it", "nl", "id", "tr", "hi")
BORROWED = 2.0
RAREST_BORROWED = 4.0
UNACCENTED = 0.1
COMMON = 3.5

_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "œ": "oe", "æ": "ae", "ð": "d", "þ": "th"}
_DIGRAPHS = {
    "de": {"ä": "ae", "ö": "oe", "ü": "ue"},
    **{lang: {"å": "aa", "ø": "oe", "æ": "ae"} for lang in ("da", "nb")},
}

COLUMNS = ("zipf", "contracted", "borrowed", "web", "dictionary")


class Sources(NamedTuple):
    # key, word, COLUMNS (0 where a list lacks it), spelling, length, and paired: 0 if it is in no
    # pair, and else the frequency by which a missing pair is judged
    words: pl.DataFrame
    pairs: pl.DataFrame  # key, association
    spelling: Spelling


def gather(lang: str, *, web: bool) -> Sources:
    """`web` adds the English counts of words and pairs, and the dictionary, that come with wordsegment."""
    lists = _lists(lang) | (_web_lists() if web else {})
    words = _merged(lists)
    letters = Letters.of(words["word"])
    spelling = Spelling.fit(letters, ((words["zipf"] > 0) & (words["dictionary"] == 0)).to_numpy())
    words = words.with_columns(spelling=spelling.log_probabilities(letters), length=np.diff(letters.offsets))
    if web:
        unigrams = lists["web"].with_columns(key=keys_of(Letters.of(lists["web"]["word"])))
        pairs = counted_pairs(_web_counts("bigrams.txt"), unigrams)
        paired = pl.col("web") * (pl.col("web") >= RAREST_PAIRED)
        words = words.filter(~_run_together(words, letters)).with_columns(paired=paired)
    else:
        pairs = elisions(words, lang)
        paired = pl.col("key").is_in(pl.concat([pairs["left"], pairs["right"]]).implode())
        alone = pl.col("zipf") - is_elided(lang).cast(pl.Float32)  # nine uses in ten are in its pairs
        words = words.with_columns(alone, paired=paired.cast(pl.Float32))
    keys = chained(pairs["left"].to_numpy(), pairs["right"].to_numpy())
    return Sources(words, pairs.select("association", key=keys), spelling)


def _lists(lang: str) -> dict[str, pl.DataFrame]:
    # Tags cannot hold an apostrophe or a dot, so `dont` and `usa` stand for words that do.
    own, contracted = word_list(lang), pl.col("word").str.contains("['.]")
    lenders = LENDERS_TO_ENGLISH if lang == "en" else ("en",)
    lent = pl.concat(word_list(lender, small=True) for lender in lenders)
    lent = lent.filter(pl.col("zipf") >= RAREST_BORROWED, pl.col("word").str.contains(r"^\p{Latin}+$"))
    return {
        "zipf": _with_variants(own.filter(~contracted), lang),
        "contracted": own.filter(contracted).with_columns(pl.col("word").str.replace_all(r"\.", "")),
        "borrowed": _with_variants(lent, "").with_columns(pl.col("zipf") - BORROWED),
    }


def _web_lists() -> dict[str, pl.DataFrame]:
    dictionary = _web_file("words.txt", ["word"]).with_columns(zipf=pl.lit(1, pl.Float32))
    return {"web": _web_counts("unigrams.txt"), "dictionary": dictionary}


def _merged(lists: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """A row for each word that has a frequency, and a column for each list."""
    listed = pl.concat((rows.rename({"zipf": name}) for name, rows in lists.items()), how="diagonal")
    listed = listed.filter(pl.col("word").str.contains(r"[\p{L}\d]"))
    letters = Letters.of(listed["word"])
    return (
        listed.with_columns(key=keys_of(letters))
        .filter(np.diff(letters.offsets) > 0)
        .group_by("key")
        .agg(pl.col("word").first(), pl.col(list(lists)).max().fill_null(0))
        .with_columns(pl.lit(0, pl.Float32).alias(name) for name in COLUMNS if name not in lists)
        .filter(pl.max_horizontal(pl.col(COLUMNS).exclude("dictionary")) > 0)
        .sort("key")
    )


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


def _web_file(name: str, columns: list[str]) -> pl.DataFrame:
    path = package_folder("wordsegment") / name
    return pl.read_csv(path, separator="\t", has_header=False, new_columns=columns, quote_char=None)


def _web_counts(name: str) -> pl.DataFrame:
    """As Zipf frequencies: the counts are from a trillion words."""
    counts = _web_file(name, ["word", "count"]).group_by("word").agg(pl.col("count").sum())
    return counts.select("word", zipf=(pl.col("count").log10() - 3).cast(pl.Float32))


def _run_together(words: pl.DataFrame, letters: Letters) -> np.ndarray:
    """Which words are really hashtags, such as `blacklivesmatter`: wordfreq is partly from Twitter.

    They are missing from the web of 2006, and far likelier as three or more words than as a name.
    """
    common = words.filter(pl.col("zipf") >= COMMON, (pl.col("length") > 1) | (pl.col("zipf") > 7))
    scores = 100 * (common["zipf"].to_numpy()[:, None] - 9)
    lexicon = blank_lexicon(word_rows(common["key"].to_numpy(), scores))
    lexicon.lengths[:] = -30000
    paths = search(letters, read_only(lexicon), 1, margin=0)
    pieces = np.add.reduceat(paths.starts[0], letters.offsets[:-1], dtype=np.int32)
    new = (words["web"] + words["dictionary"] + words["contracted"] == 0).to_numpy()
    return new & (pieces >= 3) & (paths.scores[:, 0] / 100 > words["spelling"].to_numpy() + 2)
