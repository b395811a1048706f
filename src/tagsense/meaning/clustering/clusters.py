"""Clusters of hashtags: fitted on the most used, which the others then join."""

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.linalg import centred, largest, shrunk_mean, unit
from tagsense.base.progress import warn
from tagsense.embedding.space import Space
from tagsense.graph.graph import Graph
from tagsense.meaning.clustering.kmedoids import kmedoids
from tagsense.meaning.clustering.naming import cluster_names
from tagsense.meaning.clustering.spectral import Spectrum
from tagsense.meaning.measures.measure import Measure
from tagsense.meaning.query import Query

NO_CLUSTER = -1
# Bounds on time and memory, which grow as the square of the hashtags fitted.
MAX_FITTED_VECTORS, MAX_FITTED_MEDOIDS, MAX_CLUSTERS = 1500, 600, 1000
# Guesses. A hashtag with fewer posts is fitted on only where there are too few others.
MIN_POSTS, MIN_FITTED, MIN_FITTED_PER_CLUSTER = 3, 50, 4
LANGUAGE_SHARE = 0.1
LANGUAGE_EXPLAINED = 0.5


def cluster_tags(space: Space, measure: Measure, tags: Query, k: int | None, seed: int) -> pl.DataFrame:
    """cluster, name and label for each of `tags`."""
    tags.warn_of_unseen(space, measure.unseen)
    distinct = tags.distinct()
    posts = distinct.posts(space)
    if (vectors := measure.dense_vectors(distinct)) is not None:
        labels = cluster_vectors(vectors, posts, k, seed)
    else:
        labels = cluster_medoids(measure, distinct.rows, posts, k, seed)
    warn_if_by_language(space.graph, distinct.rows, labels)
    found = pl.DataFrame(
        {"hashtag": distinct.hashtags, "row": distinct.rows, "posts": posts, "cluster": labels}
    )
    found = found.filter(pl.col("cluster") != NO_CLUSTER)
    named = found.join(cluster_names(space.graph, found), "cluster")
    rows = tags.hashtags.to_frame().join(named, "hashtag", how="left", maintain_order="left")
    return rows.select("cluster", "name", "label")


def cluster_vectors(vectors: np.ndarray, posts: np.ndarray, k: int | None, seed: int) -> np.ndarray:
    """Spectral clusters, and then each hashtag to the nearest centroid. One with no vector has no cluster."""
    usable = np.asarray(vectors.any(axis=1))
    fitted = _most_used(posts, usable, MAX_FITTED_VECTORS, k)
    weights = _weights(posts[fitted])
    # What these hashtags share with one another says nothing of how they divide.
    mean = shrunk_mean(vectors[fitted])
    sample = centred(vectors[fitted], mean)
    spectrum = Spectrum(sample @ sample.T, weights, k)
    centroids = unit((np.eye(spectrum.k, dtype=np.float32)[spectrum.labels(seed)].T * weights) @ sample)
    nearest = (vectors @ centroids.T - centroids @ mean).argmax(axis=1)
    return _by_size(np.where(usable, nearest, NO_CLUSTER))


def cluster_medoids(
    measure: Measure, rows: np.ndarray, posts: np.ndarray, k: int | None, seed: int
) -> np.ndarray:
    """k-medoids, as in the paper. A hashtag that the measure has no evidence for has no cluster."""
    usable = (rows >= 0) & measure.knows[rows]
    fitted = _most_used(posts, usable, MAX_FITTED_MEDOIDS, k)
    similarities = measure.across(rows[fitted], rows[fitted]).astype(np.float32)
    medoids = kmedoids(similarities, k or Spectrum(similarities, _weights(posts[fitted]), None).k, seed)
    labels = np.full(len(rows), NO_CLUSTER)
    labels[fitted] = similarities[medoids].argmax(axis=0)
    rest = np.flatnonzero(usable & (labels == NO_CLUSTER))
    if len(rest):
        labels[rest] = measure.across(rows[rest], rows[fitted[medoids]]).argmax(axis=1)
    return _by_size(labels)


def warn_if_by_language(graph: Graph, rows: np.ndarray, labels: np.ndarray) -> None:
    """Say so when knowing a hashtag's cluster tells most of what there is to know about its language."""
    known = (rows >= 0) & (labels >= 0)
    tags = pl.DataFrame({"lang": graph.hashtags["lang"].gather(rows[known]), "cluster": labels[known]})
    tags = tags.filter(pl.len().over("lang") >= LANGUAGE_SHARE * pl.len())
    if tags["lang"].n_unique() < 2:
        return
    share, share_in_cluster = (
        pl.len().over("lang") / pl.len(),
        pl.len().over("lang", "cluster") / pl.len().over("cluster"),
    )
    explained = tags.select(1 - share_in_cluster.log().mean() / share.log().mean()).item()
    if explained >= LANGUAGE_EXPLAINED:
        languages = ", ".join(sorted(tags["lang"].unique()))
        warn(
            f"These clusters follow language ({languages}): they tell {explained:.0%} of which language a "
            "hashtag is in. Analyse each language on its own to group by meaning alone."
        )


def _most_used(posts: np.ndarray, usable: np.ndarray, most: int, k: int | None) -> np.ndarray:
    places = np.flatnonzero(usable)
    if k is not None and not 1 <= k <= MAX_CLUSTERS:
        raise TagsenseError(f"the number of clusters must be from 1 to {MAX_CLUSTERS:,}, not {k}")
    if len(places) < (k or 1):
        raise TagsenseError(
            f"cannot make {k or 'any'} clusters: the measure knows {len(places):,} of these hashtags"
        )
    ranked = places[largest(posts[places].astype(np.int64), len(places))]
    needed = max(MIN_FITTED, MIN_FITTED_PER_CLUSTER * (k or 0))
    least = min(MIN_POSTS, posts[ranked[:needed][-1]])
    return np.sort(ranked[posts[ranked] >= least][: max(most, needed)])


def _weights(posts: np.ndarray) -> np.ndarray:
    return np.log1p(posts.clip(1), dtype=np.float32)


def _by_size(labels: np.ndarray) -> np.ndarray:
    """Renumber from 0, largest first."""
    order = np.argsort(-np.bincount(labels[labels >= 0]), kind="stable")
    return np.where(labels >= 0, np.argsort(order)[labels], NO_CLUSTER)
