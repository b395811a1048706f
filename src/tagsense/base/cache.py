"""Arrays that are computed once and then mapped from disk."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

Arrays = dict[str, np.ndarray]


def cache_folder() -> Path:
    return Path(os.environ.get("TAGSENSE_CACHE") or user_cache_path("tagsense", appauthor=False))


@cache
def source_hash(package: str = "") -> str:
    """Of the code and weights of tagsense, or of one of its packages."""
    root, checksum = Path(__file__).parents[1] / package, 0
    for file in sorted(file for ending in ("py", "json") for file in root.rglob(f"*.{ending}")):
        checksum = zlib.crc32(file.read_bytes(), checksum)
    return f"{checksum:08x}"


def cached_arrays(name: str, compute: Callable[[], Arrays], folder: Path | None = None) -> Arrays:
    """Read-only arrays. `name` must change with the data that they depend on; the code is seen to here.

    The user's cache holds only what `text` computes. A cache that is damaged or cannot be written only
    costs time.
    """
    home = folder / name / source_hash() if folder else cache_folder() / name / source_hash("text")
    with suppress(OSError, ValueError, EOFError):
        names = (home / "index.txt").read_text(encoding="utf-8").splitlines()
        if names:
            return {key: np.asarray(np.load(home / f"{key}.npy", mmap_mode="r")) for key in names}
    arrays = compute()
    with suppress(OSError):
        _save(arrays, home)
    for array in arrays.values():
        array.flags.writeable = False  # as when mapped, so that Numba compiles one signature
    return arrays


def _save(arrays: Arrays, home: Path) -> None:
    home.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="draft-", dir=home.parent) as temporary:
        draft = Path(temporary) / "draft"
        draft.mkdir()
        for key, array in arrays.items():
            np.save(draft / f"{key}.npy", array, allow_pickle=False)
        (draft / "index.txt").write_text("\n".join(arrays), encoding="utf-8")
        for older in home.parent.glob("?" * len(home.name)):  # of other code, or damaged
            shutil.rmtree(older, ignore_errors=True)
        draft.rename(home)
