import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsense.base.linalg import unit
from tagsense.views.map.discs import arrange, radii
from tagsense.views.map.tsne import gradient, nearest, project


def test_groups_stay_together_and_discs_apart():
    random = np.random.default_rng(1)
    groups = np.arange(150) % 5
    vectors = unit(random.normal(size=(5, 40))[groups] + 0.6 * random.normal(size=(150, 40))).astype(
        np.float32
    )
    posts = 1 + 500 // np.arange(1, 151)
    radius, plane = radii(posts, posts), project(vectors)
    points = arrange(plane, radius)
    distances = np.abs(points[:, None] - points) + np.diag(np.full(150, np.inf))
    assert (groups[distances.argmin(axis=1)] == groups).mean() > 0.95
    assert (distances > 0.95 * (radius[:, None] + radius)).all()
    assert (plane == project(vectors)).all()


def test_the_gradient_is_that_of_the_paper():
    points = np.array([0, 1, 2j, -3 + 1j], np.complex64)
    neighbours, affinities = np.array([[1], [0], [0], [2]]), np.full((4, 1), 1 / 8, np.float32)
    p = np.array([[0, 2, 1, 0], [2, 0, 0, 0], [1, 0, 0, 1], [0, 0, 1, 0]]) / 8
    gaps = points[:, None] - points
    student = 1 / (1 + np.abs(gaps) ** 2) - np.eye(4)
    expected = ((p - student / student.sum()) * student * gaps).sum(axis=1)
    assert gradient(points, neighbours, affinities, 1.0) == pytest.approx(expected, abs=1e-6)


def test_nearest_comes_best_first():
    rows, products = nearest(np.array([[1.0, 0.0]]), np.array([[0.2, 0], [0.9, 0], [0, 1], [0.5, 0]]), 3)
    assert (rows.tolist(), products[0].tolist()) == ([[1, 3, 0]], pytest.approx([0.9, 0.5, 0.2]))


@settings(max_examples=25)
@given(st.lists(st.sampled_from([(0, 0), (1, 0), (0, 1)]), min_size=1, max_size=12))
def test_equal_and_empty_vectors_get_places_of_their_own(vectors):
    posts = np.ones(len(vectors))
    points = arrange(project(np.array(vectors, np.float32)), radii(posts, posts))
    assert np.isfinite(points).all()
    assert len(np.unique(points.round())) == len(vectors)
