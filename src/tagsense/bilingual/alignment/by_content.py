"""Pairing two feeds by when their posts appeared and by what they say, in any order."""

import numpy as np
from scipy.special import expit

from tagsense.base.compiled import lean_kernel
from tagsense.base.progress import warn
from tagsense.bilingual.alignment.by_time import Matches, candidates
from tagsense.bilingual.alignment.odds import from_length, from_time, from_words, usual_delay
from tagsense.bilingual.stems import Bags

# Chosen on one pair of English and French feeds.
_ROUNDS = 2
_SURE = 0.9  # the probability from which a pair is learned from
_PRIOR_WEIGHT = 3.5  # log odds for each unit of the log share of posts that have a translation
_LEAST_PRIOR = -5.0
_TWIN_SHARE = 0.1  # of the posts; unrelated accounts that cover the same news reach a third of that
_UNRELATED_PRIOR = -16.0
_SMALL_FEED = 20  # posts; so few say little about how much is translated


def align_by_content(source: np.ndarray, target: np.ndarray, bags: Bags) -> Matches:
    """Match on time, length and shared stems; learn from the sure pairs; and match again."""
    delay = usual_delay(bags, source, target)
    rows, columns = candidates(source + delay, target)
    found = Matches(rows[:0], columns[:0], np.empty(0))
    share, posts = 1.0, _posts_in_common_time(source + delay, target)
    for _ in range(_ROUNDS):
        known = found.take(found.score > _SURE)
        odds = (
            from_time(source, target, rows, columns, known, delay)
            + from_length(bags, rows, columns, known)
            + from_words(bags, rows, columns, known)
        )
        # The fewer posts have a translation, the more evidence a pair needs.
        prior = max(_PRIOR_WEIGHT * float(np.log(share)), _LEAST_PRIOR)
        found = _match(Matches(rows, columns, odds + prior), len(source), len(target))
        share = min(float(np.sum(found.score > _SURE) + _SMALL_FEED) / (posts + _SMALL_FEED), 1.0)
    if share >= _TWIN_SHARE:
        return found
    warn("these do not look like twin feeds: only the likeliest pairs are listed, and they need checking")
    return _match(Matches(rows, columns, odds + _UNRELATED_PRIOR), len(source), len(target))


def _posts_in_common_time(source: np.ndarray, target: np.ndarray) -> int:
    """How many posts could have a partner: one export often reaches further back than the other."""
    start, end = max(source[0], target[0]), min(source[-1], target[-1])
    return min(int(np.sum((times >= start) & (times <= end))) for times in (source, target))


def best_first(pairs: Matches) -> np.ndarray:
    """Competitive linking: mark the best pair, then the best whose ends are both free, and so on."""
    chosen = np.zeros(len(pairs.score), np.bool_)
    taken = np.zeros((2, max(pairs.source.max(initial=0), pairs.target.max(initial=0)) + 1), np.bool_)
    order = np.argsort(-pairs.score, kind="stable")
    _link(order, pairs.source.astype(np.int64), pairs.target.astype(np.int64), taken, chosen)
    return chosen


def _match(pairs: Matches, sources: int, targets: int) -> Matches:
    """The best pairs, each with its probability against no pair and against competing pairs."""
    pairs = pairs.take(pairs.score > 0)
    chosen = best_first(pairs)
    found, others = pairs.take(chosen), pairs.take(~chosen)
    source_holds, target_holds = np.zeros(sources), np.zeros(targets)
    source_holds[found.source] = target_holds[found.target] = found.score
    # A competing pair counts for less if it would break up a better pair at its other end.
    other_odds = np.zeros(sources), np.full(targets, -np.inf)
    np.logaddexp.at(
        other_odds[0], others.source, others.score - _swap_cost(others, target_holds[others.target])
    )
    np.logaddexp.at(
        other_odds[1], others.target, others.score - _swap_cost(others, source_holds[others.source])
    )
    against = np.logaddexp(other_odds[0][found.source], other_odds[1][found.target])
    return Matches(found.source, found.target, expit(found.score - against))


def _swap_cost(others: Matches, held: np.ndarray) -> np.ndarray:
    """The log odds lost by a swap, if the two posts left over fit as well as the competing pair."""
    return np.maximum(held - others.score, 0)


@lean_kernel
def _link(
    order: np.ndarray, source: np.ndarray, target: np.ndarray, taken: np.ndarray, chosen: np.ndarray
) -> None:
    for pair in order:
        if not taken[0, source[pair]] and not taken[1, target[pair]]:
            chosen[pair] = taken[0, source[pair]] = taken[1, target[pair]] = True
