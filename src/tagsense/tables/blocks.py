"""A text file as blocks of whole lines in UTF-8."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.tables import limits


@dataclass(frozen=True)
class Block:
    """Some of a file's text, and the number of the line that it starts on."""

    name: str
    line: int
    data: bytes

    def text(self) -> pl.Series:
        """All of it as one string."""
        try:
            return pl.Series([self.data]).cast(pl.String)
        except pl.exceptions.PolarsError:
            raise self._not_utf8() from None

    def lines(self) -> pl.DataFrame:
        """The `line` number and `text` of each line that is not blank."""
        try:
            lines = pl.read_lines(self.data, name="text", row_index_name="line")
        except pl.exceptions.PolarsError:
            raise self._not_utf8() from None
        lines = lines.with_columns(pl.col("line").cast(pl.Int64) + self.line)
        return lines.filter(pl.col("text").str.strip_chars_start().str.len_bytes() > 0)

    def after(self, size: int) -> "Block":
        """What is left once `size` bytes are read."""
        return Block(self.name, self.line + _newlines(self.data, size), self.data[size:])

    def extended(self, data: bytes) -> "Block":
        return Block(self.name, self.line, self.data + data)

    def place(self, line: int) -> str:
        return f"{self.name}, line {line:,}"

    def check_size(self, what: str, size: int) -> None:
        """Refuse a line or a record of `size` bytes that starts here, if it is too long."""
        if size > limits.LINE_BYTES:
            raise TagsenseError(
                f"{self.place(self.line)}: {what} is longer than the limit of {limits.LINE_BYTES >> 20} MB"
            )

    def _not_utf8(self) -> TagsenseError:
        try:
            self.data.decode()
        except UnicodeDecodeError as error:
            return wrong_encoding(self.place(self.after(error.start).line) + ",", "UTF-8")
        return TagsenseError(f"{self.name} cannot be read as text")


def wrong_encoding(place: str, encoding: str) -> TagsenseError:
    return TagsenseError(
        f"{place} is not {encoding} text: name its encoding with --encoding, such as cp1252 or utf-16"
    )


def peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The first chunk, and all of them."""
    head = next(chunks, b"")
    return head, chain([head], chunks)


def utf8_chunks(chunks: Iterable[bytes], name: str, encoding: str | None) -> Iterator[bytes]:
    """Text as UTF-8 without a byte-order mark. What is UTF-8 already is checked by `Block`."""
    head, chunks = peek(iter(chunks))
    # The mark outranks `encoding`, which may have been given for another file, or an earlier save of this.
    if encoding and _codec(encoding) not in ("utf-8", "utf-8-sig") and not head.startswith(codecs.BOM_UTF8):
        chunks = (text.encode() for text in codecs.iterdecode(chunks, encoding))
    try:
        first = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
        if first.count(b"\0", 0, 400) > min(len(first), 400) // 20:
            raise wrong_encoding(name, encoding or "UTF-8")
        line_end = re.search(rb"\r?\r?\n|\r", first[: 1 << 16])
        old_mac = line_end and line_end[0] == b"\r"
        for chunk in chain([first], chunks):
            yield chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if old_mac else chunk
    except UnicodeError:
        raise wrong_encoding(name, str(encoding)) from None


def line_blocks(chunks: Iterable[bytes], name: str) -> Iterator[Block]:
    """Blocks that end where a line does."""
    rest = Block(name, 1, b"")
    for chunk in chunks:
        end = chunk.rfind(b"\n") + 1
        rest.check_size("the line", len(rest.data) + (chunk.find(b"\n") if end else len(chunk)))
        if end:
            yield Block(name, rest.line, b"".join([rest.data, memoryview(chunk)[:end]]))
            rest = Block(name, rest.line, chunk).after(end)
        else:
            rest = rest.extended(chunk)
    if rest.data:
        yield rest


def _newlines(data: bytes, size: int) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8)[:size] == ord("\n")))


def _codec(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except LookupError:
        raise TagsenseError(f"--encoding {encoding} is unknown: try cp1252 or utf-16") from None
    return codecs.lookup(encoding).name
