"""The one way to write a file that a user named: whole or not at all, and never over what must be kept."""

import hashlib
import json
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from tagsense.base.errors import TagsenseError
from tagsense.base.folders import is_managed, json_object, naming_write_errors, rename, stored_folder_of

Protected = Path | Callable[[Path], bool]
"""A file that was read, or a test of whether a path is one."""

DRAFTS = ".tagsense-*.part"
WRITTEN = ".written.json"
"""In a stored folder: the SHA-256 of each file that tagsense wrote there at a user's request."""

_inputs: ContextVar[list[Protected] | None] = ContextVar("inputs", default=None)


@contextmanager
def protecting(*inputs: Protected) -> Iterator[None]:
    """Within this block, `whole_file` refuses to replace these files, or any passed to `protect`.

    A block within another adds to it: a command writes its result after the library call has returned.
    """
    known = _inputs.get()
    known = [] if known is None else known
    known.extend(inputs)
    token = _inputs.set(known)
    try:
        yield
    finally:
        _inputs.reset(token)


def protect(source: Protected) -> None:
    """Add an input to the enclosing `protecting` block, if there is one. Readers call this."""
    if (inputs := _inputs.get()) is not None:
        inputs.append(source.absolute() if isinstance(source, Path) else source)


def check_output(path: str | Path, *, update: bool = False) -> None:
    """Raise what `whole_file` would, so that a long job can be refused before it starts."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise TagsenseError(f"cannot write {path}: it is a folder")
    target = path.resolve()
    folder = stored_folder_of(target)
    if folder and is_managed(target, folder):
        raise TagsenseError(f"{path} is part of a folder that tagsense keeps: write to another file")
    if update or not target.is_file():
        return
    if any(_is_input(target, source) for source in _inputs.get() or []):
        raise TagsenseError(f"{path} is an input of this run or of the analysis: write to another file")
    if folder and not _was_written_here(target, folder):
        raise TagsenseError(
            f"{path} was put in this folder or changed by someone else: write to another file, or delete it"
        )


@contextmanager
def whole_file(path: str | Path, *, update: bool = False) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only once it is complete.

    `update` is for a caller that has read the file and keeps all that it holds, as for a glossary.
    """
    path = Path(path).expanduser()
    check_output(path, update=update)
    is_stream = path.parent.as_posix() in ("/dev", "/dev/fd") or (path.exists() and not path.is_file())
    if is_stream or path.parent.match(DRAFTS):  # neither can be, or needs to be, replaced
        yield path
        return
    target = path.resolve()
    with naming_write_errors(path, target.parent), _draft_folder(target.parent) as drafts:
        draft = drafts / target.name
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        check_output(path, update=update)  # inputs that are read lazily are known only now
        rename(draft, target)
        if not update and (folder := stored_folder_of(target)):
            written = json_object(folder / WRITTEN) | {target.relative_to(folder).as_posix(): sha256(target)}
            (drafts / WRITTEN).write_text(json.dumps(written), encoding="utf-8")
            rename(drafts / WRITTEN, folder / WRITTEN)


def sha256(path: Path, size: int | None = None) -> str:
    """Of a file, or of its first `size` bytes."""
    digest, left = hashlib.sha256(), path.stat().st_size if size is None else size
    with path.open("rb") as file:
        while chunk := file.read(min(left, 1 << 20)):
            digest.update(chunk)
            left -= len(chunk)
    return digest.hexdigest()


def _is_input(path: Path, source: Protected) -> bool:
    return source.exists() and path.samefile(source) if isinstance(source, Path) else source(path)


def _was_written_here(path: Path, folder: Path) -> bool:
    recorded = json_object(folder / WRITTEN).get(path.relative_to(folder).as_posix())
    if recorded is None:  # format 1 kept no record, but its report is known by its title
        with path.open("rb") as file:
            return "· tagsense</title>".encode() in file.read(2048)
    return recorded == sha256(path)


@contextmanager
def _draft_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder, locked while in use. Those that killed runs left behind are removed first."""
    from filelock import FileLock

    parent.mkdir(parents=True, exist_ok=True)
    for other in parent.glob(DRAFTS):
        with suppress(OSError):  # which includes the lock being held
            if len(list(other.iterdir())) > 1:  # a draft is made only after the lock is taken
                with FileLock(other / ".lock", blocking=False):
                    pass
                shutil.rmtree(other)
    folder = parent / DRAFTS.replace("*", secrets.token_hex(6))
    folder.mkdir()
    try:
        with FileLock(folder / ".lock"):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
