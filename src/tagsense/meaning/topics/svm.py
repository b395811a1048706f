"""The classifier of Ferragina et al., section 5, with its lexical baseline and the mixed model."""

from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, hstack

from tagsense.base.arrays import in_blocks
from tagsense.base.errors import TagsenseError
from tagsense.base.linalg import softmax
from tagsense.embedding.space import Space
from tagsense.graph.graph import Graph
from tagsense.meaning.query import Query
from tagsense.meaning.topics.logit import inverse_temperature
from tagsense.meaning.topics.prediction import Prediction

DEPTH = 3  # the paper's
BLOCK = 4096
FOLDS = 5


def category_vectors(graph: Graph, rows: np.ndarray, depth: int = DEPTH) -> csr_array:
    """CV_h: how many of a hashtag's entities reach each category within `depth` levels, over the maximum."""
    kb = graph.kb
    if not kb.page_categories.nnz:
        raise TagsenseError(
            "this analysis's knowledge has no categories: get a Wikipedia with tagsense kb install simple, "
            "then run tagsense refit DIR --kb simple"
        )
    linked = graph.weights[rows].astype(bool).astype(np.float32)
    used = np.unique(linked.indices)
    own = kb.page_categories[graph.entities["entity"].to_numpy()[used]]
    return _over_maximum(linked[:, used] @ breadth_first(own, kb.category_parents, depth).astype(np.float32))


def breadth_first(own: csr_array, parents: csr_array, depth: int) -> csr_array:
    """What each row reaches; its own categories are level 1. A category is visited once, so cycles end."""
    if depth < 1:
        raise TagsenseError(f"the depth must be 1 or more, not {depth}")
    reached = frontier = own
    for _ in range(depth - 1):
        frontier = (frontier @ parents) > reached
        reached = reached + frontier
        if not frontier.nnz:
            break
    return reached


def word_vectors(graph: Graph, rows: np.ndarray) -> csr_array:
    """Posch et al.'s baseline: term frequencies."""
    return _over_maximum(graph.tag_word[rows].astype(np.float32))


def feature_vectors(graph: Graph, rows: np.ndarray, features: str, depth: int = DEPTH) -> csr_array:
    """`features` is "categories", "words" or "mixed"."""
    blocks = [category_vectors(graph, rows, depth)] if features != "words" else []
    blocks += [word_vectors(graph, rows)] if features != "categories" else []
    return hstack(blocks, format="csr")


class SvmTopics:
    """A linear SVM, one against the rest. Probabilities are a softmax of the margins, scaled on folds."""

    def __init__(
        self, space: Space, topics: tuple[str, ...], labels: pl.DataFrame, features: str, depth: int
    ) -> None:
        self._space = space
        self._vectors = partial(feature_vectors, space.graph, features=features, depth=depth)
        labels = labels.drop_nulls()
        known = Query.of(space, labels["hashtag"])
        vectors = self._vectors(known.rows[known.in_corpus])  # first, as it tells of a lack of categories
        if topics:
            raise TagsenseError(f"the features {features!r} learn from examples: give labels and no topics")
        known.warn_of_unseen(space, "not learned from")
        names = np.array(labels["topic"].filter(known.in_corpus).to_list(), dtype=str)
        self._topics, answers = np.unique(names, return_inverse=True)
        if len(self._topics) < 2:
            raise TagsenseError("the labels must name at least two topics, with hashtags from these posts")
        self.meaningful_names = np.zeros(len(self._topics), bool)
        self._columns = np.unique(np.append(vectors.indices, 0))
        examples = vectors[:, self._columns]
        self._weights = _fit(examples, answers)
        self._scale = _calibrated_scale(examples, answers)

    def predict(self, tags: Query) -> Prediction:
        tags.warn_of_unseen(self._space, "given no topic")
        parts, has_features = [], []
        for block in map(self._vectors, in_blocks(tags.rows, BLOCK)):
            parts.append(_margins(block[:, self._columns], self._weights))
            has_features.append(np.diff(block.indptr) > 0)
        margins, known = np.concatenate(parts), np.concatenate(has_features) & tags.in_corpus
        probabilities = softmax(self._scale * margins) * known[:, None]
        return Prediction(tuple(self._topics.tolist()), probabilities, margins > 0)


def _fit(vectors: csr_array, answers: np.ndarray) -> np.ndarray:
    """One column a topic; the last row is the bias."""
    from sklearn.svm import LinearSVC

    vectors = csr_array(
        (vectors.data, vectors.indices.astype(np.int32), vectors.indptr.astype(np.int32)), vectors.shape
    )
    svm = LinearSVC(random_state=0, max_iter=10_000).fit(vectors, answers)
    weights = np.vstack([svm.coef_.T, svm.intercept_])
    return np.hstack([-weights, weights]) if weights.shape[1] == 1 else weights


def _margins(vectors: csr_array, weights: np.ndarray) -> np.ndarray:
    return vectors @ weights[:-1] + weights[-1]


def _calibrated_scale(vectors: csr_array, answers: np.ndarray) -> float:
    """From the margins on held-out folds."""
    folds = np.argsort(np.argsort(answers, kind="stable")) % FOLDS
    folds[np.bincount(answers)[answers] < 2] = -1  # a topic's only example is always trained on
    margins = np.zeros((len(answers), answers.max() + 1))
    for fold in np.unique(folds[folds >= 0]):
        held = folds == fold
        margins[held] = _margins(vectors[held], _fit(vectors[~held], answers[~held]))
    tested = folds >= 0
    return inverse_temperature(margins[tested], answers[tested], penalty=1.0)


def _over_maximum(counts: csr_array) -> csr_array:
    if not counts.nnz:
        return counts
    return diags_array(1 / np.maximum(counts.max(axis=1).toarray(), 1)) @ counts
