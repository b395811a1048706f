"""Table 3 and Figure 3 of Ferragina et al.: F1 by topic, by share of training and by cross-validation."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from tagsense.analysis import Analysis
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import track
from tagsense.evaluation.judgements import agreed_topics
from tagsense.evaluation.metrics import F1, classification_f1, f1
from tagsense.meaning.measures.names import FUSED
from tagsense.meaning.query import Query
from tagsense.meaning.topics.linear import from_labels
from tagsense.meaning.topics.svm import DEPTH, FEATURES, LinearSvm, feature_vectors
from tagsense.tables.arguments import listed_names

SHARES = (5, 25, 50, 75)
Classify = Callable[[np.ndarray, np.ndarray], np.ndarray]


def evaluate_topics(
    analysis: Analysis,
    labels: Any,
    *,
    features: Sequence[str] | str | None = None,
    train: Sequence[int] = SHARES,
    folds: int | None = None,
    depth: int = DEPTH,
    seed: int = 0,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Macro F1 and each topic's: the mean of five draws of each percentage in `train`, or over `folds`.

    By default, with all the features that the analysis's knowledge allows.
    """
    if not all(0 < share < 100 for share in train) or (folds is not None and folds < 2):
        raise TagsenseError("a training share is from 1 to 99 per cent, and folds are 2 or more")
    table = agreed_topics(labels, encoding)
    tags = Query.of(analysis.space, table["hashtag"])
    tags.warn_of_unseen(analysis.space, "left out")
    topics = np.array(table["topic"].filter(tags.in_corpus).to_list())
    names, sizes = np.unique(topics, return_counts=True)
    if len(names) < 2 or sizes.min() < 3:
        scant = f": {names[sizes.argmin()]} has {sizes.min()}" if len(names) > 1 else ""
        raise TagsenseError(
            f"evaluating takes two topics or more, each with 3 hashtags from these posts{scant}"
        )
    if features is None:
        features = FEATURES if analysis.about["knowledge"]["counts"]["categories"] else (FUSED, "words")
    rows, features = [], listed_names(features)
    for name in track(features, "Evaluating", len(features)):
        classify = _classifier(analysis, tags.rows[tags.in_corpus], topics, name, depth)
        if folds:
            results = {f"{folds}-fold": cross_validation(classify, topics, folds, seed)}
        else:
            results = {
                f"{share}%": classification_f1(classify, topics, train=share / 100, seed=seed)
                for share in train
            }
        for training, found in results.items():
            by_topic = {f"f1_{topic}": value for topic, value in found.by_topic.items()}
            rows.append({"features": name, "training": training, "f1": found.macro, **by_topic})
    return pl.DataFrame(rows).with_columns(pl.col(pl.Float64).round(4))


def cross_validation(classify: Classify, topics: np.ndarray, folds: int, seed: int) -> F1:
    """Each hashtag is classified once, by a model that was trained on the other stratified folds."""
    order = np.lexsort((np.random.default_rng(seed).random(len(topics)), topics))
    found = np.empty_like(topics)
    for fold in range(min(folds, len(topics))):
        held = order[fold::folds]
        found[held] = classify(np.setdiff1d(order, held), held)
    return f1(topics, found)


def _classifier(
    analysis: Analysis, rows: np.ndarray, topics: np.ndarray, features: str, depth: int
) -> Classify:
    space = analysis.space
    vectors = (
        space.vectors[rows] if features == FUSED else feature_vectors(analysis.graph, rows, features, depth)
    )

    def classify(known: np.ndarray, tested: np.ndarray) -> np.ndarray:
        labels = topics[known].tolist()
        model = (
            from_labels(space, vectors[known], labels)
            if features == FUSED
            else LinearSvm(vectors[known], labels, calibrate=False)
        )
        return model.classify(vectors[tested])["topic"].to_numpy()

    return classify
