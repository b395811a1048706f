"""Separate the senses of a hashtag such as #apple, by clustering its posts."""

from functools import cached_property

import numpy as np
import polars as pl

from tagsense.base.kmeans import Clusters, kmeans
from tagsense.base.linalg import largest, principal_axes, unit
from tagsense.embedding.space import Space
from tagsense.meaning.explain.explanation import Sense, sample_posts
from tagsense.meaning.explain.profiles import Profiles
from tagsense.text.frequencies import word_list
from tagsense.text.hashtags import fold, fold_all
from tagsense.text.tokens import Kind, split

POSTS_READ = 120
MOST_SENSES = 3
LEAST_POSTS, LEAST_SHARE = 4, 0.12
APART = 0.2  # the highest cosine between the centres of two senses
KEYWORD_SHARE = 0.11
EVERYDAY_ZIPF = 5
SHOWN = 4


class Senses:
    """Groups of a hashtag's posts are senses if they are unlike each other, and each has a word of its own.

    Without that word, the odds and ends of any much-used hashtag would pass for a sense.
    """

    def __init__(self, space: Space, profiles: Profiles) -> None:
        self._space, self._profiles, self._graph = space, profiles, space.graph

    def of(self, row: int) -> list[Sense]:
        """Empty if the hashtag has only one."""
        posts = sample_posts(self._graph, row, POSTS_READ)
        if len(posts) < 2 * LEAST_POSTS:
            return []
        hashtag = self._graph.hashtags["hashtag"][row]
        texts = self._graph.posts.take(posts, ["text"]).to_series()
        contexts = [_context(text, hashtag) for text in texts]
        vectors = self._by_subject(self._space.place_many(contexts))
        placed = np.flatnonzero(vectors.any(axis=1))
        keywords = _keywords([contexts[post] for post in placed], hashtag, self._graph.lang)
        for k in range(min(MOST_SENSES, len(placed) // LEAST_POSTS), 1, -1):
            groups = kmeans(vectors[placed], k, restarts=5)
            if _are_senses(groups, keywords):
                return [self._sense(row, posts[placed], texts[placed], groups, each) for each in range(k)]
        return []

    def _sense(self, row: int, posts: np.ndarray, texts: pl.Series, groups: Clusters, group: int) -> Sense:
        graph, core, inside = self._graph, self._space.core, groups.labels == group
        surplus = np.where(inside, 1, -1) @ graph.post_entity[posts]
        entities = largest(surplus * self._profiles.rarity * (surplus > 1), SHOWN)
        nearness = self._by_subject(self._space.core_vectors) @ groups.centres[group]
        nearest = core[largest(nearness * (core != row), SHOWN)]
        return Sense(
            share=round(float(inside.mean()), 2),
            entities=graph.entities["title"].gather(entities[surplus[entities] > 1]).to_list(),
            neighbours=graph.hashtags["hashtag"].gather(nearest).to_list(),
            typical_post=texts[int(np.where(inside, groups.similarities, -1).argmax())],
        )

    def _by_subject(self, vectors: np.ndarray) -> np.ndarray:
        axis, excess = self._manner
        return unit(vectors - excess * np.outer(vectors @ axis, axis))

    @cached_property
    def _manner(self) -> tuple[np.ndarray, float]:
        """The space's longest axis, and the share by which it is longer than the next.

        One that stands out tells how people write (press releases or chat) more than what about.
        """
        axes, variances = principal_axes(self._space.core_vectors, 2)
        return axes[:, 0], 1 - float(np.sqrt(variances[-1] / max(variances[0], 1e-9)))


def _context(text: str, hashtag: str) -> list[str]:
    """A post's words and other hashtags."""
    words = (token.text.lstrip("#") for token in split(text) if token.kind in (Kind.WORD, Kind.HASHTAG))
    return [word for word in words if fold(word) != hashtag]


def _keywords(contexts: list[list[str]], hashtag: str, lang: str) -> np.ndarray:
    """Posts by words: which post holds which word, of those that could mark a sense."""
    words = fold_all(pl.Series([word for context in contexts for word in context], dtype=pl.String))
    words = words.str.replace_all("\u2019", "'", literal=True)
    everyday = word_list(lang, small=True).filter(pl.col("zipf") >= EVERYDAY_ZIPF)["word"]
    posts = np.repeat(np.arange(len(contexts)), [len(context) for context in contexts])
    telling = ~(words.is_in(everyday.implode()) | words.str.contains(hashtag, literal=True)).to_numpy()
    names, columns = np.unique(words.to_numpy()[telling], return_inverse=True)
    holds = np.zeros((len(contexts), len(names)), bool)
    holds[posts[telling], columns] = True
    return holds


def _are_senses(groups: Clusters, keywords: np.ndarray) -> bool:
    k = len(groups.centres)
    members = [groups.labels == group for group in range(k)]
    return (
        min(inside.sum() for inside in members) >= max(LEAST_POSTS, LEAST_SHARE * len(keywords))
        and (groups.centres @ groups.centres.T)[np.triu_indices(k, 1)].max() <= APART
        and all(_own_word_share(keywords, inside) > KEYWORD_SHARE for inside in members)
    )


def _own_word_share(keywords: np.ndarray, inside: np.ndarray) -> float:
    """The share of a group's posts that repeat its best word, less twice that word's share elsewhere."""
    repeats = (keywords[inside].sum(axis=0) - 1) / inside.sum()
    return float((repeats - 2 * keywords[~inside].mean(axis=0)).max(initial=0))
