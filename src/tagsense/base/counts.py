"""Integer count matrices that add up, whatever batches they were counted in."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.arrays import offsets_of, runs_of

T = TypeVar("T")


def incidence(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int], dtype: type = np.int32
) -> csr_array:
    """A sparse matrix with 1 at each (row, column), however often the pair is given."""
    # One sort of the pairs as integers is three times as fast as SciPy's conversion, which sorts row by row.
    pairs = np.asarray(rows, np.int64) << 32
    pairs |= _index(columns)
    pairs.sort()
    pairs = pairs[np.diff(pairs, prepend=pairs[:1] - 1) != 0]
    indices = pairs.astype(np.int32)
    if len(pairs) and (pairs[0] < 0 or pairs[-1] >> 32 >= shape[0] or indices.max() >= shape[1]):
        raise IndexError(f"a pair lies outside the shape {shape}")
    indptr = offsets_of(np.bincount(pairs >> 32, minlength=shape[0]))
    matrix = csr_array((np.ones(len(pairs), dtype), indices, _index(indptr)), shape=shape)
    matrix.has_canonical_format = True
    return matrix


def together(left: csr_array, right: csr_array) -> csr_array:
    """`left.T @ right`: given a row for each post, the co-occurrence counts of their columns."""
    # Transposing sorts each row in linear time, and sorted rows add up fastest.
    return (right.T.tocsr() @ left).T.tocsr()


def renumbered(matrix: csr_array, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """The same counts with row i at `rows[i]` and column j at `columns[j]`. Both must ascend."""
    lengths = np.zeros(shape[0] + 1, matrix.indptr.dtype)
    lengths[rows + 1] = np.diff(matrix.indptr)
    indptr = np.cumsum(lengths, dtype=lengths.dtype)
    return csr_array((matrix.data, _index(columns)[matrix.indices], indptr), shape=shape)


def at_least(matrix: csr_array, floor: float) -> csr_array:
    """Without the values under `floor`."""
    return masked(matrix, matrix.data >= floor)


def only_columns(matrix: csr_array, wanted: np.ndarray) -> csr_array:
    """The same shape, with values only in the columns where the mask `wanted` is true."""
    return masked(matrix, wanted[matrix.indices])


def masked(matrix: csr_array, mask: np.ndarray) -> csr_array:
    """With only the stored values where `mask` is true."""
    kept = np.flatnonzero(mask)
    indptr = np.searchsorted(kept, matrix.indptr).astype(matrix.indptr.dtype)
    return csr_array((matrix.data[kept], matrix.indices[kept], indptr), shape=matrix.shape)


def with_values(matrix: csr_array, values: np.ndarray) -> csr_array:
    """The same cells, holding other values."""
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def squared(matrix: csr_array) -> csr_array:
    """Each value's square, in float64."""
    return with_values(matrix, np.square(matrix.data, dtype=np.float64))


def row_numbers(matrix: csr_array) -> np.ndarray:
    """The row of each stored value."""
    return runs_of(matrix.indptr)


def column_counts(matrix: csr_array) -> np.ndarray:
    """How many values each column stores."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def first_in_rows(matrix: csr_array, cap: int | None) -> csr_array:
    """An incidence matrix with only the first `cap` columns that each row holds."""
    if cap is None:
        return matrix
    rows = row_numbers(matrix)
    kept = np.arange(matrix.nnz) - matrix.indptr[rows] < cap
    return incidence(rows[kept], matrix.indices[kept], matrix.shape)


def clear_diagonal(matrix: csr_array) -> csr_array:
    """In place."""
    matrix.data[row_numbers(matrix) == matrix.indices] = 0
    matrix.eliminate_zeros()
    return matrix


def distinct_in_rows(matrix: csr_array, of_column: np.ndarray) -> np.ndarray:
    """For each row, its columns' distinct non-zero values in `of_column`, such as a hashtag's authors."""
    values, numbers = np.unique(of_column, return_inverse=True)
    held = incidence(row_numbers(matrix), numbers.take(matrix.indices), (matrix.shape[0], len(values)), bool)
    return np.diff(only_columns(held, values != 0).indptr).astype(np.int64)


def cells(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The value at each pair of a row and a column."""
    return matrix[rows, columns] if len(rows) else np.zeros(0, matrix.dtype)


class Total(Generic[T]):
    """A running sum that adds parts of like size, so that n parts cost n log n and not n squared."""

    def __init__(self, add: Callable[[T, T], T], first: T) -> None:
        self._add = add
        self._parts = [(0, first)]

    def add(self, part: T) -> None:
        level = 0
        while self._parts and self._parts[-1][0] == level:
            part, level = self._add(self._parts.pop()[1], part), level + 1
        self._parts.append((level, part))

    def result(self) -> T:
        total = self._parts.pop()[1]
        while self._parts:
            total = self._add(self._parts.pop()[1], total)
        self._parts = [(0, total)]
        return total


class Tally:
    """A running sum of frames with a column `posts`, by their other columns."""

    ROWS_BEFORE_SUMMING = 2_000_000

    def __init__(self, first: pl.DataFrame) -> None:
        self._keys = [name for name in first.columns if name != "posts"]
        self._parts = [first]

    def add(self, part: pl.DataFrame) -> None:
        summed, *waiting = self._parts = [*self._parts, part.select(self._parts[0].columns)]
        if sum(map(len, waiting)) > max(len(summed), self.ROWS_BEFORE_SUMMING):
            self._parts = [self._sum()]

    def result(self) -> pl.DataFrame:
        return self._sum().sort(self._keys)

    def _sum(self) -> pl.DataFrame:
        return pl.concat(self._parts).group_by(self._keys).agg(pl.col("posts").sum())


def _index(numbers: np.ndarray) -> np.ndarray:
    return np.asarray(numbers, np.int32)
