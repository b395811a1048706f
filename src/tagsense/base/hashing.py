"""64-bit hashes that never change, so that they may be stored."""

import numpy as np
import polars as pl

from tagsense.base.arrays import utf8_bytes
from tagsense.base.compiled import lean_kernel

FNV_OFFSET = np.uint64(0xCBF29CE484222325)
FNV_PRIME = np.uint64(0x100000001B3)
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@lean_kernel
def chain(previous: np.uint64, following: np.uint64) -> np.uint64:
    """The hash of a sequence after one more item. Start from 0; order matters."""
    mixed = (previous * FNV_PRIME + following + np.uint64(1)) * GOLDEN
    return mixed ^ (mixed >> np.uint64(32))


@lean_kernel
def _fnv1a(data: np.ndarray, offsets: np.ndarray, hashes: np.ndarray) -> None:
    for i in range(len(hashes)):
        value = FNV_OFFSET
        for at in range(offsets[i], offsets[i + 1]):
            value = (value ^ np.uint64(data[at])) * FNV_PRIME
        hashes[i] = value


def hash_strings(strings: pl.Series) -> np.ndarray:
    """FNV-1a of each string's UTF-8 bytes. A null counts as the empty string."""
    hashes = np.empty(len(strings), np.uint64)
    _fnv1a(*utf8_bytes(strings), hashes)
    return hashes
