"""Give hashtags their topics, by whichever classifier the user's request calls for."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import counted, warn
from tagsense.embedding.space import Space
from tagsense.meaning.measures.names import FUSED
from tagsense.meaning.query import Query
from tagsense.meaning.topics.linear import PAPER_TOPICS, from_labels, from_names
from tagsense.text.hashtags import fold_all


def classify(
    space: Space,
    asked: Query,
    topics: Sequence[str] | None,
    labels: pl.DataFrame | None,
    features: str,
    depth: int,
    may_abstain: bool,
    multi_label: bool,
) -> pl.DataFrame:
    if topics is not None and labels is not None:
        raise TagsenseError("give topic names or labels, not both")
    if features != FUSED:
        return _as_published(space, asked, labels, features, depth, may_abstain, multi_label)
    if labels is None:
        if topics is None and space.graph.lang != "en":
            warn(
                f"The default topics are English words, and these posts are in {space.graph.lang}, so the "
                "topics found are unreliable: name some in that language with --topics, or give --labels."
            )
        classifier = from_names(space, PAPER_TOPICS if topics is None else topics)
    else:
        labels = tidy_labels(labels)
        known = Query.of(space, labels["hashtag"])
        known.warn_of_unseen(space)
        classifier = from_labels(space, known.vectors(space), labels["topic"].to_list())
    asked.warn_of_unseen(space)
    vectors = asked.vectors(space)
    found = classifier.classify(vectors, asked.posts(space), may_abstain=may_abstain, multi_label=multi_label)
    return _only(found, np.count_nonzero(vectors, axis=1) > 0)


def tidy_labels(labels: pl.DataFrame) -> pl.DataFrame:
    """Only filled rows, and one spelling for topics that differ in case alone."""
    filled = labels.drop_nulls(["hashtag", "topic"])
    if len(filled) < len(labels):
        warn(f"Left out, for lack of a hashtag or a topic: {counted(len(labels) - len(filled), 'label')}.")
    return filled.with_columns(pl.col("topic").first().over(pl.lit(fold_all(filled["topic"]))))


def _only(answers: pl.DataFrame, answered: np.ndarray) -> pl.DataFrame:
    """The other rows become null."""
    return answers.select(pl.when(pl.lit(pl.Series(answered))).then(pl.all()))


def _as_published(
    space: Space,
    asked: Query,
    labels: pl.DataFrame | None,
    features: str,
    depth: int,
    may_abstain: bool,
    multi_label: bool,
) -> pl.DataFrame:
    from tagsense.meaning.topics.svm import classify_rows, feature_vectors

    if labels is None:
        # A lack of categories is the first thing to say.
        feature_vectors(space.graph, asked.rows[:0], features, depth)
        raise TagsenseError(f"--features {features} learns from examples: give them with --labels")
    labels = tidy_labels(labels)
    known = Query.of(space, labels["hashtag"])
    known.warn_of_unseen(space, "not learned from")
    asked.warn_of_unseen(space, "given no topic")
    topics = labels["topic"].filter(known.in_corpus).to_list()
    found = classify_rows(
        space.graph, known.rows[known.in_corpus], topics, asked.rows, features, depth, multi_label
    )
    answered = asked.in_corpus & (found["evidence"].to_numpy() | (not may_abstain))
    return _only(found.drop("evidence"), answered)
