"""The fitted space, opened for questions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import polars as pl

from tagsense.base.arrays import in_blocks
from tagsense.base.cache import Arrays
from tagsense.base.errors import TagsenseError
from tagsense.base.workers import map_after_first
from tagsense.embedding.encoded import Encoded, encode_cached
from tagsense.embedding.encoders import STATIC, Encoder, load_encoder
from tagsense.embedding.model import BATCH_ROWS, Model, Placed, TermReader
from tagsense.embedding.similarity import Similarity, Vectors
from tagsense.embedding.storage import ReadArray, read_part
from tagsense.embedding.terms import commonest
from tagsense.graph.graph import Graph

T = TypeVar("T")

FOLDER = "space"
CORE_TAGS = 12_000  # a bound on the time of fitting and of a search


class Space:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        if graph.manifest.encoder and graph.manifest.encoder.name == STATIC:
            self._checked(STATIC)  # any other is checked on first use, as it may have to be downloaded

    @property
    def vectors(self) -> np.ndarray:
        """One dense unit row for each row of `graph.hashtags`, or zeros where there is no evidence."""
        return self.placed.vectors.dense

    @cached_property
    def core(self) -> np.ndarray:
        """The rows of the most-used hashtags."""
        return core_rows(self.graph)

    @cached_property
    def core_vectors(self) -> np.ndarray:
        return self.vectors[self.core]

    @cached_property
    def posts(self) -> np.ndarray:
        """Each hashtag's number of posts."""
        return self.graph.hashtags["posts"].to_numpy()

    @property
    def encoder_name(self) -> str | None:
        """None if no encoder could read the posts."""
        if self.graph.manifest.encoder:
            return self.graph.manifest.encoder.name
        return STATIC if self._read("has_encoder")[0] else None  # format 1 does not say

    @cached_property
    def encoder(self) -> Encoder | None:
        """The one that read the posts."""
        return self._checked(self.encoder_name) if self.encoder_name else None

    def encode(self, texts: pl.Series, encoder: Encoder) -> np.ndarray:
        """The vectors of some of the analysis's own texts, in half precision."""
        if encoder.name == STATIC:
            return encoder.encode(texts.to_list()).astype(np.float16)
        known = [self.sample] if encoder.name == self.encoder_name else []
        return encode_cached(self.graph, texts, encoder, known)

    def encode_names(self, rows: np.ndarray) -> np.ndarray:
        """As `encode`, for hashtags' own words."""
        assert self.encoder is not None
        return self.encode(self.graph.hashtags["words"].gather(rows).list.join(" "), self.encoder)

    def text_vectors(self, rows: np.ndarray | slice) -> np.ndarray:
        """Each hashtag's posts in the encoder's own coordinates, uncentred; zeros if it cannot read them.

        For a sentence encoder that is an estimate of the mean of their vectors.
        """
        return self.placed.text[rows].astype(np.float32)

    def text_vectors_of_posts(self, rows: np.ndarray) -> np.ndarray:
        """As `text_vectors`, for stored posts. The encoder is not run."""
        reader, table = self._reader, self.model.table
        return _in_batches(lambda part: reader.post_sums(table, part, reader.post_counts(part))[0], rows)

    def post_vectors(self, rows: np.ndarray) -> np.ndarray:
        """Rows like those of `vectors`, for stored posts."""
        return _in_batches(partial(self.model.place_posts, self._reader), rows)

    def place_many(self, texts: Sequence[Sequence[str]]) -> np.ndarray:
        """Rows like those of `vectors`, for lists of words."""
        return self.place_words(texts).dense

    def place_words(self, texts: Sequence[Sequence[str]]) -> Vectors:
        return self.model.place_words(texts, self.encoder)

    def restricted(self, graph: Graph) -> Space:
        """The same space with each hashtag placed by the posts of `graph`, a subgraph, alone."""
        return _Restricted(self, graph)

    @cached_property
    def placed(self) -> Placed:
        return self.part(Placed, "tags")

    @cached_property
    def model(self) -> Model:
        return self.part(Model, "model")

    @cached_property
    def similarity(self) -> Similarity:
        return self.part(Similarity, "similarity")

    @cached_property
    def sample(self) -> Encoded:
        """The posts that were encoded for the fit."""
        return self.part(Encoded, "sample")

    def part(self, kind: type[T], name: str) -> T:
        return read_part(kind, name, self._read)

    @cached_property
    def _read(self) -> ReadArray:
        if self.graph.manifest.fitted_posts:
            return (self.graph.files / FOLDER).array

        def fit() -> Arrays:
            from tagsense.embedding.fitting import format_1_space

            return format_1_space(self.graph)

        return self.graph.cached("space", fit).__getitem__

    @cached_property
    def _reader(self) -> TermReader:
        return TermReader(self.graph, self.model.terms, self.encoder_name)

    def _checked(self, name: str) -> Encoder:
        encoder, recorded = load_encoder(name), self.graph.manifest.encoder
        if recorded and encoder.fingerprint != recorded.fingerprint:
            raise TagsenseError(
                f"the encoder {name} has changed since this analysis: analyse again or run tagsense refit"
            )
        return encoder


class _Restricted(Space):
    def __init__(self, whole: Space, graph: Graph) -> None:
        self.graph, self._whole = graph, whole

    @cached_property
    def placed(self) -> Placed:
        place = partial(self.model.place_tags, self._reader)
        parts = map_after_first(place, in_blocks(np.arange(len(self.posts)), BATCH_ROWS))
        return Placed(
            Vectors.stack([part.vectors for part in parts]), np.vstack([part.text for part in parts])
        )

    @cached_property
    def _read(self) -> ReadArray:
        return self._whole._read


def core_rows(graph: Graph) -> np.ndarray:
    return commonest(graph.hashtags, CORE_TAGS)


def _in_batches(place: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> np.ndarray:
    return np.vstack(map_after_first(place, in_blocks(np.asarray(rows, np.int64), BATCH_ROWS)))
