"""Topics for hashtags, from the topics' names alone or from labelled examples.

Either way a topic's log-odds are a linear function of the fused vector. The topics asked for compete with
everyday subjects that were not, and a tag that those win has no topic.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.linalg import softmax, unit
from tagsense.embedding.space import Space
from tagsense.meaning.query import Query
from tagsense.meaning.topics.evidence import Examples, Subjects
from tagsense.meaning.topics.logit import fit_choice
from tagsense.meaning.topics.model import Prediction

PAPER_TOPICS = ("food", "games", "health", "music", "politics", "sport", "technology", "tv_movies")
EVERYDAY = (
    *PAPER_TOPICS,
    *("travel", "city", "weather", "nature", "animals", "holiday celebration", "family friends", "home"),
    *("love happy", "fashion beauty", "art photography", "books", "school education", "business money"),
    *("shopping", "religion", "cars", "military", "crime", "day of the week", "inspiration", "funny"),
    *("throwback childhood", "london paris berlin tokyo", "chicago boston texas california"),
)

# Over these cosines with a topic, an everyday subject fades from a rival into another name for it.
_ALIKE_NAMES = (0.45, 0.7)
_ALIKE_SEEDS = (0.72, 0.95)
_ALIKE_EXAMPLES = (0.5, 0.75)
_FADED = -10.0  # in log-odds
_MOST_BY_NAMES = 0.75
_EXAMPLES_TO_HALVE = 30  # for each topic
_CAUTION = 2  # "no topic" is the answer unless a topic is this many times as likely
_BATCH = 8192


@dataclass(frozen=True)
class Weights:
    """Fitted by training/meaning.py."""

    wording: float = 6.91
    seeds: float = 5.22
    prevalence: float = 14.12
    field_bias: float = 0.57
    rival_bias: float = -2.59
    nothing: float = -3.42
    name_sharpness: float = 1.73
    doubt: float = 0.29
    ridge: float = 7.17
    centre: float = 3.42
    label_bias: float = 0.37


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

    def predict(self, vectors: np.ndarray, posts: np.ndarray) -> Prediction:
        odds, none = self._log_odds(vectors, posts)
        fits = odds > np.maximum(none, odds.max(axis=1, keepdims=True) / 2)
        known = vectors.any(axis=1, keepdims=True)
        return Prediction(self.topics, self._chances(odds, none)[:, :-1] * known, fits)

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


class FusedTopics:
    def __init__(self, space: Space, topics: tuple[str, ...], labels: pl.DataFrame) -> None:
        self._space, everyday, labels = space, Subjects.named(space, EVERYDAY), labels.drop_nulls()
        if topics and len(labels):
            raise TagsenseError("give topic names or labels, not both")
        if topics:
            self._classifier = by_subjects(Subjects.named(space, topics), everyday, WEIGHTS)
        else:
            known = Query.of(space, labels["hashtag"])
            known.warn_of_unseen(space)
            examples = Examples.of(known.vectors(space), labels["topic"].to_list())
            named = Subjects.named(space, examples.topics)
            self._classifier = by_examples(examples, named, everyday, WEIGHTS)

    def predict(self, tags: Query) -> Prediction:
        tags.warn_of_unseen(self._space)
        return self._classifier.predict(tags.vectors(self._space), tags.posts(self._space))


def by_subjects(asked: Subjects, everyday: Subjects, weights: Weights) -> Classifier:
    # A topic's own field gets a better start than other rivals, or "basketball" would take in every sport.
    fields = (unit(asked.seeds.T) @ unit(everyday.seeds.T[: len(PAPER_TOPICS)]).T).argmax(axis=1)
    bias = np.full(len(everyday.names), weights.rival_bias)
    bias[fields] = weights.field_bias
    bias += _fading(everyday.static, asked.static, _ALIKE_NAMES)
    bias += _fading(everyday.seeds, asked.seeds, _ALIKE_SEEDS)
    odds = np.hstack([_named_odds(asked, weights), _rival_odds(everyday, bias, weights)])
    return Classifier(asked.names, odds, weights.name_sharpness, weights.doubt)


def by_examples(examples: Examples, asked: Subjects, everyday: Subjects, weights: Weights) -> Classifier:
    """The labels' names help if they agree with the examples, each of which is left out to calibrate."""
    named = _named_odds(asked, weights)
    by_names = _applied(named, examples.vectors)
    share = _share_of_names(by_names, examples.answers)
    learned = _with_bias(
        weights.ridge * examples.ridge + weights.centre * examples.centres, weights.label_bias
    )
    own = share * named + (1 - share) * learned

    left_out = share * by_names + (1 - share) * examples.left_out @ [weights.ridge, weights.centre]
    testable = np.bincount(examples.answers)[examples.answers] > 2
    prior = np.array([1 + share * (weights.name_sharpness - 1)])
    (sharpness,) = fit_choice(left_out[testable, :, None], examples.answers[testable], prior, penalty=2.0)
    bias = weights.rival_bias + _fading(everyday.seeds, examples.centres, _ALIKE_EXAMPLES)
    odds = np.hstack([own, _rival_odds(everyday, bias, weights)])
    return Classifier(examples.topics, odds, max(float(sharpness), 0.01), weights.doubt)


def _share_of_names(by_names: np.ndarray, answers: np.ndarray) -> float:
    """Nil unless the names alone would label the examples rightly, and less the more examples there are."""
    counts = np.bincount(answers)
    recall = np.mean(np.bincount(answers, by_names.argmax(axis=1) == answers) / counts)
    chance = 1 / max(len(counts), 2)
    agreement = max(recall - chance, 0) / (1 - chance)
    return float(_MOST_BY_NAMES * agreement**2 / (1 + counts.mean() / _EXAMPLES_TO_HALVE))


def _named_odds(subjects: Subjects, weights: Weights) -> np.ndarray:
    own = weights.wording * subjects.wording[:-1] + weights.seeds * subjects.seeds
    return _with_bias(own, weights.prevalence * subjects.wording[-1])


def _rival_odds(everyday: Subjects, bias: np.ndarray, weights: Weights) -> np.ndarray:
    """Of each everyday subject, and of being about nothing at all."""
    rivals = _named_odds(everyday, weights)
    rivals[-1] += bias
    return np.hstack([rivals, _with_bias(np.zeros((len(rivals) - 1, 1)), weights.nothing)])


def _fading(rivals: np.ndarray, topics: np.ndarray, alike: tuple[float, float]) -> np.ndarray:
    """What each rival loses by its cosine with the nearest topic. Both are given as columns."""
    return np.interp((unit(topics.T) @ unit(rivals.T).T).max(axis=0), alike, (0, _FADED))


def _with_bias(columns: np.ndarray, bias: float | np.ndarray) -> np.ndarray:
    return np.vstack([columns, np.full(columns.shape[1], bias)])


def _applied(odds: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """In float64, so that a row's result does not move with the shape of its batch."""
    return vectors.astype(np.float64) @ odds[:-1] + odds[-1]
