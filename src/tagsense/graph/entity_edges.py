"""E_e-e: the pairs of entities whose Milne-Witten relatedness reaches a threshold."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array, vstack

from tagsense.base.arrays import offsets_of
from tagsense.base.compiled import lean_kernel
from tagsense.base.progress import track
from tagsense.base.workers import Workers
from tagsense.linking.milne_witten import MIN_SHARED, milne_witten

EDGES_PER_PHRASE = 30  # a guess: phrases share hashtags far more often than pages share in-links
BLOCK = 4096
ROOM = 1 << 21  # edges found between two returns from the kernel


def entity_edges(in_links: csr_array, threshold: float, cap: int | None) -> csr_array:
    """A symmetric matrix over the rows of `in_links`.

    With `cap`, an entity keeps only its strongest edges to entities with more in-links than its own.
    """
    count = in_links.shape[0]
    order = np.argsort(np.diff(in_links.indptr), kind="stable").astype(np.int32)
    ordered = in_links[order]
    find = partial(_block_edges, ordered, ordered.T.tocsr(), threshold, cap or count)
    blocks = range(0, count, BLOCK)
    with Workers() as workers:
        found = list(track(workers.map(find, blocks), "Relating entities", len(blocks)))
    if not found:
        return csr_array((0, 0), dtype=np.float32)
    half = vstack(found, format="csr")[np.argsort(order)]
    del found
    half.indices = order[half.indices]
    half = half.T.tocsr()
    return half + half.T.tocsr()


def _block_edges(
    in_links: csr_array, out_links: csr_array, threshold: float, cap: int, first: int
) -> csr_array:
    count, pages = in_links.shape
    last = min(first + BLOCK, count)
    links = (in_links.indptr, in_links.indices, out_links.indptr, out_links.indices)
    shared, touched, degrees = (np.zeros(count + 1, np.int32) for _ in range(3))
    neighbours, weights = [], []
    entity = first
    while entity < last:
        found, related = np.empty(ROOM + count, np.int32), np.empty(ROOM + count, np.float32)
        entity, size = _relate(
            *links, pages, float(threshold), cap, entity, last, shared, touched, degrees, found, related
        )
        neighbours.append(found[:size].copy())
        weights.append(related[:size].copy())
    indptr = offsets_of(degrees[first:last]).astype(np.int32)
    return csr_array((np.concatenate(weights), np.concatenate(neighbours), indptr), (last - first, count))


@lean_kernel
def _relate(
    in_offsets: np.ndarray,
    in_pages: np.ndarray,
    out_offsets: np.ndarray,
    out_entities: np.ndarray,
    pages: int,
    threshold: float,
    cap: int,
    first: int,
    last: int,
    shared: np.ndarray,
    touched: np.ndarray,
    degrees: np.ndarray,
    found: np.ndarray,
    related: np.ndarray,
) -> tuple[int, int]:
    """Edges to later entities, until `ROOM` is used up. Returns the next entity and the edges found."""
    size = 0
    for a in range(first, last):
        if size > ROOM:
            return a, size
        size_a = np.int64(in_offsets[a + 1] - in_offsets[a])
        if size_a < MIN_SHARED:
            continue
        candidates = 0
        for link in range(in_offsets[a], in_offsets[a + 1]):
            at = out_offsets[in_pages[link] + 1] - 1
            while out_entities[at] != a:
                b = out_entities[at]
                shared[b] += 1
                touched[candidates] = b
                candidates += shared[b] == 1
                at -= 1
        # The formula solved for the overlap, less a little for rounding: most pairs need no logarithm.
        least_share = 0.999 * (size_a / pages) ** (1 - threshold)
        begin = weakest = size
        for candidate in range(candidates):
            b = touched[candidate]
            overlap, size_b = np.int64(shared[b]), np.int64(in_offsets[b + 1] - in_offsets[b])
            shared[b] = 0
            if overlap < MIN_SHARED or overlap < least_share * size_b:
                continue
            relatedness = milne_witten(size_a, size_b, overlap, pages)
            if relatedness < threshold or relatedness == 0:
                continue
            if size - begin < cap:
                found[size], related[size] = b, relatedness
                size += 1
            elif np.float32(relatedness) > related[weakest]:
                found[weakest], related[weakest] = b, relatedness
            else:
                continue
            if size - begin == cap:
                for edge in range(begin, size):
                    if related[edge] < related[weakest]:
                        weakest = edge
                least_share = 0.999 * (size_a / pages) ** (1 - np.float64(related[weakest]))
        degrees[a] = size - begin
    return last, size
