"""The linker: texts in, annotations out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tagsense.base.arrays import as_series
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import track
from tagsense.base.workers import Workers
from tagsense.kb.installed import find_kb
from tagsense.kb.phrases import Spots
from tagsense.kb.store import KnowledgeBase
from tagsense.linking import posts, tagme, votes
from tagsense.linking.spots import Choices, take
from tagsense.linking.weights import WEIGHTS
from tagsense.text.segmentation.segmenter import Segmenter
from tagsense.text.tokens import tokenize
from tagsense.text.words import Words, read_words

METHODS = ("posts", "tagme")
BATCH = 50_000
SMALLEST_BATCH = 1_000


@dataclass(frozen=True)
class Spot:
    """`text[start:end]` is `spot`."""

    start: int
    end: int
    spot: str
    link_probability: float


@dataclass(frozen=True)
class Annotation(Spot):
    title: str
    id: int
    url: str | None
    rho: float


class Links(NamedTuple):
    """One row per annotation, by post and then by place."""

    post: np.ndarray
    entity: np.ndarray
    rho: np.ndarray
    start: np.ndarray
    end: np.ndarray
    link_probability: np.ndarray


class Linker:
    """Finds the entities that short texts name. Make one and share it: any number of threads may call it.

    `method` is "posts", made for social media, or "tagme", as published; `epsilon` is TagMe's.
    Annotations under `rho` are left out. `lang` defaults to the language of the knowledge base.
    """

    def __init__(
        self,
        kb: KnowledgeBase | str | Path,
        *,
        method: str = "posts",
        read_tags: bool = True,
        epsilon: float = 0.15,
        rho: float = 0.15,
        lang: str | None = None,
    ) -> None:
        if method not in METHODS:
            raise TagsenseError(f"there is no linking method {method!r}: use {' or '.join(METHODS)}")
        for name, value in (("rho", rho), ("epsilon", epsilon)):
            if not 0 <= value <= 1:
                raise TagsenseError(f"{name} must be from 0 to 1, not {value}")
        self.kb = find_kb(kb)
        self.method = method
        self.read_tags = read_tags
        self.epsilon = epsilon
        self.rho = rho
        self.lang = lang or self.kb.lang or "en"
        self.weights = WEIGHTS[self.kb.kind]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_segmenter"}

    def link(self, text: str, *, rho: float | None = None) -> list[Annotation]:
        links = self.link_words(self.read([text]), rho=rho)
        titles = self.kb.titles.take(links.entity)
        columns = links.start, links.end, links.link_probability, self.kb.page_ids[links.entity], links.rho
        return [
            Annotation(start, end, text[start:end], probability, title, page, self.kb.url(title), score)
            for title, start, end, probability, page, score in zip(
                titles, *(column.tolist() for column in columns), strict=True
            )
        ]

    def link_many(self, texts: Iterable[str], *, workers: int | None = None) -> pl.DataFrame:
        """One row per annotation: `post` (the text's row number), and the fields of `Annotation`."""
        if isinstance(texts, str):
            raise TagsenseError("link_many takes a list of texts: for one text, call link")
        if hasattr(texts, "columns"):
            raise TagsenseError('link_many takes a list of texts: of a frame, give one column, frame["text"]')
        series = as_series(texts)
        with Workers(workers) as pool:
            size = min(BATCH, max(SMALLEST_BATCH, len(series) // pool.count + 1))
            starts = range(0, max(len(series), 1), size)
            batches = pool.map(lambda start: self._link_batch(series.slice(start, size), start), starts)
            links = pl.concat(track(batches, "Linking", len(starts)))
        pages = self.kb.describe(links["entity"].unique().to_numpy())
        links = links.join(pages, on="entity", maintain_order="left")
        return links.select("post", "start", "end", "spot", "title", "id", "url", "rho", "link_probability")

    def link_words(self, words: Words, *, rho: float | None = None) -> Links:
        choices = self._choose(words)
        kept = np.flatnonzero(choices.rho >= (self.rho if rho is None else rho))
        spots = take(choices.spots, kept)
        return Links(
            words.post[spots.first], choices.entity[kept], choices.rho[kept], *self._spans(words, spots)
        )

    def spot(self, text: str) -> list[Spot]:
        """TagMe's first step alone: the phrases that may name something."""
        words = self.read([text])
        spans = self._spans(words, tagme.parse(self.kb, words, self.read_tags))
        rows = zip(*(column.tolist() for column in spans), strict=True)
        return [Spot(start, end, text[start:end], probability) for start, end, probability in rows]

    def relatedness(self, a: str | int, b: str | int) -> float:
        """Milne and Witten's measure, from 0 to 1, of two pages given by title or by id."""
        return votes.relatedness(self.kb, self._entity(a), self._entity(b))

    def read(self, texts: Iterable[str]) -> Words:
        return read_words(tokenize(texts), self._segment if self.read_tags else None)

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter(self.lang, names=self.kb.link_probabilities)

    def _segment(self, tags: pl.Series) -> pl.Series:
        return self._segmenter.segment_many(tags, workers=1)

    def _choose(self, words: Words) -> Choices:
        if self.method == "tagme":
            return tagme.annotate(self.kb, words, self.read_tags, self.epsilon)
        return posts.annotate(self.kb, words, self.read_tags, self.lang, self.weights)

    def _spans(self, words: Words, spots: Spots) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        last = spots.first + spots.length - 1
        return words.start[spots.first], words.end[last], self.kb.anchors.link_probability[spots.anchor]

    def _link_batch(self, texts: pl.Series, first_row: int) -> pl.DataFrame:
        links = pl.DataFrame(self.link_words(self.read(texts))._asdict())
        text = pl.lit(texts).gather(pl.col("post"))
        return links.with_columns(
            post=pl.col("post").cast(pl.Int64) + first_row,
            spot=text.str.slice("start", pl.col("end") - pl.col("start")),
        )

    def _entity(self, page: str | int) -> int:
        entity = self.kb.find(page) if isinstance(page, str) else self.kb.find_id(page)
        if entity is None:
            raise TagsenseError(f"the knowledge base has no page {page!r}")
        return entity
