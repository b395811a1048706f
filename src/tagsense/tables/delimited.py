"""CSV and its kin: any separator, with a title above the header or ragged rows below it."""

import csv
import io
import re
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.tables import limits
from tagsense.tables.batches import Batch, distinct_names, plain_name
from tagsense.tables.blocks import Block
from tagsense.tables.formulas import FORMULA_START, unguard_formulas
from tagsense.tables.headers import (
    HEADER_ROWS,
    check_width,
    filled_cells,
    find_header,
    known_cells,
    sheet_batch,
)
from tagsense.tables.skipped import CUT_SHORT, UNREADABLE, Skipped

_SEPARATORS = ",\t;|"
_HEAD_BYTES = 1 << 20
_BATCH_CELLS = 500_000

csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.LINE_BYTES))


@dataclass(frozen=True)
class Layout:
    """How a file's rows are written."""

    separator: str
    header: list[str]
    lines: int  # down to the header's last
    known: int  # how many of the header's names are known
    regular: bool  # most rows are as wide as the header
    padded: bool  # a space follows each separator
    guarded: bool  # no cell starts like a formula, so tagsense may have written the file


def find_layout(head: bytes, known: Collection[str]) -> Layout:
    """The separator and header under which a file's start makes the most sense."""
    text = head[:_HEAD_BYTES].decode(errors="ignore")
    layouts = [_layout(text, separator, known) for separator in _SEPARATORS]
    return max(layouts, key=lambda it: (it.known, it.regular * len(it.header), len(it.header)))


def _layout(text: str, separator: str, known: Collection[str]) -> Layout:
    reader = csv.reader(_split_lines(text), delimiter=separator, skipinitialspace=True)
    rows, ends = [], []
    with suppress(csv.Error):
        for row in islice(reader, 5 * HEADER_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
    at = find_header(rows or [[]], known)
    header, body = (rows or [[]])[at], list(filter(filled_cells, rows[at + 1 :]))
    lines = ends[at] if ends else 0
    written = "".join(islice(_split_lines(text), max(lines - 1, 0), lines))
    formula = re.compile(rf"(?![+-][\d.]+$){FORMULA_START}")
    return Layout(
        separator,
        header or [""],
        lines,
        known=known_cells(header, known),
        regular=sum(len(row) == len(header) for row in body) >= 0.7 * len(body),
        padded=separator + " " in written,
        guarded=not any(formula.match(cell) for row in body for cell in row),
    )


def _split_lines(text: str) -> Iterator[str]:
    return io.StringIO(text, newline="\n")


def delimited_batches(
    blocks: Iterable[Block], layout: Layout, known: Collection[str], skipped: Skipped
) -> Iterator[Batch]:
    """The rows below the header, as strings."""
    blocks = iter(blocks)
    first = next(blocks)
    first.text()  # a wrong encoding is the cause to name, rather than the garbled header
    check_width(first.name, len(layout.header))
    parser = _Parser(layout, known, skipped)
    body = first.after(sum(map(len, islice(io.BytesIO(first.data), layout.lines))))
    yield parser.batch(pl.DataFrame(schema=parser.schema), body.name, int)  # a header alone is a table too
    rest = Block(body.name, body.line, b"")
    for data in chain([body.data], (block.data for block in blocks)):
        if rest.data and b'"' not in data:  # the open cell goes on
            rest = rest.extended(data)
        else:
            rest = yield from parser.parse(rest.extended(data), last=False)
        rest.check_size("a quoted cell", len(rest.data))
    yield from parser.parse(rest, last=True)


class _Parser:
    """Polars reads the rows that are well formed. From the first that is not, `csv` takes over."""

    def __init__(self, layout: Layout, known: Collection[str], skipped: Skipped) -> None:
        self.layout, self.skipped = layout, skipped
        self.names = distinct_names(layout.header)
        self.schema = {str(number): pl.String for number in range(len(self.names))}
        self.known = [at for at, name in enumerate(self.names) if plain_name(name) in known]
        separator = f"\\x{ord(layout.separator):02x}"
        cell = rf'(?:"(?:[^"]|"")*"|[^"{separator}\r\n]*)'
        self.well_formed = rf"\A(?:{cell}(?:{separator}{cell}){{{len(self.names) - 1}}}\r?\n)*"

    def parse(self, block: Block, last: bool) -> Generator[Batch, None, Block]:
        """Yield the block's rows, and return the start of a row that the next block ends."""
        if size := self._well_formed_bytes(block):
            # The leading row stands for a header, so that Polars skips no blank first line.
            rows = pl.read_csv(
                self.layout.separator.join(self.schema).encode() + b"\n" + block.data[:size],
                separator=self.layout.separator,
                schema=self.schema,
            )
            yield self.batch(rows, block.name, partial(_line_of_row, block, rows))
            block = block.after(size)
        lines = list(_split_lines(block.data.decode()))
        read = yield from self._loose_batches(block, lines, last)
        return Block(block.name, block.line + read, "".join(lines[read:]).encode())

    def batch(self, rows: pl.DataFrame, name: str, line: Callable[[int], int]) -> Batch:
        if self.layout.guarded:
            rows = rows.select(unguard_formulas(pl.col(key)).alias(key) for key in self.schema)
        rows = rows.rename(dict(zip(self.schema, self.names, strict=True)))
        return sheet_batch(rows, name, line)

    def _well_formed_bytes(self, block: Block) -> int:
        text = block.text()
        if self.layout.padded or len(self.names) > 500:  # beyond that the pattern grows too large
            return 0
        return int(text.str.extract(self.well_formed, 0).str.len_bytes().item() or 0)

    def _loose_batches(self, block: Block, lines: list[str], last: bool) -> Generator[Batch, None, int]:
        """Yield the rows in `lines`, and return how many lines they take."""
        split, line = self._split_rows(block, lines, last), block.line
        while some := list(islice(split, _BATCH_CELLS // len(self.names))):
            rows, numbers = [], []
            for row, size in some:
                if fitted := self._fitted(row):
                    rows.append(fitted)
                    numbers.append(line)
                elif filled_cells(row):
                    self.skipped.add(UNREADABLE, 1, partial(block.place, line))
                line += size
                if line - block.line == len(lines) and self._is_cut(row, lines[-1]):
                    self.skipped.add(CUT_SHORT, 1, partial(block.place, line - size))
            cells = pl.DataFrame(rows, schema=self.schema, orient="row")
            yield self.batch(cells.select(pl.all().replace("", None)), block.name, numbers.__getitem__)
        return line - block.line

    def _split_rows(self, block: Block, lines: list[str], last: bool) -> Iterator[tuple[list[str], int]]:
        """Each row's cells, and the number of lines that it takes."""
        separator, at = self.layout.separator, 0
        while at < len(lines):
            start, rest = at, (lines[line] for line in range(at, len(lines)))
            reader = csv.reader(rest, delimiter=separator, skipinitialspace=self.layout.padded, strict=True)
            try:
                for row in reader:
                    yield row, start + reader.line_num - at
                    at = start + reader.line_num
            except csv.Error as error:
                unclosed = "end of data" in str(error)
                if unclosed and not last:
                    return
                if unclosed and separator != "\t":  # TSV often quotes nothing
                    raise TagsenseError(
                        f"{block.place(block.line + at)}: a quote is never closed: is the file cut short?"
                    ) from None
                yield self._split_literally(lines[at].rstrip("\r\n")), 1
                at += 1

    def _split_literally(self, line: str) -> list[str]:
        """The cells of a line whose quotes are partly the text's own: `"Hi" she said`."""
        separator = re.escape(self.layout.separator)
        cell = rf'(?:^|{separator})(?:"((?:[^"]|"")*+)" *(?={separator}|$)|([^{separator}]*))'
        return [bare or quoted.replace('""', '"') for quoted, bare in re.findall(cell, line)]

    def _is_cut(self, row: list[str], line: str) -> bool:
        return not line.endswith("\n") and filled_cells(row) > 0 and len(row) < len(self.names)

    def _fitted(self, row: list[str]) -> list[str] | None:
        """A row as wide as the header, unless it lacks the known cells or has more than fit."""
        width = len(self.names)
        if len(row) == width:
            return row
        if width == 1:
            return [self.layout.separator.join(row)]
        if filled_cells(row[width:]) or len(row) <= max(self.known[:2], default=0):
            return None
        return (row + [""] * width)[:width]


def _line_of_row(block: Block, rows: pl.DataFrame, row: int) -> int:
    breaks = rows.head(row).select(pl.all().str.count_matches("\n", literal=True).sum())
    return block.line + row + sum(breaks.row(0))
