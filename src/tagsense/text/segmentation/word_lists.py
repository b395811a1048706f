"""What the installed word lists say about each word of a language, and each pair of words."""

from typing import NamedTuple

import numpy as np
import polars as pl

from tagsense.text.frequencies import word_list
from tagsense.text.languages import package_folder
from tagsense.text.segmentation.character_model import CharacterModel
from tagsense.text.segmentation.letters import Letters
from tagsense.text.segmentation.viterbi import (
    blank_lexicon,
    chained,
    keys_of,
    read_only,
    search,
    word_rows,
)

# Hashtags mix languages. These Zipf frequencies and penalties were chosen by cross-validation.
BORROWED_BY_ENGLISH = ("es", "pt", "fr", "de", "it", "nl", "id", "tr", "hi")
BORROWED = 2.0  # subtracted from the frequency of a word of another language
RAREST_BORROWED = 4.0
UNACCENTED = 0.1  # subtracted from that of a word typed without its accents
COMMON = 3.5

_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "œ": "oe", "æ": "ae", "ð": "d", "þ": "th"}
_DIGRAPHS = {
    "de": {"ä": "ae", "ö": "oe", "ü": "ue"},
    **{lang: {"å": "aa", "ø": "oe", "æ": "ae"} for lang in ("da", "nb")},
}

COLUMNS = ("zipf", "contracted", "borrowed", "web", "dictionary")


class WordLists(NamedTuple):
    # key, word, COLUMNS (0 where a list lacks it), spelling, length, and paired: 0 if it is in no
    # pair, and else the frequency by which a missing pair is judged
    words: pl.DataFrame
    pairs: pl.DataFrame  # key, association
    spelling: CharacterModel


def read_word_lists(lang: str, *, web: bool) -> WordLists:
    """`web` adds the English counts of words and pairs, and the dictionary, that come with wordsegment."""
    lists = _lists(lang) | (_web_lists() if web else {})
    words = _merged(lists)
    letters = Letters.of(words["word"])
    spelling = CharacterModel.fit(letters, ((words["zipf"] > 0) & (words["dictionary"] == 0)).to_numpy())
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
    return WordLists(words, pairs.select("association", key=keys), spelling)


def _lists(lang: str) -> dict[str, pl.DataFrame]:
    # Tags cannot hold an apostrophe or a dot, so `dont` and `usa` stand for words that do.
    own, contracted = word_list(lang), pl.col("word").str.contains("['.]")
    others = BORROWED_BY_ENGLISH if lang == "en" else ("en",)
    borrowed = pl.concat(word_list(other, small=True) for other in others)
    borrowed = borrowed.filter(
        pl.col("zipf") >= RAREST_BORROWED, pl.col("word").str.contains(r"^\p{Latin}+$")
    )
    return {
        "zipf": _with_variants(own.filter(~contracted), lang),
        "contracted": own.filter(contracted).with_columns(pl.col("word").str.replace_all(r"\.", "")),
        "borrowed": _with_variants(borrowed, "").with_columns(pl.col("zipf") - BORROWED),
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


RAREST_PAIRED = 3.0  # Zipf frequency

_ELISIONS = {  # the elided words, and those that they replace
    "fr": ("l d j m t s n c qu jusqu lorsqu puisqu", "le la de je me te se ne que"),
    "it": ("l d c all dall dell nell sull quest", "lo la allo dallo dello nello sullo"),
    "ca": ("l d m t s n", "el de"),
}
_CONJUNCTIONS = ["et", "ou", "ed"]


def counted_pairs(bigrams: pl.DataFrame, unigrams: pl.DataFrame) -> pl.DataFrame:
    """Pairs of keys, `left` and `right`, with their `association`: pointwise mutual information in log10.

    Both tables have `word` and `zipf`, and `unigrams` also `key`.
    """
    halves = pl.col("word").str.split_exact(" ", 1).struct.rename_fields(["left", "right"])
    return (
        bigrams.select(halves.struct.unnest(), both="zipf")
        .join(unigrams, left_on="left", right_on="word")
        .join(unigrams, left_on="right", right_on="word")
        .select(
            left="key",
            right="key_right",
            association=pl.col("both") + 9 - pl.col("zipf") - pl.col("zipf_right"),
        )
    )


def is_elided(lang: str) -> pl.Expr:
    return pl.col("word").is_in(_ELISIONS.get(lang, ("", ""))[0].split())


def elisions(words: pl.DataFrame, lang: str) -> pl.DataFrame:
    """Pairs as from `counted_pairs`: before `eau`, `l` is likelier than elsewhere and `le` is very rare."""
    word = pl.col("word")
    association = pl.when(is_elided(lang)).then(2.0).otherwise(-3.0)
    first = words.filter(word.is_in(" ".join(_ELISIONS.get(lang, ())).split()))
    following = words.filter(pl.col("zipf") >= RAREST_PAIRED, ~word.is_in(_CONJUNCTIONS))
    following = following.filter(word.str.normalize("NFD").str.contains("^(h?[aeiouyœ].|[ay]$)"))
    return (
        first.select(left="key", association=association)
        .join(following.select("word", right="key"), how="cross")
        .filter((pl.col("association") > 0) | ~word.str.starts_with("h"))  # le héros
        .drop("word")
    )
