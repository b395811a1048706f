"""A text file as blocks of UTF-8 that know their line numbers."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import warn
from tagsense.tables import limits

# UTF-32 comes first, since its little-endian mark starts with UTF-16's.
_MARKED = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WESTERN_SAMPLE = 1 << 20  # bytes
_NOT_WESTERN = re.compile(
    r"[À-ÿ]{3}|[ðþýÐÞÝŽžŠš\ufffd]|[ÃÂ][^\0-~]|(?<=[^\W\d])[¡-¬¯-±³µ¶¸¹¼-¿ƒ†‡ˆ‰˜](?=[^\W\d])|[a-z][À-Þ]|[øìõû][a-z]*[èìøù]"
)


class EncodingError(TagsenseError):
    """The text at a `place` is not in the `encoding` that it was read in."""

    def __init__(self, place: str, encoding: str, parameter: str = "encoding") -> None:
        super().__init__(place, encoding, parameter)
        self.place, self.encoding, self.parameter = place, encoding, parameter

    def __str__(self) -> str:
        advice = f"name its encoding with `{self.parameter}=`, such as cp1252 or utf-16"
        return f"{self.place} is not {self.encoding} text: {advice}"


@dataclass(frozen=True)
class Block:
    """Some of a file's text, and the number of the line that it starts on."""

    name: str
    line: int
    data: bytes

    @property
    def array(self) -> np.ndarray:
        return np.frombuffer(self.data, np.uint8)

    def text(self) -> pl.Series:
        """All of it as one string, which must be UTF-8."""
        try:
            return pl.Series([self.data]).cast(pl.String)
        except pl.exceptions.PolarsError:
            valid = self.data.decode(errors="surrogateescape").encode(errors="replace")
            first = np.flatnonzero(np.frombuffer(valid, np.uint8) != self.array)[0]
            raise EncodingError(self.place(first) + ",", "UTF-8") from None

    def lines(self) -> pl.DataFrame:
        """The `line` number and trimmed `text` of each line that is not blank."""
        lines = self.text().str.split("\n")[0].str.strip_chars().to_frame("text")
        return lines.with_row_index("line", self.line).filter(pl.col("text") != "")

    def line_at(self, byte: int) -> int:
        return self.line + int(np.count_nonzero(self.array[:byte] == ord("\n")))

    def place(self, byte: int = 0) -> str:
        return f"{self.name}, line {self.line_at(byte):,}"

    def after(self, size: int) -> "Block":
        """What is left once `size` bytes are read."""
        return Block(self.name, self.line_at(size), self.data[size:])

    def extended(self, data: bytes) -> "Block":
        return Block(self.name, self.line, self.data + data)

    def too_long(self, what: str) -> TagsenseError:
        return TagsenseError(
            f"{self.place()}: {what} is longer than the limit of {limits.LINE_BYTES >> 20} MB"
        )


def peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The first chunk, and all of them."""
    head = next(chunks, b"")
    return head, chain([head], chunks)


def utf8_chunks(
    chunks: Iterable[bytes], name: str, encoding: str | None, *, or_western: bool = False
) -> Iterator[bytes]:
    """Text as UTF-8 without a byte-order mark. What is UTF-8 already is checked by `Block.text`.

    With `or_western`, what can only be Windows-1252, as Excel saves CSV in the West, needs no `encoding`.
    """
    head, chunks = peek(iter(chunks))
    # The mark outranks `encoding`, which may have been given for another file, or an earlier save of this.
    named = _codec(encoding or "utf-8")
    codec = next((codec for mark, codec in _MARKED.items() if head.startswith(mark)), named)
    if or_western and not encoding and codec == named and _is_western(head):
        codec = "cp1252"
        warn(f"{name} is not UTF-8, and was read as cp1252: if letters are wrong, use `encoding=`")
    if codec not in ("utf-8", "utf-8-sig"):
        chunks = (text.encode() for text in codecs.iterdecode(chunks, codec))
    try:
        first = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
        if first.count(b"\0", 0, 400) > min(len(first), 400) // 20:
            raise EncodingError(name, codec.upper())
        line_end = re.search(rb"\r?\r?\n|\r", first[: 1 << 16])
        old_mac = line_end and line_end[0] == b"\r"
        for chunk in chain([first], chunks):
            yield chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if old_mac else chunk
    except UnicodeError:
        raise EncodingError(name, codec) from None


def line_blocks(chunks: Iterable[bytes], name: str) -> Iterator[Block]:
    """Blocks that end where a line does."""
    rest = Block(name, 1, b"")
    for chunk in chunks:
        end = chunk.rfind(b"\n") + 1
        if len(rest.data) + (chunk.find(b"\n") if end else len(chunk)) > limits.LINE_BYTES:
            raise rest.too_long("the line")
        if end:
            yield Block(name, rest.line, b"".join([rest.data, memoryview(chunk)[:end]]))
            rest = Block(name, rest.line, chunk).after(end)
        else:
            rest = rest.extended(chunk)
    if rest.data:
        yield rest


def _is_western(head: bytes) -> bool:
    """Other code pages, read as this one, give runs of accents, or signs and rare letters inside words."""
    head = head[:_WESTERN_SAMPLE]
    try:
        codecs.utf_8_decode(head, "strict", len(head) < _WESTERN_SAMPLE)
    except UnicodeDecodeError:
        text = head.decode("cp1252", "replace")
        return (
            not head.startswith(codecs.BOM_UTF8)
            and len(_NOT_WESTERN.findall(text)) * 100 <= len(re.findall("[^\0-~]", text)) - 1
        )
    return False


def _codec(encoding: str) -> str:
    try:
        "a".encode(encoding)  # unlike `codecs.lookup`, this refuses base64 and its like
    except LookupError:
        raise TagsenseError(f'`encoding="{encoding}"` is unknown: try cp1252 or utf-16') from None
    return codecs.lookup(encoding).name
