"""A small space in which posts lie near each other if they are about the same thing, in any language.

A word's vector is the mean of those of the hashtags that it goes with, weighted by PMI, and a post's is the
IDF-weighted mean of its words'. Linear discriminant analysis, with the hashtags as classes, then keeps the
directions that tell hashtags apart and drops those, such as style, that vary among one hashtag's posts.
"""

from functools import cached_property

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array

from tagsense.base.arrays import frozen, in_blocks
from tagsense.base.cache import Arrays
from tagsense.base.compiled import kernel
from tagsense.base.counts import incidence, row_numbers, with_values
from tagsense.base.linalg import principal_axes, unit
from tagsense.embedding.product import product
from tagsense.embedding.space import Space
from tagsense.meaning.explain.corpus_words import CorpusWords
from tagsense.meaning.explain.weighted_uses import Uses
from tagsense.text.words import Words

# Chosen on the tuning half of the merged hashtags.
TAGS_USED, TAGS_OFFERED = 12_000, 4000  # to place the words, and as neighbours
AXES, POSTS_AN_AXIS = (16, 128), 40  # the discriminant analysis keeps half of the axes
SHRINKAGE = 5.0  # of a rare word's vector towards zero
RIDGE = 0.01
CLASSES, CLASS_POSTS = 1500, 25
UBIQUITOUS = 0.95  # a word in this share of a hashtag's posts cannot tell them apart
_BLOCK = 1024


class Subjects:
    def __init__(self, space: Space, corpus: CorpusWords) -> None:
        self.space, self.corpus, self._graph = space, corpus, space.graph
        self.common = self._graph.by_use[:TAGS_USED]
        """The rows of the hashtags that place the words."""
        self._fitted = self._graph.cached("subjects", self._fit)

    def of_posts(self, rows: np.ndarray, uses: Uses) -> np.ndarray:
        """A unit row for each use, or zeros. Its hashtag is left out, as it would blur the senses."""
        return unit(self._means(rows, uses, self._fitted["tags"][rows], self._fitted))

    def of_tags(self, rows: np.ndarray) -> np.ndarray:
        return unit(self._fitted["tags"][rows] - self._fitted["centre"])

    def nearest_tags(self, vectors: np.ndarray, own_rows: np.ndarray, count: int) -> np.ndarray:
        """For each vector, the rows of the nearest common hashtags other than its own, nearest first."""
        offered = self.common[:TAGS_OFFERED]
        count, found = min(count, len(offered) - 1), []
        for block in in_blocks(np.arange(len(vectors)), _BLOCK):
            distances = -vectors[block] @ self._common_vectors.T
            distances[offered == own_rows[block, None]] = np.inf
            near = np.argpartition(distances, count)[:, :count]
            found.append(np.take_along_axis(near, np.take_along_axis(distances, near, 1).argsort(1), 1))
        return offered[np.concatenate(found)]

    @cached_property
    def _common_vectors(self) -> np.ndarray:
        return self.of_tags(self.common[:TAGS_OFFERED])

    def of_texts(self, words: Words, left_out: np.ndarray) -> np.ndarray:
        """A unit row for each text, from its words but those marked in `left_out`."""
        known, fitted = self.corpus.rows(words.vocabulary), self._fitted
        vectors = fitted["sums"][known] / (fitted["mass"][known, None] + SHRINKAGE) - fitted["centre"]
        kept = (known >= 0)[words.word] & ~left_out
        holds = incidence(words.post[kept], words.word[kept], (len(words.offsets) - 1, len(known)))
        return unit(holds @ (vectors * self.corpus.idf[known, None]))

    def _means(self, rows: np.ndarray, uses: Uses, tags: np.ndarray, fitted: Arrays) -> np.ndarray:
        corpus, weights = self.corpus, self._weights(rows)
        own = weights.data * np.repeat(np.isin(rows, self.common), np.diff(weights.indptr))
        return _means(
            uses.offsets,
            uses.post.astype(np.int64),
            corpus.offsets,
            corpus.word,
            corpus.idf,
            *(frozen(np.asarray(fitted[name], np.float32)) for name in ("sums", "mass", "centre")),
            np.ascontiguousarray(tags, np.float32),
            weights.indptr.astype(np.int64),
            weights.indices.astype(np.int32),
            own,
        )

    def _weights(self, rows: np.ndarray) -> csr_array:
        """Hashtags by words: positive PMI, times the square root of the count."""
        graph, counts = self._graph, self._graph.tag_word[rows]
        shares = (graph.hashtags["posts"].to_numpy()[rows] / len(graph.posts)).astype(np.float32)
        observed = counts.data.astype(np.float32)
        expected = shares[row_numbers(counts)] * self.corpus.posts.astype(np.float32)[counts.indices]
        return with_values(counts, np.sqrt(observed) * np.log(observed / expected).clip(0))

    def _fit(self) -> Arrays:
        tags, weights = self.space.vectors[self.common], self._weights(self.common).T
        rows = self.common[:CLASSES]
        uses = Uses.of(self._graph, rows).sample(CLASS_POSTS)
        axes = principal_axes(tags, int(np.clip(len(uses.post) // POSTS_AN_AXIS, *AXES)))[0]
        tags = tags @ axes
        before = {"sums": product(weights.tocsr(), tags), "mass": weights.sum(axis=1)}
        posts = self._means(
            rows, uses, tags[:CLASSES], before | {"centre": np.zeros(axes.shape[1], np.float32)}
        )
        centre, discriminants = _discriminants(posts, uses.tag)
        return before | {
            "tags": self.space.vectors @ (axes @ discriminants),
            "sums": before["sums"] @ discriminants,
            "centre": centre @ discriminants,
        }


def _discriminants(vectors: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the rows that are not zero, and Fisher's discriminants as columns."""
    placed = vectors.any(axis=1)
    vectors, classes = vectors[placed], classes[placed]
    centre = vectors.sum(axis=0) / max(len(vectors), 1)
    members = incidence(classes, np.arange(len(classes)), (classes.max(initial=0) + 1, len(classes)))
    means = (members.astype(np.float32) @ vectors) / members.sum(axis=1).clip(1)[:, None].astype(np.float32)
    total, within = (
        (rows.T @ rows).astype(np.float64) for rows in (vectors - centre, vectors - means[classes])
    )
    ridge = (RIDGE * np.trace(total) / len(total) + 1e-9) * np.eye(len(total))
    axes = eigh(total, within + ridge)[1][:, ::-1][:, : (len(total) + 1) // 2]
    return centre, axes.astype(np.float32) * len(vectors) ** 0.5


@kernel
def _means(
    tag_offsets: np.ndarray,
    posts: np.ndarray,
    offsets: np.ndarray,
    word: np.ndarray,
    idf: np.ndarray,
    sums: np.ndarray,
    mass: np.ndarray,
    centre: np.ndarray,
    tags: np.ndarray,
    own_offsets: np.ndarray,
    own_words: np.ndarray,
    own_weights: np.ndarray,
) -> np.ndarray:
    """Each post's weighted mean of (sums - own * tag) / (mass - own + SHRINKAGE), less the centre."""
    means = np.zeros((len(posts), sums.shape[1]), np.float32)
    own, holders = np.zeros(len(idf), np.float32), np.zeros(len(idf), np.int32)
    seen = np.zeros(len(idf), np.int64)
    for tag in range(len(tags)):
        first, last = tag_offsets[tag], tag_offsets[tag + 1]
        for place in range(own_offsets[tag], own_offsets[tag + 1]):
            own[own_words[place]] = own_weights[place]
        for use in range(first, last):
            for each in word[offsets[posts[use]] : offsets[posts[use] + 1]]:
                holders[each] += seen[each] != use + 1
                seen[each] = use + 1
        for use in range(first, last):
            mean, total, of_tag = means[use], np.float32(0), np.float32(0)
            for each in word[offsets[posts[use]] : offsets[posts[use] + 1]]:
                if seen[each] != -use - 1 and holders[each] < UBIQUITOUS * (last - first):
                    seen[each] = -use - 1
                    weight = idf[each] / (mass[each] - own[each] + np.float32(SHRINKAGE))
                    total, of_tag = total + idf[each], of_tag + weight * own[each]
                    for axis in range(len(mean)):
                        mean[axis] += weight * sums[each, axis]
            for axis in range(len(mean) if total else 0):
                mean[axis] = (mean[axis] - of_tag * tags[tag, axis]) / total - centre[axis]
        for use in range(first, last):
            for each in word[offsets[posts[use]] : offsets[posts[use] + 1]]:
                holders[each] = 0
        for place in range(own_offsets[tag], own_offsets[tag + 1]):
            own[own_words[place]] = 0
    return means
