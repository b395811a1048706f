"""A JSON Lines file that grows safely, by a write-ahead log beside it.

The log holds the query, how far each hashtag has got, a checksum of the file, and the lines about to be
appended. So a run that was killed in mid-line is completed, and a file that anyone else wrote is refused.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import whole_file
from tagsense.collecting.apis import Post

Query = dict[str, str | None]


@dataclass
class Progress:
    """How far one hashtag's feed has been read. It is read newest first, back to the last complete run."""

    position: str | None = None
    done: bool = False
    newest: list[str] = field(default_factory=list)
    """The URIs of this run's first page."""
    stop_at: list[str] = field(default_factory=list)
    """The URIs of the last complete run's first page."""


class Journal:
    def __init__(self, path: Path, query: Query) -> None:
        self.path, self._query = path, query
        self.progress: dict[str, Progress] = {}
        self.uris: set[str] = set()
        self._log = path.with_name(f".{path.name}.collect")
        self._checksum, self._size, self._pending = hashlib.sha256(), 0, b""

    @classmethod
    @contextmanager
    def open(cls, path: Path, query: Query) -> Iterator["Journal"]:
        if path.exists() and not path.is_file():
            raise TagsenseError(f"cannot write {path}: it is not a plain file")
        path.parent.mkdir(parents=True, exist_ok=True)
        journal = cls(path, query)
        try:
            with FileLock(f"{journal._log}.lock", timeout=0):
                if path.exists() and (path.stat().st_size or journal._log.exists()):
                    journal._resume()
                yield journal
        except Timeout:
            raise TagsenseError(f"another run is collecting into {path}") from None

    def add(self, post: Post) -> None:
        self.uris.add(post.uri)
        # A lone surrogate, which UTF-8 cannot hold, becomes a JSON escape.
        self._pending += json.dumps(post.record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"

    def commit(self) -> None:
        """Store the posts added so far, and `progress`."""
        if not self.path.exists():
            self._log.unlink(missing_ok=True)
            with whole_file(self.path):  # an empty file, through the checks that every output gets
                pass
        log = {
            "query": self._query,
            "progress": {tag: asdict(progress) for tag, progress in self.progress.items()},
            "size": self._size,
            "sha256": self._checksum.hexdigest(),
            "pending": self._pending.decode(),
        }
        with whole_file(self._log) as draft:
            draft.write_text(json.dumps(log), encoding="utf-8")
        self._append(self._pending)
        self._checksum.update(self._pending)
        self._size, self._pending = self._size + len(self._pending), b""

    def _append(self, data: bytes) -> None:
        with self.path.open("ab") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())

    def _resume(self) -> None:
        refusal = TagsenseError(f"{self.path} was not written by collect, or has changed: name a new file")
        try:
            log = json.loads(self._log.read_bytes())
            query, size, checksum, pending = log["query"], log["size"], log["sha256"], log["pending"].encode()
            self.progress = {tag: Progress(**progress) for tag, progress in log["progress"].items()}
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            raise refusal from None
        with self.path.open("rb") as file:
            while self._size < size and (line := file.readline()):
                self._checksum.update(line)
                self._size += len(line)
            written = file.read(len(pending) + 1)
        if self._checksum.hexdigest() != checksum or not pending.startswith(written):
            raise refusal
        if query != self._query:
            asked = "; ".join(f"{name} {value}" for name, value in query.items() if value)
            raise TagsenseError(f"{self.path} holds another query ({asked}): repeat it, or name a new file")
        self._append(pending[len(written) :])
        self._checksum.update(pending)
        self._size += len(pending)
        with self.path.open("rb") as file:
            self.uris = {json.loads(line)["uri"] for line in file}
