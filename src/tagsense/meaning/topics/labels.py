"""Topics as people type them: names, and hashtags labelled with them."""

from collections.abc import Iterable

import polars as pl

from tagsense.base.progress import counted, warn
from tagsense.text.normalize import fold_all

NO_TOPIC = "none"
"""The label of a hashtag that fits no topic."""

# Signs such as + and # stay, so that "C++" and "C#" are two topics.
_STRAY_PUNCTUATION = " .,;:!?…。、，；：！？"


def topic_keys(names: pl.Series) -> pl.Series:
    """Equal for names that differ only in case, in spacing, or in punctuation at their ends."""
    return fold_all(names).str.replace_all(r"\s+", " ").str.strip_chars(_STRAY_PUNCTUATION)


def spelled_alike(names: pl.Series) -> pl.Series:
    """Each name in the first spelling of its topic, or null if it is blank."""
    trimmed = names.str.strip_chars().str.strip_chars_end(_STRAY_PUNCTUATION)
    is_abbreviation = trimmed.str.contains(r"\.\w$")  # "U.S."
    spellings = names.str.strip_chars().zip_with(is_abbreviation.fill_null(False), trimmed)
    table = pl.DataFrame({"name": spellings, "key": topic_keys(names.fill_null(""))})
    return table.select(pl.when(pl.col("key") != "").then(pl.col("name").first().over("key"))).to_series()


def distinct_topics(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(
        spelled_alike(pl.Series(list(names), dtype=pl.String)).drop_nulls().unique(maintain_order=True)
    )


def tidy_labels(labels: pl.DataFrame, topics: tuple[str, ...] = ()) -> pl.DataFrame:
    """The filled rows, with one spelling for each topic: that of `topics` first. "none" becomes null."""
    names = spelled_alike(pl.concat([pl.Series(topics, dtype=pl.String), labels["topic"]]))[len(topics) :]
    filled = labels.select("hashtag", topic=names).drop_nulls()
    if len(filled) < len(labels):
        warn(f"Left out, for lack of a hashtag or a topic: {counted(len(labels) - len(filled), 'label')}.")
    return filled.with_columns(pl.when(pl.lit(topic_keys(filled["topic"])) != NO_TOPIC).then("topic"))
