"""Downloads over one connection, which resume after a failure and are checked against a checksum."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx

from tagsense.base.errors import TagsenseError
from tagsense.base.http import retrying
from tagsense.base.progress import track_bytes

_HINTS = {403: "Wikimedia may want a contact address"}
_AS_STORED = {"Accept-Encoding": "identity"}
_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256"}


@dataclass(frozen=True)
class Remote:
    url: str
    checksum: str | None
    size: int | None = None
    saved_as: str | None = None

    @property
    def name(self) -> str:
        return self.saved_as or self.url.rpartition("/")[2]


@dataclass(frozen=True)
class Downloader:
    client: httpx.Client

    def text(self, url: str) -> str:
        """A small page, or nothing if the server does not have it or lists no folders."""

        def attempt() -> str:
            response = self.client.get(url)
            absent = response.status_code == 404 or (response.status_code == 403 and url.endswith("/"))
            return "" if absent else response.raise_for_status().text

        return retrying(attempt, f"cannot download {url}", hints=_HINTS)

    def size(self, remote: Remote) -> int | None:
        """As the dump's status gives it, or else the server."""
        if remote.size:
            return remote.size
        request = partial(self.client.head, remote.url, headers=_AS_STORED)
        reply = retrying(request, f"cannot download {remote.url}")
        length = reply.headers.get("Content-Length", "")
        return int(length) if reply.is_success and length.isdecimal() else None

    def fetch(self, remote: Remote, folder: Path) -> Path:
        """The file, whole and checked. What an earlier run left in `folder` is continued."""
        path = folder / remote.name
        if path.exists() and _matches(path, remote.checksum):
            return path
        part = path.with_name(f"{path.name}.part")
        part.touch()
        # If the bytes that an earlier run left are wrong, download once more from the start.
        for _ in range(2 if part.stat().st_size else 1):
            retrying(
                lambda: self._append(remote, part),
                f"cannot download {remote.url}",
                hints=_HINTS,
                progress=lambda: part.stat().st_size,
            )
            if _matches(part, remote.checksum):
                return part.replace(path)
            part.write_bytes(b"")
        part.unlink()
        raise TagsenseError(f"{remote.url} does not match its checksum: try again, or another mirror")

    def _append(self, remote: Remote, part: Path) -> None:
        have = part.stat().st_size
        headers = _AS_STORED | ({"Range": f"bytes={have}-"} if have else {})
        with self.client.stream("GET", remote.url, headers=headers) as reply:
            if have and reply.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
                return
            resumes = reply.raise_for_status().status_code == httpx.codes.PARTIAL_CONTENT
            have = have if resumes else 0
            length = reply.headers.get("Content-Length")
            size = remote.size or (have + int(length) if length else None)

            def chunks() -> Iterator[tuple[bytes, int]]:
                for chunk in reply.iter_raw():
                    yield chunk, have + reply.num_bytes_downloaded

            with part.open("ab" if resumes else "wb") as file:
                file.writelines(track_bytes(chunks(), f"Downloading {remote.name}", size))
        if size and part.stat().st_size < size:
            raise httpx.ReadError("the reply was cut short")


def _matches(path: Path, checksum: str | None) -> bool:
    if checksum is None:
        return True
    with path.open("rb") as file:
        return hashlib.file_digest(file, _ALGORITHMS.get(len(checksum), "sha1")).hexdigest() == checksum
