"""The second pass resolves links and counts their labels. The third counts the anchors in running text."""

from typing import NamedTuple

import numpy as np
import polars as pl

from tagsense.base.compiled import kernel
from tagsense.base.hashing import hash_strings
from tagsense.base.hashtable import HashTable
from tagsense.kb.phrases import PhraseTable, WordRuns
from tagsense.kb.wikipedia.pages import REPEATED, find_titles
from tagsense.kb.wikipedia.spill import Spill

# Both as in TagMe: a title counts as two links, and a sense needs two.
TITLE_LINKS = 2
MIN_LINKS = 2
# Label counts are merged a range of phrases at a time, with about this many rows in memory.
ROWS_AT_ONCE = 10_000_000


class Span(NamedTuple):
    """A piece of the dump, and the row of its first page among all those read."""

    number: int
    first_row: int


class Resolved(NamedTuple):
    in_links: pl.DataFrame
    memberships: pl.DataFrame
    labels: int


def resolve_piece(spill: Spill, piece: Span) -> Resolved:
    """Return a piece's in-links and categories, and spill its label counts."""
    numbers = spill.files.array("numbers")[piece.first_row :]
    links = spill.read("links", piece.number)
    links = links.with_columns(
        entity=find_titles(
            HashTable.read(spill.files / "titles"), links["target"], links["simplified_target"]
        ),
        page=numbers[links["row"].to_numpy()],
    )
    entity, page, is_link = pl.col("entity"), pl.col("page"), pl.col("source") == 0
    links = links.filter(entity >= 0, page != REPEATED)
    worded = links.filter(pl.col("label").str.contains(r"^[^{]*[\p{L}\p{N}][^{]*$"))
    labels = _count_labels(worded)
    spill.write("labels", piece.number, labels)
    spill.write(
        "asides", piece.number, worded.filter(is_link, ~pl.col("in_prose")).select("row", text="label")
    )

    memberships = spill.read("memberships", piece.number)
    return Resolved(
        links.filter(is_link, page >= 0, page != entity).select("entity", "page"),
        memberships.select(pl.col("row") + piece.first_row, key=hash_strings(memberships["name"])),
        len(labels),
    )


def _count_labels(links: pl.DataFrame) -> pl.DataFrame:
    words = WordRuns.of(links["label"])
    is_title = pl.col("source") != 0
    # A title's first capital says nothing, so a single word counts half.
    title_capitals = (
        pl.when(pl.col("label").str.contains(r".\p{Lu}"))
        .then(TITLE_LINKS)
        .otherwise((pl.col("words") == 1) & pl.col("capital"))
    )
    links = links.with_columns(
        key=words.phrases(), words=words.lengths, capital=words.capitalised(words.offsets[:-1], words.lengths)
    )
    return _merge(
        links.lazy()
        .filter(pl.col("key") != 0)
        .select(
            "key",
            "entity",
            "source",
            phrase="label",
            links=pl.when(is_title).then(TITLE_LINKS).otherwise(1).cast(pl.Int32),
            capitals=pl.when(is_title).then(title_capitals).otherwise("capital").cast(pl.Int32),
        )
    ).collect()


def _merge(labels: pl.LazyFrame) -> pl.LazyFrame:
    return labels.group_by("key", "entity").agg(
        pl.col("links", "capitals").sum(), pl.col("source").bitwise_or(), pl.col("phrase").max()
    )


def anchors_and_senses(labels: pl.LazyFrame, rows: int) -> tuple[pl.Series, pl.DataFrame]:
    """The anchors' phrases, ordered by hash, and their senses: the pairs with enough links."""
    key = pl.col("key")
    ranges = 1 + rows // ROWS_AT_ONCE
    width = np.uint64(2**64 - 1) // np.uint64(ranges)
    in_range = (key // pl.lit(width)).clip(upper_bound=ranges - 1)
    senses = pl.concat(
        _merge(labels.filter(in_range == each))
        .filter(pl.col("links") >= MIN_LINKS)
        .collect()
        .sort("key", "entity")
        for each in range(ranges)
    )
    is_first = key.ne_missing(key.shift())
    phrases = senses.filter(is_first)["phrase"]
    return phrases, senses.with_columns(anchor=is_first.cum_sum() - 1).drop("key", "phrase")


COLUMNS = ("articles", "occurrences", "lower_case")
_ARTICLES, _OCCURRENCES, _LOWER_CASE, _ANCHOR, _LAST_PAGE = range(5)


def count_piece(spill: Spill, anchors: int, piece: Span) -> tuple[np.ndarray, np.ndarray]:
    """The anchors that a piece's articles contain, and a row of COLUMNS for each."""
    texts = pl.concat([spill.read(name, piece.number) for name in ("prose", "asides")])
    numbers = spill.files.array("numbers")[piece.first_row :]
    texts = texts.filter(numbers[texts["row"].to_numpy()] != REPEATED).sort("row")
    words = WordRuns.of(texts["text"])
    first, length, anchor = PhraseTable.read(spill.files / "phrases").spot(words.hashes, words.offsets)
    page = np.repeat(texts["row"].to_numpy(), words.lengths)[first]
    slots = np.zeros(anchors, np.int32)  # for each anchor that was met, its row plus one
    tallies = np.zeros((len(anchor), 5), np.int32)
    count = _tally(anchor, page, words.capitalised(first, length), slots, tallies)
    return tallies[:count, _ANCHOR].copy(), tallies[:count, : len(COLUMNS)].copy()


@kernel
def _tally(
    anchor: np.ndarray, page: np.ndarray, capital: np.ndarray, slots: np.ndarray, tallies: np.ndarray
) -> int:
    """One row for each distinct anchor, of spots that are ordered by page. Returns how many."""
    count = 0
    for spot in range(len(anchor)):
        slot = anchor[spot]
        if not slots[slot]:
            tallies[count, _ANCHOR], tallies[count, _LAST_PAGE] = anchor[spot], -1
            count += 1
            slots[slot] = count
        row = slots[slot] - 1
        tallies[row, _ARTICLES] += tallies[row, _LAST_PAGE] != page[spot]
        tallies[row, _OCCURRENCES] += 1
        tallies[row, _LOWER_CASE] += not capital[spot]
        tallies[row, _LAST_PAGE] = page[spot]
    return count
