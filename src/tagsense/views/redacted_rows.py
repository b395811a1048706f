"""Tables of results as the server shows them, under the rules of `posts.privacy`."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from tagsense.views.map.atlas import Atlas

# The columns of `Analysis`'s results, by what they hold.
_HASHTAGS = ("hashtag", "variant", "counterpart")
_PHRASES = ("word", "meaning", "phrases", "before", "after", "shared", "linked")
_QUOTES = ("text", "example")
_POINTERS = ("id", "post_ids", "post_ids_before", "post_ids_after", "evidence", "example_url")


def redact_rows(atlas: Atlas, rows: pl.DataFrame, quotes: bool, asked: Iterable[str] = ()) -> pl.DataFrame:
    """Drop withheld hashtags' rows, unless they were `asked` for, and empty what else may not be shown."""
    graph = atlas.graph
    for name in set(_HASHTAGS) & set(rows.columns):
        found = graph.rows(rows[name])
        rows = rows.filter((found < 0) | atlas.shown[found] | np.isin(found, graph.rows(asked)))
    for name in set(_PHRASES) & set(rows.columns):
        is_list = rows.schema[name] == pl.List
        phrases = (rows[name].explode() if is_list else rows[name]).drop_nulls().unique().cast(pl.String)
        allowed = phrases.filter(graph.privacy.allows(phrases)).implode()
        rows = rows.with_columns(
            pl.col(name).list.filter(pl.element().is_in(allowed))
            if is_list
            else pl.when(pl.col(name).is_in(allowed)).then(name)
        )
    quoted = [graph.privacy.mask(rows[name]) for name in _QUOTES if name in rows]
    pointers = (*_POINTERS, "url") if "text" in rows else _POINTERS  # elsewhere it leads to Wikipedia
    emptied = ["author", *(() if quotes else (*_QUOTES, *pointers))]
    return rows.with_columns(quoted).with_columns(
        pl.lit(None).alias(name) for name in emptied if name in rows
    )
