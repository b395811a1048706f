"""Hashtags' cards, fit to be passed on. A deck holds each entity and neighbour once, by its row."""

from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.meaning.explain.explanation import Explanation
from tagsense.views.map.atlas import Atlas
from tagsense.views.report.masking import Privacy
from tagsense.views.report.overview import TAG_COLUMNS
from tagsense.views.report.periods import Periods

LISTED = 10
DRAWN_ENTITIES = 5
DRAWN_NEIGHBOURS = 4
CATEGORIES = 3
# These bound the report's size, however long the posts are.
QUOTE_BYTES = 420
DESCRIPTION_BYTES = 160


class Dealer:
    def __init__(self, atlas: Atlas, periods: Periods | None, privacy: Privacy, quotes: bool) -> None:
        self._atlas = atlas
        self._graph = atlas.graph
        self._periods = periods
        self._privacy = privacy
        self._quotes = quotes

    def deal(self, rows: np.ndarray, explanations: list[Explanation]) -> dict[str, Any]:
        posts = [text for each in explanations for text in each.typical_posts]
        quotes = dict(zip(posts, self._privacy.quotes(pl.Series(posts, dtype=pl.String)), strict=True))
        neighbours = self._graph.rows(near.hashtag for each in explanations for near in each.neighbours)
        ends = np.cumsum([len(each.neighbours) for each in explanations])
        cards = [
            self._card(row, explanation, near, quotes)
            for row, explanation, near in zip(
                rows.tolist(), explanations, np.split(neighbours, ends[:-1]), strict=True
            )
        ]
        tags = np.union1d(rows, neighbours).tolist()
        entities = {
            entity.row: (entity.title, _cut(entity.description, DESCRIPTION_BYTES), entity.url)
            for each in explanations
            for entity in each.entities
            if not self._privacy.private[entity.row]
        }
        described = self._atlas.hashtags[tags].select(TAG_COLUMNS).rows()
        return {"cards": cards, "tags": dict(zip(tags, described, strict=True)), "entities": entities}

    def _card(
        self, row: int, explanation: Explanation, near: np.ndarray, quotes: dict[str, str]
    ) -> dict[str, Any]:
        entities = [entity for entity in explanation.entities if not self._privacy.private[entity.row]]
        posts = self._graph.tag_post.indices[slice(*self._graph.tag_post.indptr[row : row + 2])]
        shown = dict.fromkeys(_cut(quotes[text], QUOTE_BYTES) for text in explanation.typical_posts)
        scores = [round(neighbour.score, 2) for neighbour in explanation.neighbours]
        drawn = np.array([entity.row for entity in entities[:DRAWN_ENTITIES]], np.int64)
        return {
            "row": row,
            "words": explanation.words,
            "confidence": self._atlas.hashtags["confidence"][row],
            "entities": [(entity.row, entity.posts) for entity in entities],
            "categories": explanation.categories[:CATEGORIES],
            "nearest": list(zip(near.tolist(), scores, strict=True)),
            "senses": [(sense.share, sense.neighbours) for sense in explanation.senses],
            "use": self._periods and self._periods.use(posts),
            "quotes": list(shown) if self._quotes else [],
            "drawing": self._drawing([row, *near[:DRAWN_NEIGHBOURS]], drawn),
        }

    def _drawing(self, tags: list[int], entities: np.ndarray) -> dict[str, Any]:
        """The edges among a few tags and entities: posts in common, and relatedness."""
        cells = [_cells(self._graph.entity_entity, entity, entities) for entity in entities]
        related = np.triu(np.reshape(cells, (len(entities), len(entities))))
        links = [(int(a), int(b), round(float(related[a, b]), 2)) for a, b in np.argwhere(related)]
        return {
            "weights": [_cells(self._graph.tag_entity, tag, entities).tolist() for tag in tags],
            "links": sorted(links, key=lambda link: -link[2]),
        }


def _cells(matrix: csr_array, row: int, columns: np.ndarray) -> np.ndarray:
    """SciPy's own indexing checks too much to be called this often."""
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return (columns[:, None] == matrix.indices[span]) @ matrix.data[span]


def _cut(text: str, size: int) -> str:
    data = text.encode()
    return text if len(data) <= size else data[:size].decode(errors="ignore").rsplit(" ", 1)[0] + "…"
