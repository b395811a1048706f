"""Pairing two feeds by their timestamps (Gotti, Langlais and Farzindar 2014, section 2)."""

from typing import NamedTuple

import numpy as np

from tagsense.base.compiled import kernel

REACH = 24  # a translation is looked for this many posts before and after the expected place


class Matches(NamedTuple):
    """Rows of the source feed, rows of the target feed, and a score for each pair."""

    source: np.ndarray
    target: np.ndarray
    score: np.ndarray

    def take(self, rows: np.ndarray) -> "Matches":
        return Matches(self.source[rows], self.target[rows], self.score[rows])


def expected_places(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Where each source time falls among the target times; both are sorted.

    Posts that share one timestamp, as in an export with dates only, are spread in order.
    """
    first, after = np.searchsorted(source, source), np.searchsorted(source, source, "right")
    low, high = np.searchsorted(target, source), np.searchsorted(target, source, "right")
    return low + (high - low) * (np.arange(len(source)) - first) // (after - first)


def candidates(source: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of every pair within `REACH` of each other, in source order."""
    near = expected_places(source, target)[:, None] + np.arange(-REACH, REACH + 1)
    inside = (near >= 0) & (near < len(target))
    return np.repeat(np.arange(len(source)), inside.sum(axis=1)), near[inside]


def align_by_time(source: np.ndarray, target: np.ndarray, gap: float) -> Matches:
    """The order-keeping alignment with the least total time drift, in seconds.

    A post left out costs `gap`, so a pair saves `2 * gap - drift`, and the cheapest alignment
    is the chain of pairs that saves most. A pair's score is the share of `2 * gap` that it saves.
    """
    rows, columns = candidates(source, target)
    saving = 1 - np.abs(source[rows] - target[columns]) / (2 * gap)
    pairs = Matches(rows, columns, saving).take(saving > 0)
    return pairs.take(_heaviest_chain(*pairs, len(target)))


@kernel
def _heaviest_chain(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, width: int) -> np.ndarray:
    """Mark the pairs of the heaviest chain that rises in both rows and columns."""
    # A Fenwick tree over the columns gives the best chain that ends before any one of them.
    none = len(rows)
    total = np.zeros(none + 1)
    previous = np.full(none + 1, none)
    tree = np.full(width + 1, none)
    entered, best = 0, none
    for pair in range(none):
        while rows[entered] < rows[pair]:
            node = columns[entered] + 1
            while node <= width:
                if total[entered] > total[tree[node]]:
                    tree[node] = entered
                node += node & -node
            entered += 1
        node = columns[pair]
        while node > 0:
            if total[tree[node]] > total[previous[pair]]:
                previous[pair] = tree[node]
            node -= node & -node
        total[pair] = total[previous[pair]] + weights[pair]
        if total[pair] > total[best]:
            best = pair
    chosen = np.zeros(none, np.bool_)
    while best != none:
        chosen[best] = True
        best = previous[best]
    return chosen
