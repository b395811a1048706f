"""The classifier of Ferragina et al., section 5, with its lexical baseline and the mixed model."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, hstack

from tagsense.base.errors import TagsenseError
from tagsense.base.linalg import softmax
from tagsense.graph.graph import Graph
from tagsense.meaning.measures.cosines import in_blocks
from tagsense.meaning.topics.logit import fit_choice

FEATURES = ("fused", "categories", "words", "mixed")
DEPTH = 3
BLOCK = 4096
FOLDS = 5


def category_vectors(graph: Graph, rows: np.ndarray, depth: int = DEPTH) -> csr_array:
    """CV_h: how many of a hashtag's entities reach each category within `depth` levels, over the maximum."""
    kb = graph.kb
    if not kb.page_categories.nnz:
        raise TagsenseError(
            "this analysis's knowledge has no categories: get a Wikipedia with tagsense kb install simple, "
            "then run tagsense refit DIR --kb simple (or use --features fused)"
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
    if features not in FEATURES:
        raise TagsenseError(f"there are no features {features!r}: use one of {', '.join(FEATURES)}")
    blocks = [category_vectors(graph, rows, depth)] if features != "words" else []
    blocks += [word_vectors(graph, rows)] if features != "categories" else []
    return hstack(blocks, format="csr")


class LinearSvm:
    """One against the rest. Confidence is a softmax of the margins, scaled on held-out folds."""

    def __init__(
        self, vectors: csr_array, labels: Sequence[str] | np.ndarray, *, calibrate: bool = True
    ) -> None:
        self.topics, chosen = np.unique(np.array(labels, dtype=str), return_inverse=True)
        if len(self.topics) < 2:
            raise TagsenseError("the labels must name at least two topics, with hashtags from these posts")
        self._columns = np.unique(np.append(vectors.indices, 0))
        vectors = vectors[:, self._columns]
        self._weights = _fit(vectors, chosen)
        self._sharpness = _sharpness(vectors, chosen) if calibrate else 1.0

    def classify(self, vectors: csr_array, *, multi_label: bool = False) -> pl.DataFrame:
        margins = _margins(vectors[:, self._columns], self._weights)
        confidence = softmax(self._sharpness * margins).max(axis=1).round(4)
        frame = pl.DataFrame({"topic": self.topics[margins.argmax(axis=1)], "confidence": confidence})
        if not multi_label:
            return frame
        ranked, fitting = self.topics[np.argsort(-margins, axis=1)], np.maximum((margins > 0).sum(axis=1), 1)
        lists = [topics[:count].tolist() for topics, count in zip(ranked, fitting, strict=True)]
        return frame.with_columns(topics=pl.Series(lists, dtype=pl.List(pl.String)))


def classify_rows(
    graph: Graph,
    known: np.ndarray,
    labels: Sequence[str],
    rows: np.ndarray,
    features: str,
    depth: int,
    multi_label: bool,
) -> pl.DataFrame:
    """Adds `evidence`: whether the hashtag has any feature at all."""
    svm = LinearSvm(feature_vectors(graph, known, features, depth), labels)
    blocks = (feature_vectors(graph, block, features, depth) for block in in_blocks(rows, BLOCK))
    return pl.concat(
        svm.classify(block, multi_label=multi_label).with_columns(evidence=np.diff(block.indptr) > 0)
        for block in blocks
    )


def _fit(vectors: csr_array, chosen: np.ndarray) -> np.ndarray:
    """One column a topic; the last row is the bias."""
    from sklearn.svm import LinearSVC

    vectors = csr_array(
        (vectors.data, vectors.indices.astype(np.int32), vectors.indptr.astype(np.int32)), vectors.shape
    )
    svm = LinearSVC(random_state=0, max_iter=10_000).fit(vectors, chosen)
    weights = np.vstack([svm.coef_.T, svm.intercept_])
    return np.hstack([-weights, weights]) if weights.shape[1] == 1 else weights


def _margins(vectors: csr_array, weights: np.ndarray) -> np.ndarray:
    return vectors @ weights[:-1] + weights[-1]


def _sharpness(vectors: csr_array, chosen: np.ndarray) -> float:
    folds = np.argsort(np.argsort(chosen, kind="stable")) % FOLDS
    folds[np.bincount(chosen)[chosen] < 2] = -1  # a topic's only example is always trained on
    margins = np.zeros((len(chosen), chosen.max() + 1))
    for fold in np.unique(folds[folds >= 0]):
        held = folds == fold
        margins[held] = _margins(vectors[held], _fit(vectors[~held], chosen[~held]))
    tested = folds >= 0
    return max(
        0.0, float(fit_choice(margins[tested, :, None], chosen[tested], prior=np.ones(1), stiffness=1.0)[0])
    )


def _over_maximum(counts: csr_array) -> csr_array:
    if not counts.nnz:
        return counts
    return diags_array(1 / np.maximum(counts.max(axis=1).toarray(), 1)) @ counts
