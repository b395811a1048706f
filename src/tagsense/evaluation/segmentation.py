"""How often a segmenter splits a hashtag exactly as people did."""

from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.tables.reading import read_table
from tagsense.text.normalize import fold


def read_splits(source: Any, encoding: str | None = None) -> pl.DataFrame:
    """Columns `hashtag` and `gold`: a list of accepted splits or, in a sheet, splits separated by `|`."""
    rows = read_table(source, ["hashtag", "gold"], encoding=encoding).select("hashtag", "gold")
    if rows["gold"].dtype == pl.String:
        if rows["gold"].str.starts_with("[").any():
            raise TagsenseError("write the splits in `gold` as a b|ab, or as a list in a JSON Lines file")
        rows = rows.with_columns(pl.col("gold").str.split("|"))
    rows = rows.with_columns(pl.col("gold").cast(pl.List(pl.String)).list.drop_nulls())
    lacking = (rows["hashtag"].is_null() | (rows["gold"].list.len().fill_null(0) == 0)).arg_true()
    if len(lacking):
        raise TagsenseError(f"row {lacking[0] + 1} needs both a hashtag and its gold split")
    if rows.is_empty():
        raise TagsenseError("there are no hashtags to score")
    return rows


def folded_words(text: str) -> str:
    """Case-folded, with one space between words. An underscore is a space."""
    return " ".join(fold(text).replace("_", " ").split())


def exact_matches(found: Iterable[Sequence[str]], gold: Iterable[Sequence[str]]) -> list[bool]:
    """For each tag, whether the words found are one of its accepted splits."""
    return [
        folded_words(" ".join(words)) in map(folded_words, accepted)
        for words, accepted in zip(found, gold, strict=True)
    ]
