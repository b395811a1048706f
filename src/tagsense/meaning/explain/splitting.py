"""Split each group of posts in two, and judge whether the parts are different senses."""

import json
from importlib.resources import files

import numpy as np

from tagsense.base.compiled import kernel
from tagsense.base.counts import incidence
from tagsense.base.linalg import dots_with, unit
from tagsense.meaning.explain.subjects import UBIQUITOUS, Subjects
from tagsense.meaning.explain.weighted_uses import Uses

# Guesses.
LEAST_POSTS, LEAST_SHARE = 4, 0.05  # of one sense
AMPLE_SHARE = 0.2  # a larger part is no likelier to be a sense: a slogan's posts split evenly
STARTS, ROUNDS = 10, 8  # of 2-means
NEIGHBOURS = 5
FEATURES = (
    "gap",  # the mean cosine of posts within the parts, less that across them
    "across",
    "log_share",  # of the smaller part
    "shared_words",
    "shared_authors",
    "neighbours",  # the cosine of the hashtags nearest to one part with those nearest to the other
)
WEIGHTS_FILE = "sense_weights.json"


def split(
    groups: Uses, rows: np.ndarray, vectors: np.ndarray, subjects: Subjects
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each post is in its group's smaller part, and a row of `FEATURES` a group: NaN if unsplit.

    `rows` has each group's hashtag.
    """
    corpus, posts = subjects.corpus, groups.post.astype(np.int64)
    totals = (
        incidence(groups.tag, np.arange(len(posts)), (groups.tags, len(posts))).astype(np.float32) @ vectors
    )
    # Within each group, the posts least like the rest come first.
    order = np.lexsort((dots_with(vectors, totals, groups.tag), groups.tag)) - groups.offsets[groups.tag]
    smaller, features = _split(
        groups.offsets, vectors, order, posts, groups.author, corpus.offsets, corpus.word, corpus.idf
    )
    parted = np.flatnonzero(~np.isnan(features[:, 0]))
    near = []
    for part in (smaller, ~smaller):
        members = incidence(groups.tag[part], np.flatnonzero(part), (groups.tags, len(part)))[parted]
        tags = subjects.nearest_tags(members.astype(np.float32) @ vectors, rows[parted], NEIGHBOURS)
        near.append(unit(subjects.space.vectors[tags].sum(axis=1)))
    features[parted, -1] = np.einsum("ij,ij->i", *near)
    return smaller, features


def are_senses(features: np.ndarray) -> np.ndarray:
    """By a logistic regression that `training/senses.py` fits."""
    weights = json.loads(files(__package__).joinpath(WEIGHTS_FILE).read_bytes())
    return features @ [weights[name] for name in FEATURES] + weights["bias"] > 0


@kernel
def _split(
    group_offsets: np.ndarray,
    vectors: np.ndarray,
    order: np.ndarray,
    posts: np.ndarray,
    authors: np.ndarray,
    offsets: np.ndarray,
    word: np.ndarray,
    idf: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    smaller = np.zeros(len(posts), np.bool_)
    features = np.full((len(group_offsets) - 1, len(FEATURES)), np.nan)
    sums, holders = np.zeros((len(idf), 2)), np.zeros(len(idf), np.int32)
    for group in range(len(features)):
        span = slice(group_offsets[group], group_offsets[group + 1])
        inside, size = smaller[span], span.stop - span.start
        if size < 2 * LEAST_POSTS:
            continue
        count, gap, across = _two_means(vectors[span], order[span], inside)
        if gap > max(across / 2, 0):
            row = features[group]
            row[0], row[1], row[2] = gap, across, np.log(min(count / size, AMPLE_SHARE))
            row[3] = _shared_words(posts[span], inside, count, offsets, word, idf, sums, holders)
            row[4] = _shared_authors(authors[span], inside, count)
    return smaller, features


@kernel
def _two_means(vectors: np.ndarray, order: np.ndarray, smaller: np.ndarray) -> tuple[int, float, float]:
    """Spherical 2-means, each run started from the mean and from one post that is unlike it.

    Fills `smaller`. Returns its size, the mean cosine within the parts less that across them, and the latter.
    Written in plain loops, since array expressions take Numba seconds to compile.
    """
    size, axes = vectors.shape
    best, found = 0.0, (0, 0.0, 0.0)
    for start in range(STARTS):
        inside, parts = np.zeros(size, np.bool_), np.zeros((2, axes))
        normal, seed, count = np.zeros(axes, np.float32), order[start * size // (3 * STARTS)], 1
        inside[seed] = True
        for post in range(size):
            for axis in range(axes):
                parts[int(inside[post]), axis] += vectors[post, axis]
        for _ in range(ROUNDS):
            rest, part, _ = _products(parts)
            for axis in range(axes):
                normal[axis] = parts[1, axis] / np.sqrt(part) - parts[0, axis] / np.sqrt(rest)
            margins, moved = np.dot(vectors, normal), False
            for post in range(size):
                if inside[post] != (margins[post] > 0):
                    inside[post], moved = not inside[post], True
                    count += 1 if inside[post] else -1
                    for axis in range(axes):
                        parts[int(inside[post]), axis] += vectors[post, axis]
                        parts[int(not inside[post]), axis] -= vectors[post, axis]
            if not moved:
                break
        if min(count, size - count) < max(LEAST_POSTS, LEAST_SHARE * size):
            continue
        rest, part, both = _products(parts)
        within, across = _mean_cosines(rest, part, both, size - count, count)
        # As in a t statistic, a small part must be further off.
        score = (within - across) * np.sqrt(count * (size - count))
        if score > best + 1e-6:
            best, found = score, (min(count, size - count), within - across, across)
            for post in range(size):
                smaller[post] = inside[post] == (2 * count <= size)
    return found


@kernel
def _products(pair: np.ndarray) -> tuple[float, float, float]:
    aa = bb = ab = 0.0
    for axis in range(pair.shape[1]):
        a, b = pair[0, axis], pair[1, axis]
        aa, bb, ab = aa + a * a, bb + b * b, ab + a * b
    return aa, bb, ab


@kernel
def _mean_cosines(aa: float, bb: float, ab: float, a: int, b: int) -> tuple[float, float]:
    """Within two sets of unit vectors (the geometric mean) and across, from their sums' products."""
    within = max(aa - a, 0.0) / (a * (a - 1)) * max(bb - b, 0.0) / (b * (b - 1))
    return np.sqrt(within), ab / (a * b)


@kernel
def _shared_words(
    posts: np.ndarray,
    inside: np.ndarray,
    count: int,
    offsets: np.ndarray,
    word: np.ndarray,
    idf: np.ndarray,
    sums: np.ndarray,
    holders: np.ndarray,
) -> float:
    """The log ratio of the mean TF-IDF cosine across the parts to that within. The last two are scratch."""
    for post in posts:
        for each in word[offsets[post] : offsets[post + 1]]:
            holders[each] += 1
    for place, post in enumerate(posts):
        words, side, length = word[offsets[post] : offsets[post + 1]], int(inside[place]), 1e-9
        for each in words:
            length += (
                (idf[each] * idf[each]) * (idf[each] * idf[each]) * (holders[each] < UBIQUITOUS * len(posts))
            )
        for each in words:
            sums[each, side] += (
                idf[each] * idf[each] * (holders[each] < UBIQUITOUS * len(posts)) / np.sqrt(length)
            )
    aa = bb = ab = 0.0
    for post in posts:
        for each in word[offsets[post] : offsets[post + 1]]:
            a, b = sums[each, 0], sums[each, 1]
            aa, bb, ab = aa + a * a, bb + b * b, ab + a * b
            sums[each, 0] = sums[each, 1] = holders[each] = 0
    within, across = _mean_cosines(aa, bb, ab, len(posts) - count, count)
    return np.log((across + 1e-3) / (within + 1e-3))


@kernel
def _shared_authors(authors: np.ndarray, inside: np.ndarray, count: int) -> float:
    """How much more often than any two posts, two from different parts have one author.

    Shrunk towards a half, which is the value where no author is known.
    """
    across = same = 0
    for first in range(len(authors)):
        for second in range(first):
            if authors[first] == authors[second]:
                same += 1
                across += inside[first] != inside[second]
    size = len(authors)
    return (across / (count * (size - count)) + 0.01) / (2 * same / (size * (size - 1)) + 0.02)
