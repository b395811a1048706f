"""Stored folders, which appear whole or not at all.

A writer fills a new `gen-N` directory and then replaces `manifest.json`, which lists every file. No file
is changed once listed, so a killed writer leaves the old state and open readers are not disturbed.
"""

import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from tagsense.base.errors import TagsenseError
from tagsense.base.files import Files
from tagsense.base.progress import inform

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
LOCK = ".lock"
LIBRARIES = ("tagsense", "numpy", "scipy", "polars", "numba", "wordfreq", "wordllama")
# Every later generation inherits these, so readers need not hold them open.
LASTING_PREFIX = "posts/"


@dataclass(frozen=True)
class Stored:
    path: Path
    files: Files
    about: dict[str, Any]
    cache: Path
    """A directory for what is computed on first use. It goes when the generation does."""


@dataclass
class Draft:
    files: Files
    scratch: Path
    about: dict[str, Any]
    previous: Stored | None
    """The state being extended, whose files `files` inherits."""


def open_folder(path: str | Path, kind: str, remedy: str = "build it again") -> Stored:
    """`remedy` finishes the sentence "FILE is missing: ..."."""
    path = Path(path).expanduser().absolute()
    while True:
        manifest = _read_manifest(path, kind, remedy)
        try:
            return _open_listed(path, manifest, remedy)
        except FileNotFoundError as error:
            if _read_manifest(path, kind, remedy) == manifest:  # else a writer finished meanwhile
                raise TagsenseError(f"{error.filename} is missing: {remedy}") from error


@contextmanager
def write_folder(path: str | Path, kind: str, *, extend: bool = False) -> Iterator[Draft]:
    """Write a new folder, replace one of the same kind or, with `extend`, change some of its files."""
    path = Path(path).expanduser().resolve()
    if extend:
        open_folder(path, kind)
    with _home(path, kind) as home:
        previous = open_folder(home, kind) if extend else None
        generation = 1 + max(_generations(home), default=0)
        root = home / f"gen-{generation}"
        files = Files(root, previous.files.elsewhere if previous else {})
        draft = Draft(files, root / "scratch", dict(previous.about) if previous else {}, previous)
        draft.scratch.mkdir(parents=True)
        try:
            yield draft
            shutil.rmtree(draft.scratch, ignore_errors=True)
            staged = _stage_manifest(home, kind, generation, draft)
        except BaseException:
            shutil.rmtree(root, ignore_errors=True)
            raise
        staged.replace(home / MANIFEST)
        _remove_unlisted(home)


@contextmanager
def _home(path: Path, kind: str) -> Iterator[Path]:
    """The locked directory to write in: `path`, or a hidden neighbour that is renamed when whole."""
    if _is_replaceable(path, kind):
        with _locked(path / LOCK, path):
            yield path
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    hidden = path.with_name(f".{path.name}.partial")
    lock = path.with_name(f".{path.name}.lock")
    with _locked(lock, path):
        if path.exists():  # the writer that this one waited for has made it
            with _home(path, kind) as home:
                yield home
            return
        try:
            shutil.rmtree(hidden, ignore_errors=True)  # left by a killed run
            hidden.mkdir()
            (hidden / LOCK).touch()
            yield hidden
            hidden.rename(path)
        finally:
            shutil.rmtree(hidden, ignore_errors=True)
            with suppress(OSError):
                lock.unlink()


def _is_replaceable(path: Path, kind: str) -> bool:
    if not path.exists():
        return False
    if path.is_dir():
        # The lock file beside a generation is tagsense's mark, even where the manifest is lost.
        marked = (path / LOCK).exists() and _generations(path)
        if (
            not set(path.iterdir()) - {path / LOCK}
            or (marked and kind_in(path) is None)
            or kind_in(path) == kind
        ):
            return True
    raise TagsenseError(f"{path} exists and is not a tagsense {kind}: choose another folder")


def kind_in(path: Path) -> str | None:
    """What tagsense stored in a folder, if anything."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return json.loads((path / MANIFEST).read_bytes())["tagsense"]
    return None


def _generations(home: Path) -> dict[int, Path]:
    numbered = ((entry.name.removeprefix("gen-"), entry) for entry in home.glob("gen-*"))
    return {int(number): entry for number, entry in numbered if number.isdecimal()}


@contextmanager
def _locked(lock_file: Path, folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        inform(f"Waiting for another tagsense that is writing {folder}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _stage_manifest(home: Path, kind: str, generation: int, draft: Draft) -> Path:
    from importlib.metadata import version  # slow to import, and only writers need it

    root = draft.files.root
    written = {file.relative_to(root).as_posix(): file for file in root.rglob("*") if file.is_file()}
    listed = {**draft.files.elsewhere, **written}
    manifest = {
        "tagsense": kind,
        "format_version": FORMAT_VERSION,
        "generation": generation,
        "libraries": {name: version(name) for name in LIBRARIES},
        "about": draft.about,
        "files": {
            file.relative_to(home).as_posix(): file.stat().st_size for _, file in sorted(listed.items())
        },
    }
    staged = root / MANIFEST
    staged.write_text(json.dumps(manifest, indent=1), encoding="utf-8")
    for file in (*written.values(), staged):
        with file.open("r+b") as opened:
            os.fsync(opened.fileno())
    return staged


def _remove_unlisted(home: Path) -> None:
    """Windows keeps a file that a reader has mapped; the next writer removes it."""
    listed = {home / name for name in json.loads((home / MANIFEST).read_bytes())["files"]}
    for generation in _generations(home).values():
        for entry in [*sorted(generation.rglob("*"), reverse=True), generation]:
            if entry not in listed:
                with suppress(OSError):
                    entry.rmdir() if entry.is_dir() else entry.unlink()


def _read_manifest(path: Path, kind: str, remedy: str) -> dict[str, Any]:
    file = path / MANIFEST
    if not path.exists():
        raise TagsenseError(f"there is no {kind} at {path}: the folder does not exist")
    if not file.is_file():
        if _generations(path):
            raise TagsenseError(f"{file} is missing: {remedy}")
        raise TagsenseError(f"{path} is not a tagsense {kind}: it has no {MANIFEST}")
    try:
        manifest = json.loads(file.read_bytes())
        if manifest.get("tagsense") != kind:
            found = f"a tagsense {manifest['tagsense']}, " if "tagsense" in manifest else ""
            raise TagsenseError(f"{path} is {found}not a tagsense {kind}")
        if manifest["format_version"] > FORMAT_VERSION:
            raise TagsenseError(
                f"{path} was written by a newer tagsense (format {manifest['format_version']}, "
                f"this one reads {FORMAT_VERSION}): upgrade tagsense"
            )
        return {
            "generation": int(manifest["generation"]),
            "about": dict(manifest["about"]),
            "files": dict(manifest["files"]),
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise TagsenseError(f"{file} is damaged: {remedy}") from error


def _open_listed(path: Path, manifest: dict[str, Any], remedy: str) -> Stored:
    root = path / f"gen-{manifest['generation']}"
    files = Files(root, remedy=remedy)
    located = {}
    for listed, size in manifest["files"].items():
        if ".." in PurePosixPath(listed).parts or not listed.startswith("gen-"):
            raise TagsenseError(f"{path / MANIFEST} is damaged: {remedy}")
        file, name = path / listed, listed.partition("/")[2]
        if file.stat().st_size != size:
            raise TagsenseError(f"{file} is damaged (its size has changed): {remedy}")
        located[name] = file
        if size and not name.startswith(LASTING_PREFIX):
            files.pin(file)
    # Named by content, lest a reader of a deleted folder fill the cache of a new one in its place.
    cache = root / "cache" / f"{zlib.crc32(json.dumps(manifest).encode()):08x}"
    return Stored(path, replace(files, elsewhere=located), manifest["about"], cache)
