"""The hashtags that may be shown, with their topics, clusters and places, for the page and the exports."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tagsense.base.cache import Arrays
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import counted
from tagsense.views.map.discs import arrange, radii, scatter
from tagsense.views.map.tsne import nearest, project

if TYPE_CHECKING:
    from tagsense.analysis import Analysis
    from tagsense.tables.arguments import TableLike

MAPPED_TAGS = 3000  # as many as a browser pans smoothly, and as have cards that fit in an e-mail


class Atlas:
    """`topics` and `labels` are those of `Analysis.classify`, and `k` is that of `Analysis.cluster`."""

    def __init__(
        self,
        analysis: Analysis,
        topics: Sequence[str] | str | None = None,
        k: int | None = None,
        labels: TableLike | None = None,
    ) -> None:
        self.analysis = analysis
        self.graph = analysis.graph
        self.topics = topics
        self.labels = labels
        self.k = k
        self.posts = self.graph.hashtags["posts"].to_numpy().astype(np.int64)

    @property
    def shown(self) -> np.ndarray:
        """Whether each hashtag may be shown to others."""
        return self.graph.shown

    @property
    def withheld(self) -> str:
        """A sentence on the hashtags that may not be shown, if there are any."""
        if self.shown.all():
            return ""
        count = counted(int((~self.shown).sum()), "hashtag")
        return f"Left out for privacy: {count} naming an author or a contact, or in non-public posts alone."

    def shown_entities(self, rows: np.ndarray) -> np.ndarray:
        """Whether each of these entities may be. A Wikipedia page's title is not the posts' text."""
        privacy, entities = self.graph.privacy, self.graph.entities[rows]
        allowed = entities["url"].is_not_null().to_numpy() | privacy.allows(entities["title"])
        return allowed & self._public_entities[rows]

    @cached_property
    def by_use(self) -> np.ndarray:
        """The rows of the hashtags that may be shown, the most used first."""
        return self.graph.by_use[self.shown[self.graph.by_use]]

    @cached_property
    def mapped(self) -> np.ndarray:
        return self.by_use[:MAPPED_TAGS]

    @property
    def fingerprint(self) -> str:
        """Of the hashtags on the map, for the names of what is cached about them."""
        return f"{zlib.crc32(self.mapped.tobytes()):08x}"

    @cached_property
    def hashtags(self) -> pl.DataFrame:
        """By row of the graph: hashtag, spelling, posts, topic, confidence, cluster, name and label."""
        tags = self.graph.hashtags.select("hashtag", "spelling", "posts")
        topics = self.analysis.classify(topics=self.topics, labels=self.labels)
        clusters = self.analysis.cluster(self.k)
        for groups in (
            topics["hashtag", "topic", "confidence"],
            clusters["hashtag", "cluster", "name", "label"],
        ):
            tags = tags.join(groups, on="hashtag", how="left", maintain_order="left")
        return tags

    def discs(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Centres (complex) and radii of the `count` most used. One off the map lies by its nearest."""
        if not len(self.mapped):
            return np.zeros(0, complex), np.zeros(0)
        points = self.graph.cached(f"map-{self.fingerprint}", self._lay_out)["points"]
        sizes = radii(self.posts[self.by_use[:count]], self.posts[self.mapped])
        if count <= len(points):
            return points[:count], sizes
        vectors = self.analysis.space.vectors
        hosts = nearest(vectors[self.by_use[len(points) : count]], vectors[self.mapped], 1)[0][:, 0]
        return np.concatenate([points, scatter(points[hosts], sizes[hosts])]), sizes

    @cached_property
    def _public_entities(self) -> np.ndarray:
        return self.graph.privacy.in_public(self.graph.post_entity.T)

    def _lay_out(self) -> Arrays:
        posts = self.posts[self.mapped]
        return {"points": arrange(project(self.analysis.space.vectors[self.mapped]), radii(posts, posts))}


def most_used(rows: np.ndarray, top: int | None) -> np.ndarray:
    if top is not None and top < 1:
        raise TagsenseError(f"`top=` must be 1 or more, not {top}")
    return rows[:top]
