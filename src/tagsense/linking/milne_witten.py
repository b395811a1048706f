"""Milne-Witten relatedness over the stored in-links, and the votes that entities give one another."""

import math

import numpy as np
from scipy.sparse import csr_array

from tagsense.base.arrays import frozen
from tagsense.base.compiled import kernel, lean_kernel
from tagsense.kb.store import KnowledgeBase

MIN_SHARED = 2  # as in TagMe
# Spots further apart than this do not vote, so that time is linear in the length of a text.
WINDOW = 50  # a guess
EXACT = 2**31  # as `samples`: use every in-link
CACHED_PAIRS = 1 << 16  # the same pairs recur from post to post, so the latest are cached
_PAIR = np.dtype([("key", "i8"), ("related", "f8")])


@kernel
def milne_witten(size_a: int, size_b: int, shared: int, pages: int) -> float:
    """rel(a, b) of two different entities, from the sizes of their in-link sets and of the overlap."""
    if shared < MIN_SHARED:
        return 0.0
    smaller, larger = min(size_a, size_b), max(size_a, size_b)
    if smaller >= pages:
        return 1.0
    distance = (math.log(larger) - math.log(shared)) / (math.log(pages) - math.log(smaller))
    return max(0.0, 1.0 - distance)


def pair_relatedness(in_links: csr_array, a: np.ndarray, b: np.ndarray, samples: int = EXACT) -> np.ndarray:
    """rel(a[i], b[i]), given a row of in-links for each entity and a column for each page."""
    related = np.empty(len(a))
    links = frozen(in_links.indptr), frozen(in_links.indices), in_links.shape[1]
    _pairs(*links, a.astype(np.int64), b.astype(np.int64), samples, related)
    return related


def votes(
    kb: KnowledgeBase,
    post: np.ndarray,
    spot: np.ndarray,
    entity: np.ndarray,
    weight: np.ndarray,
    samples: int = EXACT,
) -> tuple[np.ndarray, np.ndarray]:
    """For each candidate, two sums over those of its post's other spots: relatedness x weight, and weight.

    Shared in-links are counted on at most `samples` evenly spread pages of the smaller set.
    """
    totals = np.zeros((len(entity), 2))
    known = np.full(min(CACHED_PAIRS, 4 * len(entity)), -1, _PAIR)
    columns = (column.astype(np.int64) for column in (post, spot, entity))
    links = kb.in_links
    _vote(links.indptr, links.indices, kb.pages, *columns, weight.astype(np.float64), samples, known, totals)
    return totals[:, 0], totals[:, 1]


@lean_kernel
def _relatedness(offsets: np.ndarray, links: np.ndarray, pages: int, a: int, b: int, samples: int) -> float:
    if a == b:
        return 1.0
    if offsets[a + 1] - offsets[a] > offsets[b + 1] - offsets[b]:
        a, b = b, a
    smaller, larger = offsets[a + 1] - offsets[a], offsets[b + 1] - offsets[b]
    stride = smaller // samples + 1
    shared = 0
    for sample in range(offsets[a], offsets[a + 1], stride):
        # Bisection with no branch, so that the processor runs several searches at once.
        page, low, size = links[sample], np.uint64(offsets[b]), np.uint64(larger)
        while size > 1:
            half = size >> np.uint64(1)
            low += half & np.uint64((np.int64(links[low + half]) - page - 1) >> 63)
            size -= half
        shared += links[low] == page
    return milne_witten(smaller, larger, min(shared * stride, smaller), pages)


@lean_kernel
def _pairs(
    offsets: np.ndarray,
    links: np.ndarray,
    pages: int,
    a: np.ndarray,
    b: np.ndarray,
    samples: int,
    related: np.ndarray,
) -> None:
    for pair in range(len(related)):
        related[pair] = _relatedness(offsets, links, pages, a[pair], b[pair], samples)


@lean_kernel
def _vote(
    offsets: np.ndarray,
    links: np.ndarray,
    pages: int,
    post: np.ndarray,
    spot: np.ndarray,
    entity: np.ndarray,
    weight: np.ndarray,
    samples: int,
    known: np.ndarray,
    totals: np.ndarray,
) -> None:
    for i in range(len(entity)):
        for j in range(i + 1, len(entity)):
            if post[j] != post[i] or spot[j] - spot[i] > WINDOW:
                break
            if spot[j] != spot[i] and (weight[i] or weight[j]):
                key = entity[i] << 32 | entity[j]
                pair = known[np.uint64(entity[i] * 40503 + entity[j]) % np.uint64(len(known))]
                if pair["key"] != key:
                    pair["key"] = key
                    pair["related"] = _relatedness(offsets, links, pages, entity[i], entity[j], samples)
                related = pair["related"]
                totals[i, 0] += related * weight[j]
                totals[j, 0] += related * weight[i]
                totals[i, 1] += weight[j]
                totals[j, 1] += weight[i]
