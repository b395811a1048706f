"""Table 3 and Figure 3 of Ferragina et al.: F1 by topic, by share of training and by cross-validation."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from sklearn.model_selection import StratifiedKFold

from tagsense.analysis import Analysis
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import track
from tagsense.evaluation.judgements import Sheets, agreed_topics
from tagsense.evaluation.metrics import F1, classification_f1, f1
from tagsense.meaning.query import Query
from tagsense.meaning.topics.classify import FEATURES, topic_model
from tagsense.meaning.topics.svm import DEPTH
from tagsense.tables.arguments import listed_names

SHARES = (5, 25, 50, 75)
Classify = Callable[[np.ndarray, np.ndarray], np.ndarray]


def evaluate_topics(
    analysis: Analysis,
    labels: Sheets,
    *,
    features: Sequence[str] | str | None = None,
    train: Sequence[int] = SHARES,
    folds: int | None = None,
    depth: int = DEPTH,
    seed: int = 0,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Score each classifier on your own labels: it learns from some, and must give the others a topic.

    Args:
        analysis: The analysis whose hashtags were labelled.
        labels: A table with columns hashtag and topic (or judge_1, ...), or a list of one from each judge.
        features: Any of "fused", "categories", "words" and "mixed". By default, all that the knowledge
            allows.
        train: The percentages of each topic to learn from. Each result is the mean of five draws.
        folds: Cross-validate with this many folds instead.
        depth: The levels of the category graph that "categories" and "mixed" walk.
        seed: Fixes the draws.
        encoding: That of the files, if it is not UTF-8.

    Returns:
        A row for each classifier and share: `features`, `training`, macro `f1`, and `f1_TOPIC` for each.

    Example:
        >>> tagsense.evaluate_topics(analysis, "examples/labels.csv", features="fused", folds=3)
    """
    if not all(0 < share < 100 for share in train) or (folds is not None and folds < 2):
        raise TagsenseError("a training share is from 1 to 99 per cent, and folds are 2 or more")
    table = agreed_topics(labels, encoding)
    tags = Query.of(analysis.space, table["hashtag"])
    tags.warn_of_unseen(analysis.space, "left out")
    topics = np.array(table["topic"].filter(tags.in_corpus).to_list())
    names, sizes = np.unique(topics, return_counts=True)
    if len(names) < 2 or sizes.min() < 3:
        smallest = f": {names[sizes.argmin()]} has {sizes.min()}" if len(names) > 1 else ""
        raise TagsenseError(
            f"evaluating takes two topics or more, each with 3 hashtags from these posts{smallest}"
        )
    if folds and folds > sizes.max():
        raise TagsenseError(f"{folds} folds are too many: the largest topic has {sizes.max()} hashtags")
    if features is None:
        features = (
            FEATURES if analysis.graph.manifest.knowledge["counts"]["categories"] else ("fused", "words")
        )
    rows, features = [], listed_names(features)
    for name in track(features, "Evaluating", len(features)):
        classify = learner(analysis, tags.take(np.flatnonzero(tags.in_corpus)), topics, name, depth)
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
    found = np.empty_like(topics)
    for known, held in StratifiedKFold(folds, shuffle=True, random_state=seed).split(topics, topics):
        found[held] = classify(known, held)
    return f1(topics, found)


def learner(
    analysis: Analysis, tags: Query, topics: np.ndarray, features: str, depth: int = DEPTH
) -> Classify:
    """Learns from the labels at some places of `tags`, and gives those at others their best topic."""
    labels = pl.DataFrame({"hashtag": tags.hashtags, "topic": topics})

    def classify(known: np.ndarray, tested: np.ndarray) -> np.ndarray:
        model = topic_model(analysis.space, None, labels[known], features, depth)
        return model.predict(tags.take(tested)).answers(always=True)["topic"].fill_null("").to_numpy()

    return classify
