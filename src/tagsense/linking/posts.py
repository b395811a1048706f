"""The default method: TagMe's steps, with a logistic model over more signals in place of its rho."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tagsense.kb.phrases import Spots
from tagsense.kb.store import KnowledgeBase
from tagsense.linking.signals import Signals, sense_signals, spot_signals
from tagsense.linking.spots import Choices, find_spots, near_best, overlaps, senses_of, take
from tagsense.linking.votes import votes
from tagsense.text.words import Words

Weights = Mapping[str, float]

MIN_LINK_PROBABILITY = 0.005
MIN_COMMONNESS = 0.02
MOST_SENSES = 6
HOPELESS = -2.3  # log odds under which no context would lift a spot to a link
RIVAL = 2.0  # a sense whose log odds are this near its spot's best may still win by context
VOTER = -1.0  # log odds from which a candidate votes
PER_WORD = 1.0  # what each word adds to a spot's log odds, when spots overlap
CONTEXT = 6.0  # coherence says more about which sense is meant than about whether to link at all
SILENCE = 0.5  # the weight of an unrelated voter that every post is given
PROBES = 12  # in-links looked up for each pair, so that time does not grow with Wikipedia


class Candidates(NamedTuple):
    """Rows of the spots, each with one of its entities and the log odds of that link."""

    spot: np.ndarray
    entity: np.ndarray
    odds: np.ndarray

    def where(self, wanted: np.ndarray) -> "Candidates":
        rows = np.flatnonzero(wanted)
        return Candidates(*(column.take(rows) for column in self))


def annotate(kb: KnowledgeBase, words: Words, read_tags: bool, lang: str, weights: Weights) -> Choices:
    spots = find_spots(kb, words, MIN_LINK_PROBABILITY, read_tags)
    spot, sense = senses_of(kb, spots, MIN_COMMONNESS, MOST_SENSES)
    of_spots = spot_signals(kb, words, spots, lang)
    odds = weigh(of_spots, weights).take(spot) + weigh(sense_signals(kb, of_spots, spot, sense), weights)
    found = shortlist(spots, Candidates(spot, kb.senses.entity.take(sense), odds + weights["bias"]))
    context = np.zeros(len(found.spot))
    if "coherence" in weights:
        context = weights["coherence"] * coherence(kb, words.post[spots.first[found.spot]], found)
    chosen = near_best(found.spot, found.odds + CONTEXT * context)
    rows = found.spot[chosen]
    rho = logistic(best_by_spot(spots, found.spot, found.odds + context)[rows])
    return Choices(take(spots, rows), found.entity[chosen], rho)


def weigh(signals: Signals, weights: Weights) -> np.ndarray:
    total = np.zeros(len(next(iter(signals.values()))), np.float32)
    for name, values in signals.items():
        if name in weights:
            total += np.float32(weights[name]) * values
    return total


def logistic(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-odds))


def shortlist(spots: Spots, found: Candidates) -> Candidates:
    """The few candidates that are worth a vote."""
    found = found.where(found.odds >= HOPELESS - RIVAL)
    best = best_by_spot(spots, found.spot, found.odds)
    hopeful = wins_its_words(spots, best) & (best >= HOPELESS)
    return found.where(hopeful[found.spot] & (found.odds >= best[found.spot] - RIVAL))


def best_by_spot(spots: Spots, spot: np.ndarray, odds: np.ndarray) -> np.ndarray:
    best = np.full(len(spots.first), -np.inf, odds.dtype)
    np.maximum.at(best, spot, odds)
    return best


def wins_its_words(spots: Spots, odds: np.ndarray) -> np.ndarray:
    """For each spot, whether no likelier spot takes any of its words."""
    rows = np.flatnonzero(odds >= HOPELESS)
    strength = odds[rows] + PER_WORD * spots.length[rows]
    a, b = overlaps(take(spots, rows))
    winner, loser = rows[np.where(strength[a] >= strength[b], [a, b], [b, a])]
    beaten, kept = np.zeros(len(spots.first), bool), np.ones(len(spots.first), bool)
    beaten[loser] = True
    # First those that lose to an unbeaten spot, so that they take no others with them.
    kept[loser[~beaten[winner]]] = False
    kept[loser[kept[winner]]] = False
    return kept


def coherence(kb: KnowledgeBase, post: np.ndarray, found: Candidates) -> np.ndarray:
    """Mean relatedness to the other spots' likely senses, drawn towards 0 where those are few."""
    weight = logistic(found.odds) * (found.odds >= VOTER)
    related, voices = votes(kb, post, found.spot, found.entity, weight, PROBES)
    return related / (voices + SILENCE)
