"""The default topic model: from the topics' names, from labelled hashtags, or from both.

Each topic's log-odds against "no topic" are a weighted sum of a few features.
"""

from functools import cached_property

import numpy as np
import polars as pl

from tagsense.base.arrays import in_blocks, ranges
from tagsense.base.linalg import softmax
from tagsense.base.progress import warn
from tagsense.embedding.space import Space
from tagsense.embedding.terms import commonest
from tagsense.graph.graph import Graph
from tagsense.meaning.query import Query
from tagsense.meaning.topics import examples, names
from tagsense.meaning.topics.examples import ExampleEvidence, ridge_solver
from tagsense.meaning.topics.logit import fit_choice
from tagsense.meaning.topics.model import BATCH, Prediction, fitted_weights
from tagsense.meaning.topics.names import NameEvidence

NAME_FEATURES = (*names.FEATURES, "rarity", "signature")
TYPICAL_TAGS = 3000  # the most used, among which seeds are sought

# Chosen on the tuning labels.
_MAX_NAME_SHARE = 0.75
_EXAMPLES_TO_HALVE = 30  # with so many for each topic, its name counts half as much
_MARGINS = (-3.0, 3.0)  # the log-odds that a label moves its hashtag to: for other topics, and for its own
_CORRECTION_PENALTY = 0.2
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

        # Topics that the user named go by their names. The others go by their labels, helped by their names.
        self._is_named = (np.arange(len(self.topics)) < len(topics)) & self._readable
        self._name_share, self._scale, self._corrections = self._is_named.astype(float), 1.0, None
        self._has_evidence = self._is_named | self._members.any(axis=0)
        self._warn_of_unreadable()
        if len(labels):
            self._learn()

    @property
    def meaningful_names(self) -> np.ndarray:
        return self._name_share >= _MAX_NAME_SHARE / 4

    def predict(self, tags: Query) -> Prediction:
        tags.warn_of_unseen(self._space)
        batches = in_blocks(np.arange(len(tags.rows)), BATCH)
        odds = np.concatenate([self._log_odds(tags.take(batch)) for batch in batches])
        any_topic = 1 - softmax(np.column_stack([odds, np.zeros(len(odds))]))[:, -1]
        share_of_posts = tags.posts(self._space) / len(self._space.graph.posts)
        any_topic *= np.interp(share_of_posts, _QUERY_TAG_SHARES, (1, 0))
        is_known = np.isfinite(odds)
        among_topics = softmax(self._scale * np.where(is_known, odds, -1e9)) * is_known
        probabilities = any_topic.clip(_LEAST_PROBABILITY)[:, None] * among_topics
        fits = odds > np.maximum(0, odds.max(axis=1, keepdims=True) / 2)

        # A labelled hashtag keeps its label.
        labels = pl.DataFrame({"hashtag": self._labelled.hashtags}).with_row_index("label")
        places, labels = tags.hashtags.to_frame().with_row_index().join(labels, "hashtag").drop("hashtag")
        counts = np.zeros_like(probabilities)
        np.add.at(counts, places.to_numpy(), self._members[labels.to_numpy()])
        totals = np.bincount(places.to_numpy(), minlength=len(counts))[:, None]
        by_label = counts / totals.clip(1) + _LEAST_PROBABILITY * among_topics
        return Prediction(
            self.topics, np.where(totals, by_label, probabilities), np.where(totals, counts > 0, fits)
        )

    def name_features(self, tags: Query) -> tuple[np.ndarray, np.ndarray]:
        """Hashtags by topics by `NAME_FEATURES`, and whether the encoder can read each hashtag's posts."""
        assert self._names is not None
        space, texts = self._space, self._text_vectors(tags)
        features = self._names.features(texts, tags.vectors(space))
        own = np.column_stack([tags.posts(space).clip(1) ** -0.5, _signature_share(space.graph, tags)])
        own = own[:, None].repeat(len(self.topics), axis=1)
        return np.concatenate([features, own], axis=2), texts.any(axis=1)

    @cached_property
    def example_evidence(self) -> ExampleEvidence:
        space = self._space
        return ExampleEvidence(self._labelled.vectors(space), self._members, space.vectors[self._typical])

    def _log_odds(self, tags: Query) -> np.ndarray:
        """Minus infinity where there is no evidence."""
        vectors = tags.vectors(self._space).astype(np.float64)
        by_names = self._by_names(tags) if self._name_share.any() else np.full((len(vectors), 1), np.nan)
        by_labels = np.full_like(by_names, np.nan)
        if len(self._members):
            by_labels = self.example_evidence.features(vectors) @ _example_weights()
            by_labels[:, ~self._members.any(axis=0)] = np.nan
        # Where one of the two is missing, the other stands alone.
        by_names = np.where(np.isnan(by_names) | (self._name_share == 0), by_labels, by_names)
        by_labels = np.where(np.isnan(by_labels), by_names, by_labels)
        odds = self._name_share * by_names + (1 - self._name_share) * by_labels
        if self._corrections is not None:
            odds += vectors @ self._corrections
        return np.where(vectors.any(axis=1, keepdims=True) & ~np.isnan(odds), odds, -np.inf)

    def _by_names(self, tags: Query) -> np.ndarray:
        """NaN for a hashtag whose posts the encoder cannot read."""
        features, is_read = self.name_features(tags)
        odds = features @ fitted_weights("hashtags", NAME_FEATURES, self._space.encoder)
        return np.where(is_read[:, None], odds, np.nan)

    def _learn(self) -> None:
        members = self._members
        if not self._is_named.any():
            by_names = np.nan_to_num(self._by_names(self._labelled)) if self._readable.any() else 0 * members
            share = _name_share(by_names, members) * self._readable.any()
            self._name_share = share * self._readable
            left_out = self.example_evidence.leave_one_out() @ _example_weights()
            self._scale = _calibrated_scale(share * by_names + (1 - share) * left_out, members)
        # What the model still gets wrong on the labels is spread to similar hashtags.
        odds = np.nan_to_num(self._log_odds(self._labelled), neginf=_MARGINS[0])
        errors = np.where(members > 0, (_MARGINS[1] - odds).clip(0), (_MARGINS[0] - odds).clip(None, 0))
        if self._is_named.any() or not members.any(axis=1).all():
            vectors = self._labelled.vectors(self._space).astype(np.float64)
            self._corrections = ridge_solver(vectors, _CORRECTION_PENALTY) @ errors

    def _text_vectors(self, tags: Query) -> np.ndarray:
        space = self._space
        assert space.encoder is not None
        texts = space.text_vectors(tags.rows) * tags.in_corpus[:, None]
        if len(unseen := np.flatnonzero(tags.unseen)):
            texts[unseen] = space.encoder.encode(
                [" ".join(each) for each in tags.take(unseen).words(space.graph)]
            )
        return texts

    @cached_property
    def _typical(self) -> np.ndarray:
        return commonest(self._space.graph.hashtags, TYPICAL_TAGS)

    @cached_property
    def _names(self) -> NameEvidence | None:
        space, rows = self._space, self._typical
        if space.encoder is None:
            return None
        weights = np.log(space.posts[rows] + 0.5)
        return NameEvidence(
            space.encoder, self.topics, space.text_vectors(rows), space.vectors[rows], weights
        )

    @cached_property
    def _readable(self) -> np.ndarray:
        return np.zeros(len(self.topics), bool) if self._names is None else self._names.readable

    def _warn_of_unreadable(self) -> None:
        lost = ", ".join(np.array(self.topics)[~self._has_evidence])
        if lost and self._names is None:
            warn(
                "No encoder could read these posts when they were analysed, so no topic is given by its "
                "name. Analyse them again with the network on, or give `labels=`."
            )
        elif lost:
            warn(f"This analysis's encoder reads English only, so no hashtag gets the topic {lost}.")


def _example_weights() -> np.ndarray:
    return fitted_weights("labels", examples.FEATURES)


def _signature_share(graph: Graph, tags: Query) -> np.ndarray:
    """Near 1 for a hashtag that one author puts on all their posts, such as their district or their motto.

    It is the probability that two of its posts have one author, and that another of theirs carries it too.
    """
    uses, authors = graph.tag_post, graph.post_authors
    sizes = np.diff(uses.indptr)[tags.rows] * tags.in_corpus
    tag, places = ranges(uses.indptr[tags.rows], sizes)
    counts = (
        pl.DataFrame({"tag": tag, "author": authors[uses.indices[places]]}).group_by("tag", "author").len()
    )
    written = pl.Series("author", authors).value_counts(name="written")
    counts = (
        counts.filter(pl.col("len") > 1, pl.col("author") != 0).join(written, "author").sort("tag", "author")
    )
    tag, used = counts["tag"].to_numpy(), counts["len"].to_numpy().astype(np.float64)
    shares = (used / sizes[tag]) ** 2 * (used - 1) / counts["written"].to_numpy()
    return np.sqrt(np.bincount(tag, shares, len(sizes)))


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
    (scale,) = fit_choice(left_out[examples, :, None], topics, prior=np.ones(1), penalty=2.0)
    return max(float(scale), 0.01)
