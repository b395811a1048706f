"""Words that go together: English pairs counted on the web, and elision in other languages.

Both give the keys `left` and `right`, and their `association`: log10 of how much likelier the two are
side by side than apart.
"""

import polars as pl

RAREST_PAIRED = 3.0  # Zipf frequency

_ELISIONS = {  # the elided words, and those that they replace
    "fr": ("l d j m t s n c qu jusqu lorsqu puisqu", "le la de je me te se ne que"),
    "it": ("l d c all dall dell nell sull quest", "lo la allo dallo dello nello sullo"),
    "ca": ("l d m t s n", "el de"),
}
_CONJUNCTIONS = ["et", "ou", "ed"]


def counted_pairs(bigrams: pl.DataFrame, unigrams: pl.DataFrame) -> pl.DataFrame:
    """Pointwise mutual information. Both have `word` and `zipf`, and `unigrams` also `key`."""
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
    """Before `eau`, `l` is likelier than elsewhere, and `le` is all but impossible."""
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
