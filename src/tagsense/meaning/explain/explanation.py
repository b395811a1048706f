"""What a hashtag means: its words, entities, categories, neighbours and typical posts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tagsense.base.linalg import largest
from tagsense.base.notebook import fields_html
from tagsense.embedding.space import Space
from tagsense.meaning.explain.profiles import Profiles

if TYPE_CHECKING:
    from tagsense.graph.graph import Graph

CATEGORIES = 5
TYPICAL_POSTS = 3
POSTS_CONSIDERED = 200


@dataclass(frozen=True)
class Entity:
    """A Wikipedia page or, if `url` is None, a phrase that recurs in the posts."""

    title: str
    description: str
    url: str | None
    posts: int
    """Posts that hold both the entity and the hashtag: w(h, e)."""
    row: int
    """Its row in `graph.entities`."""


@dataclass(frozen=True)
class Neighbour:
    hashtag: str
    score: float
    posts: int


@dataclass(frozen=True)
class Sense:
    """One of the distinct things that a hashtag is used for."""

    share: float
    entities: list[str]
    neighbours: list[str]
    typical_post: str


@dataclass(frozen=True)
class Explanation:
    hashtag: str
    spelling: str
    words: list[str]
    posts: int
    authors: int
    entities: list[Entity]
    categories: list[str]
    neighbours: list[Neighbour]
    typical_posts: list[str]
    senses: list[Sense]
    """Empty unless the hashtag has more than one."""

    def to_frame(self) -> pl.DataFrame:
        """One row."""
        return pl.DataFrame([asdict(self)])

    def _repr_html_(self) -> str:
        return fields_html(
            vars(self)
            | {
                "words": " ".join(self.words),
                "entities": [f"{entity.title} ({entity.posts:,})" for entity in self.entities],
                "neighbours": " ".join(f"#{near.hashtag}" for near in self.neighbours),
                "senses": [f"{sense.share:.0%}: #{' #'.join(sense.neighbours)}" for sense in self.senses],
            }
        )


def explain_rows(
    space: Space, profiles: Profiles, rows: Sequence[int] | np.ndarray, n: int
) -> list[Explanation]:
    """Up to `n` entities and neighbours for each, and no senses."""
    graph = space.graph
    tops = [profiles.top(row, n) for row in rows]
    typical = [_typical_posts(profiles, row, top[0], top[2]) for row, top in zip(rows, tops, strict=True)]
    texts = iter(graph.posts.take([post for posts in typical for post in posts], ["text"]).to_series())
    explanations = []
    for row, (entities, shared, weights), posts in zip(rows, tops, typical, strict=True):
        tag = graph.hashtags.row(row, named=True)
        described = [graph.entities.row(entity, named=True) for entity in entities.tolist()]
        explanations.append(
            Explanation(
                **{name: tag[name] for name in ("hashtag", "spelling", "words", "posts", "authors")},
                entities=[
                    Entity(entity["title"], entity["description"], entity["url"], count, place)
                    for entity, count, place in zip(
                        described, shared.tolist(), entities.tolist(), strict=True
                    )
                ],
                categories=_categories([entity["categories"] for entity in described], weights),
                neighbours=neighbours(graph, *space.nearest(space.vectors[row], n, row)),
                typical_posts=list(dict.fromkeys([next(texts) for _ in posts])),
                senses=[],
            )
        )
    return explanations


def neighbours(graph: Graph, rows: np.ndarray, scores: np.ndarray) -> list[Neighbour]:
    tags, posts = graph.hashtags["hashtag"], graph.hashtags["posts"]
    found = zip(rows.tolist(), scores.tolist(), strict=True)
    return [Neighbour(tags[row], round(score, 4), posts[row]) for row, score in found]


def sample_posts(graph: Graph, row: int, count: int) -> np.ndarray:
    """Up to `count` of a hashtag's posts, evenly spaced."""
    start, end = graph.tag_post.indptr[row : row + 2]
    return graph.tag_post.indices[np.linspace(start, end - 1, min(count, end - start)).round().astype(int)]


def _categories(lists: list[list[str]], weights: np.ndarray) -> list[str]:
    totals: dict[str, float] = defaultdict(float)
    for names, weight in zip(lists, np.sqrt(weights).tolist(), strict=True):
        for name in names:
            # One with a year, such as "1976 establishments", files a page more than it describes it.
            totals[name] += weight / 4 if re.search(r"\d{4}", name) else weight
    return sorted(totals, key=lambda name: -totals[name])[:CATEGORIES]


def _typical_posts(profiles: Profiles, row: int, entities: np.ndarray, weights: np.ndarray) -> list[int]:
    """Posts that hold the top entities and little else. Each one lowers the worth of those it has shown,
    and of its author's other posts."""
    posts = sample_posts(profiles.graph, row, POSTS_CONSIDERED)
    linked = profiles.graph.post_entity[posts]
    sizes = np.diff(linked.indptr)
    holds = np.zeros((len(posts), len(entities)))
    at, top = np.nonzero(linked.indices[:, None] == entities)
    holds[np.repeat(np.arange(len(posts)), sizes)[at], top] = 1
    worth, allowed = np.sqrt(weights), np.ones(len(posts), bool)
    authors, discount = profiles.graph.post_authors[posts], np.sqrt(sizes + 2)
    chosen: list[int] = []
    while len(chosen) < TYPICAL_POSTS and allowed.any():
        best = largest(np.where(allowed, holds @ worth / discount, -1), 1)[0]
        chosen.append(int(posts[best]))
        allowed[best] = False
        if sizes[best] > 1:  # the same entities again are likely the same template
            allowed &= (holds != holds[best]).any(axis=1) | (sizes != sizes[best])
        discount[(authors == authors[best]) & (authors != 0)] *= 2
        worth = worth * (1 - holds[best] / 2)
    return chosen
