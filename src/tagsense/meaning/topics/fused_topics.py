"""The default topic model: from the topics' names, from labelled hashtags, or from both.

Each topic's log-odds against "no topic" are a weighted sum of a few features.
"""

from functools import cached_property

import numpy as np
import polars as pl

from tagsense.base.arrays import in_blocks
from tagsense.base.linalg import softmax
from tagsense.base.progress import warn
from tagsense.base.workers import map_after_first
from tagsense.embedding.encoders import MULTILINGUAL
from tagsense.embedding.space import Space
from tagsense.meaning.query import Query
from tagsense.meaning.topics.example_evidence import FEATURES, ExampleEvidence
from tagsense.meaning.topics.logit import inverse_temperature
from tagsense.meaning.topics.prediction import BATCH, Prediction, fitted_weights
from tagsense.meaning.topics.tag_evidence import TagEvidence

# Chosen on the tuning labels.
_MAX_NAME_SHARE = 0.75
_EXAMPLES_TO_HALVE = 30  # with so many for each topic, its name counts half as much
_MARGINS = (-3.0, 3.0)  # the log-odds that a label moves its hashtag to: for other topics, and for its own
_CORRECTION_REACH = (0.4, 0.85)  # over these cosines, a hashtag follows a corrected one more and more
# A guess: over these shares of all posts, a hashtag turns into the one that the corpus was collected by.
_QUERY_TAG_SHARES = (0.5, 0.9)
_LEAST_PROBABILITY = 1e-6


class FusedTopics:
    """`labels` has columns hashtag and topic, which is null for a hashtag that fits none."""

    def __init__(self, space: Space, topics: tuple[str, ...], labels: pl.DataFrame) -> None:
        self._space = space
        self.topics = tuple(dict.fromkeys([*topics, *labels["topic"].drop_nulls().sort()]))
        self._labelled = Query.of(space, labels["hashtag"])
        self._labelled.warn_of_unseen(space)
        self._members = (labels["topic"].to_numpy()[:, None] == np.array(self.topics, object)).astype(float)
        self.name_evidence = TagEvidence(space, space.encoder, self.topics) if space.encoder else None
        self._readable = (
            self.name_evidence.names.readable if self.name_evidence else np.zeros(len(self.topics), bool)
        )

        # Topics that the user named go by their names. The others go by their labels, helped by their names.
        self._is_named = (np.arange(len(self.topics)) < len(topics)) & self._readable
        self._name_share, self._scale = self._is_named.astype(float), 1.0
        self._corrections: tuple[np.ndarray, np.ndarray] | None = None
        self._warn_of_unreadable()
        if len(labels):
            self._learn()

    @property
    def meaningful_names(self) -> np.ndarray:
        return self._name_share >= _MAX_NAME_SHARE / 4

    def predict(self, tags: Query) -> Prediction:
        tags.warn_of_unseen(self._space)
        batches = in_blocks(np.arange(len(tags.rows)), BATCH)
        odds = np.concatenate(map_after_first(lambda batch: self._log_odds(tags.take(batch)), batches))
        any_topic = 1 - softmax(np.column_stack([odds, np.zeros(len(odds))]))[:, -1]
        share_of_posts = tags.posts(self._space) / len(self._space.graph.posts)
        any_topic *= np.interp(share_of_posts, _QUERY_TAG_SHARES, (1, 0))
        is_known = np.isfinite(odds)
        among_topics = softmax(self._scale * np.where(is_known, odds, -1e9)) * is_known
        probabilities = any_topic.clip(_LEAST_PROBABILITY)[:, None] * among_topics
        fits = odds > np.maximum(0, odds.max(axis=1, keepdims=True) / 2)
        return self._with_labels(tags, probabilities, fits)

    @cached_property
    def example_evidence(self) -> ExampleEvidence:
        return ExampleEvidence(self._labelled.vectors(self._space), self._members)

    def _by_names(self, tags: Query) -> np.ndarray:
        if self.name_evidence is None:
            return np.full((len(tags.rows), len(self.topics)), np.nan)
        return self.name_evidence.log_odds(tags)

    def _log_odds(self, tags: Query) -> np.ndarray:
        """Minus infinity where there is no evidence."""
        vectors = tags.vectors(self._space).astype(np.float64)
        by_names = self._by_names(tags)
        by_labels = np.full_like(by_names, np.nan)
        if len(self._members):
            by_labels = self.example_evidence.features(vectors) @ _example_weights()
            by_labels[:, ~self._members.any(axis=0)] = np.nan
        # Where one of the two is missing, the other stands alone.
        by_names = np.where(np.isnan(by_names) | (self._name_share == 0), by_labels, by_names)
        by_labels = np.where(np.isnan(by_labels), by_names, by_labels)
        odds = self._name_share * by_names + (1 - self._name_share) * by_labels
        if self._corrections is not None:
            corrected, errors = self._corrections
            nearness = np.interp(vectors @ corrected.T, _CORRECTION_REACH, (0, 1))
            odds += nearness @ errors / nearness.sum(axis=1, keepdims=True).clip(1)
        return np.where(vectors.any(axis=1, keepdims=True) & ~np.isnan(odds), odds, -np.inf)

    def _learn(self) -> None:
        members = self._members
        if not self._is_named.any():
            by_names = np.nan_to_num(self._by_names(self._labelled))
            share = _name_share(by_names, members) * self._readable.any()
            self._name_share = share * self._readable
            left_out = self.example_evidence.leave_one_out() @ _example_weights()
            self._scale = _calibrated_scale(share * by_names + (1 - share) * left_out, members)
            if members.any(axis=1).all():
                return
        # What the model gets wrong on the labels is spread to similar hashtags.
        odds = np.nan_to_num(self._log_odds(self._labelled), neginf=_MARGINS[0])
        errors = np.where(members > 0, (_MARGINS[1] - odds).clip(0), (_MARGINS[0] - odds).clip(None, 0))
        self._corrections = self._labelled.vectors(self._space), errors

    def _with_labels(self, tags: Query, probabilities: np.ndarray, fits: np.ndarray) -> Prediction:
        """A labelled hashtag keeps its label."""
        labels = self._labelled.hashtags.to_frame().with_row_index("label")
        pairs = tags.hashtags.to_frame().with_row_index("place").join(labels, "hashtag")
        places, counts = pairs["place"].to_numpy(), np.zeros_like(probabilities)
        np.add.at(counts, places, self._members[pairs["label"].to_numpy()])
        totals = np.bincount(places, minlength=len(counts))[:, None]
        by_label = counts / totals.clip(1) + _LEAST_PROBABILITY * probabilities
        return Prediction(
            self.topics, np.where(totals, by_label, probabilities), np.where(totals, counts > 0, fits)
        )

    def _warn_of_unreadable(self) -> None:
        lost = ", ".join(np.array(self.topics)[~(self._is_named | self._members.any(axis=0))])
        if lost and self.name_evidence is None:
            chosen = f' with `encoder="{MULTILINGUAL}"`' if self._space.graph.settings.encoder else ""
            warn(
                "No encoder could read these posts when they were analysed, so no topic is given by its "
                f"name. Once online, analyse them again or run tagsense refit{chosen}, or give `labels=`."
            )
        elif lost:
            warn(f"This analysis's encoder reads English only, so no hashtag gets the topic {lost}.")


def _example_weights() -> np.ndarray:
    return fitted_weights("labels", FEATURES)


def _name_share(by_names: np.ndarray, members: np.ndarray) -> float:
    """0 unless the names alone would label the examples rightly, and less the more examples there are."""
    counts = members.sum(axis=0)
    right = members * (by_names == by_names.max(axis=1, keepdims=True))
    recall, by_chance = np.mean(right.sum(axis=0) / counts.clip(1)), 1 / max(len(counts), 2)
    agreement = max(recall - by_chance, 0) / (1 - by_chance)
    return float(_MAX_NAME_SHARE * agreement**2 / (1 + counts.mean() / _EXAMPLES_TO_HALVE))


def _calibrated_scale(left_out: np.ndarray, members: np.ndarray) -> float:
    """Temperature scaling, on the examples of topics that have three or more."""
    examples, topics = (members * (members.sum(axis=0) > 2)).nonzero()
    return inverse_temperature(left_out[examples], topics, penalty=2.0)
