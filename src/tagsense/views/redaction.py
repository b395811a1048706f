"""Results as the page and the server show them, under the rules of `posts.privacy`."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from tagsense.graph.graph import Graph
from tagsense.meaning.explain.explanation import Citation, Definition, Explanation, Sense
from tagsense.views.map.atlas import Atlas

_NO_DEFINITION = Definition(None, None, None, None, None, [])

# The columns of `Analysis`'s results, by what they hold.
_PHRASES = ("word", "meaning", "phrases", "before", "after", "shared", "linked")
_QUOTES = ("text", "example")
_POINTERS = ("id", "post_ids", "post_ids_before", "post_ids_after", "evidence", "example_url")


def redact(atlas: Atlas, explanations: list[Explanation], quotes: bool) -> list[Explanation]:
    """Mask the quotes, or drop them, and leave out the phrases and hashtags that may not be shown.

    A citation keeps its public post's id, date and link, which the server gives and the page does not.
    """
    graph, privacy = atlas.graph, atlas.graph.privacy
    senses = [sense for each in explanations for sense in each.senses]
    cited = [post for each in explanations for post in (*each.citations, *each.definition.evidence)]
    texts = list({post.text for post in cited} | {sense.typical_post for sense in senses}) if quotes else []
    masked = dict(zip(texts, privacy.mask(pl.Series(texts, dtype=pl.String)), strict=True))

    phrases = [title for sense in senses for title in (*sense.entities, *sense.name.split(", "))]
    phrases += [each.definition.meaning for each in explanations if each.definition.meaning]
    checked = pl.Series(phrases, dtype=pl.String)
    allowed = set(checked.filter(privacy.allows(checked)))
    rows = np.unique([entity.row for each in explanations for entity in each.entities]).astype(np.int64)
    entities = set(
        rows[atlas.shown_entities(rows) & ~graph.entities["from_mention"].to_numpy()[rows]].tolist()
    )
    hidden = set(graph.hashtags["hashtag"].filter(~atlas.shown))

    def cite(posts: list[Citation]) -> list[Citation]:
        return [replace(post, text=masked[post.text]) for post in posts] if quotes else []

    def of_sense(sense: Sense) -> Sense:
        return replace(
            sense,
            name=", ".join(part for part in sense.name.split(", ") if part in allowed),
            entities=[title for title in sense.entities if title in allowed],
            neighbours=[tag for tag in sense.neighbours if tag not in hidden],
            typical_post=masked.get(sense.typical_post, ""),
            citation=next(iter(cite([sense.citation] if sense.citation else [])), None),
        )

    def of_definition(definition: Definition) -> Definition:
        if definition.source != "wikipedia" and definition.meaning not in allowed:
            return _NO_DEFINITION
        return replace(definition, evidence=cite(definition.evidence))

    return [
        replace(
            each,
            definition=of_definition(each.definition),
            entities=[entity for entity in each.entities if entity.row in entities],
            neighbours=[near for near in each.neighbours if near.hashtag not in hidden],
            typical_posts=[post.text for post in cite(each.citations)],
            citations=cite(each.citations),
            senses=list(map(of_sense, each.senses)),
        )
        for each in explanations
    ]


def without_hashtags(
    graph: Graph, rows: pl.DataFrame, hidden: np.ndarray, asked: Iterable[str] = ()
) -> pl.DataFrame:
    """Without the `hidden` hashtags. One that was `asked` for was answered as an unknown one, and stays."""

    def is_hidden(name: str) -> np.ndarray:
        found = graph.rows(rows[name].fill_null(""))
        return (found >= 0) & hidden[found]

    if "counterpart" in rows:
        rows = rows.with_columns(
            pl.when(pl.Series(~is_hidden("counterpart"))).then(pl.col("counterpart", "score"))
        )
    if "hashtag" not in rows:
        return rows
    return rows.filter(~is_hidden("hashtag") | np.isin(graph.rows(rows["hashtag"]), graph.rows(asked)))


def redact_rows(atlas: Atlas, rows: pl.DataFrame, quotes: bool, asked: Iterable[str] = ()) -> pl.DataFrame:
    """Drop the hashtags that may not be shown, and empty what else may not be."""
    graph = atlas.graph
    rows = without_hashtags(graph, rows, ~graph.shown, asked)
    is_typed = ~pl.col("in_corpus") if "in_corpus" in rows else pl.lit(False)  # the asker's own words
    for name in set(_PHRASES) & set(rows.columns):
        is_list = rows.schema[name] == pl.List
        phrases = (rows[name].explode() if is_list else rows[name]).drop_nulls().unique().cast(pl.String)
        allowed = phrases.filter(graph.privacy.allows(phrases)).implode()
        rows = rows.with_columns(
            pl.col(name).list.filter(pl.element().is_in(allowed))
            if is_list
            else pl.when(pl.col(name).is_in(allowed) | is_typed).then(name)
        )
    quoted = [graph.privacy.mask(rows[name]) for name in _QUOTES if name in rows]
    pointers = (*_POINTERS, "url") if "text" in rows else _POINTERS  # elsewhere it leads to Wikipedia
    emptied = ["author", *(() if quotes else (*_QUOTES, *pointers))]
    return rows.with_columns(quoted).with_columns(
        pl.lit(None).alias(name) for name in emptied if name in rows
    )
