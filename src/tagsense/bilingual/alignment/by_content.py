"""Pairing two feeds by when their posts appeared and by what they say, in any order."""

import numpy as np
from scipy.special import expit

from tagsense.base.compiled import lean_kernel
from tagsense.base.progress import warn
from tagsense.bilingual.alignment import odds as evidence
from tagsense.bilingual.alignment.by_time import Matches, candidates
from tagsense.bilingual.stems import Bags

_ROUNDS = 2
_SURE = 0.9
_CAUTION = 3.5
_LEAST_PRIOR = -5.0
_TWIN_SHARE = 0.1  # of the posts; strangers who comment on the same news reach a third of that
_STRANGERS_PRIOR = -16.0
_SMALL_FEED = 20  # posts; so few say little about how much is translated


def align_by_content(source: np.ndarray, target: np.ndarray, bags: Bags) -> Matches:
    """Match on time, length and shared stems; learn from the sure pairs; and match again."""
    delay = evidence.usual_delay(bags, source, target)
    rows, columns = candidates(source + delay, target)
    found = Matches(rows[:0], columns[:0], np.empty(0))
    share, posts = 1.0, _posts_in_common_time(source + delay, target)
    for _ in range(_ROUNDS):
        known = found.take(found.score > _SURE)
        odds = (
            evidence.from_time(source, target, rows, columns, known, delay)
            + evidence.from_length(bags, rows, columns, known)
            + evidence.from_words(bags, rows, columns, known)
        )
        # The fewer posts have a translation, the more evidence a pair needs.
        prior = max(_CAUTION * float(np.log(share)), _LEAST_PRIOR)
        found = _match(Matches(rows, columns, odds + prior), len(source), len(target))
        share = min(float(np.sum(found.score > _SURE) + _SMALL_FEED) / (posts + _SMALL_FEED), 1.0)
    if share >= _TWIN_SHARE:
        return found
    warn("these do not look like twin feeds: only the likeliest pairs are listed, and they need checking")
    return _match(Matches(rows, columns, odds + _STRANGERS_PRIOR), len(source), len(target))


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
    """The best pairs, each with its probability against staying single and against its rivals."""
    pairs = pairs.take(pairs.score > 0)
    chosen = best_first(pairs)
    found, rivals = pairs.take(chosen), pairs.take(~chosen)
    source_holds, target_holds = np.zeros(sources), np.zeros(targets)
    source_holds[found.source] = target_holds[found.target] = found.score
    # A rival is a threat only so far as it would give up the pair that it has.
    rival_odds = np.zeros(sources), np.full(targets, -np.inf)
    np.logaddexp.at(
        rival_odds[0], rivals.source, rivals.score - _given_up(rivals, target_holds[rivals.target])
    )
    np.logaddexp.at(
        rival_odds[1], rivals.target, rivals.score - _given_up(rivals, source_holds[rivals.source])
    )
    against = np.logaddexp(rival_odds[0][found.source], rival_odds[1][found.target])
    return Matches(found.source, found.target, expit(found.score - against))


def _given_up(rivals: Matches, held: np.ndarray) -> np.ndarray:
    """In a swap, the post left behind is taken to gain as much as the rival pair does."""
    return np.maximum(held - rivals.score, 0)


@lean_kernel
def _link(
    order: np.ndarray, source: np.ndarray, target: np.ndarray, taken: np.ndarray, chosen: np.ndarray
) -> None:
    for pair in order:
        if not taken[0, source[pair]] and not taken[1, target[pair]]:
            chosen[pair] = taken[0, source[pair]] = taken[1, target[pair]] = True
