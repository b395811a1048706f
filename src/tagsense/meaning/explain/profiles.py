"""Which entities tell most about a hashtag, and which ones two hashtags have in common."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tagsense.base.cache import Arrays
from tagsense.base.counts import row_numbers
from tagsense.base.linalg import largest
from tagsense.graph.graph import Graph
from tagsense.meaning.explain.weighted_uses import Uses

COMPARED, SHOWN = 20, 3  # of each hashtag's entities, in a comparison
LINKED_SHARE = 0.05  # a guess: of the posts of a hashtag's commonest entity


class Profile(NamedTuple):
    """A hashtag's entities, the most telling first, with the posts that each shares with it."""

    entities: np.ndarray
    posts: np.ndarray
    weights: np.ndarray


class Profiles:
    """Ranks entities by TF-IDF over public posts, where one author's n posts count as the root of n."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._compared: dict[int, Profile] = {}

    def top(self, rows: np.ndarray, uses: Uses, count: int) -> list[Profile]:
        """The first `count` entities of each hashtag. A phrase that only repeats the hashtag is none."""
        graph = self.graph
        balanced = uses.members() @ graph.post_entity[uses.post].astype(np.float32)
        counts = graph.tag_entity[rows]
        # With `posts_per_tag` only some of the posts were counted, so an entity may be in one matrix alone.
        balanced, counts = (
            each.multiply(other > 0).tocsr() for each, other in ((balanced, counts), (counts, balanced))
        )
        balanced.sort_indices()
        counts.sort_indices()
        repeats = self._same_hashtag[counts.indices] == rows[row_numbers(counts)]
        weights, profiles = balanced.data * self._idf[counts.indices] * ~repeats, []
        for start, end in pairwise(counts.indptr):
            best = start + largest(weights[start:end], count)
            best = best[weights[best] > 0]
            profiles.append(Profile(counts.indices[best], counts.data[best], weights[best]))
        return profiles

    def in_common(self, first: int, second: int, *, with_links: bool) -> tuple[list[str], list[str]]:
        """Titles of entities that both have, and of pairs "A ~ B" joined by an entity edge."""
        for row in {first, second} - self._compared.keys():
            rows = np.array([row])
            self._compared[row] = self.top(rows, Uses.of(self.graph, rows), COMPARED)[0]
        (a, posts_a, weights_a), (b, posts_b, weights_b) = self._compared[first], self._compared[second]
        if not len(a) or not len(b):
            return [], []
        strength = np.outer(weights_a, weights_b)
        same = a[:, None] == b
        shared = [self._titles[a[i]] for i, _ in _strongest(strength * same)]
        if not with_links:
            return shared, []
        # Among hundreds of pairs some are joined by chance, so only a hashtag's usual entities count.
        own = np.outer(_usual(posts_a) & ~same.any(axis=1), _usual(posts_b) & ~same.any(axis=0))
        links = _strongest(strength * own * self.graph.relatedness_between(a, b))
        return shared, [f"{self._titles[a[i]]} ~ {self._titles[b[j]]}" for i, j in links]

    @cached_property
    def _same_hashtag(self) -> np.ndarray:
        """The row of the hashtag that each phrase of the posts would make, or -1."""

        def rows() -> Arrays:
            known = self.graph.entities
            found = self.graph.rows(known["title"].str.replace_all(" ", ""))
            return {"rows": np.where(known["url"].is_null(), found, -1)}

        return self.graph.cached("phrase-hashtags", rows)["rows"]

    @cached_property
    def _idf(self) -> np.ndarray:
        return entity_idf(self.graph)

    @cached_property
    def _titles(self) -> list[str]:
        return self.graph.entities["title"].to_list()


def entity_idf(graph: Graph) -> np.ndarray:
    return np.log1p(len(graph.posts) / graph.entities["posts"].to_numpy().clip(1))


def _usual(posts: np.ndarray) -> np.ndarray:
    return posts >= LINKED_SHARE * posts.max()


def _strongest(strength: np.ndarray) -> list[tuple[int, int]]:
    """The best few cells, no two in one row or column."""
    cells: list[tuple[int, int]] = []
    while len(cells) < SHOWN and strength.max() > 0:
        i, j = np.unravel_index(strength.argmax(), strength.shape)
        cells.append((int(i), int(j)))
        strength[i] = strength[:, j] = 0
    return cells
