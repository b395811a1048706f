"""Tell what kind of table a file or a frame is, and read it in batches."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain
from operator import add
from typing import Any

import polars as pl
import polars.selectors as cs

from tagsense.base.errors import TagsenseError
from tagsense.tables.arguments import FrameLike
from tagsense.tables.batches import BATCH_ROWS, Batch, Skipped, distinct_names
from tagsense.tables.blocks import Block, line_blocks, peek, utf8_chunks
from tagsense.tables.delimited import delimited_batches, find_dialect
from tagsense.tables.sources import DELIMITED_SUFFIXES, JSON_SUFFIXES, ZIP_MARK, Source
from tagsense.tables.unpacking import allowance, check_unpacked

FRAME_NAME = "the frame"

_OLD_EXCEL_MARK = b"\xd0\xcf\x11\xe0"
_SCRIPT = re.compile(rb"\s*(window\.YTD|Grailbird\.data)[\w.]*\s*=\s*")
_JSON_START = re.compile(rb'\s*(\{\s*"[^\n]*"\s*:|\[\s*\{\s*"|\[\s*"[^\n]*"\s*[,\]]\s*("|$))')
_RECORD_LINE = re.compile(rb"^[ \t]?\{.*\},?[ \t\r]*$", re.MULTILINE)
_MARKUP_START = re.compile(rb"\s*(<\?xml|<!doctype|<html|%PDF)", re.IGNORECASE)


def file_batches(
    source: Source, known: Collection[str], encoding: str | None, skipped: Skipped, *, table: bool = False
) -> Iterator[Batch]:
    """A file's rows. `known` holds the plain names by which its header can be told.

    Unless it must be a `table`, a sheet may lack a header, and plain text gives its lines in a column `text`.
    """
    head, chunks = peek(source.chunks())
    if head.startswith(b"PAR1"):
        yield from _parquet_batches(source, skipped)
    elif head.startswith((ZIP_MARK, _OLD_EXCEL_MARK)):
        from tagsense.tables.workbooks import workbook_batches

        with source.on_disk() as path:
            yield from workbook_batches(path, source.name, known, maybe_headless=not table)
    elif head[257:262] == b"ustar":
        raise TagsenseError(f"{source.name} is a tar archive: unpack it, and name the folder")
    else:
        yield from _text_batches(
            source, utf8_chunks(chunks, source.name, encoding, or_western=not table), known, skipped, table
        )


def frame_batches(frame: FrameLike, skipped: Skipped) -> Iterator[Batch]:
    """The rows of a Polars or pandas frame."""
    if isinstance(frame, pl.DataFrame):
        return _numbered(frame.iter_slices(BATCH_ROWS) if frame.height else [frame], FRAME_NAME, skipped)
    if isinstance(frame, pl.LazyFrame):
        return _numbered(frame.collect_batches(chunk_size=BATCH_ROWS), FRAME_NAME, skipped)
    return _pandas_batches(frame, skipped)


def _text_batches(
    source: Source, chunks: Iterator[bytes], known: Collection[str], skipped: Skipped, table: bool
) -> Iterator[Batch]:
    head, chunks = peek(chunks)
    name, start = source.name, head[: 1 << 16]
    if len(head) == len(start) and not start.strip():
        return
    if _MARKUP_START.match(start):
        raise TagsenseError(f"{name} is a web page or a document, and not a table or plain text")
    if source.suffix in JSON_SUFFIXES or _JSON_START.match(start) or _SCRIPT.match(start):
        yield from _json_batches(head, chunks, name, known, skipped)
        return
    dialect = find_dialect(head, known, maybe_headless=not table and source.suffix in DELIMITED_SUFFIXES)
    # Without a telling name, only a plausible header sets a table apart from lines of text.
    like_a_post = re.search(rb"#[^\s\d,;|]", start[: dialect.size])
    headed = dialect.known > bool(like_a_post or (len(dialect.header) == 1 and source.suffix == ".txt"))
    plausible = dialect.regular and (dialect.lines == 1 or len(dialect.header) > 1)
    blocks = line_blocks(chunks, name)
    if table or source.suffix in DELIMITED_SUFFIXES or dialect.known > 2 or (headed and plausible):
        yield from delimited_batches(blocks, dialect, known, skipped)
    else:
        for lines in map(Block.lines, blocks):
            yield Batch(lines.select("text"), name, lines["line"].item)


def _json_batches(
    head: bytes, chunks: Iterator[bytes], name: str, known: Collection[str], skipped: Skipped
) -> Iterator[Batch]:
    from tagsense.tables.nested import document_batches, line_batches  # loads Numba

    if script := _SCRIPT.match(head):
        body = b"\n" * script[0].count(b"\n") + next(chunks)[script.end() :]
        return document_batches(chain([body], chunks), name, known, skipped)
    first_line = head[: 1 << 16].lstrip().partition(b"\n")[0]
    opens_document = first_line.startswith(b"[") or first_line.rstrip().endswith((b"{", b"["))
    unending = b"\n" not in head and len(head) > 1 << 20
    if opens_document or unending or not _RECORD_LINE.search(head):
        return document_batches(chunks, name, known, skipped)
    return line_batches(line_blocks(chunks, name), known, skipped)


def _parquet_batches(source: Source, skipped: Skipped) -> Iterator[Batch]:
    def checked(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        size, budget = 0, allowance(source.path.stat().st_size)
        for frame in frames:
            size += sum(int(cells.str.len_bytes().sum()) for cells in frame.select(cs.string()))
            check_unpacked(source.name, size, budget)
            yield frame

    with source.on_disk() as path:
        try:
            frames = pl.scan_parquet(path, glob=False).collect_batches(chunk_size=BATCH_ROWS)
            yield from _numbered(checked(frames), source.name, skipped)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            cause = str(error).splitlines()[0]
            raise TagsenseError(f"{source.name} is cut short or damaged: {cause}") from error


def _numbered(frames: Iterable[pl.DataFrame], name: str, skipped: Skipped) -> Iterator[Batch]:
    start = 1
    for frame in frames:
        frame = frame.drop(cs.binary() | cs.object())
        frame = frame.with_columns(cs.duration().dt.to_string())
        if any(dtype.is_nested() for dtype in frame.dtypes) and frame.height:
            yield from _record_batches(frame.write_ndjson(), name, start, skipped)
        else:
            yield Batch(frame.drop(cs.nested()), name, partial(add, start), "row")
        start += frame.height


def _pandas_batches(frame: Any, skipped: Skipped) -> Iterator[Batch]:
    """By way of JSON, which takes any cell that pandas holds, nested ones too, without pyarrow."""
    if frame.index.name and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    frame = frame.set_axis(distinct_names(map(str, frame.columns)), axis="columns")
    if frame.empty:
        yield Batch(pl.DataFrame(schema=dict.fromkeys(frame.columns, pl.String)), FRAME_NAME, int)
    for start in range(0, len(frame), BATCH_ROWS):
        lines = frame.iloc[start : start + BATCH_ROWS].to_json(
            orient="records", lines=True, date_format="iso", date_unit="us", default_handler=str
        )
        yield from _record_batches(lines, FRAME_NAME, start + 1, skipped)


def _record_batches(lines: str, name: str, start: int, skipped: Skipped) -> Iterator[Batch]:
    from tagsense.tables.nested import line_batches

    return line_batches([Block(name, start, lines.encode())], (), skipped, "row")
