"""Which entities tell most about a hashtag, and which ones two hashtags have in common."""

from functools import cached_property

import numpy as np

from tagsense.base.linalg import largest
from tagsense.graph.graph import Graph

COMPARED = 20
SHOWN = 3
LINKED_SHARE = 0.05  # of the posts of a hashtag's commonest entity


class Profiles:
    """Works on raw counts, so that a hashtag with a single post still has its entities."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @cached_property
    def rarity(self) -> np.ndarray:
        """Each entity's inverse post frequency."""
        return np.log1p(len(self.graph.posts) / self.graph.entities["posts"].to_numpy())

    def top(self, row: int, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A hashtag's most telling entities: their rows, their posts with it, and their weights."""
        counts = self.graph.tag_entity
        span = slice(*counts.indptr[row : row + 2])
        entities, posts = counts.indices[span], counts.data[span]
        weights = posts * self.rarity[entities]
        best = largest(weights, count)
        return entities[best], posts[best], weights[best]

    def in_common(self, first: int, second: int, *, with_links: bool) -> tuple[list[str], list[str]]:
        """Titles of entities that both have, and of pairs "A ~ B" joined by an entity edge."""
        a, posts_a, weights_a = self.top(first, COMPARED)
        b, posts_b, weights_b = self.top(second, COMPARED)
        if not len(a) or not len(b):
            return [], []
        strength = np.outer(weights_a, weights_b)
        same = a[:, None] == b
        shared = [self._titles[a[i]] for i, _ in _strongest(strength * same)]
        if not with_links:
            return shared, []
        # Among hundreds of pairs some are joined by chance, so only a hashtag's usual entities count.
        own = np.outer(_usual(posts_a) & ~same.any(axis=1), _usual(posts_b) & ~same.any(axis=0))
        links = _strongest(strength * own * self._relatedness(a, b))
        return shared, [f"{self._titles[a[i]]} ~ {self._titles[b[j]]}" for i, j in links]

    def _relatedness(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self.graph.entity_entity[np.repeat(a, len(b)), np.tile(b, len(a))].reshape(len(a), len(b))

    @cached_property
    def _titles(self) -> list[str]:
        return self.graph.entities["title"].to_list()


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
