"""Vectors for any hashtags that a user names, whether or not the corpus has them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from tagsense.base.progress import warn
from tagsense.embedding.space import Space
from tagsense.tables.arguments import listed_tags
from tagsense.text.hashtags import keys


@dataclass(frozen=True)
class Asked:
    """Hashtags in the order asked. `rows` is -1 for one that is not in the corpus."""

    written: pl.Series
    rows: np.ndarray

    @classmethod
    def of(cls, space: Space, tags: Any) -> "Asked":
        """With no tags, the whole corpus, most used first."""
        graph = space.graph
        if tags is None:
            rows = graph.by_use
            return cls(graph.hashtags["hashtag"].gather(rows), rows)
        written = listed_tags(tags).rename("hashtag")
        return cls(written, graph.rows(written))

    @cached_property
    def hashtags(self) -> pl.Series:
        return keys(self.written)

    @property
    def in_corpus(self) -> np.ndarray:
        return self.rows >= 0

    def posts(self, space: Space) -> np.ndarray:
        return space.graph.hashtags["posts"].to_numpy()[self.rows] * self.in_corpus

    def distinct(self) -> "Asked":
        return self.take(self.hashtags.is_first_distinct().arg_true().to_numpy())

    def take(self, places: np.ndarray) -> "Asked":
        return Asked(self.written.gather(places), self.rows[places])

    def vectors(self, space: Space) -> np.ndarray:
        """A hashtag that the corpus lacks is placed by its own words."""
        vectors = space.vectors[self.rows]
        unseen = np.flatnonzero(~self.in_corpus)
        if len(unseen):
            from tagsense.text.segmentation.segmenter import Segmenter

            words = Segmenter(space.graph.lang).segment_many(self.written.gather(unseen).str.strip_chars())
            vectors[unseen] = space.place_many(words.to_list())
        return vectors

    def warn_of_unseen(self, space: Space, consequence: str = "placed by its own words") -> None:
        unseen = self.hashtags.filter((self.hashtags != "") & pl.Series(~self.in_corpus)).unique(
            maintain_order=True
        )
        if len(unseen) == 1:
            hint = space.graph.did_you_mean(unseen[0])
            warn(f"#{unseen[0]} is not in these posts, so it is {consequence}.{hint}")
        elif len(unseen):
            warn(
                f"{len(unseen):,} hashtags, such as #{unseen[0]}, are not in these posts, "
                f"so each is {consequence}."
            )
