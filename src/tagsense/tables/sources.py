"""From the paths that users name (files, folders, zips, pipes) to the files to read."""

import glob
import os
import shutil
import signal
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from tagsense.base.errors import TagsenseError
from tagsense.base.folders import MANIFEST, kind_in
from tagsense.base.outputs import protect
from tagsense.base.progress import inform
from tagsense.tables import unpacking

DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".js")
SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls")
SUFFIXES = (*DELIMITED_SUFFIXES, *JSON_SUFFIXES, *SHEET_SUFFIXES, ".parquet", ".txt")

ZIP_MARK = b"PK\x03\x04"

Choice = Callable[[list[str]], list[str]]


@dataclass(frozen=True)
class Source:
    """One file to read: on disk, or a member of a zip. It can be read more than once."""

    name: str
    path: Path
    member: str | None = None
    budget: int | None = None
    found: bool = False  # in a folder or a zip, rather than named by the user

    @property
    def suffix(self) -> str:
        return table_suffix(self.name)

    def chunks(self) -> Iterator[bytes]:
        """Its bytes, decompressed."""
        with ExitStack() as stack:
            raw = stack.enter_context(self.path.open("rb"))
            if self.member is None:
                yield from unpacking.unpacked_chunks(raw, self.name)
                return
            with unpacking.naming_damage(self.name):
                member = stack.enter_context(zipfile.ZipFile(raw).open(self.member))
            yield from unpacking.unpacked_chunks(member, self.name, self.budget)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """A plain file with its bytes, for formats that are not read from start to end."""
        if self.member is None and not unpacking.unpacker(_head(self.path)):
            yield self.path
            return
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            with Path(folder, "unpacked").open("wb") as file:
                file.writelines(self.chunks())
            yield Path(folder, "unpacked")


def table_suffix(name: str) -> str:
    """The ending that tells a file's format: .csv for posts.CSV.gz."""
    path = PurePosixPath(name.lower())
    return (path.with_suffix("") if path.suffix in unpacking.PACKED_SUFFIXES else path).suffix


def expand(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Expand `~` and wildcards, which neither Python nor the Windows shell does. A file's own name wins."""
    expanded = []
    for path in (Path(path).expanduser() for path in paths):
        matches = [] if path.exists() else sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207
        expanded += [Path(match) for match in matches] or [path]
    return expanded


@contextmanager
def open_sources(paths: Iterable[str | os.PathLike[str]], choose: Choice = list) -> Iterator[list[Source]]:
    """The files behind some paths. `choose` narrows the names in a folder or a zip."""
    with ExitStack() as stack:
        sources = []
        for path in expand(paths):
            if path.is_dir():
                names = [file.relative_to(path).as_posix() for file in _files_under(path)]
                for name in _tables_among(names, str(path), choose):
                    sources += _file_sources(str(path / name), path / name, choose, found=True)
            elif path.is_file():
                sources += _file_sources(str(path), path, choose)
            elif str(path) == "-" or path.exists():
                copy = Path(stack.enter_context(TemporaryDirectory()), "piped")
                sources += _file_sources(_spool(path, copy), copy, choose)
            else:
                raise TagsenseError(f"{path}: no such file or folder")
        yield sources


def _files_under(folder: Path) -> Iterator[Path]:
    """Less those of an analysis or a knowledge base that is kept there."""
    stored = {file.parent for file in folder.rglob(MANIFEST) if kind_in(file.parent)}
    return (path for path in folder.rglob("*") if path.is_file() and stored.isdisjoint(path.parents))


def _spool(pipe: Path, copy: Path) -> str:
    """Copy a pipe to a file, since zips and Parquet are not read from start to end."""
    is_stdin = str(pipe) == "-"
    with (
        copy.open("wb") as file,
        nullcontext(sys.stdin.buffer) if is_stdin else pipe.open("rb") as stream,
        _interruptible(),
    ):
        shutil.copyfileobj(stream, file)
    return "standard input" if is_stdin else str(pipe)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Polars' handler would resume the read of a silent pipe after Ctrl-C. Windows has no such flag."""
    set_flag = getattr(signal, "siginterrupt", lambda *_: None)
    set_flag(signal.SIGINT, True)
    try:
        yield
    finally:
        set_flag(signal.SIGINT, False)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


def _file_sources(name: str, path: Path, choose: Choice, found: bool = False) -> list[Source]:
    protect(path)
    head = _head(path)
    if head.startswith(ZIP_MARK):
        with unpacking.naming_damage(name), zipfile.ZipFile(path) as archive:
            members = {info.filename: info for info in archive.infolist() if not info.is_dir()}
        if "xl/workbook.xml" not in members:
            chosen = _tables_among(list(members), name, choose)
            return _zip_sources(name, path, [members[member] for member in chosen])
    return [Source(name, path, found=found)]


def _zip_sources(name: str, path: Path, members: list[zipfile.ZipInfo]) -> list[Source]:
    packed = sum(info.compress_size for info in members)
    budget = unpacking.allowance(min(packed, path.stat().st_size))
    unpacking.check_unpacked(name, sum(info.file_size for info in members), budget)
    # Members may be compressed files themselves: each gets its share of the zip's budget.
    return [
        Source(
            f"{name}/{info.filename}",
            path,
            info.filename,
            budget=max(info.file_size, budget * info.compress_size // max(packed, 1)),
            found=True,
        )
        for info in members
    ]


def _tables_among(names: list[str], holder: str, choose: Choice) -> list[str]:
    visible = choose(sorted(name for name in names if not _is_hidden(name)))
    tables = [name for name in visible if _is_table(name)]
    if not tables:
        raise TagsenseError(f"{holder} holds no file that ends in {', '.join(SUFFIXES)}")
    if others := [name for name in visible if not _is_table(name)]:
        inform(f"{holder}: files that are not tables were left out: {len(others):,} ({others[0]})")
    return tables


def _is_hidden(name: str) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in PurePosixPath(name).parts)


def _is_table(name: str) -> bool:
    path = PurePosixPath(name.lower())
    packed = path.suffix in (*unpacking.PACKED_SUFFIXES, ".zip")
    return (packed or path.suffix in SUFFIXES) and path.stem not in ("readme", "license", "licence")
