"""The shared array helpers, against plain Python."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsense.base import linalg
from tagsense.base.arrays import distinct
from tagsense.base.counts import distinct_in_rows, incidence

PAIRS = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6)))


def matrix_of(pairs):
    return incidence(*np.array(pairs, np.int64).reshape(-1, 2).T, (5, 7))


@given(PAIRS)
def test_incidence_holds_each_pair_once_and_in_order(pairs):
    found = matrix_of(pairs).tocoo()
    assert list(zip(found.row, found.col, found.data, strict=True)) == [(*it, 1) for it in sorted(set(pairs))]


@pytest.mark.parametrize("pair", [(5, 0), (0, 7), (-1, 0), (0, -1)])
def test_incidence_refuses_a_pair_outside_its_shape(pair):
    with pytest.raises(IndexError):
        matrix_of([(1, 1), pair])


@given(PAIRS, st.lists(st.sampled_from([0, 1, 2**63 + 5]), min_size=7, max_size=7))
def test_distinct_in_rows_leaves_out_zeros(pairs, authors):
    expected = [len({authors[post] for tag, post in pairs if tag == row} - {0}) for row in range(5)]
    assert distinct_in_rows(matrix_of(pairs), np.array(authors, np.uint64)).tolist() == expected


@given(st.lists(st.integers(0, 20)))
def test_distinct_leads_back_to_every_number(listed):
    numbers = np.array(listed, np.int32)
    examples, places = distinct(numbers)
    assert sorted(numbers[examples]) == sorted(set(listed))
    assert numbers[examples][places].tolist() == listed


def test_dots_with_crosses_blocks(monkeypatch):
    monkeypatch.setattr(linalg, "_BLOCK_ROWS", 2)
    vectors, table = np.array([[1, 2], [3, 4], [5, 6]]), np.array([[1, 0], [1, 1]])
    assert linalg.dots_with(vectors, table, np.array([1, 0, 1])).tolist() == [3, 3, 11]
