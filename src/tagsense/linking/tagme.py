"""TagMe as published (Ferragina and Scaiella 2010)."""

import numpy as np

from tagsense.kb.phrases import Spots
from tagsense.kb.store import KnowledgeBase
from tagsense.linking.milne_witten import votes
from tagsense.linking.spots import LinkedSpots, near_best, overlaps, senses_of, take, usable_spots
from tagsense.text.words import Words

# As in the published TagMe.
MIN_LINK_PROBABILITY = 0.02
MIN_COMMONNESS = 0.02
MAX_SENSES = round(1 / MIN_COMMONNESS)
SHORTER_WINS_AT = 5


def parse(kb: KnowledgeBase, words: Words, spots: Spots, read_tags: bool) -> Spots:
    """The spots, after the overlap rule. A spot that is dropped for a shorter one drops none itself."""
    spots = usable_spots(kb, words, spots, MIN_LINK_PROBABILITY, read_tags)
    link_probability = kb.anchors.link_probability[spots.anchor]
    longer, shorter = _nested(spots)
    kept = np.ones(len(link_probability), bool)
    kept[longer[link_probability[shorter] >= SHORTER_WINS_AT * link_probability[longer]]] = False
    kept[shorter[kept[longer] & (link_probability[longer] >= link_probability[shorter])]] = False
    return take(spots, kept)


def annotate(kb: KnowledgeBase, words: Words, spots: Spots, read_tags: bool, epsilon: float) -> LinkedSpots:
    spots = parse(kb, words, spots, read_tags)
    spot, sense = senses_of(kb, spots, MIN_COMMONNESS, MAX_SENSES)
    post, entity = words.post[spots.first[spot]], kb.senses.entity[sense]
    vote, _ = votes(kb, post, spot, entity, kb.senses.commonness[sense])
    chosen = near_best(spot, vote, epsilon)
    spots, post, entity = take(spots, spot[chosen]), post[chosen], entity[chosen]
    return LinkedSpots(
        spots, entity, rho(kb.anchors.link_probability[spots.anchor], coherence(kb, post, entity))
    )


def coherence(kb: KnowledgeBase, post: np.ndarray, entity: np.ndarray) -> np.ndarray:
    """Each chosen entity's mean relatedness to the others of its post."""
    related, others = votes(kb, post, np.arange(len(post)), entity, np.ones(len(post)))
    return related / np.maximum(others, 1)


def rho(link_probability: np.ndarray, coherence: np.ndarray) -> np.ndarray:
    return (link_probability + coherence) / 2


def _nested(spots: Spots) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of a spot and a shorter one inside it, as two arrays of rows."""
    outer, inner = overlaps(spots)
    end = spots.first + spots.length
    inside = end[inner] <= end[outer]
    return outer[inside], inner[inside]
