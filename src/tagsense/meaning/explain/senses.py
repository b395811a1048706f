"""The senses of a hashtag such as #apple: its posts are split in two for as long as the parts differ."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from tagsense.base.arrays import offsets_of
from tagsense.base.linalg import dots_with, largest, unit
from tagsense.meaning.explain.explanation import Citation, Sense
from tagsense.meaning.explain.profiles import entity_idf
from tagsense.meaning.explain.splitting import are_senses, split
from tagsense.meaning.explain.subjects import Subjects
from tagsense.meaning.explain.weighted_uses import Uses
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
    rows: np.ndarray, uses: Uses, vectors: np.ndarray, labels: np.ndarray, subjects: Subjects
) -> dict[int, list[Group]]:
    """The senses of each hashtag that has several, by its place in `rows`, the largest first."""
    kept = np.flatnonzero(np.isin(uses.tag, uses.tag[labels > 0]) & (labels >= 0))
    if not len(kept):
        return {}
    corpus, graph = subjects.corpus, subjects.corpus.graph
    uses, vectors = uses.take(kept), vectors[kept]
    keys = uses.tag.astype(np.int64) * 2**ROUNDS + labels[kept]
    _, first, sense, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    tag = uses.tag[first]
    inside = csr_array((uses.weight, (sense, np.arange(len(kept)))))
    centres = unit(inside @ vectors).astype(np.float32)
    closeness = dots_with(vectors, centres, sense) + corpus.prose[uses.post]
    typical = uses.post[np.lexsort((-closeness, sense))[offsets_of(sizes)[:-1]]]
    neighbours = subjects.nearest_tags(centres, rows[tag], SHOWN)

    outside = uses.members()[tag] - inside.astype(np.float32)
    entities = _surplus(inside, outside, graph.post_entity[uses.post])
    words = _surplus(inside, outside, corpus.holding(uses.post, but=MENTION))
    entity_weights, word_weights = entity_idf(graph), (corpus.idf - COMMON_IDF).clip(0)
    all_titles, from_mention = graph.entities.select("title", "from_mention").rechunk()

    senses = defaultdict(list)
    for each in np.lexsort((first, -sizes)).tolist():
        best, surplus = _best(entities, each, entity_weights, SHOWN)
        titles = [all_titles[row] for row in best]
        names = [
            all_titles[row]
            for row, share in zip(best, surplus, strict=True)
            if share >= NAME_SHARE and not from_mention[row]
        ]
        keywords = [corpus.vocabulary[row] for row in _best(words, each, word_weights, 4 * NAME_WORDS)[0]]
        name = _name(names, [word for word in keywords if word[0].isalpha() and len(word.encode()) > 2])
        share = round(float(sizes[each] / uses.sizes[tag[each]]), 2)
        near = graph.hashtags["hashtag"].gather(neighbours[each]).to_list()
        senses[int(tag[each])].append(Group(name, share, titles, near, int(typical[each])))
    return senses


def _surplus(inside: csr_array, outside: csr_array, holds: csr_array) -> csr_array:
    """Senses by items: the weighted share of its posts that hold the item, less that of the other senses'.

    Only for items that two or more of its posts hold.
    """
    holds = holds.astype(np.float32)
    own, others = (diags_array(1 / part.sum(axis=1)) @ part @ holds for part in (inside, outside))
    surplus = csr_array((own - others).multiply(inside.astype(bool).astype(np.float32) @ holds > 1))
    surplus.sort_indices()
    return surplus


def _best(surplus: csr_array, sense: int, idf: np.ndarray, count: int) -> tuple[list[int], list[float]]:
    span = slice(*surplus.indptr[sense : sense + 2])
    items, shares = surplus.indices[span], surplus.data[span]
    scores = (shares * idf[items]).round(5)
    best = largest(scores, count)
    best = best[scores[best] > 0]
    return items[best].tolist(), shares[best].tolist()


def _name(titles: list[str], keywords: list[str]) -> str:
    """The first few, leaving out any that repeats part of an earlier one."""
    chosen: list[str] = []
    for name in [*titles[:2], *keywords]:
        if not any(
            name.casefold() in other.casefold() or other.casefold() in name.casefold() for other in chosen
        ):
            chosen.append(name)
    return ", ".join(chosen[:NAME_WORDS])
