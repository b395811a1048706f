"""Linear algebra for the vectors. Everything is float32 and seeded."""

import numpy as np
from scipy.sparse import csr_array

_TINY = 1e-6
_BLOCK_ROWS = 2048
PRIOR_ROWS = 30  # a guess: the mean is shrunk as if there were this many more rows of zeros


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of length 1. A row of zeros, which stands for no evidence, stays so."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return vectors * ((lengths > _TINY) / np.maximum(lengths, _TINY))


def shrunk_mean(vectors: np.ndarray) -> np.ndarray:
    """The mean direction, shrunk so that a handful of rows are not centred away from one another."""
    return unit(vectors).sum(axis=0) / (int(vectors.any(axis=1).sum()) + PRIOR_ROWS)


def centred(vectors: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Mean-centred unit vectors. A row of zeros stays so."""
    return unit(unit(vectors) - mean * vectors.any(axis=1, keepdims=True))


def weighted_concat(blocks: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """Unit rows whose cosine is the weighted mean of the blocks' cosines."""
    scales = np.sqrt(weights).astype(np.float32)
    return unit(np.hstack([unit(block) * scale for block, scale in zip(blocks, scales, strict=True)]))


def dots_with(vectors: np.ndarray, table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each vector's dot product with its row of `table`, in blocks that stay in the processor's cache."""
    blocks = [slice(start, start + _BLOCK_ROWS) for start in range(0, len(rows) or 1, _BLOCK_ROWS)]
    return np.concatenate([np.einsum("ij,ij->i", vectors[each], table[rows[each]]) for each in blocks])


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def principal_axes(vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `count` directions (columns) along which the rows are longest, and the mean square along each."""
    variances, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64) / len(vectors))
    return axes[:, ::-1][:, :count].astype(np.float32), variances[::-1][:count].clip(0).astype(np.float32)


def latent_axes(matrix: csr_array, count: int, rounds: int = 2) -> np.ndarray:
    """The leading right singular vectors (columns), by randomised subspace iteration."""
    rows = np.random.default_rng(0).standard_normal((matrix.shape[0], count + 16), np.float32)
    for _ in range(rounds):
        rows = _orthonormal(matrix @ (matrix.T @ rows))
    columns = matrix.T @ rows
    return unit((columns @ principal_axes(columns, count)[0]).T).T


def _orthonormal(vectors: np.ndarray) -> np.ndarray:
    """A basis of the columns' span, from their Gram matrix: for tall matrices far quicker than QR."""
    precise = vectors.astype(np.float64)
    squares, axes = np.linalg.eigh(precise.T @ precise)
    spanned = squares > squares[-1] * _TINY**2
    return (precise @ (axes[:, spanned] / np.sqrt(squares[spanned]))).astype(np.float32)


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The indices of the `count` largest values, largest first; of equals, the earliest."""
    if not 0 < count < len(values):
        return np.argsort(-values, kind="stable")[:count]
    places = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return places[np.argsort(-values[places], kind="stable")[:count]]
