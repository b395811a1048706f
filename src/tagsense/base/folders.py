"""Stored folders, which appear whole or not at all.

A writer fills a new `gen-N` directory and then replaces `manifest.json`, which lists every file. No file
is changed once listed, so a killed writer leaves the old state and open readers are not disturbed.
"""

from __future__ import annotations

import json
import os
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import tagsense
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform

if TYPE_CHECKING:  # `Files` needs Polars, which `tagsense --help` does not wait for
    from tagsense.base.files import Files

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
LOCK = ".lock"
SCRATCH = "scratch"  # until it is removed, it also marks a generation that a writer did not finish
CACHE = "cache"
LIBRARIES = ("numpy", "scipy", "polars", "numba", "wordfreq")
RENAME_WAITS = (0.05, 0.1, 0.2, 0.5, 1, 2, 4)  # seconds; a guess at how long a virus scanner holds a new file
POSTS_PREFIX = "posts/"
WORDS_PREFIX = "post_words/"
# There are some of these for each shard of posts: too many for a reader to hold open.
UNPINNED = (POSTS_PREFIX, WORDS_PREFIX)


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
    from tagsense.base.files import Files

    named, path = path, Path(path).expanduser().resolve()
    if (above := stored_folder_of(path)) and is_managed(path, above):
        raise TagsenseError(f"{named} is part of a folder that tagsense keeps: choose another folder")
    if extend:
        open_folder(path, kind)
    with naming_write_errors(named, path, _hidden(path)), _home(path, kind) as home:
        previous = open_folder(home, kind) if extend else None
        generation = 1 + max(_generations(home), default=0)
        root = home / f"gen-{generation}"
        files = Files(root, previous.files.elsewhere if previous else {})
        draft = Draft(files, root / SCRATCH, dict(previous.about) if previous else {}, previous)
        draft.scratch.mkdir(parents=True)
        try:
            yield draft
            shutil.rmtree(draft.scratch, ignore_errors=True)
            draft.scratch.mkdir(exist_ok=True)
            staged = _stage_manifest(home, kind, generation, draft)
        except BaseException:
            shutil.rmtree(root, ignore_errors=True)
            raise
        _publish(staged, home / MANIFEST)
        _remove_obsolete(home)


@contextmanager
def naming_write_errors(name: str | Path, *drafts: Path) -> Iterator[None]:
    """Report an error under `drafts`, such as a full disk, by the name that the user gave."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.filename is not None and not any(
            Path(str(error.filename)).is_relative_to(at) for at in drafts
        ):
            raise
        raise TagsenseError(f"cannot write {name}: {error.strerror or error}") from error


def rename(source: Path, target: Path) -> None:
    """Windows refuses a rename while another program holds a file, so try for some seconds."""
    for seconds in RENAME_WAITS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(seconds)
    source.replace(target)


def stored_folder_of(path: Path) -> Path | None:
    """The stored folder that a path lies in, if any."""
    return next((folder for folder in path.parents if _is_stored(folder)), None)


def is_managed(path: Path, folder: Path) -> bool:
    """Whether a path in a stored folder is the manifest, the lock or within a generation."""
    top = path.relative_to(folder).parts[0].lower()
    return top in (MANIFEST, LOCK) or (top.removeprefix("gen-").isdecimal() and top.startswith("gen-"))


def stored_about(path: Path) -> dict[str, Any]:
    """A folder's description, even if its files are damaged."""
    return _raw_manifest(path).get("about", {})


def listed_files(path: Path, prefix: str) -> list[Path]:
    """The files under a prefix that a folder's manifest lists and that exist, even if others are damaged."""
    names = (
        name for name in _raw_manifest(path).get("files", {}) if name.partition("/")[2].startswith(prefix)
    )
    return [path / name for name in names if (path / name).is_file()]


def _publish(finished: Path, target: Path) -> None:
    try:
        rename(finished, target)
    except OSError as error:
        raise TagsenseError(
            f"the work is finished and kept, but renaming it failed ({error.strerror}): "
            f"rename {finished} to {target}"
        ) from error


def _hidden(path: Path) -> Path:
    return path.parent / f".{path.name}.partial"


@contextmanager
def _home(path: Path, kind: str) -> Iterator[Path]:
    """The locked directory to write in: `path`, or a hidden neighbour that is renamed when whole."""
    if _is_replaceable(path, kind):
        with _locked(path / LOCK, path):
            yield path
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    hidden, lock = _hidden(path), path.with_name(f".{path.name}.lock")
    with _locked(lock, path):
        if path.exists():  # the writer that this one waited for has made it
            with _home(path, kind) as home:
                yield home
            return
        try:
            _remove_if_unfinished(hidden)  # left by a killed run
            hidden.mkdir(exist_ok=True)
            (hidden / LOCK).touch()
            yield hidden
            _publish(hidden, path)
        finally:
            _remove_if_unfinished(hidden)
            with suppress(OSError):
                lock.unlink()


def _remove_if_unfinished(hidden: Path) -> None:
    if not (hidden / MANIFEST).exists() and not any(hidden.glob(f"gen-*/{MANIFEST}")):
        shutil.rmtree(hidden, ignore_errors=True)


def _is_stored(path: Path) -> bool:
    # The lock file beside a generation marks one even where the manifest is lost.
    return kind_in(path) is not None or ((path / LOCK).exists() and bool(_generations(path)))


def _is_replaceable(path: Path, kind: str) -> bool:
    if not path.exists():
        return False
    if path.is_dir():
        is_empty = not set(path.iterdir()) - {path / LOCK}
        if is_empty or (_is_stored(path) and kind_in(path) in (None, kind)):
            return True
    raise TagsenseError(f"{path} exists and is not a tagsense {kind}: choose another folder")


def kind_in(path: Path) -> str | None:
    """What tagsense stored in a folder, if anything."""
    return _raw_manifest(path).get("tagsense")


def json_object(file: Path) -> dict[str, Any]:
    """The object in a JSON file, or an empty one if the file is missing or damaged."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(file.read_bytes()))
    return {}


def _raw_manifest(path: Path) -> dict[str, Any]:
    return json_object(path / MANIFEST)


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
    sizes = {file.relative_to(home).as_posix(): file.stat().st_size for _, file in sorted(listed.items())}
    manifest = {
        "tagsense": kind,
        "format_version": FORMAT_VERSION,
        "generation": generation,
        "libraries": {"tagsense": tagsense.__version__} | {name: version(name) for name in LIBRARIES},
        "about": draft.about,
        "files": sizes,
        "obsolete": [name for name in _own_files(home) if name not in sizes and (home / name).exists()],
    }
    staged = root / MANIFEST
    staged.write_text(json.dumps(manifest, indent=1), encoding="utf-8")
    for file in (*written.values(), staged):
        with file.open("r+b") as opened:
            os.fsync(opened.fileno())
    return staged


def _own_files(home: Path) -> list[str]:
    """What the manifest says that tagsense wrote. Any other file in the folder may be a user's."""
    manifest = _raw_manifest(home)
    names = [*manifest.get("files", ()), *manifest.get("obsolete", ())]
    return [name for name in names if _is_in_generation(name)]


def _is_in_generation(name: str) -> bool:
    return name.startswith("gen-") and ".." not in PurePosixPath(name.replace("\\", "/")).parts


def _remove_obsolete(home: Path) -> None:
    """Windows keeps a file that a reader has mapped. It stays in `obsolete`, for the next writer."""
    listed = {home / name for name in _raw_manifest(home)["files"]}
    own = {home / name for name in _own_files(home)}
    own_generations = {home / file.relative_to(home).parts[0] for file in own}
    for generation in _generations(home).values():
        is_unfinished = (generation / SCRATCH).is_dir() and generation not in own_generations
        if is_unfinished:
            shutil.rmtree(generation, ignore_errors=True)
        elif generation in own_generations:
            for name in (SCRATCH, CACHE):
                shutil.rmtree(generation / name, ignore_errors=True)
    for file in own - listed:
        with suppress(OSError):
            file.unlink()
    for folder in sorted(
        {above for file in own for above in file.parents if home in above.parents}, reverse=True
    ):
        with suppress(OSError):  # it is not empty
            folder.rmdir()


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
    from tagsense.base.files import Files

    root = path / f"gen-{manifest['generation']}"
    files = Files(root, remedy=remedy)
    located = {}
    for listed, size in manifest["files"].items():
        if not _is_in_generation(listed):
            raise TagsenseError(f"{path / MANIFEST} is damaged: {remedy}")
        file, name = path / listed, listed.partition("/")[2]
        if file.stat().st_size != size:
            raise TagsenseError(f"{file} is damaged (its size has changed): {remedy}")
        located[name] = file
        if size and not name.startswith(UNPINNED):
            files.pin(file)
    # Named by content, lest a reader of a deleted folder fill the cache of a new one in its place.
    cache = root / CACHE / f"{zlib.crc32(json.dumps(manifest).encode()):08x}"
    return Stored(path, replace(files, elsewhere=located), manifest["about"], cache)
