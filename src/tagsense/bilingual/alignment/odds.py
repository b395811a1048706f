"""How much likelier two posts are to be a translation than just close in time, as log odds.

Every rate is learned from the two feeds: from the pairs found so far, and from their neighbours.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tagsense.base.compiled import lean_kernel
from tagsense.bilingual.alignment.by_time import Matches
from tagsense.bilingual.stems import Bags, learn_lexicon, present

_HOUR = 3600.0
# Chosen on one pair of English and French feeds.
_SHARED_WHEN_PAIRED = 0.7  # before any pair is known: how often a stem of both feeds is carried over
_SHARED_BY_TOPIC = 0.03  # and how often a neighbour has it, beyond its share of the feed
_PRIOR_PAIRS = 3.0  # how many pairs those two guesses are worth
_WORD_WEIGHT = 0.5  # both directions say much the same, and words are not independent
_DELAY_TAIL = 0.7
_MOST_FROM_TIME = 4.0
_WINDOW = 3  # posts either side, over which a feed's posting rate is measured


@dataclass(frozen=True)
class Spread:
    """A median and a median absolute deviation."""

    centre: float
    width: float

    def updated(self, values: np.ndarray, least: float) -> "Spread":
        if len(values) < 5:
            return self
        centre = float(np.median(values))
        return Spread(centre, max(float(np.median(np.abs(values - centre))), least))

    def log_density(self, values: np.ndarray, tail: float) -> np.ndarray:
        """A two-sided power law: most translations are prompt and close in length, and a few far off."""
        distance = np.abs(values - self.centre).astype(np.float32) / np.float32(self.width)
        return np.float32(np.log(tail / (2 * self.width))) - np.float32(1 + tail) * np.log1p(distance)


def usual_delay(bags: Bags, source_times: np.ndarray, target_times: np.ndarray) -> float:
    """How long a translation takes, by the names and numbers that occur just once in each feed."""
    once = (bags.source.sum(axis=0) == 1) & (bags.target.sum(axis=0) == 1)
    delays = (target_times @ bags.target - source_times @ bags.source)[once]
    if len(delays) < 10:
        return 0.0
    delay = float(np.median(delays))
    return delay if np.mean(np.abs(delays - delay) < 6 * _HOUR) > 0.25 else 0.0


def from_time(
    source: np.ndarray,
    target: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    known: Matches,
    delay: float,
) -> np.ndarray:
    """The density of this delay among translations, over the feed's posting rate."""
    spread = Spread(delay, 60.0).updated(target[known.target] - source[known.source], least=15.0)
    place = np.arange(len(target))
    span = target[np.minimum(place + _WINDOW, len(target) - 1)] - target[np.maximum(place - _WINDOW, 0)]
    rate = 2 * _WINDOW / (span + 2 * _WINDOW * spread.width + (len(target) <= _WINDOW) * 24 * _HOUR)
    odds = spread.log_density(target[columns] - source[rows], _DELAY_TAIL)
    return np.minimum(odds - np.log(rate, dtype=np.float32)[columns], _MOST_FROM_TIME)


def from_length(bags: Bags, rows: np.ndarray, columns: np.ndarray, known: Matches) -> np.ndarray:
    source, target = (
        np.log(letters + 20, dtype=np.float32) for letters in (bags.source_letters, bags.target_letters)
    )
    centre = float(np.median(target) - np.median(source))
    paired = Spread(centre, 0.15).updated(target[known.target] - source[known.source], least=0.08)
    ratios = target[columns] - source[rows]
    translation = Spread(paired.centre, 4 * paired.width).log_density(ratios, 4)
    return translation - Spread(paired.centre, 1.2).log_density(ratios, 4)


def from_words(bags: Bags, rows: np.ndarray, columns: np.ndarray, known: Matches) -> np.ndarray:
    lexicon = learn_lexicon(bags.source[known.source], bags.target[known.target])
    forward = _carried_over(
        bags.source, present(bags.target @ lexicon.T), rows, columns, known.source, known.target
    )
    backward = _carried_over(
        bags.target, present(bags.source @ lexicon), columns, rows, known.target, known.source
    )
    return _WORD_WEIGHT * (forward + backward)


def _carried_over(
    posts: sparse.csr_array,
    explained: sparse.csr_array,
    rows: np.ndarray,
    columns: np.ndarray,
    known_rows: np.ndarray,
    known_columns: np.ndarray,
) -> np.ndarray:
    """Sum over a post's stems: each counts for the pair if the other post explains it, else against."""
    here, there = posts.sum(axis=0), explained.sum(axis=0)
    by_chance = there / explained.shape[0]
    paired_guess = _SHARED_WHEN_PAIRED * np.minimum(there / np.maximum(here, 1), 1)
    neighbour_guess = np.minimum(by_chance + _SHARED_BY_TOPIC, 0.99)

    def rate(others: np.ndarray, guess: np.ndarray) -> np.ndarray:
        shared = seen.multiply(explained[others]).sum(axis=0)
        # A stem of one pair only would vouch for that pair.
        return np.where(count > 1, (shared + _PRIOR_PAIRS * guess) / (count + _PRIOR_PAIRS), guess)

    seen = posts[known_rows]
    count = seen.sum(axis=0)
    neighbour = rate(np.roll(known_columns, 1), neighbour_guess)
    paired = np.maximum(rate(known_columns, paired_guess), neighbour)
    missing = np.log1p(-paired) - np.log1p(-neighbour)
    found = np.log(paired / neighbour) - missing
    odds = (posts @ missing).astype(np.float32)[rows]
    indices = (
        part.astype(np.int64) for part in (posts.indptr, posts.indices, explained.indptr, explained.indices)
    )
    _add_shared(*indices, found.astype(np.float32), np.zeros(len(found), np.float32), rows, columns, odds)
    return odds


@lean_kernel
def _add_shared(
    offsets: np.ndarray,
    stems: np.ndarray,
    other_offsets: np.ndarray,
    other_stems: np.ndarray,
    weights: np.ndarray,
    marked: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    odds: np.ndarray,
) -> None:
    for pair in range(len(rows)):
        for at in range(offsets[rows[pair]], offsets[rows[pair] + 1]):
            marked[stems[at]] = weights[stems[at]]
        total = np.float32(0)
        for at in range(other_offsets[columns[pair]], other_offsets[columns[pair] + 1]):
            total += marked[other_stems[at]]
        odds[pair] += total
        for at in range(offsets[rows[pair]], offsets[rows[pair] + 1]):
            marked[stems[at]] = 0
