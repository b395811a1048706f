"""The public posts of some hashtags, weighted so that one account does not speak for all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.arrays import offsets_of
from tagsense.base.counts import row_numbers
from tagsense.graph.graph import Graph

_SPREAD = 0x1E3779B97F4A7C15  # any large odd number: authors are hashes already


@dataclass(frozen=True)
class Uses:
    """One item for each post of each hashtag, sorted by `tag`, the hashtag's place among those asked for."""

    tags: int
    tag: np.ndarray
    post: np.ndarray
    author: np.ndarray
    """A post with no known author has one of its own."""

    @classmethod
    def of(cls, graph: Graph, rows: np.ndarray) -> "Uses":
        return cls.in_matrix(graph, graph.tag_post[rows])

    @classmethod
    def in_matrix(cls, graph: Graph, matrix: csr_array) -> "Uses":
        """Of any matrix with a column for each post."""
        public = graph.privacy.public[matrix.indices]
        post = matrix.indices[public]
        author = graph.post_authors[post].astype(np.int64)
        return cls(matrix.shape[0], row_numbers(matrix)[public], post, np.where(author == 0, post, author))

    @cached_property
    def offsets(self) -> np.ndarray:
        return offsets_of(self.sizes)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.tag, minlength=self.tags)

    @cached_property
    def author_posts(self) -> np.ndarray:
        """How many posts the same author wrote with the same hashtag."""
        pairs = self.author + self.tag.astype(np.int64) * _SPREAD
        _, pair, posts = np.unique(pairs, return_inverse=True, return_counts=True)
        return posts[pair]

    @cached_property
    def weight(self) -> np.ndarray:
        """An author's n posts count as the square root of n."""
        return 1 / np.sqrt(self.author_posts)

    def members(self) -> csr_array:
        """Hashtags by uses, holding `weight`."""
        count = len(self.tag)
        return csr_array((self.weight.astype(np.float32), np.arange(count), self.offsets), (self.tags, count))

    def to_frame(self) -> pl.DataFrame:
        return pl.DataFrame({"tag": self.tag, "post": self.post, "author": self.author}).cast(pl.Int64)

    def take(self, places: np.ndarray) -> "Uses":
        return Uses(self.tags, self.tag[places], self.post[places], self.author[places])

    def sample(self, count: int) -> "Uses":
        """Up to `count` posts of each hashtag, evenly spaced."""
        place, size = np.arange(len(self.tag)) - self.offsets[self.tag], self.sizes[self.tag]
        return self.take(np.flatnonzero(place * count % size < count))
