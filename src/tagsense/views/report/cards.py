"""Hashtags' cards, as the JSON that the page reads."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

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


def full_cards(atlas: Atlas, rows: np.ndarray, periods: Periods | None, quotes: bool) -> Json:
    """The `cards` of these hashtags, and once each the `entities` that they list."""
    graph = atlas.graph
    explanations = atlas.analysis.explain_many(graph.hashtags["hashtag"].gather(rows))
    explanations = redact(atlas, explanations, quotes)
    drawn = [
        [each.hashtag, *(near.hashtag for near in each.neighbours[:DRAWN_NEIGHBOURS])]
        for each in explanations
    ]
    drawn_rows = np.split(graph.rows(tag for tags in drawn for tag in tags), np.cumsum(list(map(len, drawn))))
    cards = [
        card | _evidence(each) | _drawing(atlas, tags, [entity.row for entity in each.entities])
        for card, each, tags in zip(short_cards(atlas, rows, periods), explanations, drawn_rows, strict=False)
    ]
    entities = {
        entity.row: (entity.title, shorten(entity.description, DESCRIPTION_BYTES), entity.url)
        for each in explanations
        for entity in each.entities
    }
    return {"cards": cards, "entities": entities}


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
    near = [tag for card in cards for tag, _ in card["nearest"]]
    return near + [tag for card in cards for sense in card["senses"] for tag in sense["hashtags"]]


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
    return {
        "entities": [(entity.row, entity.posts) for entity in explanation.entities],
        "categories": explanation.categories,
        "nearest": [(near.hashtag, round(near.score, 2)) for near in explanation.neighbours],
        "senses": [{"share": sense.share, "hashtags": sense.neighbours} for sense in explanation.senses],
        "quotes": list(dict.fromkeys(shorten(text, QUOTE_BYTES) for text in explanation.typical_posts)),
    }


def _drawing(atlas: Atlas, tags: np.ndarray, listed: list[int]) -> Json:
    """The edges among a few hashtags and entities: posts in common, and relatedness."""
    entities = np.array(listed[:DRAWN_ENTITIES], np.int64)
    links = [
        (a, b, round(weight, 2))
        for a, entity in enumerate(entities.tolist())
        for b, weight in enumerate(_cells(atlas.graph.entity_entity, entity, entities))
        if a < b and weight
    ]
    return {
        "weights": [_cells(atlas.graph.tag_entity, tag, entities) for tag in tags.tolist()],
        "links": sorted(links, key=lambda link: -link[2]),
    }


def _cells(matrix: csr_array, row: int, columns: np.ndarray) -> list[float]:
    """SciPy's own indexing checks too much to be called this often."""
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return ((columns[:, None] == matrix.indices[span]) @ matrix.data[span]).tolist()
