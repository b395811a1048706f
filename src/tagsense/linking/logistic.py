"""The default method: TagMe's steps, with a logistic model over more features in place of its rho."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagsense.base.arrays import distinct
from tagsense.kb.phrases import Spots
from tagsense.kb.store import KnowledgeBase
from tagsense.linking.features import SENSE_INPUTS, Features, sense_features, span_features, spot_features
from tagsense.linking.milne_witten import votes
from tagsense.linking.spots import LinkedSpots, near_best, overlaps, senses_of, take, usable_spots
from tagsense.linking.surnames import resolve_surnames
from tagsense.text.words import Words

Weights = Mapping[str, float]

# Those for Wikipedia are fitted by training/linker.py. Phrases learnt from posts have one sense each, and a
# link probability that was measured on such posts, so theirs are set by hand: 0.1 gives a rho just over 0.15.
WEIGHTS = Path(__file__).with_name("weights.json")

# Chosen on labelled posts, as the highest limits that cost no F1. `odds` are always log odds.
MIN_LINK_PROBABILITY = 0.005
MIN_COMMONNESS = 0.02
MAX_SENSES = 6
MIN_ODDS = -2.3  # under this, context never lifts a spot to a link
SENSE_MARGIN = 2.0  # a sense this near its spot's best may still win by context
MIN_VOTING_ODDS = -1.0
WORD_BONUS = 1.0  # added for each word of a spot, when spots overlap
CONTEXT_WEIGHT = 6.0  # coherence says more about which sense is meant than about whether to link at all
VOTE_SMOOTHING = 0.5  # the weight of an unrelated voter that every post is given
SAMPLED_IN_LINKS = 12  # for each pair, so that time does not grow with Wikipedia


class CandidateLinks(NamedTuple):
    """Rows of the spots, each with one of its entities and the log odds of that link."""

    spot: np.ndarray
    entity: np.ndarray
    odds: np.ndarray

    def where(self, wanted: np.ndarray) -> "CandidateLinks":
        rows = np.flatnonzero(wanted)
        return CandidateLinks(*(column.take(rows) for column in self))


def load_weights(kind: str) -> dict[str, float]:
    """What each feature adds to the log odds of a link, for a kind of knowledge base."""
    return json.loads(WEIGHTS.read_bytes())[kind]


def annotate(
    kb: KnowledgeBase, words: Words, spots: Spots, read_tags: bool, lang: str, weights: Weights
) -> LinkedSpots:
    spots = usable_spots(kb, words, spots, MIN_LINK_PROBABILITY, read_tags)
    if kb.kind == "posts":  # a phrase has one sense, and no use for context
        odds = linear_score(span_features(kb, words, spots), weights) + weights["bias"]
        rows = np.flatnonzero(wins_overlaps(spots, odds) & (odds >= MIN_ODDS))
        entity = kb.senses.entity.take(kb.senses.offsets.take(spots.anchor[rows]))
        return LinkedSpots(take(spots, rows), entity, logistic(odds[rows]))
    of_spots = spot_features(kb, words, spots, lang)
    odds = linear_score(of_spots, weights) + weights["bias"]
    hopeful = np.flatnonzero(odds + best_sense_scores(kb, spots, of_spots["everyday"], weights) >= MIN_ODDS)
    spots = take(spots, hopeful)
    of_spots = {name: of_spots[name].take(hopeful) for name in (*SENSE_INPUTS, "marked")}
    spot, sense = senses_of(kb, spots, MIN_COMMONNESS, MAX_SENSES)
    odds = odds.take(hopeful).take(spot)
    odds += linear_score(sense_features(kb, of_spots, spot, sense), weights)
    found = shortlist(spots, CandidateLinks(spot, kb.senses.entity.take(sense), odds))
    context = weights.get("coherence", 0) * coherence(kb, words.post[spots.first[found.spot]], found)
    chosen = near_best(found.spot, found.odds + CONTEXT_WEIGHT * context)
    rows = found.spot[chosen]
    rho = logistic(best_by_spot(spots, found.spot, found.odds + context)[rows])
    return resolve_surnames(kb, words, LinkedSpots(take(spots, rows), found.entity[chosen], rho), lang)


def best_sense_scores(kb: KnowledgeBase, spots: Spots, everyday: np.ndarray, weights: Weights) -> np.ndarray:
    """The most that any sense can add to each spot's odds. Most spots are common words, and fail here.

    It is worked out once for each anchor, without the penalties that depend on how a spot is written.
    """
    examples, of_spot = distinct(spots.anchor)
    anchors, none = take(spots, examples), np.zeros(len(examples), np.float32)
    spot, sense = senses_of(kb, anchors, MIN_COMMONNESS, MAX_SENSES)
    inputs = {"everyday": everyday.take(examples), "lower_case": none, "marked": none}
    scores = linear_score(sense_features(kb, inputs, spot, sense), weights)
    return best_by_spot(anchors, spot, scores).take(of_spot)


def linear_score(features: Features, weights: Weights) -> np.ndarray:
    total = np.zeros(len(next(iter(features.values()))), np.float32)
    for name, values in features.items():
        if name in weights:
            total += np.float32(weights[name]) * values
    return total


def logistic(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-odds))


def shortlist(spots: Spots, found: CandidateLinks) -> CandidateLinks:
    """The candidates that can still win once coherence is added."""
    found = found.where(found.odds >= MIN_ODDS - SENSE_MARGIN)
    best = best_by_spot(spots, found.spot, found.odds)
    likely = wins_overlaps(spots, best) & (best >= MIN_ODDS)
    return found.where(likely[found.spot] & (found.odds >= best[found.spot] - SENSE_MARGIN))


def best_by_spot(spots: Spots, spot: np.ndarray, odds: np.ndarray) -> np.ndarray:
    best = np.full(len(spots.first), -np.inf, odds.dtype)
    np.maximum.at(best, spot, odds)
    return best


def wins_overlaps(spots: Spots, odds: np.ndarray) -> np.ndarray:
    """For each spot, whether no likelier spot takes any of its words."""
    rows = np.flatnonzero(odds >= MIN_ODDS)
    strength = odds[rows] + WORD_BONUS * spots.length[rows]
    a, b = overlaps(take(spots, rows))
    winner, loser = rows[np.where(strength[a] >= strength[b], [a, b], [b, a])]
    beaten, kept = np.zeros(len(spots.first), bool), np.ones(len(spots.first), bool)
    beaten[loser] = True
    # First those that lose to an unbeaten spot, so that they take no others with them.
    kept[loser[~beaten[winner]]] = False
    kept[loser[kept[winner]]] = False
    return kept


def coherence(kb: KnowledgeBase, post: np.ndarray, found: CandidateLinks) -> np.ndarray:
    """Mean relatedness to the other spots' likely senses, shrunk towards 0 where those are few."""
    weight = logistic(found.odds) * (found.odds >= MIN_VOTING_ODDS)
    related, total_weight = votes(kb, post, found.spot, found.entity, weight, SAMPLED_IN_LINKS)
    return related / (total_weight + VOTE_SMOOTHING)
