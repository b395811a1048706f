"""The linker: texts in, annotations out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
import polars as pl

from tagsense.base.arrays import as_series
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import track
from tagsense.base.workers import Workers
from tagsense.kb.installed import find_kb, installed_for
from tagsense.kb.phrases import Spots
from tagsense.kb.store import KnowledgeBase
from tagsense.linking import EPSILON, RHO, Method, logistic, tagme
from tagsense.linking.milne_witten import pair_relatedness
from tagsense.linking.spots import LinkedSpots, spot_pages, take
from tagsense.text.segmentation.segmenter import Segmenter
from tagsense.text.tokens import tokenize
from tagsense.text.words import Words, read_words

METHODS = get_args(Method)
BATCH = 50_000
SMALLEST_BATCH = 1_000


@dataclass(frozen=True)
class Spot:
    """A phrase that may name something. `text[start:end]` is `spot`."""

    start: int
    end: int
    spot: str
    link_probability: float


@dataclass(frozen=True)
class Annotation(Spot):
    """A spot with the page that it names, and `rho`, the confidence from 0 to 1."""

    title: str
    id: int
    url: str | None
    rho: float
    wikidata: str | None = None
    """The page's id in every language, such as "Q76", if the knowledge base was built with page_props."""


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

    Args:
        kb: A knowledge base, its folder or its installed name. By default, the installed one for `lang`.
        method: "posts", made for social media, or "tagme", as published.
        read_tags: Read hashtags and mentions as words.
        epsilon: For "tagme": of the senses this near the best vote, the commonest wins.
        rho: The least score of an annotation, from 0 to 1.
        lang: The language of the texts. By default, that of the knowledge base.

    Example:
        >>> linker = Linker("simple")  # doctest: +SKIP
    """

    def __init__(
        self,
        kb: KnowledgeBase | str | Path | None = None,
        *,
        method: Method = "posts",
        read_tags: bool = True,
        epsilon: float = EPSILON,
        rho: float = RHO,
        lang: str | None = None,
    ) -> None:
        if method not in METHODS:
            raise TagsenseError(f"there is no linking method {method!r}: use {' or '.join(METHODS)}")
        for name, value in (("rho", rho), ("epsilon", epsilon)):
            if not 0 <= value <= 1:
                raise TagsenseError(f"{name} must be from 0 to 1, not {value}")
        self.kb = _installed(lang) if kb is None else find_kb(kb)
        self.method = method
        self.read_tags = read_tags
        self.epsilon = epsilon
        self.rho = rho
        self.lang = lang or self.kb.lang or "en"
        self.weights = logistic.load_weights(self.kb.kind)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_segmenter"}

    def link(self, text: str, *, rho: float | None = None) -> list[Annotation]:
        """Link one text.

        Args:
            text: The text.
            rho: The least score of an annotation, in place of the linker's own.

        Returns:
            The annotations, in the order of the text.

        Example:
            >>> [each.title for each in linker.link("Obama lands in #NewYork")]  # doctest: +SKIP
            ['Barack Obama', 'New York City']
        """
        links = self._links([text], rho)
        pages = self.kb.describe(links.entity).select("title", "id", "url", "wikidata").rows()
        columns = links.start, links.end, links.link_probability, links.rho
        return [
            Annotation(start, end, text[start:end], probability, title, page, url, score, item)
            for (title, page, url, item), start, end, probability, score in zip(
                pages, *(column.tolist() for column in columns), strict=True
            )
        ]

    def link_many(self, texts: Iterable[str], *, workers: int | None = None) -> pl.DataFrame:
        """Link many texts, far faster than a loop over `link`.

        Args:
            texts: A list or a column of texts.
            workers: How many threads to use. By default, one a core.

        Returns:
            One row an annotation: `post` (the text's row number), and the fields of `Annotation`.

        Example:
            >>> linker.link_many(frame["text"])  # doctest: +SKIP
        """
        series = as_series(texts)
        with Workers(workers) as pool:
            size = min(BATCH, max(SMALLEST_BATCH, len(series) // pool.count + 1))
            starts = range(0, max(len(series), 1), size)
            batches = pool.map(lambda start: self._link_batch(series.slice(start, size), start), starts)
            links = pl.concat(track(batches, "Linking", len(starts)))
        pages = self.kb.describe(links["entity"].unique().to_numpy())
        links = links.join(pages, on="entity", maintain_order="left")
        return links.select(
            "post", "start", "end", "spot", "title", "id", "url", "rho", "link_probability", "wikidata"
        )

    def spot(self, text: str) -> list[Spot]:
        """Find the phrases that may name something: TagMe's first step.

        Args:
            text: The text.

        Returns:
            The spots, in the order of the text.

        Example:
            >>> [each.spot for each in linker.spot("Obama lands in New York")]  # doctest: +SKIP
            ['Obama', 'New York']
        """
        words = linker_words(self, [text])
        spans = self._spans(words, tagme.parse(self.kb, words, spot_pages(self.kb, words), self.read_tags))
        rows = zip(*(column.tolist() for column in spans), strict=True)
        return [Spot(start, end, text[start:end], probability) for start, end, probability in rows]

    def relatedness(self, a: str | int, b: str | int) -> float:
        """Milne and Witten's relatedness of two pages.

        Args:
            a: A title or a page id.
            b: Another.

        Returns:
            A number from 0 to 1.

        Example:
            >>> linker.relatedness("Venus", "Mars") > linker.relatedness("Venus", "Tea")  # doctest: +SKIP
            True
        """
        return pair_relatedness(
            self.kb.in_links, np.array([self._entity(a)]), np.array([self._entity(b)])
        ).item()

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter(self.lang, names=self.kb.link_probabilities)

    def _segment(self, tags: pl.Series) -> pl.Series:
        return self._segmenter.segment_many(tags, workers=1)

    def _links(self, texts: Iterable[str], rho: float | None = None) -> Links:
        words = linker_words(self, texts)
        spots, entity, scores = link_spots(self, words, spot_pages(self.kb, words), rho=rho)
        return Links(words.post[spots.first], entity, scores, *self._spans(words, spots))

    def _spans(self, words: Words, spots: Spots) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        last = spots.first + spots.length - 1
        return words.start[spots.first], words.end[last], self.kb.anchors.link_probability[spots.anchor]

    def _link_batch(self, texts: pl.Series, first_row: int) -> pl.DataFrame:
        links = pl.DataFrame(self._links(texts)._asdict())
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


def link_spots(linker: Linker, words: Words, spots: Spots, *, rho: float | None = None) -> LinkedSpots:
    """Link spots that were already found."""
    if linker.method == "tagme":
        found = tagme.annotate(linker.kb, words, spots, linker.read_tags, linker.epsilon)
    else:
        found = logistic.annotate(linker.kb, words, spots, linker.read_tags, linker.lang, linker.weights)
    kept = np.flatnonzero(found.rho >= (linker.rho if rho is None else rho))
    return LinkedSpots(take(found.spots, kept), found.entity[kept], found.rho[kept])


def linker_words(linker: Linker, texts: Iterable[str]) -> Words:
    """Texts as the linker reads them."""
    return read_words(tokenize(texts), linker._segment if linker.read_tags else None)


def link(
    text: str,
    kb: KnowledgeBase | str | Path | None = None,
    *,
    linker: Method = "posts",
    rho: float = RHO,
    read_tags: bool = True,
    lang: str | None = None,
) -> list[Annotation]:
    """Find the Wikipedia pages that a text names. For many texts, make a `Linker`.

    Args:
        text: The text.
        kb: A knowledge base, its folder or its installed name. By default, the installed one for `lang`.
        linker: "posts", made for social media, or "tagme", as published.
        rho: The least score of an annotation, from 0 to 1.
        read_tags: Read hashtags and mentions as words.
        lang: The language of the text. By default, that of the knowledge base, or English.

    Returns:
        The annotations, in the order of the text.

    Example:
        >>> [each.title for each in link("Obama lands in #NewYork", "simple")]  # doctest: +SKIP
        ['Barack Obama', 'New York City']
    """
    return Linker(kb, method=linker, rho=rho, read_tags=read_tags, lang=lang).link(text)


def _installed(lang: str | None) -> KnowledgeBase:
    kb = installed_for(lang or "en")
    if kb is None:
        raise TagsenseError(f"name a knowledge base, or get one with tagsense kb install {lang or 'simple'}")
    return kb
