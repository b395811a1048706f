"""Clusters of hashtags: how many, which, and what to call them."""

from collections.abc import Callable

import numpy as np
import polars as pl

from tagsense.base.counts import incidence
from tagsense.base.errors import TagsenseError
from tagsense.base.kmeans import kmeans
from tagsense.base.linalg import largest
from tagsense.base.progress import warn
from tagsense.embedding.space import Space
from tagsense.graph.graph import Graph
from tagsense.meaning.clustering.kmedoids import kmedoids
from tagsense.meaning.measures.measure import Measure
from tagsense.meaning.query import Query
from tagsense.text.hashtags import fold

NO_CLUSTER = -1
FITTED_VECTORS = 3000  # centres come from the most-used hashtags; the rest join the nearest
FITTED_MEDOIDS = 600
TAGS_PER_CLUSTER = 10
TRIED_COUNTS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 17, 20, 24, 30)
FEW_PENALTY = 0.7
LANGUAGE_SHARE = 0.1
LANGUAGE_EXPLAINED = 0.5


def cluster_tags(space: Space, measure: Measure, tags: Query, k: int | None, seed: int) -> pl.DataFrame:
    """cluster and name for each of `tags`."""
    tags.warn_of_unseen(space, measure.unseen)
    distinct = tags.distinct()
    posts = distinct.posts(space)
    if (vectors := measure.dense_vectors(distinct)) is not None:
        labels = cluster_vectors(vectors, posts, k, seed)
    else:
        labels = cluster_medoids(measure, distinct.rows, posts, k, seed)
    warn_if_by_language(space.graph, distinct.rows, labels)
    names = name_clusters(space.graph, distinct.hashtags, distinct.rows, posts, labels)
    number = pl.Series(labels).replace(NO_CLUSTER, None)
    found = pl.DataFrame(
        {"hashtag": distinct.hashtags, "cluster": number, "name": pl.Series(names).gather(number)}
    )
    return tags.hashtags.to_frame().join(found, "hashtag", maintain_order="left").drop("hashtag")


def cluster_vectors(vectors: np.ndarray, posts: np.ndarray, k: int | None, seed: int) -> np.ndarray:
    """Spherical k-means. A hashtag with no vector gets `NO_CLUSTER`."""
    usable = np.count_nonzero(vectors, axis=1) > 0
    sample = vectors[_most_used(posts, usable, FITTED_VECTORS, k)]
    if k is None:
        k = _best_count(sample @ sample.T, lambda k: kmeans(sample, k, seed=seed, restarts=3).labels)
    centres = kmeans(sample, k, seed=seed).centres
    return _by_size(np.where(usable, (vectors @ centres.T).argmax(axis=1), NO_CLUSTER))


def cluster_medoids(
    measure: Measure, rows: np.ndarray, posts: np.ndarray, k: int | None, seed: int
) -> np.ndarray:
    """k-medoids. A hashtag that the measure knows nothing of gets `NO_CLUSTER`."""
    usable = (rows >= 0) & measure.knows[rows]
    fitted = _most_used(posts, usable, FITTED_MEDOIDS, k)
    similarities = measure.across(rows[fitted], rows[fitted]).astype(np.float32)
    if k is None:
        k = _best_count(
            similarities, lambda k: similarities[kmedoids(similarities, k, seed, 2)].argmax(axis=0)
        )
    medoids = kmedoids(similarities, k, seed)
    labels = np.full(len(rows), NO_CLUSTER)
    labels[fitted] = similarities[medoids].argmax(axis=0)
    rest = np.flatnonzero(usable & (labels == NO_CLUSTER))
    if len(rest):
        labels[rest] = measure.across(rows[rest], rows[fitted[medoids]]).argmax(axis=1)
    return _by_size(labels)


def silhouette(similarities: np.ndarray, labels: np.ndarray) -> float:
    """Rousseeuw's mean silhouette, with one less the similarity as the distance."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return -1.0
    own = np.arange(len(labels)), labels
    sums = sizes - similarities @ np.eye(len(sizes), dtype=np.float32)[labels]
    within = (sums[own] - (1 - similarities.diagonal())) / np.maximum(sizes[labels] - 1, 1)
    sums[own] = np.inf
    beside = (sums / sizes).min(axis=1)
    return float(
        np.mean((sizes[labels] > 1) * (beside - within) / np.maximum(np.maximum(within, beside), 1e-9))
    )


def name_clusters(
    graph: Graph, hashtags: pl.Series, rows: np.ndarray, posts: np.ndarray, labels: np.ndarray
) -> list[str]:
    """Each cluster's two most telling entities, then its two most-used hashtags."""
    count = labels.max() + 1
    known = (rows >= 0) & (labels >= 0)
    members = incidence(labels[known], rows[known], (count, len(graph.hashtags)))
    # Square roots, so that an entity of many hashtags beats that of one huge hashtag.
    weights = members @ graph.tag_entity.astype(np.float32).sqrt()
    overall, private = weights.sum(axis=0), graph.entities["from_mention"].to_numpy()
    names = []
    for cluster in range(count):
        inside = np.flatnonzero(labels == cluster)
        tags = hashtags.gather(inside[largest(posts[inside], 2)]).to_list()
        span = slice(*weights.indptr[cluster : cluster + 2])
        entities, weight = weights.indices[span], weights.data[span]
        telling = weight * (weight / overall[entities]) * ~private[entities]
        best = [place for place in largest(telling, 6) if telling[place] > 0]
        titles = [
            title for title in graph.entities["title"].gather(entities[best]) if _squeezed(title) not in tags
        ]
        listed = " ".join(f"#{tag}" for tag in tags)
        names.append(f"{', '.join(titles[:2])} ({listed})" if titles else listed)
    return names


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


def _most_used(posts: np.ndarray, usable: np.ndarray, count: int, k: int | None) -> np.ndarray:
    places = np.flatnonzero(usable)
    if k is not None and k < 1:
        raise TagsenseError(f"the number of clusters must be 1 or more, not {k}")
    if len(places) < (k or 1):
        raise TagsenseError(
            f"cannot make {k or 'any'} clusters: the measure knows {len(places):,} of these hashtags"
        )
    return np.sort(places[largest(posts[places], max(count, TAGS_PER_CLUSTER * (k or 0)))])


def _best_count(similarities: np.ndarray, cluster: Callable[[int], np.ndarray]) -> int:
    tried = [k for k in TRIED_COUNTS if k * k <= 2 * len(similarities)]
    # Any cloud has a fair silhouette when cut in two, so very few clusters must be clearly better.
    return max(tried, key=lambda k: silhouette(similarities, cluster(k)) * (1 - FEW_PENALTY / k), default=1)


def _by_size(labels: np.ndarray) -> np.ndarray:
    """Renumber from 0, largest first."""
    order = np.argsort(-np.bincount(labels[labels >= 0]), kind="stable")
    return np.where(labels >= 0, np.argsort(order)[labels], NO_CLUSTER)


def _squeezed(title: str) -> str:
    return "".join(filter(str.isalnum, fold(title)))
