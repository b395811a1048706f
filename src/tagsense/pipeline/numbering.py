"""Numbers for strings, which any worker can look up without loading the strings."""

import numpy as np
import polars as pl

from tagsense.base.files import Files
from tagsense.base.hashing import hash_strings
from tagsense.base.hashtable import HashTable


class Numbering:
    def __init__(self, files: Files) -> None:
        self._files = files

    def write(self, strings: pl.Series) -> None:
        HashTable.of_hashes(hash_strings(strings)).write(self._files)
        self._files.write_array("size", np.array([len(strings)]))

    def __len__(self) -> int:
        return int(self._files.array("size")[0])

    def numbers(self, strings: pl.Series) -> np.ndarray:
        """Each string's row in what was written, or -1."""
        return HashTable.read(self._files).get(hash_strings(strings))
