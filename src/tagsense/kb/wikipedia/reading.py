"""The first pass: one piece of XML becomes a frame of pages, with its links and text spilled to disk."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import polars as pl

from tagsense.base.hashing import hash_strings
from tagsense.kb.store import Source
from tagsense.kb.wikipedia import conventions
from tagsense.kb.wikipedia.descriptions import first_sentences
from tagsense.kb.wikipedia.dump import CATEGORY, Site, read_pages
from tagsense.kb.wikipedia.spill import Spill
from tagsense.kb.wikipedia.wikitext import parse, simplify

_QUALIFIER = r" ?[(（][^()（）]+[)）]$"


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
    source = pl.when(role == Role.REDIRECT).then(Source.REDIRECT.value).otherwise(Source.TITLE.value)
    qualified = title.str.contains(_QUALIFIER).cast(pl.UInt8) * Source.QUALIFIED.value
    return pages.filter(role.is_in([Role.ENTITY.value, Role.REDIRECT.value])).select(
        "row",
        label=title.str.replace(_QUALIFIER, ""),
        in_prose=False,
        target="key",
        source=(source + qualified).cast(pl.UInt8),
    )
