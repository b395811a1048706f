"""How relatedness, clusters, topics and suggestions are scored, for any method.

A method comes in as scores or as a function of row numbers, so nothing here knows about hashtags.
Every draw is seeded.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import adjusted_rand_score, f1_score


@dataclass(frozen=True)
class PairError:
    """Tables 1 and 2 of Ferragina et al., as means over the splits. Errors are shares, 0 to 1."""

    error: float
    threshold: float
    by_subset: dict[str, float]


@dataclass(frozen=True)
class F1:
    macro: float
    by_topic: dict[str, float]


def best_threshold(scores: ArrayLike, related: ArrayLike) -> float:
    """The tau with the fewest errors when `score >= tau` means related; of equals, the middle one."""
    scores, related = np.asarray(scores, float), np.asarray(related, bool)
    values = np.unique(scores)
    cuts = np.r_[values[0], (values[:-1] + values[1:]) / 2, np.nextafter(values[-1], np.inf)]
    missed = np.searchsorted(np.sort(scores[related]), cuts)
    accepted = (~related).sum() - np.searchsorted(np.sort(scores[~related]), cuts)
    errors = missed + accepted
    best = cuts[errors == errors.min()]
    return float(best[len(best) // 2])


def pair_error(
    scores: ArrayLike,
    related: ArrayLike,
    subsets: ArrayLike,
    *,
    train: float = 0.2,
    splits: int = 20,
    seed: int = 0,
) -> PairError:
    """Fit the threshold on a share of each subset, and count the errors on the rest."""
    scores, related = np.asarray(scores, float), np.asarray(related, bool)
    subsets = np.asarray(subsets)
    random = np.random.default_rng(seed)
    tested, wrong, thresholds = np.zeros(len(scores)), np.zeros(len(scores)), []
    for _ in range(splits):
        fitted = stratified_sample(subsets, train, random)
        thresholds.append(best_threshold(scores[fitted], related[fitted]))
        tested += ~fitted
        wrong += ~fitted & ((scores >= thresholds[-1]) != related)
    by_subset = {
        str(name): float(wrong[subsets == name].sum() / tested[subsets == name].sum())
        for name in np.unique(subsets[tested > 0])
    }
    return PairError(float(wrong.sum() / tested.sum()), float(np.mean(thresholds)), by_subset)


def triples_in_order(near: ArrayLike, far: ArrayLike) -> float:
    """The share of triples whose near tag scores above the far one. A tie is wrong."""
    return float(np.mean(np.asarray(near) > np.asarray(far)))


def stratified_sample(groups: ArrayLike, size: float, random: np.random.Generator) -> np.ndarray:
    """A mask of `size` rows of each group (all of a smaller one), or that share if `size` < 1."""
    groups = np.asarray(groups)
    chosen = np.zeros(len(groups), bool)
    for name in np.unique(groups):
        rows = np.flatnonzero(groups == name)
        count = max(1, round(size * len(rows))) if size < 1 else int(size)
        chosen[random.permutation(rows)[:count]] = True
    return chosen


def clustering_ari(
    cluster: Callable[[np.ndarray, int], ArrayLike],
    topics: ArrayLike,
    *,
    per_topic: int = 40,
    samples: int = 5,
    seed: int = 0,
) -> float:
    """Mean ARI of `cluster(rows, k)` over balanced samples, with as many clusters as topics."""
    topics, random = np.asarray(topics), np.random.default_rng(seed)
    k = len(np.unique(topics))
    drawn = [np.flatnonzero(stratified_sample(topics, per_topic, random)) for _ in range(samples)]
    return float(np.mean([adjusted_rand_score(topics[rows], cluster(rows, k)) for rows in drawn]))


def f1(truth: ArrayLike, found: ArrayLike) -> F1:
    """F1 of each true topic, and their mean. An answer outside those topics is just a miss."""
    topics = np.unique(truth)
    scores = f1_score(truth, found, labels=topics, average=None)
    return F1(float(scores.mean()), dict(zip(map(str, topics), scores.tolist(), strict=True)))


def classification_f1(
    classify: Callable[[np.ndarray, np.ndarray], ArrayLike],
    topics: ArrayLike,
    *,
    train: float = 10,
    samples: int = 5,
    seed: int = 0,
) -> F1:
    """Mean F1 of `classify(training rows, test rows)`, given `train` rows a topic, or that share."""
    topics, random = np.asarray(topics), np.random.default_rng(seed)
    runs = []
    for _ in range(samples):
        known = stratified_sample(topics, train, random)
        runs.append(f1(topics[~known], classify(np.flatnonzero(known), np.flatnonzero(~known))))
    by_topic = {topic: float(np.mean([run.by_topic[topic] for run in runs])) for topic in runs[0].by_topic}
    return F1(float(np.mean([run.macro for run in runs])), by_topic)


def recall_at(k: int, truths: Iterable[Collection[str]], ranked: Iterable[Sequence[str]]) -> float:
    """The mean share of a post's own tags that are among the first `k` proposed for it."""
    posts = zip(truths, ranked, strict=True)
    return float(np.mean([len(set(own) & set(top[:k])) / len(own) for own, top in posts]))
