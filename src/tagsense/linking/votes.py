"""Milne-Witten relatedness over the stored in-links, and the votes that entities give one another."""

import numpy as np

from tagsense.base.compiled import lean_kernel
from tagsense.kb.relatedness import milne_witten
from tagsense.kb.store import KnowledgeBase

# Spots further apart than this do not vote, so that time is linear in the length of a text.
WINDOW = 50
EXACT = 2**31


def relatedness(kb: KnowledgeBase, a: int, b: int) -> float:
    return float(_relatedness(kb.in_links.indptr, kb.in_links.indices, kb.pages, a, b, EXACT))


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
    columns = (column.astype(np.int64) for column in (post, spot, entity))
    links = kb.in_links
    _vote(links.indptr, links.indices, kb.pages, *columns, weight.astype(np.float64), samples, totals)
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
def _vote(
    offsets: np.ndarray,
    links: np.ndarray,
    pages: int,
    post: np.ndarray,
    spot: np.ndarray,
    entity: np.ndarray,
    weight: np.ndarray,
    samples: int,
    totals: np.ndarray,
) -> None:
    for i in range(len(entity)):
        for j in range(i + 1, len(entity)):
            if post[j] != post[i] or spot[j] - spot[i] > WINDOW:
                break
            if spot[j] != spot[i] and (weight[i] or weight[j]):
                related = _relatedness(offsets, links, pages, entity[i], entity[j], samples)
                totals[i, 0] += related * weight[j]
                totals[j, 0] += related * weight[i]
                totals[i, 1] += weight[j]
                totals[j, 1] += weight[i]
