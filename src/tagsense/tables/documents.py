"""Cut a JSON document of any size into its records, without parsing them."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.tables import limits
from tagsense.tables.blocks import Block

_MARKS = bytes(byte in b'"[]{},' for byte in range(256))
_STEP = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)
_SWAP_LINE_ENDS = bytes.maketrans(b"\r\n", b" \r")
_TAIL_BYTES = 1 << 16


def structure(data: bytes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each bracket and comma outside strings: where it is, what it is, and the depth after it."""
    unescaped = data.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
    places = np.flatnonzero(np.frombuffer(unescaped.translate(_MARKS), np.bool_))
    marks = np.frombuffer(data, np.uint8)[places]
    quotes = marks == ord('"')
    outside = ~(np.logical_xor.accumulate(quotes) | quotes)
    marks = marks[outside]
    return places[outside], marks, np.cumsum(_STEP[marks], dtype=np.int32)


def too_deep(place: str) -> TagsenseError:
    return TagsenseError(f"{place}: JSON is nested deeper than the limit of {limits.JSON_DEPTH}")


def document_records(chunks: Iterable[bytes], name: str) -> Iterator[pl.DataFrame]:
    """The `line` and `text` of each item of a top-level array, and of each top-level object.

    An object too large to hold, such as a long Mastodon outbox, gives the items of its long array.
    """
    rest = Block(name, 1, b"")
    chunks = iter(chunks)
    for chunk in chunks:
        records, rest = _cut(rest.extended(chunk))
        yield records
        if len(rest.data) > limits.LINE_BYTES:
            yield from _enveloped_records(rest, chunks)
            return
    if rest.data.strip(b"; \t\r\n"):
        raise _cut_short(name)


def _enveloped_records(envelope: Block, chunks: Iterator[bytes]) -> Iterator[pl.DataFrame]:
    places, marks, depths = structure(envelope.data[:_TAIL_BYTES])
    openings = places[(marks == ord("[")) & (depths == 2)]
    if not len(openings) or marks[0] != ord("{"):
        envelope.check_size("the record", len(envelope.data))
    rest = envelope.after(openings[-1])
    while True:
        places, _, depths = structure(rest.data)
        if len(ends := places[depths == 0]):
            break
        records, rest = _cut(rest)
        yield records
        rest.check_size("the record", len(rest.data))
        if (chunk := next(chunks, None)) is None:
            raise _cut_short(rest.name)
        rest = rest.extended(chunk)
    yield _cut(Block(rest.name, rest.line, rest.data[: ends[0] + 1]))[0]
    tail = rest.data[ends[0] + 1 :] + next(chunks, b"")
    if len(tail) > _TAIL_BYTES:  # too much to be the envelope's small print
        envelope.check_size("the record", len(envelope.data))
    if not tail.rstrip().endswith(b"}"):
        raise _cut_short(rest.name)


def _cut(block: Block) -> tuple[pl.DataFrame, Block]:
    """The whole records in a block, and the rest, which starts with `[` if it is in an array."""
    places, marks, depths = structure(block.data)
    if len(wrong := np.flatnonzero((depths < 0) | (depths > limits.JSON_DEPTH))):
        place = block.place(block.after(places[wrong[0]]).line)
        raise too_deep(place) if depths[wrong[0]] > 0 else TagsenseError(f"{place}: not valid JSON")
    opens_root = (depths == 1) & (_STEP[marks] == 1)
    in_array = marks[np.maximum.accumulate(np.arange(len(marks)) * opens_root)] == ord("[")
    between = (marks == ord(",")) & (depths <= in_array) | in_array & (opens_root | (depths == 0))
    closes_object = (marks == ord("}")) & (depths == 0)
    ends = np.flatnonzero(between | closes_object)
    size = places[ends[-1]] + 1 if len(ends) else 0

    # Records get a line each. The file's own line ends wait as carriage returns, to be counted.
    text = np.frombuffer(bytearray(block.data[:size].translate(_SWAP_LINE_ENDS)), np.uint8)
    text[places[between]] = ord("\n")
    text = np.insert(text, places[closes_object & ~between] + 1, ord("\n"))
    Block(block.name, block.line, block.data[:size]).text()
    pieces = pl.Series([text.tobytes()]).cast(pl.String).str.split("\n").explode()
    record = pl.col("piece").str.strip_chars_start()
    line = block.line + _breaks(pl.col("piece")).cum_sum() - _breaks(record)
    records = pieces.to_frame("piece").select(line=line, text=record).filter(pl.col("text") != "")

    rest = block.after(size)
    still_in_array = len(ends) and depths[ends[-1]] == 1
    return records, Block(rest.name, rest.line, b"[" + rest.data) if still_in_array else rest


def _breaks(text: pl.Expr) -> pl.Expr:
    return text.str.count_matches("\r", literal=True).cast(pl.Int64)


def _cut_short(name: str) -> TagsenseError:
    return TagsenseError(f"{name} is cut short, or is not valid JSON: it ends inside a record")
