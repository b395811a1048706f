"""The first pass: each piece of XML becomes a frame of pages, which are then numbered.

Links and text are spilled to disk for the later passes.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import polars as pl

from tagsense.base.hashing import hash_strings
from tagsense.base.hashtable import MISSING, HashTable
from tagsense.kb.store import QUALIFIER, AnchorSource
from tagsense.kb.wikipedia import conventions
from tagsense.kb.wikipedia.dump import CATEGORY, Site, read_pages
from tagsense.kb.wikipedia.spill import Spill
from tagsense.kb.wikipedia.wikitext import first_sentences, parse, simplify

MAX_REDIRECTS = 4

REPEATED = -2
"""Stands for the number of a page that the dumps hold again later."""


class Role(IntEnum):
    ENTITY = 0
    LIST = 1
    """Never a target, but its links count as in-links."""
    NAVIGATION = 2
    """A disambiguation, date or number page: neither a target nor an in-link."""
    REDIRECT = 3
    CATEGORY = 4
    MAINTENANCE = 5


class Piece(NamedTuple):
    number: int
    file: str
    xml: bytes


def read_piece(site: Site, spill: Spill, piece: Piece) -> pl.DataFrame:
    """Columns id, title, key (its hash), role, leads_to (a redirect's target's key) and description.

    What is spilled refers to these pages by row.
    """
    pages = read_pages(piece.xml, piece.file)
    pages = pages.with_columns(text=simplify(pages["text"]))
    prose, links = parse(pages["text"])
    pages = pages.with_columns(role=_role(), prose=prose).with_row_index("row").cast({"row": pl.Int32})
    pages = pages.with_columns(key=hash_strings(pages["title"]), leads_to=_redirects(pages, links, site))
    role = pl.col("role")

    links = links.with_columns(role=pages["role"].gather(links["row"])).filter(role != Role.REDIRECT)
    prefix = conventions.category_prefix(site)
    links = links.with_columns(is_category=pl.col("target").str.contains(prefix))
    memberships = links.filter("is_category")
    names = conventions.normalise_titles(memberships["target"].str.replace(prefix, ""), site)
    spill.write(
        "memberships", piece.number, memberships.select("row", name=names).filter(pl.col("name") != "")
    )

    links = links.filter(~pl.col("is_category"), role < Role.REDIRECT)
    targets = hash_strings(conventions.normalise_titles(links["target"], site))
    links = links.select("row", "label", "in_prose", target=targets, source=pl.lit(0, pl.UInt8))
    spill.write("links", piece.number, pl.concat([links, _titles_as_links(pages)]))
    spill.write("prose", piece.number, pages.filter(role < Role.REDIRECT).select("row", text="prose"))

    lead = pages.select(pl.when(role == Role.ENTITY).then("prose").otherwise(pl.lit(""))).to_series()
    return pages.select("id", "title", "key", "role", "leads_to", description=first_sentences(lead))


def _role() -> pl.Expr:
    title, text = pl.col("title"), pl.col("text")
    is_category = pl.col("namespace") == CATEGORY
    is_redirect = pl.col("redirect").is_not_null() | text.str.contains(r"^\s*(?i-u:#redirect)\s*:?\s*\[\[")
    return (
        pl.when(is_category & (is_redirect | conventions.marks_maintenance(pl.when(is_category).then(text))))
        .then(Role.MAINTENANCE.value)
        .when(is_category)
        .then(Role.CATEGORY.value)
        .when(is_redirect)
        .then(Role.REDIRECT.value)
        .when(conventions.is_disambiguation(title, text) | conventions.is_date_or_number(title))
        .then(Role.NAVIGATION.value)
        .when(conventions.is_list(title))
        .then(Role.LIST.value)
        .otherwise(Role.ENTITY.value)
        .cast(pl.UInt8)
    )


def _redirects(pages: pl.DataFrame, links: pl.DataFrame, site: Site) -> np.ndarray:
    """The key of each redirect's target: the one that the XML names, or else its first link."""
    first = links.filter(pl.col("row").ne_missing(pl.col("row").shift())).select("row", "target")
    redirects = pages.filter(pl.col("role") == Role.REDIRECT).join(first, on="row", how="left")
    targets = redirects.select(pl.coalesce(pl.col("redirect").replace("", None), "target", pl.lit("")))
    keys = np.zeros(len(pages), np.uint64)
    keys[redirects["row"].to_numpy()] = hash_strings(conventions.normalise_titles(targets.to_series(), site))
    return keys


def _titles_as_links(pages: pl.DataFrame) -> pl.DataFrame:
    """Each title as the label of a link to its own page."""
    title, role = pl.col("title"), pl.col("role")
    source = (
        pl.when(role == Role.REDIRECT).then(AnchorSource.REDIRECT.value).otherwise(AnchorSource.TITLE.value)
    )
    qualified = title.str.contains(QUALIFIER).cast(pl.UInt8) * AnchorSource.QUALIFIED.value
    return pages.filter(role.is_in([Role.ENTITY.value, Role.REDIRECT.value])).select(
        "row",
        label=title.str.replace(QUALIFIER, ""),
        in_prose=False,
        target="key",
        source=(source + qualified).cast(pl.UInt8),
    )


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
