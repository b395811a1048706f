"""Topics for hashtags, from the topics' names alone or from labelled examples.

Either way a topic's log-odds are a linear function of the fused vector. The topics asked for compete with
everyday subjects that were not, and a tag that those win has no topic.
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
EVERYDAY = (
    *PAPER_TOPICS,
    *("travel", "city", "weather", "nature", "animals", "holiday celebration", "family friends", "home"),
    *("love happy", "fashion beauty", "art photography", "books", "school education", "business money"),
    *("shopping", "religion", "cars", "military", "science", "crime"),
    *("day of the week", "inspiration", "funny", "memories"),
)

_SEED_TAGS = 20
_SAME_SUBJECT = 0.7  # an everyday subject this near to a topic asked for is no rival to it
_RIDGE = 0.5
_BATCH = 8192


@dataclass(frozen=True)
class Weights:
    """Fitted by training/meaning.py."""

    wording: float = 5.62
    seeds: float = 6.61
    rival_bias: float = -2.32
    nothing: float = -1.84
    name_sharpness: float = 1.63
    doubt: float = 0.26
    ridge: float = 6.95
    centre: float = 6.38
    label_bias: float = -0.44


WEIGHTS = Weights()


@dataclass(frozen=True)
class Classifier:
    topics: tuple[str, ...]
    odds: np.ndarray
    """Maps a vector (last row: a bias) to log-odds: a column for each topic, then one for each rival."""
    sharpness: float
    """Widens the gaps between topics, and leaves "no topic" as likely as it was."""
    doubt: float
    """Log-odds count for posts / (posts + doubt) of their worth: a rare tag's place is less sure."""

    def classify(
        self,
        vectors: np.ndarray,
        posts: np.ndarray | None = None,
        *,
        may_abstain: bool = False,
        multi_label: bool = False,
    ) -> pl.DataFrame:
        """`topic` and `confidence` for each vector, whatever the others are.

        With `may_abstain`, a tag likelier to have no topic gets null, and the confidence is in that answer.
        `multi_label` adds `topics`: the best one, then each other that would be given if asked for alone.
        """
        odds, none = self._log_odds(vectors, posts)
        chances = self._chances(odds, none)
        answer = (chances if may_abstain else chances[:, :-1]).argmax(axis=1)
        names = pl.Series([*self.topics, None], dtype=pl.String)
        confidence = chances[np.arange(len(answer)), answer].round(4)
        frame = pl.DataFrame({"topic": names.gather(answer), "confidence": confidence})
        if multi_label:
            counts = pl.Series(np.maximum((odds > none).sum(axis=1), 1) * (answer < len(self.topics)))
            ranked = names.gather(np.argsort(-odds, axis=1, kind="stable").ravel()).reshape(odds.shape)
            frame = frame.with_columns(topics=pl.lit(ranked.arr.to_list()).list.head(pl.lit(counts)))
        return frame

    def chances(self, vectors: np.ndarray, posts: np.ndarray | None = None) -> np.ndarray:
        """A row for each vector: the probability of each topic, and last that of none."""
        return self._chances(*self._log_odds(vectors, posts))

    def _chances(self, odds: np.ndarray, none: np.ndarray) -> np.ndarray:
        of_none = softmax(np.hstack([odds, none]))[:, -1:]
        return np.hstack([(1 - of_none) * softmax(self.sharpness * odds), of_none])

    def _log_odds(self, vectors: np.ndarray, posts: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Those of each topic, and those of all rivals together."""
        batches = np.split(vectors, range(_BATCH, len(vectors), _BATCH))
        odds = np.concatenate([_applied(self.odds, batch) for batch in batches])
        if posts is not None:
            seen = np.maximum(posts, 1)[:, None]
            odds *= seen / (seen + self.doubt)
        count = len(self.topics)
        return odds[:, :count], np.logaddexp.reduce(odds[:, count:], axis=1, keepdims=True)


@dataclass(frozen=True)
class Subjects:
    """What the space knows of some names. The arrays have a column for each."""

    wording: np.ndarray
    """Maps a vector (last row: a bias) to the nearness of its wording to the name."""
    seeds: np.ndarray
    """The mean of the tags nearest to the name: short if those are far from it, or from one another."""

    @classmethod
    def named(cls, space: Space, names: Sequence[str]) -> "Subjects":
        words = [re.sub(r"[_/&+#,-]", " ", name).split() for name in names]
        wording = space.wording_probes(words)
        nearness = space.core_vectors @ (wording[:-1] + space.place_many(words).T) + wording[-1]
        count = int(np.clip(len(space.core) // 50, 3, _SEED_TAGS))
        nearest = [(largest(column, count), column.clip(0, 1)) for column in nearness.T]
        seeds = [near[rows] @ space.core_vectors[rows] / len(rows) for rows, near in nearest]
        return cls(wording, np.array(seeds).T)

    def odds(self, weights: Weights) -> np.ndarray:
        return weights.wording * self.wording + _with_bias(weights.seeds * self.seeds, 0)

    def as_rivals(self, centres: np.ndarray, weights: Weights) -> np.ndarray:
        """The odds of those that are unlike every centre (rows), and of being about nothing at all."""
        is_rival = (unit(centres) @ unit(self.seeds.T).T).max(axis=0) < _SAME_SUBJECT
        rivals = self.odds(weights)[:, is_rival]
        rivals[-1] += weights.rival_bias
        return np.hstack([rivals, _with_bias(np.zeros((len(self.seeds), 1)), weights.nothing)])


def from_names(space: Space, topics: Sequence[str] = PAPER_TOPICS) -> Classifier:
    """No labels needed. A name may be several words, as in `tv_movies` or `climate energy`."""
    names = tuple(dict.fromkeys(topic.strip() for topic in topics if topic.strip()))
    if not names:
        raise TagsenseError("name at least one topic, as in --topics sport,food")
    return by_subjects(names, Subjects.named(space, names), Subjects.named(space, EVERYDAY), WEIGHTS)


def from_labels(space: Space, vectors: np.ndarray, labels: Sequence[str]) -> Classifier:
    """Learn from one topic for each vector. A tag with two topics is given twice."""
    if not len(labels):
        raise TagsenseError("there are no labelled hashtags to learn from")
    return by_examples(Examples.of(vectors, labels), Subjects.named(space, EVERYDAY), WEIGHTS)


def by_subjects(names: tuple[str, ...], asked: Subjects, everyday: Subjects, weights: Weights) -> Classifier:
    odds = np.hstack([asked.odds(weights), everyday.as_rivals(asked.seeds.T, weights)])
    return Classifier(names, odds, weights.name_sharpness, weights.doubt)


@dataclass(frozen=True)
class Examples:
    """What labelled vectors teach. `ridge` and `centres` have a column for each topic."""

    topics: tuple[str, ...]
    ridge: np.ndarray
    centres: np.ndarray
    left_out: np.ndarray
    """Examples by topics by (ridge, centre): the scores that each would get from all the others."""
    answers: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, labels: Sequence[str]) -> "Examples":
        topics, answers = np.unique(np.array(labels, dtype=str), return_inverse=True)
        known, members = np.asarray(vectors, np.float64), np.eye(len(topics))[answers]
        solved = np.linalg.solve(known.T @ known + _RIDGE * np.eye(known.shape[1]), known.T)
        ridge, sums = solved @ members, members.T @ known

        leverage = np.einsum("ij,ji->i", known, solved)[:, None]
        by_ridge = (known @ ridge - leverage * members) / (1 - leverage)
        by_centre = known @ unit(sums).T
        by_centre[members > 0] = (known * unit(sums[answers] - known)).sum(axis=1)
        testable = np.bincount(answers)[answers] > 2
        left_out = np.stack([by_ridge, by_centre], axis=-1)[testable]
        return cls(tuple(topics.tolist()), ridge, unit(sums).T, left_out, answers[testable])


def by_examples(examples: Examples, everyday: Subjects, weights: Weights) -> Classifier:
    """Confidence is calibrated on the examples themselves, each left out in turn."""
    own = _with_bias(weights.ridge * examples.ridge + weights.centre * examples.centres, weights.label_bias)
    left_out = examples.left_out @ [[weights.ridge], [weights.centre]]
    (sharpness,) = fit_choice(left_out, examples.answers, prior=np.ones(1), stiffness=2.0)
    odds = np.hstack([own, everyday.as_rivals(examples.centres.T, weights)])
    return Classifier(examples.topics, odds, max(float(sharpness), 0.01), weights.doubt)


def _with_bias(columns: np.ndarray, bias: float) -> np.ndarray:
    return np.vstack([columns, np.full(columns.shape[1], bias)])


def _applied(odds: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """In float64, so that a row's result does not move with the shape of its batch."""
    return vectors.astype(np.float64) @ odds[:-1] + odds[-1]
