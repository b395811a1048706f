"""`install_kb`: download a Wikipedia and build it in the user's data folder."""

import json
import math
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date as Date
from datetime import timedelta
from functools import cache, partial
from operator import itemgetter
from pathlib import Path

from filelock import FileLock, Timeout

from tagsense.base.errors import TagsenseError
from tagsense.base.http import client
from tagsense.base.progress import MEGABYTE, inform, warn
from tagsense.kb.installed import data_folder, installed_path, wiki_name
from tagsense.kb.store import KnowledgeBase
from tagsense.kb.wikipedia.build import build_kb
from tagsense.kb.wikipedia.download import Downloader, Remote
from tagsense.kb.wikipedia.dump import Dump

WIKIMEDIA = "https://dumps.wikimedia.org"

# Best first. Parts come before the same pages in one file, since a bad checksum then costs less.
_JOBS = (
    "articlesmultistreamdump",
    "articlesmultistreamdumprecombine",
    "articlesdump",
    "articlesdumprecombine",
)
_PROPS_JOB = "pagepropstable"
_XML_NAME = re.compile(r"\w[\w.-]*\.xml(?:-p\d+p\d+)?\.bz2", re.ASCII)
_PROPS_NAME = re.compile(r"\w[\w.-]*-page_props\.sql\.gz", re.ASCII)
# An export holds every namespace, and so is far larger than a classic dump. But those are being phased out.
CLASSIC_PREFERRED_FOR = timedelta(days=365)
SPACE_PER_BYTE = 4  # an estimate, for the download and what the build spills


@dataclass
class Mirror:
    """Which files make up a dump, on a server laid out like dumps.wikimedia.org."""

    downloader: Downloader
    address: str
    wiki: str
    """The database name, such as `frwiki`."""

    def __post_init__(self) -> None:
        self._text = cache(self.downloader.text)

    def articles(self, day: Date | None) -> list[Remote]:
        """The dump of that day, or else the newest finished one. One with checksums comes first."""
        unchecked = []
        for files in filter(None, self._candidates(day)):
            if all(file.checksum for file in files):
                return files
            unchecked.append(files)
        if unchecked:
            warn(
                f"{unchecked[0][0].name} has no published checksum, so only its compression's own is checked."
            )
            return unchecked[0]
        when = f" from {day}" if day else ""
        raise TagsenseError(
            f"{self.address} has no finished dump of {self.wiki}{when}: see {self.address}/{self.wiki}/"
        )

    def page_props(self, day: Date | None) -> list[Remote]:
        """The table of the day nearest the dump's. Page ids do not change, so another day's will do."""
        days = sorted({day, *self._days(self._classics)}, key=lambda each: abs(each - day)) if day else []
        found = (self._classic(each, [_PROPS_JOB], _PROPS_NAME) for each in days)
        return next(filter(None, found), None) or self._latest("page_props.sql.gz")

    def _candidates(self, day: Date | None) -> Iterator[list[Remote]]:
        classic = partial(self._classic, jobs=_JOBS, wanted=_XML_NAME)
        if day:
            yield classic(day)
            yield self._export(day)
            return
        dumps = [
            (each + CLASSIC_PREFERRED_FOR, partial(classic, each)) for each in self._days(self._classics)
        ]
        dumps += [(each, partial(self._export, each)) for each in self._days(self._exports)]
        for _, files in sorted(dumps, key=itemgetter(0), reverse=True):
            yield files()
        yield self._latest("pages-articles-multistream.xml.bz2")

    @property
    def _classics(self) -> str:
        return f"{self.address}/{self.wiki}"

    @property
    def _exports(self) -> str:
        return f"{self.address}/other/mediawiki_content_current/{self.wiki}"

    def _days(self, folder: str) -> list[Date]:
        days = re.findall(r'href="(?:[^"]*/)?(20\d\d-?[01]\d-?[0-3]\d)/?"', self._text(f"{folder}/"))
        return sorted(set(map(Date.fromisoformat, days)))

    def _classic(self, day: Date, jobs: Sequence[str], wanted: re.Pattern[str]) -> list[Remote]:
        folder = f"{self._classics}/{day:%Y%m%d}"
        status = self._text(f"{folder}/dumpstatus.json")
        try:
            listed = json.loads(status)["jobs"] if status else {}
            done = (listed[job]["files"] for job in jobs if listed.get(job, {}).get("status") == "done")
            return [
                Remote(f"{folder}/{name}", file.get("sha1") or file.get("md5"), file.get("size"))
                for name, file in sorted(next(done, {}).items())
                if wanted.fullmatch(name)
            ]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise TagsenseError(f"{folder}/dumpstatus.json is not a dump's status") from error

    def _export(self, day: Date) -> list[Remote]:
        """The successor of the classic dumps."""
        folder = f"{self._exports}/{day}/xml/bzip2"
        sums = self._sums(f"{folder}/SHA256SUMS")
        return [Remote(f"{folder}/{name}", checksum) for checksum, name in sums if _XML_NAME.fullmatch(name)]

    def _latest(self, ending: str) -> list[Remote]:
        """For a mirror that lists no folders. The checksums in `latest` carry the dated names."""
        start = f"{self._classics}/latest/{self.wiki}-latest"
        return [
            Remote(f"{start}-{ending}", checksum, saved_as=name)
            for checksum, name in self._sums(f"{start}-sha1sums.txt") or self._sums(f"{start}-md5sums.txt")
            if name.endswith(f"-{ending}")
        ]

    def _sums(self, url: str) -> list[tuple[str, str]]:
        return re.findall(r"(?am)^([0-9a-f]{32,64}) [ *]?(?:\S*/)?(\w[\w.-]*)\s*$", self._text(url))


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
    remotes = mirror.articles(day)
    dated = Dump(Path(remotes[0].name)).date()
    props = mirror.page_props(Date.fromisoformat(dated) if dated else None)
    if not props:
        warn(f"{mirror.address} has no page_props of {mirror.wiki}, so entities will have no Wikidata ids.")
    remotes += props
    folder.mkdir(exist_ok=True)
    for part in folder.glob("*.part"):
        if part.stem not in {remote.name for remote in remotes}:
            part.unlink()  # of a dump that a newer one has overtaken
    sizes = list(map(mirror.downloader.size, remotes))
    size = sum(filter(None, sizes))
    needs = f"{_megabytes(size)}; the build needs about {_megabytes(SPACE_PER_BYTE * size)} of disk"
    files = remotes[0].name + (f" and {len(remotes) - 1} more" if len(remotes) > 1 else "")
    inform(f"Downloading {files} ({needs if all(sizes) else 'the server gives no size'}) to {folder}")
    free = shutil.disk_usage(folder).free + sum(file.stat().st_size for file in folder.iterdir())
    if size > free:
        raise TagsenseError(
            f"{folder} has room for only {_megabytes(free)}: set TAGSENSE_HOME to a larger disk"
        )
    return [mirror.downloader.fetch(remote, folder) for remote in remotes]


def _megabytes(size: int) -> str:
    return f"{math.ceil(size / MEGABYTE):,} MB"
