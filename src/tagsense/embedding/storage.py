"""The space's parts are dataclasses of arrays and sparse matrices, stored as one named array for each."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import fields, is_dataclass
from typing import Any, BinaryIO, TypeVar, get_type_hints

import numpy as np
from scipy.sparse import csr_array

from tagsense.base.files import Files

T = TypeVar("T")
ReadArray = Callable[[str], np.ndarray]


def read_part(kind: type[T], name: str, read: ReadArray) -> T:
    if is_dataclass(kind):
        kinds = get_type_hints(kind)
        build: Callable[..., Any] = kind
        return build(*(read_part(kinds[each.name], f"{name}.{each.name}", read) for each in fields(kind)))
    if kind is csr_array:
        data, indices, indptr = (read(f"{name}.{part}") for part in ("data", "indices", "indptr"))
        shape = len(indptr) - 1, int(read(f"{name}.columns")[0])
        matrix: Any = csr_array((data, indices, indptr), shape)  # type: ignore[call-arg]
        matrix.has_canonical_format = True
        return matrix
    array: Any = read(name)
    return array


class PartWriter(ExitStack):
    """Writing a name again adds rows to it, so that a million hashtags' vectors need not fit in memory."""

    def __init__(self, files: Files) -> None:
        super().__init__()
        self._files = files
        self._open: dict[str, BinaryIO] = {}
        self._rows: dict[str, int] = {}

    def write(self, name: str, part: object) -> None:
        if is_dataclass(part):
            for each in fields(part):
                self.write(f"{name}.{each.name}", getattr(part, each.name))
        elif isinstance(part, csr_array):
            part.sum_duplicates()
            if f"{name}.indptr" not in self._open:
                self.write(f"{name}.columns", np.array(part.shape[1:]))
                self.write(f"{name}.indptr", np.zeros(1, np.int32))
            self.write(
                f"{name}.indptr", (part.indptr[1:] + self._rows.get(f"{name}.data", 0)).astype(np.int32)
            )
            self.write(f"{name}.indices", part.indices.astype(np.int32, copy=False))
            self.write(f"{name}.data", part.data.astype(np.float32, copy=False))
        else:
            self._append(name, np.ascontiguousarray(part))

    def _append(self, name: str, array: np.ndarray) -> None:
        if name not in self._open:
            self._open[name] = self.enter_context(self._files.new_path(f"{name}.npy").open("wb"))
        file, self._rows[name] = self._open[name], self._rows.get(name, 0) + len(array)
        # NumPy pads the header so that the number of rows can grow in place.
        header = np.lib.format.header_data_from_array_1_0(array) | {
            "shape": (self._rows[name], *array.shape[1:])
        }
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, header)
        file.seek(0, 2)
        file.write(array.reshape(-1).view(np.uint8).data)
