"""The senses of a hashtag such as #apple: its posts are split in two for as long as the parts differ."""

from typing import NamedTuple

import numpy as np

from tagsense.base.linalg import largest, unit
from tagsense.meaning.explain.explanation import Citation, Sense
from tagsense.meaning.explain.splitting import are_senses, split
from tagsense.meaning.explain.subjects import Subjects
from tagsense.meaning.explain.uses import Uses
from tagsense.text.words import MENTION

ROUNDS = 2  # so up to four senses
SHOWN = 4  # entities and neighbours
NAME_WORDS = 3
COMMON_IDF = 2.5  # a guess: a word in a tenth of all posts names nothing
NAME_SHARE = 0.2  # a guess: an entity in fewer of a sense's posts does not name it


class Group(NamedTuple):
    """A `Sense` whose typical post is still a row number."""

    name: str
    share: float
    entities: list[str]
    neighbours: list[str]
    typical: int

    def with_post(self, post: Citation) -> Sense:
        return Sense(self.name, self.share, self.entities, self.neighbours, post.text, post)


def label_senses(rows: np.ndarray, uses: Uses, vectors: np.ndarray, subjects: Subjects) -> np.ndarray:
    """Each use's sense, a small number; -1 for a post with no word to go by."""
    labels = np.where(vectors.any(axis=1), 0, -1)
    places = np.flatnonzero(labels == 0)
    for bit in range(ROUNDS):
        group = uses.tag[places].astype(np.int64) * 2**bit + labels[places]
        order = np.argsort(group, kind="stable")
        places, group = places[order], group[order]
        groups = Uses(uses.tags * 2**bit, group, uses.post[places], uses.author[places])
        smaller, features = split(groups, rows.repeat(2**bit), vectors[places], subjects)
        is_split = are_senses(features)[group]
        labels[places] += (smaller & is_split) * 2**bit
        places = places[is_split]
    return labels


def describe_senses(
    row: int, uses: Uses, vectors: np.ndarray, labels: np.ndarray, subjects: Subjects
) -> list[Group]:
    """The senses of one hashtag, the largest first."""
    corpus, graph, groups = subjects.corpus, subjects.corpus.graph, []
    spans = [slice(*corpus.offsets[post : post + 2]) for post in uses.post]
    words = [np.unique(corpus.word[span][corpus.flags[span] & MENTION == 0]) for span in spans]
    linked = graph.post_entity
    entities = [linked.indices[slice(*linked.indptr[post : post + 2])] for post in uses.post]
    sizes = np.bincount(labels[labels >= 0])
    for label in largest(sizes, int(np.count_nonzero(sizes))):
        inside = labels == label
        # The share of this sense's authors that use something, less the share of the others'.
        weights = uses.weight * np.where(
            inside, 1 / uses.weight[inside].sum(), -1 / uses.weight[~inside].sum()
        )
        rows, surplus = _surplus(entities, weights, inside)
        known = graph.entities[rows].select("title", "posts", "from_mention")
        best = largest(surplus * np.log1p(len(graph.posts) / known["posts"].to_numpy()), SHOWN)
        names = known[best].filter(~known["from_mention"].to_numpy()[best] & (surplus[best] >= NAME_SHARE))[
            "title"
        ]
        rows, surplus = _surplus(words, weights, inside)
        keywords = corpus.vocabulary.gather(
            rows[largest(surplus * (corpus.idf[rows] - COMMON_IDF).clip(0), 4 * NAME_WORDS)]
        )
        centre = unit(uses.weight[inside] @ vectors[inside]).astype(np.float32)
        near = subjects.nearest_tags(centre[None], np.array([row]), SHOWN)[0]
        typical = np.where(inside, vectors @ centre + corpus.prose[uses.post], -np.inf).argmax()
        groups.append(
            Group(
                name=_name(
                    names.to_list(), keywords.filter(keywords.str.contains(r"^\D{3}|[^\p{Ll}\d]")).to_list()
                ),
                share=round(float(sizes[label] / sizes.sum()), 2),
                entities=known["title"].gather(best).to_list(),
                neighbours=graph.hashtags["hashtag"].gather(near).to_list(),
                typical=int(uses.post[typical]),
            )
        )
    return groups


def _surplus(
    items: list[np.ndarray], weights: np.ndarray, inside: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The items that two or more posts inside hold, and whose posts' weights add up to more than 0."""
    post = np.repeat(np.arange(len(items)), [len(each) for each in items])
    rows, places = np.unique(np.concatenate(items), return_inverse=True)
    surplus = np.bincount(places, weights[post])
    kept = (np.bincount(places, inside[post]) > 1) & (surplus > 1e-9)
    return rows[kept], surplus[kept]


def _name(titles: list[str], keywords: list[str]) -> str:
    """The first few, leaving out any that repeats part of an earlier one."""
    chosen: list[str] = []
    for name in [*titles[:2], *keywords]:
        if not any(
            name.casefold() in other.casefold() or other.casefold() in name.casefold() for other in chosen
        ):
            chosen.append(name)
    return ", ".join(chosen[:NAME_WORDS])
