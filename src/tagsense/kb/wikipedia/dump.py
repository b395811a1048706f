"""A MediaWiki XML dump: its description of the site, and its pages in pieces of bounded size."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

import indexed_bzip2
import numpy as np
import polars as pl

from tagsense.base.arrays import byte_slices
from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import sha256
from tagsense.text.languages import known_language

ARTICLE = 0
CATEGORY = 14

PIECE_BYTES = 16 << 20
# Wikimedia's own limit on a page's text is 2 MiB.
MAX_PAGE_BYTES = 64 << 20
HEADER_BYTES = 1 << 17

_PAGE_END = b"</page>"
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&#039;": "'", "&apos;": "'", "&amp;": "&"}


@dataclass(frozen=True)
class SiteInfo:
    """A dump's <siteinfo>."""

    name: str
    lang: str | None
    base_url: str | None
    capitalises: bool
    """Whether titles always start with a capital, as on Wikipedia but not on Wiktionary."""
    namespaces: dict[int, str]

    @property
    def mixes_chinese(self) -> bool:
        """Whether simplified and traditional characters name the same pages."""
        return self.lang in ("zh", "gan", "wuu", "yue", "lzh")


@dataclass(frozen=True)
class Dump:
    """One file: bz2 (in one stream or many), gzip or plain, told apart by its first bytes."""

    path: Path

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def head(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)

    def is_index(self) -> bool:
        """Whether this is the `offset:page_id:title` list that comes with a multistream dump."""
        return re.match(rb"\d+:\d+:", self.head(64)) is not None

    def is_sql(self) -> bool:
        """Whether this is the dump of a database table."""
        return re.match(rb"\s*(--|/\*|(DROP|CREATE) TABLE|INSERT INTO)", self.head(64)) is not None

    def site(self) -> SiteInfo:
        start = self.head(HEADER_BYTES)
        if not start:
            raise TagsenseError(f"{self.path} is empty")
        header, end, _ = start.partition(b"</siteinfo>")
        try:
            root = ElementTree.fromstring(header + end + b"</mediawiki>")
            namespaces = {
                int(each.get("key", "")): each.text or "" for each in root.findall(".//{*}namespace")
            }
        except (ElementTree.ParseError, ValueError, LookupError) as error:
            problem = "is cut short" if b"<mediawiki" in start and b"<page>" not in start else "is not a dump"
            raise TagsenseError(
                f"{self.path} {problem}: a MediaWiki XML dump in UTF-8 starts with a whole <siteinfo>"
            ) from error
        base = re.match(r"https?://([^/\s]+/(?:\w+/)?)", root.findtext(".//{*}base") or "")
        lang = root.get("{http://www.w3.org/XML/1998/namespace}lang", "").partition("-")[0]
        return SiteInfo(
            name=root.findtext(".//{*}dbname") or (base[1].partition("/")[0] if base else self.path.name),
            lang="en" if lang == "simple" else known_language(lang),
            base_url=f"https://{base[1]}" if base else None,
            capitalises=root.findtext(".//{*}case") != "case-sensitive",
            namespaces=namespaces,
        )

    def describe(self) -> dict[str, Any]:
        return {"name": self.path.name, "bytes": self.size, "fingerprint": sha256(self.path)}

    def date(self) -> str | None:
        """The day that Wikimedia puts in a dump's name."""
        day = re.search(r"-(20\d\d)-?(\d\d)-?(\d\d)-", self.path.name)
        return "-".join(day.groups()) if day else None

    def pieces(self, threads: int = 1) -> Iterator[tuple[bytes, int]]:
        """Runs of whole pages, each with how many bytes of the file have been read so far."""
        rest = b""
        with self.path.open("rb") as raw, self.open(threads, raw) as file:
            while more := file.read(PIECE_BYTES):
                rest += more
                if (end := rest.rfind(_PAGE_END)) >= 0:
                    end += len(_PAGE_END)
                    yield rest[:end], raw.tell()
                    rest = rest[end:]
                elif len(rest) > MAX_PAGE_BYTES:
                    raise TagsenseError(
                        f"{self.path} has a page of over {MAX_PAGE_BYTES >> 20} MiB: "
                        "use a dump of current pages, not of their history"
                    )
        if b"<page>" in rest or not rest.rstrip().endswith(b"</mediawiki>"):
            raise TagsenseError(f"{self.path} is cut short: download it again")

    @contextmanager
    def open(self, threads: int = 1, raw: IO[bytes] | None = None) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            raw = raw or stack.enter_context(self.path.open("rb"))
            magic = raw.read(3)
            raw.seek(0)
            try:
                if magic == b"BZh":
                    yield stack.enter_context(indexed_bzip2.open(raw, parallelization=threads))
                elif magic.startswith(b"\x1f\x8b"):
                    yield stack.enter_context(gzip.open(raw))  # type: ignore[arg-type]
                else:
                    yield raw
            except (RuntimeError, ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise TagsenseError(f"{self.path} is cut short or damaged: download it again") from error


def read_pages(xml: bytes, name: str) -> pl.DataFrame:
    """The articles and categories: id, namespace, title, redirect (null if none) and the last text."""
    content = pl.Series([xml])
    try:
        content.cast(pl.String)
    except pl.exceptions.PolarsError as error:
        raise TagsenseError(f"{name} is damaged: it holds bytes that are not UTF-8") from error
    # MediaWiki escapes every "<" in content, so each one starts a tag. Four bytes tell the tags apart.
    data = np.frombuffer(xml, np.uint8)
    opens, closes = np.flatnonzero(data == ord("<")), np.flatnonzero(data == ord(">"))
    letters = np.ndarray(len(xml) - 3, "<u4", xml, strides=(1,))[opens + 1]

    def tags(start: bytes) -> np.ndarray:
        return np.flatnonzero(letters & (1 << 8 * len(start)) - 1 == int.from_bytes(start, "little"))

    page_ends = opens[tags(b"/pag")]

    def field(tag: bytes, *, last: bool = False, attributes: bool = False) -> pl.Series:
        """The content, or the attributes, of each page's first or last such tag."""
        found = tags(tag)
        page = np.searchsorted(page_ends, opens[found])
        chosen = np.diff(page, append=-1) != 0 if last else np.diff(page, prepend=-1) != 0
        found, page = found[chosen], page[chosen]
        start = opens[found] if attributes else closes[np.searchsorted(closes, opens[found])] + 1
        values = byte_slices(content, start, (opens[found + 1] - start).clip(min=0))
        return values.clear(len(page_ends)).scatter(page, values)

    pages = pl.DataFrame(
        {
            "id": field(b"id>").cast(pl.Int64, strict=False),
            "namespace": field(b"ns>").cast(pl.Int32, strict=False),
            "title": field(b"titl"),
            "redirect": field(b"redi", attributes=True).str.replace(r'(?s)^(?:[^"]*title="([^"]*))?.*', "$1"),
            "text": field(b"text", last=True).str.strip_chars_end().fill_null(""),
        }
    )
    if b"\0" in xml or any(pages[column].has_nulls() for column in ("id", "namespace", "title")):
        raise TagsenseError(f"{name} is damaged, or older than 2012: a page lacks its <title>, <ns> or <id>")
    pages = pages.filter(pl.col("namespace").is_in([ARTICLE, CATEGORY]))
    return pages.with_columns(pl.col("title", "redirect", "text").str.replace_many(_ESCAPES))
