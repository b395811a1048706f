"""`install_kb`: download a Wikipedia and build it in the user's data folder."""

import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date as Date
from pathlib import Path

from filelock import FileLock, Timeout

from tagsense.base.errors import TagsenseError
from tagsense.base.http import client
from tagsense.base.progress import MEGABYTE, inform
from tagsense.kb.installed import data_folder, installed_path, wiki_name
from tagsense.kb.store import KnowledgeBase
from tagsense.kb.wikipedia.build import build_kb
from tagsense.kb.wikipedia.download import Downloader, Remote

WIKIMEDIA = "https://dumps.wikimedia.org"

# Best first. Parts come before the same pages in one file, since a bad checksum then costs less.
_JOBS = (
    "articlesmultistreamdump",
    "articlesmultistreamdumprecombine",
    "articlesdump",
    "articlesdumprecombine",
)
_XML_NAME = re.compile(r"\w[\w.-]*\.xml(?:-p\d+p\d+)?\.bz2", re.ASCII)


@dataclass(frozen=True)
class Mirror:
    downloader: Downloader
    address: str
    wiki: str
    """The database name, such as `frwiki`."""

    def files(self, day: Date | None) -> list[Remote]:
        """The dump of that day, or else the newest one that is finished."""
        for files in self._candidates(day):
            if files:
                return files
        when = f" from {day}" if day else ""
        raise TagsenseError(
            f"{self.address} has no finished dump of {self.wiki}{when}: see {self.address}/{self.wiki}/"
        )

    def _candidates(self, day: Date | None) -> Iterator[list[Remote]]:
        for each in [day] if day else self._days():
            yield self._classic(each)
            yield self._export(each)
        if day is None:
            yield self._latest("sha1sums.txt")
            yield self._latest("md5sums.txt")

    @property
    def _exports(self) -> str:
        return f"{self.address}/other/mediawiki_content_current/{self.wiki}"

    def _days(self) -> list[Date]:
        listings = "".join(
            self.downloader.text(f"{at}/") for at in (f"{self.address}/{self.wiki}", self._exports)
        )
        days = re.findall(r'href="(?:[^"]*/)?(20\d\d-?[01]\d-?[0-3]\d)/?"', listings)
        return sorted({Date.fromisoformat(day) for day in days}, reverse=True)

    def _classic(self, day: Date) -> list[Remote]:
        folder = f"{self.address}/{self.wiki}/{day:%Y%m%d}"
        status = self.downloader.text(f"{folder}/dumpstatus.json")
        try:
            jobs = json.loads(status)["jobs"] if status else {}
            done = (jobs[job]["files"] for job in _JOBS if jobs.get(job, {}).get("status") == "done")
            return [
                Remote(f"{folder}/{name}", file.get("sha1") or file["md5"], file["size"])
                for name, file in sorted(next(done, {}).items())
                if _XML_NAME.fullmatch(name)
            ]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise TagsenseError(f"{folder}/dumpstatus.json is not a dump's status") from error

    def _export(self, day: Date) -> list[Remote]:
        """The successor of the classic dumps."""
        folder = f"{self._exports}/{day}/xml/bzip2"
        return [Remote(f"{folder}/{name}", checksum) for checksum, name in self._sums(f"{folder}/SHA256SUMS")]

    def _latest(self, sums: str) -> list[Remote]:
        """For a mirror that lists no folders. The checksums in `latest` carry the dated names."""
        folder = f"{self.address}/{self.wiki}/latest"
        return [
            Remote(f"{folder}/{self.wiki}-latest-pages-articles-multistream.xml.bz2", checksum, saved_as=name)
            for checksum, name in self._sums(f"{folder}/{self.wiki}-latest-{sums}")
            if name.endswith("-pages-articles-multistream.xml.bz2")
        ]

    def _sums(self, url: str) -> list[tuple[str, str]]:
        lines = re.findall(r"(?m)^([0-9a-f]{32,64}) [ *]?(?:\S*/)?(\S+)\s*$", self.downloader.text(url))
        return [(checksum, name) for checksum, name in lines if _XML_NAME.fullmatch(name)]


def install_kb(
    wiki: str,
    *,
    date: str | Date | None = None,
    mirror: str | None = None,
    contact: str | None = None,
    keep_dump: bool = False,
    workers: int | None = None,
) -> KnowledgeBase:
    """Download a Wikipedia and build it in the user's data folder.

    Calling it again after a failure continues the download.

    Args:
        wiki: The Wikipedia's short name, such as "simple", "en" or "fr".
        date: The day of the dump. By default, the newest finished one.
        mirror: The address of a server that is laid out like dumps.wikimedia.org.
        contact: Your e-mail or web address, which Wikimedia asks for in the User-Agent.
        keep_dump: Keep the download after the build.
        workers: How many threads to use. By default, one a core.

    Returns:
        The installed knowledge base.

    Example:
        >>> kb = install_kb("simple", contact="you@example.org")  # doctest: +SKIP
    """
    name = wiki_name(wiki)
    if not re.fullmatch(r"[a-z][a-z0-9-]{1,30}", name):
        raise TagsenseError(f"{wiki!r} is not the name of a Wikipedia, such as simple, en or fr")
    address = (mirror or WIKIMEDIA).rstrip("/")
    if not address.startswith(("http://", "https://")):
        raise TagsenseError(f"the mirror must be an http:// or https:// address, not {mirror}")
    day = _day(date)
    downloads = data_folder() / "downloads" / name
    downloads.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(downloads.with_name(f"{name}.lock"), timeout=0):
            with client(contact or "knowledge base installer, run by hand", follow_redirects=True) as http:
                dumps = _download(
                    Mirror(Downloader(http), address, f"{name.replace('-', '_')}wiki"), day, downloads
                )
            kb = build_kb(dumps, installed_path(name), workers=workers, installed_as=name)
            if keep_dump:
                inform(f"The dump stays in {downloads}")
            else:
                shutil.rmtree(downloads)
    except Timeout as error:
        raise TagsenseError(f"another tagsense is installing {name}") from error
    return kb


def _day(given: str | Date | None) -> Date | None:
    if not isinstance(given, str):
        return given
    try:
        return None if given == "latest" else Date.fromisoformat(given)
    except ValueError as error:
        raise TagsenseError(f"the date must be like 20270101 or 2027-01-01, not {given}") from error


def _download(mirror: Mirror, day: Date | None, folder: Path) -> list[Path]:
    remotes = mirror.files(day)
    folder.mkdir(exist_ok=True)
    for part in folder.glob("*.part"):
        if part.stem not in {remote.name for remote in remotes}:
            part.unlink()  # of a dump that a newer one has overtaken
    size = sum(remote.size or 0 for remote in remotes) / MEGABYTE
    files = remotes[0].name + (f" and {len(remotes) - 1} more" if len(remotes) > 1 else "")
    inform(f"Downloading {files}" + (f" ({size:,.0f} MB)" if size >= 1 else "") + f" to {folder}")
    return [mirror.downloader.fetch(remote, folder) for remote in remotes]
