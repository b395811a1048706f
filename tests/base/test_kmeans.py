import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsense.base.errors import TagsenseError
from tagsense.base.kmeans import kmeans
from tagsense.base.linalg import unit


def blobs(sizes, noise=0.05, seed=0):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    points = np.eye(8)[truth] + np.random.default_rng(seed).normal(0, noise, (len(truth), 8))
    return unit(points.astype(np.float32)), truth


@pytest.mark.parametrize("sizes", [(30, 20, 5), (3000, 2000, 500)], ids=["whole", "sampled"])
def test_planted_clusters_are_found_and_numbered_by_size(sizes):
    vectors, truth = blobs(sizes)
    assert kmeans(vectors, 3).labels.tolist() == truth.tolist()


def test_a_centre_is_the_direction_of_its_members_sum():
    clusters = kmeans(np.array([[1, 0], [0, 1]], np.float32), 1)
    assert clusters.centres.tolist() == [pytest.approx([0.5**0.5, 0.5**0.5])]
    assert clusters.similarities.tolist() == pytest.approx([0.5**0.5, 0.5**0.5])


@given(st.integers(1, 6), st.integers(0, 100))
def test_a_seed_repeats_its_clusters_and_each_vector_is_with_its_nearest_centre(k, seed):
    vectors, _ = blobs((10, 10), noise=1, seed=seed)
    clusters = kmeans(vectors, k, seed=seed, restarts=2)
    assert clusters.labels.tolist() == kmeans(vectors, k, seed=seed, restarts=2).labels.tolist()
    assert clusters.similarities == pytest.approx((vectors @ clusters.centres.T).max(axis=1))
    assert len(set(clusters.labels)) == k


@pytest.mark.parametrize("vectors", [np.ones((4, 1)), np.zeros((4, 3))])
def test_vectors_that_are_all_alike_share_one_cluster(vectors):
    assert kmeans(vectors, 3).labels.tolist() == [0, 0, 0, 0]


@pytest.mark.parametrize("k", [0, 3])
def test_an_impossible_number_of_clusters_is_refused(k):
    with pytest.raises(TagsenseError, match=f"cannot make {k} clusters of 2 hashtags"):
        kmeans(np.eye(2), k)
