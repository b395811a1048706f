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
from tagsense.kb.phrases import simplify_chinese
from tagsense.kb.store import QUALIFIER, AnchorSource
from tagsense.kb.wikipedia import conventions
from tagsense.kb.wikipedia.dump import CATEGORY, SiteInfo, read_pages
from tagsense.kb.wikipedia.page_props import PageProps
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


def read_piece(site: SiteInfo, spill: Spill, piece: Piece) -> pl.DataFrame:
    """Columns id, title, role, description, and the `_hashes` of the title (key) and of a redirect's target.

    What is spilled refers to these pages by row.
    """
    pages = read_pages(piece.xml, piece.file)
    pages = pages.with_columns(text=simplify(pages["text"]))
    prose, links = parse(pages["text"])
    pages = pages.with_columns(role=_role(), prose=prose).with_row_index("row").cast({"row": pl.Int32})
    targets = conventions.normalise_titles(_redirect_targets(pages, links), site)
    pages = pages.with_columns(**_hashes("key", pages["title"], site), **_hashes("target", targets, site))
    role = pl.col("role")

    links = links.with_columns(role=pages["role"].gather(links["row"])).filter(role != Role.REDIRECT)
    prefix = conventions.category_prefix(site)
    links = links.with_columns(is_category=pl.col("target").str.contains(prefix))
    memberships = links.filter("is_category")
    names = conventions.normalise_titles(memberships["target"].str.replace(prefix, ""), site)
    memberships = memberships.select("row", name=one_script(names, site)).filter(pl.col("name") != "")
    spill.write("memberships", piece.number, memberships)

    links = links.filter(~pl.col("is_category"), role < Role.REDIRECT)
    targets = conventions.normalise_titles(links["target"], site)
    links = links.select(
        "row", "label", "in_prose", **_hashes("target", targets, site), source=pl.lit(0, pl.UInt8)
    )
    links = pl.concat([links, _titles_as_links(pages)])
    spill.write("links", piece.number, links.with_columns(label=one_script(links["label"], site)))
    articles = pages.filter(role < Role.REDIRECT)
    spill.write("prose", piece.number, articles.select("row", text=one_script(articles["prose"], site)))

    lead = pages.select(pl.when(role == Role.ENTITY).then("prose").otherwise(pl.lit(""))).to_series()
    return pages.drop("row", "namespace", "redirect", "text", "prose").with_columns(
        description=first_sentences(lead)
    )


def one_script(texts: pl.Series, site: SiteInfo) -> pl.Series:
    return simplify_chinese(texts) if site.mixes_chinese else texts


def _hashes(name: str, titles: pl.Series, site: SiteInfo) -> dict[str, np.ndarray]:
    """Of each title as it is, and in simplified Chinese."""
    hashes = hash_strings(titles)
    return {
        name: hashes,
        f"simplified_{name}": hash_strings(simplify_chinese(titles)) if site.mixes_chinese else hashes,
    }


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


def _redirect_targets(pages: pl.DataFrame, links: pl.DataFrame) -> pl.Series:
    """For a redirect, the target that the XML names, or else its first link. For other pages, nothing."""
    first = links.filter(pl.col("row").ne_missing(pl.col("row").shift())).select("row", "target")
    target = pl.when(pl.col("role") == Role.REDIRECT).then(
        pl.coalesce(pl.col("redirect").replace("", None), "target")
    )
    return (
        pages.join(first, on="row", how="left", maintain_order="left")
        .select(target.fill_null(""))
        .to_series()
    )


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
        simplified_target="simplified_key",
        source=(source + qualified).cast(pl.UInt8),
    )


@dataclass(frozen=True)
class Catalogue:
    entities: pl.DataFrame
    """Columns title, id, description and wikidata, sorted by title."""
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


def catalogue(pages: pl.DataFrame, props: PageProps) -> Catalogue:
    """Number the pages by title, so that nothing depends on how the dump was cut into files."""
    role = pl.col("role")
    pages = pages.with_columns(role=_role_by(props))
    numbers = np.full(len(pages), REPEATED, np.int32)
    pages = pages.with_row_index("row").filter(pl.col("key").is_last_distinct())
    numbers[pages["row"].to_numpy()] = MISSING
    sources = pl.concat([pages.filter(role == each).sort("title") for each in (Role.ENTITY, Role.LIST)])
    numbers[sources["row"].to_numpy()] = np.arange(len(sources))
    entities = sources.head((sources["role"] == Role.ENTITY).sum())  # type: ignore[arg-type]

    redirects = pages.filter(role == Role.REDIRECT)
    named = pl.concat([entities, redirects])
    others = named.with_row_index("place").filter(pl.col("simplified_key") != pl.col("key"))
    table = HashTable.of_hashes(pl.concat([named["key"], others["simplified_key"]]).to_numpy())
    place = np.concatenate([np.arange(len(named)), others["place"], [MISSING]]).astype(np.int32)
    table = HashTable(table.keys, place[table.values])
    entity = _follow(len(entities), find_titles(table, redirects["target"], redirects["simplified_target"]))
    return Catalogue(
        entities=entities.select("title", "id", "description").join(
            props.wikidata, on="id", how="left", maintain_order="left"
        ),
        redirects=redirects.select("title", entity=entity[len(entities) : -1]).filter(pl.col("entity") >= 0),
        category_pages=pages.filter(role >= Role.CATEGORY).select("row", "title", "role"),
        titles=HashTable(table.keys, entity[table.values]),
        numbers=numbers,
        sources=len(sources),
    )


def _role_by(props: PageProps) -> pl.Expr:
    role, page = pl.col("role"), pl.col("id")
    return (
        pl.when((role < Role.NAVIGATION) & page.is_in(props.disambiguation.implode()))
        .then(Role.NAVIGATION.value)
        .when((role == Role.CATEGORY) & page.is_in(props.hidden_categories.implode()))
        .then(Role.MAINTENANCE.value)
        .otherwise(role)
    )


def find_titles(table: HashTable, keys: pl.Series, simplified_keys: pl.Series) -> np.ndarray:
    """As MediaWiki does, take a title as it is written, or else in its other Chinese script."""
    found = table.get(keys.to_numpy())
    missing = np.flatnonzero(found == MISSING)
    found[missing] = table.get(simplified_keys.gather(missing).to_numpy())
    return found


def _follow(entities: int, leads_to: np.ndarray) -> np.ndarray:
    """The entity at which each entity and then each redirect ends. The last item maps MISSING to itself."""
    step = np.concatenate([np.arange(entities), leads_to, [MISSING]]).astype(np.int32)
    ends = step
    for _ in range(MAX_REDIRECTS - 1):
        ends = step[ends]
    return np.where(ends < entities, ends, np.int32(MISSING))
