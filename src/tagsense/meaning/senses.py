"""Separate the senses of a hashtag such as #apple, by clustering its posts."""

import numpy as np

from tagsense.meaning.explanation import Sense, sample_posts
from tagsense.meaning.fused.algebra import largest, unit
from tagsense.meaning.fused.space import Space
from tagsense.meaning.kmeans import kmeans
from tagsense.meaning.profiles import Profiles
from tagsense.text.hashtags import fold
from tagsense.text.tokens import Kind, split

POSTS_READ = 120
MOST_SENSES = 3
LEAST_POSTS, LEAST_SHARE = 4, 0.12
FIELD_TAGS = 8
APART = 0.1  # the highest cosine between the fields of two senses
SHOWN = 4


def find_senses(space: Space, profiles: Profiles, row: int) -> list[Sense]:
    """Groups of posts are senses if the hashtags around one have nothing to do with those around another."""
    graph = space.graph
    posts = sample_posts(graph, row, POSTS_READ)
    if len(posts) < 2 * LEAST_POSTS:
        return []
    texts = graph.posts.take(posts, ["text"]).to_series()
    vectors = space.place_many([_context(text, graph.hashtags["hashtag"][row]) for text in texts])
    for k in range(MOST_SENSES, 1, -1):
        clusters = kmeans(vectors, k, restarts=5)
        sizes = np.bincount(clusters.labels, minlength=k)
        if sizes.min() < max(LEAST_POSTS, LEAST_SHARE * len(posts)):
            continue
        around = [space.nearest(centre, FIELD_TAGS, row)[0] for centre in clusters.centres]
        fields = unit(np.array([space.vectors[rows].sum(axis=0) for rows in around]))
        if (fields @ fields.T)[np.triu_indices(k, 1)].max() > APART:
            continue
        entities = [graph.post_entity[posts[clusters.labels == sense]].sum(axis=0) for sense in range(k)]
        return [
            Sense(
                share=round(float(sizes[sense] / len(posts)), 2),
                entities=_own_entities(profiles, 2 * entities[sense] - sum(entities)),
                neighbours=graph.hashtags["hashtag"].gather(around[sense][:SHOWN]).to_list(),
                typical_post=texts[
                    int(np.where(clusters.labels == sense, clusters.similarities, -1).argmax())
                ],
            )
            for sense in range(k)
        ]
    return []


def _context(text: str, hashtag: str) -> list[str]:
    """A post's words and other hashtags."""
    words = (token.text.lstrip("#") for token in split(text) if token.kind in (Kind.WORD, Kind.HASHTAG))
    return [word for word in words if fold(word) != hashtag]


def _own_entities(profiles: Profiles, surplus: np.ndarray) -> list[str]:
    """`surplus` is each entity's posts in this sense less those in the others."""
    best = largest(surplus * profiles.rarity, SHOWN)
    return profiles.graph.entities["title"].gather(best[surplus[best] > 0]).to_list()
