"""Named arrays, tables, matrices and strings in a directory."""

from __future__ import annotations

import io
import mmap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from tagsense.base.arrays import byte_slices, offsets_of, ranges, utf8_bytes
from tagsense.base.errors import TagsenseError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NPY_HEADER_LIMIT = 4096


@dataclass(frozen=True)
class Strings:
    """UTF-8 strings end to end, so that any one is read without loading the rest."""

    data: np.ndarray
    offsets: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        return self.data[self.offsets[index] : self.offsets[index + 1]].tobytes().decode()

    def take(self, indices: Iterable[int] | np.ndarray) -> pl.Series:
        at = np.asarray(indices, dtype=np.int64)
        sizes = self.offsets[at + 1] - self.offsets[at]
        joined = pl.Series([self.data[ranges(self.offsets[at], sizes)[1]].tobytes()])
        return byte_slices(joined, offsets_of(sizes)[:-1], sizes)


@dataclass(frozen=True)
class Files:
    """New files go under `root`; `elsewhere` locates those that an earlier writer made.

    `files / "kb"` is a view of the names under that prefix.
    """

    root: Path
    elsewhere: Mapping[str, Path] = field(default_factory=dict)
    remedy: str = "write it again"
    prefix: str = ""
    pinned: dict[Path, mmap.mmap] = field(default_factory=dict, compare=False, repr=False)

    def __truediv__(self, name: str) -> Files:
        return replace(self, prefix=f"{self.prefix}{name}/")

    def __reduce__(self) -> tuple[Any, ...]:
        return Files, (self.root, dict(self.elsewhere), self.remedy, self.prefix)

    def path(self, filename: str) -> Path:
        """Where a file is read from."""
        fresh = self.root / self.prefix / filename
        return fresh if fresh.exists() else self.elsewhere.get(self.prefix + filename, fresh)

    def new_path(self, filename: str) -> Path:
        """Where a file is written."""
        path = self.root / self.prefix / filename
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def has(self, name: str) -> bool:
        paths = (self.path(name + end) for end in ("", ".npy", ".parquet", ".indptr.npy", ".offsets.npy"))
        return any(path in self.pinned or path.exists() for path in paths)

    def pin(self, path: Path) -> None:
        """Map a file now, so that it stays readable after a later writer has removed it."""
        self.pinned[path] = _map(path)

    def array(self, name: str) -> np.ndarray:
        """A read-only memory map."""
        with self._reading(f"{name}.npy") as data:
            header = io.BytesIO(data[:NPY_HEADER_LIMIT])
            np.lib.format.read_magic(header)
            shape, _, dtype = np.lib.format.read_array_header_1_0(header)
            return np.frombuffer(data, dtype, int(np.prod(shape)), header.tell()).reshape(shape)

    def write_array(self, name: str, array: np.ndarray) -> None:
        array = np.ascontiguousarray(array)
        with self.new_path(f"{name}.npy").open("wb") as file:  # `np.save` would hide that the disk is full
            np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
            file.write(array.reshape(-1).view(np.uint8).data)

    def table(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        with self._reading(f"{name}.parquet") as data:
            return pl.read_parquet(data[:], columns=columns)

    def write_table(self, name: str, table: pl.DataFrame, **options: Any) -> None:
        encoded = io.BytesIO()  # so that a full disk is an OSError
        table.write_parquet(encoded, compression_level=1, **options)
        self.new_path(f"{name}.parquet").write_bytes(encoded.getbuffer())

    def matrix(self, name: str) -> csr_array:
        from scipy.sparse import csr_array

        parts = tuple(self.array(f"{name}.{part}") for part in ("data", "indices", "indptr"))
        matrix = csr_array(parts, shape=tuple(self.array(f"{name}.shape")))
        matrix.has_canonical_format = True
        return matrix

    def write_matrix(self, name: str, matrix: csr_array) -> None:
        matrix.sum_duplicates()
        index = np.int32 if max(matrix.nnz, *matrix.shape) < 2**31 else np.int64
        self.write_array(f"{name}.data", matrix.data)
        self.write_array(f"{name}.indices", matrix.indices.astype(index, copy=False))
        self.write_array(f"{name}.indptr", matrix.indptr.astype(index, copy=False))
        self.write_array(f"{name}.shape", np.array(matrix.shape, dtype=np.int64))

    def strings(self, name: str) -> Strings:
        return Strings(self.array(f"{name}.utf8"), self.array(f"{name}.offsets"))

    def write_strings(self, name: str, strings: pl.Series) -> None:
        data, offsets = utf8_bytes(strings.cast(pl.String))
        self.write_array(f"{name}.utf8", data)
        self.write_array(f"{name}.offsets", offsets)

    @contextmanager
    def guard(self, path: Path) -> Iterator[None]:
        """Turn a missing or unparsable file into a message with the remedy."""
        try:
            yield
        except FileNotFoundError as error:
            raise TagsenseError(f"{path} is missing: {self.remedy}") from error
        except (ValueError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise TagsenseError(f"{path} is damaged: {self.remedy}") from error

    @contextmanager
    def _reading(self, filename: str) -> Iterator[mmap.mmap]:
        path = self.path(filename)
        with self.guard(path):
            yield self.pinned[path] if path in self.pinned else _map(path)


def _map(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
