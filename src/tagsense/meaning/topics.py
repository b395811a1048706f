"""Topics for hashtags, from the topics' names alone or from labelled examples.

Either way a topic is a linear function of the fused vector: the log-odds that a tag is about that topic
rather than about none. Best topic, confidence, "no topic" and multi-label output all follow from those.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.meaning.choice import fit_choice
from tagsense.meaning.fused.algebra import largest, softmax, unit
from tagsense.meaning.fused.space import Space

PAPER_TOPICS = ("food", "games", "health", "music", "politics", "sport", "technology", "tv_movies")

# Fitted by training/meaning.py: the weight of each kind of evidence, for a tiny corpus and for a vast one.
NAME_WEIGHTS = np.array([[8.0, 8.0, 8.0, -7.0], [8.0, 8.0, 8.0, -7.0]])
LABEL_WEIGHTS = np.array([[10.0, 4.0, -4.0], [10.0, 4.0, -4.0]])

_SEED_TAGS = 20
_RIDGE = 0.5
_BATCH = 8192


@dataclass(frozen=True)
class Classifier:
    topics: tuple[str, ...]
    weights: np.ndarray
    """One column a topic. The last row is the bias."""
    sharpness: float = 1.0
    """Scales the gaps between topics, and leaves "no topic" as likely as it was."""

    def classify(
        self, vectors: np.ndarray, *, may_abstain: bool = False, multi_label: bool = False
    ) -> pl.DataFrame:
        """`topic` and `confidence` for each vector, whatever the others are.

        With `may_abstain`, a tag likelier to fit no topic gets null, and the confidence is in that answer.
        `multi_label` adds `topics`: the best one, then all others that fit.
        """
        odds = self.log_odds(vectors)
        best, top = odds.argmax(axis=1), odds.max(axis=1, keepdims=True)
        fits_none = softmax(np.column_stack([odds, np.zeros(len(odds))]))[:, -1]
        confidence = (1 - fits_none) * softmax(self.sharpness * odds).max(axis=1)
        abstains = may_abstain & (fits_none > confidence)
        names = pl.Series(self.topics, dtype=pl.String)
        frame = pl.DataFrame(
            {
                "topic": names.gather(best).scatter(np.flatnonzero(abstains), None),
                "confidence": np.where(abstains, fits_none, confidence).round(4),
            }
        )
        if multi_label:
            fitting = ((odds > 0) | (odds == top)).sum(axis=1) * ~abstains
            ranked = names.gather(np.argsort(-odds, axis=1, kind="stable").ravel()).reshape(odds.shape)
            frame = frame.with_columns(
                topics=pl.lit(ranked.arr.to_list()).list.head(pl.lit(pl.Series(fitting)))
            )
        return frame

    def log_odds(self, vectors: np.ndarray) -> np.ndarray:
        odds = np.empty((len(vectors), len(self.topics)))
        for start in range(0, len(vectors), _BATCH):
            odds[start : start + _BATCH] = with_bias(vectors[start : start + _BATCH]) @ self.weights
        return odds


def from_names(space: Space, topics: Sequence[str] = PAPER_TOPICS) -> Classifier:
    """No labels needed. A name may be several words, as in `tv_movies` or `climate and energy`."""
    names = tuple(dict.fromkeys(topic.strip() for topic in topics if topic.strip()))
    if not names:
        raise TagsenseError("name at least one topic, as in --topics sport,food")
    return Classifier(names, name_evidence(space, names) @ (space.maturity_mix @ NAME_WEIGHTS))


def from_labels(space: Space, vectors: np.ndarray, labels: Sequence[str]) -> Classifier:
    """Learn from one topic for each vector. A tag with two topics is given twice."""
    topics, chosen = np.unique(np.array(labels, dtype=str), return_inverse=True)
    if not len(topics):
        raise TagsenseError("there are no labelled hashtags to learn from")
    evidence, left_out = label_evidence(vectors, chosen)
    weights = space.maturity_mix @ LABEL_WEIGHTS
    testable = np.bincount(chosen)[chosen] > 2
    odds = (left_out @ weights)[testable, :, None]
    sharpness = fit_choice(odds, chosen[testable], prior=np.ones(1), stiffness=4.0)[0]
    return Classifier(tuple(topics.tolist()), evidence @ weights, max(float(sharpness), 0.0))


def name_evidence(space: Space, names: Sequence[str]) -> np.ndarray:
    """Linear maps (dimensions and bias, by topics, by kinds) to a tag's closeness with each topic's

    static vector, place in the space, and seed tags (the corpus's nearest to the name); then a constant.
    """
    words = [_words_of(name) for name in names]
    worded = space.wording_probes(words)
    placed = _no_bias(space.place_many(words))
    closeness = with_bias(space.core_vectors) @ (worded + placed)
    count = int(np.clip(len(space.core) // 50, 3, _SEED_TAGS))
    seeds = [largest(column, count) for column in closeness.T]
    # Not scaled to length 1: seeds that are far from the name, or from one another, should count for little.
    seeded = [
        closeness[rows, topic].clip(0, 1) @ space.core_vectors[rows] / len(rows)
        for topic, rows in enumerate(seeds)
    ]
    return np.stack([worded, placed, _no_bias(np.array(seeded)), _constant(worded.shape)], axis=-1)


def label_evidence(vectors: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Linear maps to a tag's ridge score for each topic and its cosine with their centres; then a constant.

    Also those values for each example, as they would be had it been left out (examples by topics by kinds).
    """
    examples = np.asarray(vectors, np.float64)
    members = np.eye(chosen.max() + 1)[chosen]
    solved = np.linalg.solve(examples.T @ examples + _RIDGE * np.eye(examples.shape[1]), examples.T)
    ridge, sums = solved @ members, members.T @ examples
    maps = [_no_bias(ridge.T), _no_bias(unit(sums))]

    leverage = np.einsum("ij,ji->i", examples, solved)[:, None]
    scores = (examples @ ridge - leverage * members) / (1 - leverage)
    cosines = examples @ unit(sums).T
    cosines[members > 0] = (examples * unit(sums[chosen] - examples)).sum(axis=1)
    left_out = np.stack([scores, cosines, np.ones_like(scores)], axis=-1)
    return np.stack([*maps, _constant(maps[0].shape)], axis=-1), left_out


def with_bias(vectors: np.ndarray) -> np.ndarray:
    """In float64, so that a row's result does not move with the shape of its batch."""
    return np.column_stack([vectors, np.ones(len(vectors))])


def _words_of(name: str) -> list[str]:
    return [word for word in re.split(r"[\s_/&+#,-]+", name) if word] or [name]


def _no_bias(vectors: np.ndarray) -> np.ndarray:
    return np.vstack([vectors.T, np.zeros(len(vectors))])


def _constant(shape: tuple[int, ...]) -> np.ndarray:
    weights = np.zeros(shape)
    weights[-1] = 1
    return weights
