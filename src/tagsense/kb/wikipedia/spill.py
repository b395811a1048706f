"""What the passes of a build leave on disk for one another."""

import uuid
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.files import Files


@dataclass(frozen=True)
class Spill:
    """Frames, one for each piece of the dump. `files` holds the lookup tables that every worker maps."""

    root: Path

    @property
    def files(self) -> Files:
        return Files(self.root)

    def write(self, name: str, piece: int, frame: pl.DataFrame) -> None:
        if not self.root.is_dir():
            raise TagsenseError(f"a worker cannot reach {self.root}: write to storage that all of them share")
        # Renamed when whole, since a cluster may run a task twice, or lose it midway.
        partial = self.root / f"{uuid.uuid4().hex}.partial"
        with partial.open("wb") as file:  # the rest is mostly hashes, which do not compress
            frame.write_ipc(file, compression="lz4" if name == "prose" else "uncompressed")
        partial.replace(self._path(name, piece))

    def read(self, name: str, piece: int) -> pl.DataFrame:
        return pl.read_ipc(self._path(name, piece).read_bytes())

    def scan(self, name: str, pieces: int) -> pl.LazyFrame:
        return pl.scan_ipc([self._path(name, piece) for piece in range(pieces)], glob=False)

    def discard(self, name: str, pieces: int) -> None:
        for piece in range(pieces):
            self._path(name, piece).unlink()

    def _path(self, name: str, piece: int) -> Path:
        return self.root / f"{name}-{piece}.arrow"
