"""One map and one grouping of the hashtags, so that the page and the exports agree."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tagsense.base.cache import Arrays
from tagsense.views.map.discs import arrange, radii, scatter
from tagsense.views.map.projection import nearest, project

if TYPE_CHECKING:
    from tagsense.analysis import Analysis

MAPPED_TAGS = 3000


class Atlas:
    """`topics` and `k` are those of `Analysis.classify` and `Analysis.cluster`."""

    def __init__(
        self, analysis: Analysis, topics: Sequence[str] | str | None = None, k: int | None = None
    ) -> None:
        self.meaning = analysis
        self.topics = topics
        self.k = k
        self.graph = analysis.graph
        self.posts = self.graph.hashtags["posts"].to_numpy().astype(np.int64)
        self.by_use = analysis.graph.by_use
        """The rows of all hashtags, the most used first."""
        self.mapped = self.by_use[:MAPPED_TAGS]

    @cached_property
    def hashtags(self) -> pl.DataFrame:
        """By row of the graph: hashtag, spelling, posts, topic, confidence, cluster and its name."""
        tags = self.graph.hashtags.select("hashtag", "spelling", "posts")
        topics = self.meaning.classify(topics=self.topics).select("hashtag", "topic", "confidence")
        clusters = self.meaning.cluster(self.k).select("hashtag", "cluster", "name")
        for groups in (topics, clusters):
            tags = tags.join(groups, on="hashtag", how="left", maintain_order="left")
        return tags

    def discs(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Centres (complex) and radii of the `count` most used. One off the map joins its nearest."""
        points = self.graph.kept(f"map-4-{len(self.mapped)}", self._lay_out)["points"]
        sizes = radii(self.posts[self.by_use[:count]], self.posts[self.mapped])
        if count <= len(points):
            return points[:count], sizes
        vectors = self.meaning.space.vectors
        hosts = nearest(vectors[self.by_use[len(points) : count]], vectors[self.mapped], 1)[0][:, 0]
        return np.concatenate([points, scatter(points[hosts], sizes[hosts])]), sizes

    def _lay_out(self) -> Arrays:
        posts = self.posts[self.mapped]
        return {"points": arrange(project(self.meaning.space.vectors[self.mapped]), radii(posts, posts))}
