"""Hashtags' cards, as the JSON that the page reads."""

from collections.abc import Iterator
from itertools import combinations, islice, product
from typing import Any

import numpy as np

from tagsense.base.counts import cells
from tagsense.graph.graph import Graph
from tagsense.meaning.explain.explanation import Explanation
from tagsense.studies.periods import Periods
from tagsense.views.map.atlas import Atlas
from tagsense.views.redaction import redact

Json = dict[str, Any]

TAG_COLUMNS = ("hashtag", "spelling", "posts", "topic", "cluster")
DRAWN_ENTITIES = 5
DRAWN_NEIGHBOURS = 4
# These bound the report's size, however long the posts are.
QUOTE_BYTES = 420
DESCRIPTION_BYTES = 160
_LONGEST_WORD = 20  # letters; past that, the text is taken to have no spaces to cut at


def explained(atlas: Atlas, rows: np.ndarray, quotes: bool) -> Json:
    """What `explain` adds to these hashtags' `cards`, and once each the `entities` that they list."""
    graph = atlas.graph
    explanations = redact(atlas, atlas.analysis.explain_many(graph.hashtags["hashtag"].gather(rows)), quotes)
    drawings = _drawings(graph, explanations)
    entities = {
        entity.row: (entity.title, shorten(entity.description, DESCRIPTION_BYTES), entity.url)
        for each in explanations
        for entity in each.entities
    }
    return {"cards": [_evidence(each) | next(drawings) for each in explanations], "entities": entities}


def short_cards(atlas: Atlas, rows: np.ndarray, periods: Periods | None) -> list[Json]:
    """What is quick to say of any hashtag: its words, its accounts and its use over time."""
    graph = atlas.graph
    tags = graph.hashtags[rows].select("hashtag", "words", "authors")
    confidence = atlas.hashtags["confidence"].gather(rows).cast(float).round(2)
    cards = tags.with_columns(confidence).to_dicts()
    if periods:
        posts, starts = graph.tag_post.indices, graph.tag_post.indptr
        for card, row in zip(cards, rows.tolist(), strict=True):
            card["use"] = use_over_time(periods.of_post[posts[starts[row] : starts[row + 1]]])
    return [{name: value for name, value in card.items() if value} for card in cards]


def linked_hashtags(cards: list[Json]) -> list[str]:
    """The hashtags that these cards lead to."""
    near = [tag for card in cards for tag, *_ in card["nearest"] + card["counterparts"]]
    return near + [tag for card in cards for sense in card["senses"] for tag in sense["hashtags"]]


def drop_quotes(cards: list[Json], size: int) -> None:
    """Free `size` bytes, from the last card up: first the third quotes, then the second, then the first."""
    for kept in (2, 1, 0):
        for card in reversed(cards):
            if size > 0 and len(card.get("quotes", ())) > kept:
                size -= len(card["quotes"].pop().encode())


def use_over_time(periods: np.ndarray) -> list[int] | None:
    """From posts' periods: the first that has a post, then the counts from there to the last."""
    dated = periods[periods >= 0]
    return [int(dated.min()), *np.bincount(dated - dated.min()).tolist()] if len(dated) else None


def shorten(text: str, size: int) -> str:
    """To `size` bytes, at the end of a word if there is one near."""
    if len(text.encode()) <= size:
        return text
    start = text.encode()[:size].decode(errors="ignore")
    words, _, last = start.rpartition(" ")
    return (words if words and len(last) <= _LONGEST_WORD else start) + "…"


def _evidence(explanation: Explanation) -> Json:
    definition = explanation.definition
    optional = {
        "meaning": definition.meaning,
        "source": definition.source,
        "url": definition.url,
        "description": shorten(definition.description or "", DESCRIPTION_BYTES),
        "top_author_share": explanation.dominated and explanation.top_author_share,
        "categories": explanation.categories,
    }
    return {name: value for name, value in optional.items() if value} | {
        "entities": [(entity.row, entity.posts) for entity in explanation.entities],
        "nearest": [(near.hashtag, round(near.score, 2)) for near in explanation.neighbours],
        "senses": [
            {
                "name": sense.name,
                "share": sense.share,
                "hashtags": sense.neighbours,
                "example": shorten(sense.typical_post, QUOTE_BYTES),
            }
            for sense in explanation.senses
        ],
        "quotes": list(dict.fromkeys(shorten(text, QUOTE_BYTES) for text in explanation.typical_posts)),
    }


def _drawings(graph: Graph, explanations: list[Explanation]) -> Iterator[Json]:
    """For each hashtag, the edges among a few neighbours and entities: posts in common, and relatedness."""
    drawn = [[entity.row for entity in each.entities[:DRAWN_ENTITIES]] for each in explanations]
    tags = [
        [each.hashtag, *(near.hashtag for near in each.neighbours[:DRAWN_NEIGHBOURS])]
        for each in explanations
    ]
    rows = iter(graph.rows(tag for some in tags for tag in some).tolist())
    uses = [
        pair for some, own in zip(tags, drawn, strict=True) for pair in product(islice(rows, len(some)), own)
    ]
    links = [pair for own in drawn for pair in combinations(own, 2)]
    posts = iter(cells(graph.tag_entity, *_columns(uses)).tolist())
    related = iter(graph.pair_relatedness(*_columns(links)).tolist())
    for some, own in zip(tags, drawn, strict=True):
        edges = [(a, b, round(next(related), 2)) for a, b in combinations(range(len(own)), 2)]
        yield {
            "weights": [list(islice(posts, len(own))) for _ in some],
            "links": sorted((edge for edge in edges if edge[2]), key=lambda edge: -edge[2]),
        }


def _columns(pairs: list[tuple[int, int]]) -> np.ndarray:
    return np.array(pairs, np.int64).reshape(-1, 2).T.copy()
