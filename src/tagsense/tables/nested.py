"""JSON and JSON Lines of any size as batches, whose columns are paths such as `feed[].post.uri`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from tagsense.base.arrays import byte_slices
from tagsense.base.errors import TagsenseError
from tagsense.tables import json_scanner, limits
from tagsense.tables.batches import (
    ABOVE,
    CUT_SHORT,
    EACH,
    LABEL_NAME,
    PLACE,
    UNREADABLE,
    Batch,
    Skipped,
    distinct_names,
    no_values,
    plain_name,
)
from tagsense.tables.blocks import Block
from tagsense.tables.json_scanner import (
    ARRAY,
    END,
    ITEM,
    KEY,
    KEY_END,
    KIND,
    LABEL,
    LITERAL,
    NULL,
    OBJECT,
    PARENT,
    START,
    STRING,
)


@dataclass(frozen=True, eq=False)
class JsonBatch(Batch):
    """Every value of some records, in the order written. A row's `PLACE` is its node's number."""

    block: Block
    nodes: np.ndarray
    paths: np.ndarray
    unit: str = "line"
    read_before: int = 0
    """What ends before this byte is only the envelope, repeated from an earlier batch."""
    records: np.ndarray | None = None
    """Which nodes belong to the batch, if not all."""

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.block.name

    @cached_property
    def names(self) -> list[str]:
        """The paths to strings and numbers, and to what is always null or an empty list."""
        parents = {*self.holders, *(name.removesuffix(EACH) for name in self._hashes if name.endswith(EACH))}
        plain = self._having(LITERAL, STRING)
        leaves = (name for name in self._hashes if name in plain or name not in parents)
        return list(dict.fromkeys(name or "text" for name in leaves))

    @cached_property
    def holders(self) -> list[str]:
        return list(self._having(OBJECT, OBJECT))

    def where(self, place: int) -> str:
        return f"{self.name}, {self.unit} {self.block.line_at(self.nodes[place, START]):,}"

    def table(self, names: Iterable[str], within: str = "", limit: int | None = None) -> pl.DataFrame:
        """A row for each value at `within`. A name with `[]` gives lists, an entry for each last item."""
        rows = self._at(within)
        ends = self.nodes[rows, END]
        rows = rows[((ends > self.read_before) | (ends < 0)) & (self.nodes[rows, KIND] != NULL)][:limit]
        columns = [self._column(name, within, rows).alias(name) for name in dict.fromkeys(names)]
        return pl.DataFrame([pl.Series(PLACE, rows), *columns])

    def as_written(self, places: pl.Series) -> pl.DataFrame:
        """A list or an object stays JSON."""
        rows, columns = places.to_numpy(), {}
        for name in (name for name, firsts in self._hashes.items() if name and self._is_top(firsts)):
            columns[name] = self._spread(self._at(name), rows)
        return pl.DataFrame(columns or {"text": self._strings(rows)})

    def without(self, places: pl.Series) -> "JsonBatch | None":
        if len(places) == len(self._at("")) and not self.paths[places.to_numpy()].any():
            return None
        left = ~self.in_records_of(pl.int_range(len(self.nodes), eager=True), places)
        left = left if self.records is None else left & self.records
        return replace(self, records=left) if left.any() else None

    def in_records_of(self, places: pl.Series, others: pl.Series) -> np.ndarray:
        record = np.cumsum(self.nodes[:, PARENT] < 0)
        return np.isin(record[places.to_numpy()], record[others.to_numpy()], kind="table")

    @cached_property
    def _firsts(self) -> np.ndarray:
        """The first node of each kind at each path."""
        chosen = slice(None) if self.records is None else np.flatnonzero(self.records)
        firsts = pl.Series(self.paths[chosen] + self.nodes[chosen, KIND].astype(np.uint64)).arg_unique()
        return firsts.to_numpy().astype(np.int64) if isinstance(chosen, slice) else chosen[firsts.to_numpy()]

    @cached_property
    def _hashes(self) -> dict[str, dict[int, int]]:
        """For each name, a node of each path that is spelled so: `a.b` may be one key or two."""
        firsts = self._firsts
        nodes = self.nodes[firsts]
        keyed = nodes[nodes[:, KEY] >= 0]
        keys = iter(self._decode(keyed[:, KEY] - 1, keyed[:, KEY_END] + 1))
        names: dict[int, str] = {}
        hashes: dict[str, dict[int, int]] = defaultdict(dict)
        above = self.paths[nodes[:, PARENT]].tolist()
        for first, path, parent, key in zip(
            firsts.tolist(), self.paths[firsts].tolist(), above, nodes[:, KEY].tolist(), strict=True
        ):
            if path:
                step = EACH if key == ITEM else LABEL_NAME if key == LABEL else next(keys).replace(EACH, "()")
                names[path] = joined(names[parent], step or " ")
            hashes[names.setdefault(path, "")][path] = first
        return dict(hashes)

    def _having(self, least: int, most: int) -> dict[str, None]:
        """The names under which a value's kind lies in this range."""
        kinds = self.nodes[self._firsts, KIND]
        paths = set(self.paths[self._firsts[(kinds >= least) & (kinds <= most)]].tolist())
        return dict.fromkeys(name for name, firsts in self._hashes.items() if paths & firsts.keys())

    def _is_top(self, firsts: dict[int, int]) -> bool:
        return any(self.paths[self.nodes[first, PARENT]] == 0 for first in firsts.values())

    def _at(self, name: str) -> np.ndarray:
        found = [np.flatnonzero(self.paths == np.uint64(path)) for path in self._hashes.get(name, ())]
        nodes = found[0] if len(found) == 1 else np.sort(np.concatenate([np.empty(0, np.int64), *found]))
        return nodes if self.records is None else nodes[self.records[nodes]]

    def _column(self, name: str, within: str, rows: np.ndarray) -> pl.Series:
        if name.startswith(ABOVE):
            holder = within.removesuffix(EACH).rpartition(".")[0]
            holders = self._at(holder)
            return self._column(name.removeprefix(ABOVE), holder, holders).gather(
                np.searchsorted(holders, rows) - 1
            )
        path = joined(within, name)
        if path not in self._hashes and name != "text":
            return no_values(name, len(rows))
        if EACH not in name:
            return self._scalars(path, rows, own=name == "text")
        items = self._at(path[: path.rindex(EACH) + len(EACH)])
        inside, row = self._owners(items, rows)
        entries = pl.DataFrame({"row": row, "value": self._scalars(path, items[inside])})
        return _by_row(entries.group_by("row").agg("value"), len(rows))

    def _scalars(self, path: str, rows: np.ndarray, own: bool = False) -> pl.Series:
        """Each row's value; a list's is its pieces of text, joined. With `own`, a row may be a string."""
        found = self._at(path)
        if own and len(bare := rows[self.nodes[rows, KIND] == STRING]):
            found = np.union1d(found, bare)
        kinds = self.nodes[found, KIND]
        values = self._spread(found[kinds <= STRING], rows)
        if (kinds == ARRAY).any():
            pieces = np.union1d(self._at(path + EACH), self._at(f"{path}{EACH}.text"))
            pieces = pieces[self.nodes[pieces, KIND] == STRING]
            inside, row = self._owners(pieces, rows)
            pieces = pieces[inside]
            # Bare strings side by side are lines. Beside marked ones, they are the text in between.
            gap = np.diff(pieces, prepend=-2) == 1
            gap &= np.diff(self.paths[pieces], prepend=np.uint64(0)) == 0
            parts = pl.DataFrame(
                {
                    "row": row,
                    "value": pl.Series(["", "\n"]).gather(gap.astype(np.int8)) + self._strings(pieces),
                }
            )
            values = values.fill_null(
                _by_row(parts.group_by("row").agg(pl.col("value").str.join("")), len(rows))
            )
        return values

    def _owners(self, found: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of some nodes lie in one of the rows, and in which."""
        if not len(rows):
            return np.zeros(len(found), bool), rows
        row = np.searchsorted(rows, found, side="right") - 1
        ends = self.nodes[rows[row], END]
        inside = (row >= 0) & ((self.nodes[found, START] < ends) | (ends < 0))
        return inside, row[inside]

    def _spread(self, found: np.ndarray, rows: np.ndarray) -> pl.Series:
        found = found[self.nodes[found, KIND] != NULL]
        inside, row = self._owners(found, rows)
        values = self._strings(found[inside])
        if len(row) == len(rows) and (np.diff(row) == 1).all():
            return values
        return _by_row(pl.DataFrame({"row": row, "value": values}), len(rows))

    def _strings(self, found: np.ndarray) -> pl.Series:
        nodes = self.nodes[found]
        values = self._decode(nodes[:, START], nodes[:, END])
        if len(deep := np.flatnonzero(nodes[:, KIND] > STRING)):
            values.scatter(
                deep, [self.block.data[start:end].decode() for start, end in nodes[deep, : END + 1]]
            )
        return values

    def _decode(self, starts: np.ndarray, ends: np.ndarray) -> pl.Series:
        if not len(starts):
            return pl.Series(dtype=pl.String)
        out, spans = (
            np.empty(int((ends - starts).clip(0).sum()), np.uint8),
            np.stack([starts, ends]).astype(np.int64),
        )
        text = pl.Series([out[: json_scanner.decode(self.block.array, spans, out)].tobytes()])
        return byte_slices(text, spans[0], spans[1])


def joined(within: str, name: str) -> str:
    return f"{within}.{name}" if within and not name.startswith(EACH) else within + name


def line_batches(
    blocks: Iterable[Block], known: Collection[str], skipped: Skipped, unit: str = "line"
) -> Iterator[Batch]:
    """JSON Lines. A stream that was stopped ends inside a record, and is still read."""
    for block in blocks:
        ended = block if block.data.endswith(b"\n") else block.extended(b"\n")
        batch, broken, _, _ = _scan(ended, by_line=True)
        block.text()  # checks the encoding
        _count_broken(broken, block, skipped)
        if ended is not block and len(broken) and broken[-1] > block.data.rfind(b"\n"):
            skipped.add(CUT_SHORT, 1, lambda block=block, at=broken[-1]: block.place(at))  # type: ignore[misc]
        if len(batch.nodes):
            yield _as_table(batch, known) if unit == "line" else replace(batch, unit=unit)


def document_batches(
    chunks: Iterable[bytes], name: str, known: Collection[str], skipped: Skipped
) -> Iterator[Batch]:
    """An array's items, or objects in a row. One that is too large gives its long list bit by bit."""
    rest, read_before, in_array = Block(name, 1, b""), 0, False
    for chunk in chunks:
        block = rest.extended(chunk)
        batch, broken, done, in_array = _scan(block, by_line=False)
        _count_broken(broken, block, skipped)
        batch, opening, cut = replace(batch, read_before=read_before), b"[" * in_array, done
        if len(block.data) - done > limits.LINE_BYTES:
            start, cut = _long_list(batch, done)
            opening += block.data[done:start]
        Block(name, block.line, block.data[:cut]).text()  # checks the encoding
        if whole := int(np.searchsorted(batch.nodes[:, START] >= cut, True)):
            yield _as_table(replace(batch, nodes=batch.nodes[:whole], paths=batch.paths[:whole]), known)
        if cut > len(opening):
            read_before = len(opening)
        rest = Block(name, block.line_at(cut) - opening.count(b"\n"), opening + block.data[cut:])
    if in_array or rest.data.strip():
        raise TagsenseError(f"{name} is cut short, or is not valid JSON: it ends inside a record")


def _scan(block: Block, by_line: bool, labelled: int = -1) -> tuple[JsonBatch, np.ndarray, int, bool]:
    # Room for the most nodes that so many bytes can hold: only the pages that get written take memory.
    room = len(block.data) // 2 + 2 * limits.JSON_DEPTH
    nodes, paths, broken = (
        np.empty((room, 6), np.int32),
        np.empty(room, np.uint64),
        np.empty(2 * room, np.int32),
    )
    count, faults, done, in_array, too_deep = json_scanner.scan(
        block.array, by_line, labelled, limits.JSON_DEPTH, nodes, paths, broken
    )
    if too_deep:
        raise TagsenseError(
            f"{block.place(done)}: JSON is nested deeper than the limit of {limits.JSON_DEPTH}"
        )
    return JsonBatch(block, nodes[:count], paths[:count]), broken[:faults], done, in_array


def _count_broken(broken: np.ndarray, block: Block, skipped: Skipped) -> None:
    skipped.add(UNREADABLE, len(broken), lambda: block.place(broken[0]))


def _long_list(batch: JsonBatch, record: int) -> tuple[int, int]:
    """In an open record, where the first open list's items start, and where its whole ones end."""
    nodes = batch.nodes
    for holder in np.flatnonzero(nodes[:, END] < 0):
        ends = nodes[(nodes[:, PARENT] == holder) & (nodes[:, KEY] == ITEM), END]
        if ends.max(initial=-1) > 0 and nodes[holder, START] - record < limits.LINE_BYTES:
            return nodes[holder, START] + 1, ends.max()
    raise batch.block.after(record).too_long("the record")


def _by_row(values: pl.DataFrame, size: int) -> pl.Series:
    at = np.full(size, values.height)
    at[values["row"].to_numpy()] = np.arange(values.height)
    return values["value"].extend_constant(None, 1).gather(at)


def _as_table(batch: JsonBatch, known: Collection[str]) -> Batch:
    """The batch, or a flat one if it is one object that holds a table in one of pandas' orients."""
    nodes = batch.nodes
    if nodes[0, END] < 0 or (nodes[1:, PARENT] < 0).any():
        return batch
    parts = nodes[nodes[:, PARENT] == 0]
    if not len(parts) or (parts[:, KIND] <= STRING).any() or (parts[:, KEY] < 0).any():
        return batch
    names = batch._decode(parts[:, KEY] - 1, parts[:, KEY_END] + 1).to_list()
    if {"columns[]", "data[][]"} <= set(batch.names):
        header = distinct_names(batch.table(["columns[]"])["columns[]"][0])
        rows = batch.table([EACH], "data[]")[EACH]
        return _flat(batch, {name: rows.list.get(at, null_on_oob=True) for at, name in enumerate(header)})
    sizes = np.bincount(nodes[1:, PARENT], minlength=len(nodes))[nodes[:, PARENT] == 0]
    inner = nodes[np.isin(nodes[:, PARENT], np.flatnonzero(nodes[:, PARENT] == 0))]
    if _any_known(names, known) and (sizes == sizes[0]).all() and (inner[:, KIND] <= STRING).mean() > 0.5:
        by_column = _scan(batch.block, by_line=False, labelled=2)[0]
        if not _any_known((name.rpartition(".")[2] for name in batch.names if "." in name), known):
            return _flat(batch, {name: by_column.table([name + EACH])[name + EACH][0] for name in names})
    by_label = (
        _scan(batch.block, by_line=False, labelled=1)[0] if len(names) > 1 and "data" not in names else batch
    )
    shared = [
        name for name in by_label.names if name.startswith(EACH + ".") and plain_name(name[3:]) in known
    ]
    alike = shared and any(
        not column.has_nulls() for column in by_label.table([it[3:] for it in shared], EACH).drop(PLACE)
    )
    return by_label if alike else batch


def _any_known(names: Iterable[str], known: Collection[str]) -> bool:
    return any(plain_name(name) in known for name in names)


def _flat(batch: JsonBatch, columns: dict[str, pl.Series]) -> Batch:
    return Batch(pl.DataFrame(columns), batch.name, lambda row: row + 1, "row")
