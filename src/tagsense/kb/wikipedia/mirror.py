"""Which files make up a dump, on a server laid out like dumps.wikimedia.org."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from tagsense.base.errors import TagsenseError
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

    def files(self, day: date | None) -> list[Remote]:
        """The dump of that day, or else the newest one that is finished."""
        for files in self._candidates(day):
            if files:
                return files
        when = f" from {day}" if day else ""
        raise TagsenseError(
            f"{self.address} has no finished dump of {self.wiki}{when}: see {self.address}/{self.wiki}/"
        )

    def _candidates(self, day: date | None) -> Iterator[list[Remote]]:
        for each in [day] if day else self._days():
            yield self._classic(each)
            yield self._export(each)
        if day is None:
            yield self._latest("sha1sums.txt")
            yield self._latest("md5sums.txt")

    @property
    def _exports(self) -> str:
        return f"{self.address}/other/mediawiki_content_current/{self.wiki}"

    def _days(self) -> list[date]:
        listings = "".join(
            self.downloader.text(f"{at}/") for at in (f"{self.address}/{self.wiki}", self._exports)
        )
        days = re.findall(r'href="(?:[^"]*/)?(20\d\d-?[01]\d-?[0-3]\d)/?"', listings)
        return sorted({date.fromisoformat(day) for day in days}, reverse=True)

    def _classic(self, day: date) -> list[Remote]:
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

    def _export(self, day: date) -> list[Remote]:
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
