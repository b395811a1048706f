"""An open-addressing table from 64-bit hashes to row numbers, which works straight from a memory map."""

from typing import NamedTuple, Self

import numpy as np

from tagsense.base.arrays import frozen
from tagsense.base.compiled import lean_kernel
from tagsense.base.files import Files

MISSING = -1
SLOTS_PER_KEY = 2.2  # a miss, which is the usual case, then reads two slots

# A key is a hash with two flags in its lowest bits, so that 0 can mark an empty slot.
TAKEN = np.uint64(1)
IS_PREFIX = np.uint64(2)
FLAGS = TAKEN | IS_PREFIX
_HALF = np.uint64(32)


class HashTable(NamedTuple):
    keys: np.ndarray
    values: np.ndarray

    @classmethod
    def of_hashes(cls, hashes: np.ndarray, prefixes: np.ndarray | None = None) -> Self:
        """Each hash but 0 maps to its first row. `prefixes` get no row, only the flag IS_PREFIX."""
        prefixes = np.empty(0, np.uint64) if prefixes is None else prefixes
        size = int(SLOTS_PER_KEY * (len(hashes) + len(prefixes))) + 1
        keys, values = np.zeros(size, np.uint64), np.full(size, MISSING, np.int32)
        _fill(frozen(keys), keys, values, frozen(hashes), frozen(prefixes))
        return cls(frozen(keys), frozen(values))

    @classmethod
    def read(cls, files: Files) -> Self:
        return cls(files.array("keys"), files.array("values"))

    def write(self, files: Files) -> None:
        files.write_array("keys", self.keys)
        files.write_array("values", self.values)

    def get(self, hashes: np.ndarray) -> np.ndarray:
        """The value of each hash, or MISSING."""
        found = np.empty(len(hashes), np.int32)
        _get(frozen(self.keys), frozen(self.values), frozen(hashes), found)
        return found


@lean_kernel
def find_slot(keys: np.ndarray, key: np.uint64) -> np.int64:
    """Where the key is, or the empty slot where it would go."""
    slot = np.int64(((key >> _HALF) * np.uint64(len(keys))) >> _HALF)
    while keys[slot] and keys[slot] | FLAGS != key | FLAGS:
        slot = np.int64(slot + 1 if slot + 1 < len(keys) else 0)
    return slot


@lean_kernel
def _fill(
    view: np.ndarray, keys: np.ndarray, values: np.ndarray, hashes: np.ndarray, prefixes: np.ndarray
) -> None:
    for row in range(len(hashes)):
        slot = find_slot(view, hashes[row])
        if hashes[row] and not keys[slot]:
            keys[slot] = hashes[row] & ~FLAGS | TAKEN
            values[slot] = row
    for row in range(len(prefixes)):
        keys[find_slot(view, prefixes[row])] = prefixes[row] | FLAGS


@lean_kernel
def _get(keys: np.ndarray, values: np.ndarray, hashes: np.ndarray, found: np.ndarray) -> None:
    for row in range(len(hashes)):
        found[row] = values[find_slot(keys, hashes[row])]
