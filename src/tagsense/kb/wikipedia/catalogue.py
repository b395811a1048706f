"""Every page of a wiki, numbered: which titles name which entity."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tagsense.base.hashtable import MISSING, HashTable
from tagsense.kb.wikipedia.reading import Role

MAX_REDIRECTS = 4

REPEATED = -2
"""Stands for the number of a page that the dumps hold again later."""


@dataclass(frozen=True)
class Catalogue:
    entities: pl.DataFrame
    """Columns title, id and description, sorted by title."""
    redirects: pl.DataFrame
    """Columns title and entity."""
    category_pages: pl.DataFrame
    """Columns row, title and role."""
    titles: HashTable
    """From the hash of a title to its entity, through redirects."""
    numbers: np.ndarray
    """For each page as read: its entity, a higher number for a list, else MISSING or REPEATED."""
    sources: int
    """How many pages have a number: Milne and Witten's W."""


def catalogue(pages: pl.DataFrame) -> Catalogue:
    """Number the pages by title, so that nothing depends on how the dump was cut into files."""
    role = pl.col("role")
    numbers = np.full(len(pages), REPEATED, np.int32)
    pages = pages.with_row_index("row").filter(pl.col("key").is_last_distinct())
    numbers[pages["row"].to_numpy()] = MISSING
    sources = pl.concat([pages.filter(role == each).sort("title") for each in (Role.ENTITY, Role.LIST)])
    numbers[sources["row"].to_numpy()] = np.arange(len(sources))
    entities = sources.head((sources["role"] == Role.ENTITY).sum())  # type: ignore[arg-type]

    redirects = pages.filter(role == Role.REDIRECT)
    keys = pl.concat([entities["key"], redirects["key"]]).to_numpy()
    table = HashTable.of_hashes(keys)
    entity = _follow(len(entities), table.get(redirects["leads_to"].to_numpy()))
    return Catalogue(
        entities=entities.select("title", "id", "description"),
        redirects=redirects.select("title", entity=entity[len(entities) : -1]).filter(pl.col("entity") >= 0),
        category_pages=pages.filter(role >= Role.CATEGORY).select("row", "title", "role"),
        titles=HashTable(table.keys, entity[table.values]),
        numbers=numbers,
        sources=len(sources),
    )


def _follow(entities: int, leads_to: np.ndarray) -> np.ndarray:
    """The entity at which each entity and then each redirect ends. The last item maps MISSING to itself."""
    step = np.concatenate([np.arange(entities), leads_to, [MISSING]]).astype(np.int32)
    ends = step
    for _ in range(MAX_REDIRECTS - 1):
        ends = step[ends]
    return np.where(ends < entities, ends, np.int32(MISSING))
