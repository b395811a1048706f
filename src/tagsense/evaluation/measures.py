"""Tables 1 and 2 of Ferragina et al.: each measure's threshold, errors and clusters."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

from tagsense.analysis import Analysis
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import track
from tagsense.evaluation.judgements import Sheets, agreed_pairs, agreed_topics
from tagsense.evaluation.metrics import (
    clustering_ari,
    pair_error,
    stratified_sample,
    triples_in_order,
)
from tagsense.meaning.clustering.clusters import cluster_vectors
from tagsense.meaning.clustering.kmedoids import RESTARTS, kmedoids
from tagsense.meaning.measures.measure import Measure
from tagsense.meaning.measures.registry import FUSED, MEASURES
from tagsense.meaning.query import Query
from tagsense.tables.arguments import TableLike, listed_names, table_of

OFTEN_TOGETHER = 10  # posts, for a related pair to be in D1
TAGS_PER_TOPIC = 40
RUNS = 100  # of k-medoids
LEAST_PAIRS = 10  # so that a fifth of them can fit a threshold


def evaluate_relatedness(
    analysis: Analysis,
    *,
    pairs: Sheets | None = None,
    labels: Sheets | None = None,
    triples: TableLike | None = None,
    measures: Sequence[str] | str = tuple(MEASURES),
    seed: int = 0,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Score each measure on labelled hashtags, as in the paper's Tables 1 and 2.

    Args:
        analysis: The analysis whose measures are scored.
        pairs: Columns a, b and related (or judge_1, ...), or one such table for each judge.
        labels: Columns hashtag and topic, to score clusters against.
        triples: Columns hashtag, near and far.
        measures: Their names. By default, all.
        seed: For the splits, the samples and the clusters.
        encoding: The files' encoding, if it is not UTF-8.

    Returns:
        One row a measure. Errors are percentages. A pair that a measure has no evidence for scores 0.

    Example:
        >>> tagsense.evaluate_relatedness(analysis, pairs="examples/pairs.csv", measures="fused")
    """
    if pairs is None and labels is None and triples is None:
        raise TagsenseError("give `pairs=`, `labels=` or `triples=` to evaluate on")
    parts = []
    if pairs is not None:
        parts.append(_PairErrors(analysis, agreed_pairs(pairs, encoding), seed).row)
    if triples is not None:
        parts.append(_Triples(analysis, table_of(triples, ("hashtag", "near", "far"), encoding=encoding)).row)
    if labels is not None:
        parts.append(_Clusters(analysis, agreed_topics(labels, encoding), seed).row)
    named = {name: analysis.measure(name) for name in listed_names(measures)}
    rows = [
        {"measure": name} | {column: value for part in parts for column, value in part(named[name]).items()}
        for name in track(named, "Evaluating", len(named))
    ]
    return pl.DataFrame(rows).with_columns(pl.col(pl.Float64).round(4))


def _asked(analysis: Analysis, *columns: pl.Series) -> Query:
    asked = Query.of(analysis.space, [tag for column in columns for tag in column])
    asked.warn_of_unseen(analysis.space, f"placed by its own words under {FUSED}, and scores 0 otherwise")
    return asked


def _pair_scores(measure: Measure, both: Query) -> np.ndarray:
    """The first half of the hashtags against the second."""
    return np.nan_to_num(measure.pair_scores(*map(both.take, np.arange(len(both.rows)).reshape(2, -1))))


class _PairErrors:
    def __init__(self, analysis: Analysis, pairs: pl.DataFrame, seed: int) -> None:
        if len(pairs) < LEAST_PAIRS:
            raise TagsenseError(
                f"fitting and testing a threshold takes {LEAST_PAIRS} pairs, not {len(pairs)}"
            )
        if pairs["related"].n_unique() < 2:
            raise TagsenseError("fitting a threshold takes both related and unrelated pairs")
        self.seed = seed
        self.both = _asked(analysis, pairs["a"], pairs["b"])
        self.related = pairs["related"].to_numpy()
        first, second = self.both.rows.reshape(2, -1)
        together = analysis.graph.tag_tag[first, second] * ((first >= 0) & (second >= 0))
        bands = np.select(
            [self.related & (together >= OFTEN_TOGETHER), self.related, together > 0],
            ["D1", "D2", "D3"],
            "D4",
        )
        self.subsets = pairs["subset"].fill_null(pl.Series(bands)).to_list()

    def row(self, measure: Measure) -> dict[str, float]:
        scores = _pair_scores(measure, self.both)
        found = pair_error(scores, self.related, self.subsets, seed=self.seed)
        by_subset = {f"error_{name}": 100 * error for name, error in found.by_subset.items()}
        return {"threshold": found.threshold, "error": 100 * found.error, **by_subset}


class _Triples:
    def __init__(self, analysis: Analysis, triples: pl.DataFrame) -> None:
        if triples.is_empty():
            raise TagsenseError("there are no triples to evaluate on")
        self.both = _asked(analysis, triples["hashtag"], triples["hashtag"], triples["near"], triples["far"])

    def row(self, measure: Measure) -> dict[str, float]:
        near, far = _pair_scores(measure, self.both).reshape(2, -1)
        return {"triples": 100 * triples_in_order(near, far)}


class _Clusters:
    """`ari` is that of `cluster`, over five samples; the others are of single k-medoids runs on the first."""

    def __init__(self, analysis: Analysis, labels: pl.DataFrame, seed: int) -> None:
        if labels["topic"].n_unique() < 2:
            raise TagsenseError("evaluating clusters takes labels of two topics or more")
        self.seed = seed
        self.tags = _asked(analysis, labels["hashtag"])
        self.topics = np.array(labels["topic"].to_list())

    def row(self, measure: Measure) -> dict[str, float]:
        def cluster(rows: np.ndarray, k: int) -> np.ndarray:
            if (vectors := measure.dense_vectors(self.tags.take(rows))) is not None:
                return cluster_vectors(vectors, np.ones(len(rows)), k, self.seed)
            return _medoid_labels(measure.similarities(self.tags.take(rows)), k, self.seed)

        first = np.flatnonzero(
            stratified_sample(self.topics, TAGS_PER_TOPIC, np.random.default_rng(self.seed))
        )
        similarities, k = measure.similarities(self.tags.take(first)), len(set(self.topics))
        runs = [
            adjusted_rand_score(
                self.topics[first], _medoid_labels(similarities, k, self.seed + run, restarts=1)
            )
            for run in range(RUNS)
        ]
        return {
            "ari": clustering_ari(cluster, self.topics, per_topic=TAGS_PER_TOPIC, seed=self.seed),
            "medoids_best": max(runs),
            "medoids_mean": float(np.mean(runs)),
        }


def _medoid_labels(similarities: np.ndarray, k: int, seed: int, restarts: int = RESTARTS) -> np.ndarray:
    return similarities[kmedoids(similarities, k, seed, restarts)].argmax(axis=0)
