"""Polite downloads: one connection, a User-Agent, waits when told to, resumption and checksums."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from time import sleep
from typing import TypeVar

import httpx

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform
from tagsense.kb.wikipedia.meter import metered

T = TypeVar("T")

ATTEMPTS = 6
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 900
TIMEOUT_SECONDS = 60

_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256"}


@dataclass(frozen=True)
class Remote:
    url: str
    checksum: str
    size: int | None = None
    saved_as: str | None = None

    @property
    def name(self) -> str:
        return self.saved_as or self.url.rpartition("/")[2]


def client(contact: str | None) -> httpx.Client:
    """Wikimedia asks that a tool name itself, and a way to reach whoever runs it."""
    agent = f"tagsense/{version('tagsense')} ({contact or 'knowledge base installer, run by hand'})"
    headers = {b"User-Agent": " ".join(agent.split()).encode(), b"Accept-Encoding": b"identity"}
    return httpx.Client(headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=True)


@dataclass(frozen=True)
class Downloader:
    client: httpx.Client

    def text(self, url: str) -> str:
        """A small page, or nothing if the server does not have it or lists no folders."""

        def attempt() -> str:
            response = self.client.get(url)
            absent = response.status_code == 404 or (response.status_code == 403 and url.endswith("/"))
            return "" if absent else response.raise_for_status().text

        return _retrying(attempt, url)

    def fetch(self, remote: Remote, folder: Path) -> Path:
        """The file, whole and checked. What an earlier run left in `folder` is continued."""
        path = folder / remote.name
        if path.exists() and _matches(path, remote.checksum):
            return path
        part = path.with_name(f"{path.name}.part")
        part.touch()
        # A bad start that an earlier run left deserves a second go.
        for _ in range(2 if part.stat().st_size else 1):
            _retrying(lambda: self._append(remote, part), remote.url, lambda: part.stat().st_size)
            if _matches(part, remote.checksum):
                return part.replace(path)
            part.write_bytes(b"")
        part.unlink()
        raise TagsenseError(f"{remote.url} does not match its checksum: try again, or another --mirror")

    def _append(self, remote: Remote, part: Path) -> None:
        have = part.stat().st_size
        with self.client.stream(
            "GET", remote.url, headers={"Range": f"bytes={have}-"} if have else {}
        ) as reply:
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
                file.writelines(metered(chunks(), f"Downloading {remote.name}", size))
        if size and part.stat().st_size < size:
            raise httpx.ReadError("the reply was cut short")


def _matches(path: Path, checksum: str) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, _ALGORITHMS.get(len(checksum), "sha1")).hexdigest() == checksum


def _retrying(attempt: Callable[[], T], url: str, progress: Callable[[], int] = int) -> T:
    """Give up after ATTEMPTS failures in a row that get no further."""
    failures, furthest = 0, progress()
    while True:
        try:
            return attempt()
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            failures = 1 if progress() > furthest else failures + 1
            furthest = max(furthest, progress())
            wait = _wait(error, failures) if failures < ATTEMPTS else None
            if wait is None:
                raise TagsenseError(f"cannot download {url}: {_cause(error)}") from error
            inform(f"{url}: {_cause(error)}; trying again in {wait:g} s")
            sleep(wait)


def _wait(error: Exception, failures: int) -> float | None:
    """Seconds until the next attempt, or None if there is no point in one."""
    backoff = FIRST_WAIT_SECONDS * 2.0 ** (failures - 1)
    if isinstance(error, httpx.HTTPStatusError):
        if error.response.status_code not in (429, 500, 502, 503, 504):
            return None
        asked = error.response.headers.get("Retry-After", "")
        return min(int(asked), LONGEST_WAIT_SECONDS) if asked.isdecimal() else backoff
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        return backoff if failures < 3 else None  # most likely a wrong address, or no network
    return backoff if isinstance(error, httpx.TransportError) else None


def _cause(error: Exception) -> str:
    if not isinstance(error, httpx.HTTPStatusError):
        return str(error) or type(error).__name__
    status = error.response.status_code
    hint = " (Wikimedia may want an address from --contact)" if status == httpx.codes.FORBIDDEN else ""
    return f"the server answered {status} {error.response.reason_phrase}{hint}"
