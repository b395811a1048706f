"""The category graph, without the categories that are there for editors."""

import numpy as np
import polars as pl

from tagsense.base.hashing import hash_strings
from tagsense.base.hashtable import HashTable
from tagsense.kb.indexing import Categories
from tagsense.kb.wikipedia import conventions
from tagsense.kb.wikipedia.dump import SiteInfo
from tagsense.kb.wikipedia.pages import Catalogue, Role, one_script

MAX_DEPTH = 12  # of the maintenance categories' tree; a guess


def categories(pages: Catalogue, names: pl.Series, memberships: pl.DataFrame, site: SiteInfo) -> Categories:
    """`memberships` has the row of a page as read and the key of one of the `names`."""
    own = pages.category_pages
    own = own.with_columns(name=one_script(own["title"].str.splitn(":", 2).struct[1], site))
    names = pl.concat([names.rename("name"), own["name"].drop_nulls()]).unique().sort()
    table = HashTable.of_hashes(hash_strings(names))
    own_category = table.get(hash_strings(own["name"]))
    category_of_row = np.full(len(pages.numbers), -1, np.int32)
    category_of_row[own["row"].to_numpy()] = own_category

    rows, category = memberships["row"].to_numpy(), table.get(memberships["key"].to_numpy())
    entity, child = pages.numbers[rows], category_of_row[rows]
    is_member = (entity >= 0) & (entity < len(pages.entities))
    is_child = (child >= 0) & (child != category)
    members = np.array([entity[is_member], category[is_member]])
    parents = np.array([child[is_child], category[is_child]])

    dropped = (
        pl.select(conventions.names_maintenance(pl.lit(names), site.namespaces))
        .to_series()
        .to_numpy(writable=True)
    )
    dropped[own_category[(own["role"] == Role.MAINTENANCE).to_numpy()]] = True
    kept = ~_with_descendants(dropped, parents, np.bincount(members[1], minlength=len(names)) > 0)

    number = (np.cumsum(kept) - 1).astype(np.int32)
    members, parents = members[:, kept[members[1]]], parents[:, kept[parents].all(axis=0)]
    return Categories(
        names.filter(kept),
        pl.DataFrame({"entity": members[0], "category": number[members[1]]}),
        pl.DataFrame({"category": number[parents[0]], "parent": number[parents[1]]}),
    )


def _with_descendants(dropped: np.ndarray, parents: np.ndarray, has_articles: np.ndarray) -> np.ndarray:
    """Also drop a category that holds no article and has only dropped parents, in any language."""
    child, parent = parents
    may_drop = (np.bincount(child, minlength=len(dropped)) > 0) & ~has_articles
    for _ in range(MAX_DEPTH):
        kept_parents = np.bincount(child[~dropped[parent]], minlength=len(dropped))
        dropped = dropped | (may_drop & (kept_parents == 0))
    return dropped
