"""Writing the stored form of a knowledge base from plain frames, for both builders."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.counts import incidence
from tagsense.base.files import Files
from tagsense.kb.phrases import PhraseTable
from tagsense.kb.store import AnchorTable, SenseTable


class Categories(NamedTuple):
    """Names, and two frames of row numbers: [entity, category] and [category, parent]."""

    names: pl.Series
    members: pl.DataFrame
    parents: pl.DataFrame


_NO_PAIRS = pl.DataFrame(schema={"row": pl.Int32, "column": pl.Int32})
NO_IN_LINKS = pl.DataFrame(schema={"entity": pl.Int32, "page": pl.Int32})
NO_CATEGORIES = Categories(pl.Series(dtype=pl.String), _NO_PAIRS, _NO_PAIRS)


def write_knowledge(
    files: Files,
    *,
    source: str,
    lang: str | None,
    fingerprint: str,
    entities: pl.DataFrame,
    anchors: pl.DataFrame,
    senses: pl.DataFrame,
    in_links: pl.DataFrame,
    pages: int,
    redirects: pl.DataFrame | None = None,
    categories: Categories = NO_CATEGORIES,
    table: PhraseTable | None = None,
) -> dict[str, Any]:
    """Write a knowledge base, and return the `about` that `KnowledgeBase(files, about)` takes.

    Entities and anchors are numbered by their rows. Columns in brackets may be left out.

    - entities: title, [id, description, wikidata (the number after the Q)]
    - anchors: phrase, articles, [occurrences, lower_case]
    - senses: anchor, entity, links, [capitals (a count of links), source]
    - in_links: entity, page (any number below `pages`, Milne and Witten's W)
    - redirects: title, entity
    """
    _write_entities(files, entities, redirects)
    _write_anchors(files, anchors, senses, PhraseTable.of(anchors["phrase"]) if table is None else table)
    links = _incidence(in_links.select("entity", "page"), len(entities), pages)
    files.write_matrix("in_links", links)
    size = len(categories.names)
    files.write_strings("category_names", categories.names)
    files.write_matrix("page_categories", _incidence(categories.members, len(entities), size))
    files.write_matrix("category_parents", _incidence(categories.parents, size, size))
    counts = {
        "entities": len(entities),
        "redirects": 0 if redirects is None else len(redirects),
        "anchors": len(anchors),
        "senses": len(senses),
        "links": links.nnz,
        "categories": size,
    }
    return {
        "source": source,
        "lang": lang,
        "fingerprint": fingerprint,
        "pages": pages,
        "counts": counts,
    }


def link_probability(links: np.ndarray, articles: np.ndarray) -> np.ndarray:
    """Links with an anchor over articles that contain its phrase, at most 1."""
    return np.minimum(1, links / np.maximum(articles, 1)).astype(np.float32)


def commonness(sense_links: np.ndarray, anchor_links: np.ndarray) -> np.ndarray:
    """The share of an anchor's links that go to one page."""
    return (sense_links / anchor_links).astype(np.float32)


def _write_entities(files: Files, entities: pl.DataFrame, redirects: pl.DataFrame | None) -> None:
    entities = _with_defaults(entities, id=pl.int_range(pl.len()), description=pl.lit(""), wikidata=pl.lit(0))
    files.write_strings("titles", entities["title"])
    files.write_strings("descriptions", entities["description"])
    files.write_array("page_ids", entities["id"].cast(pl.Int64).to_numpy())
    files.write_array("wikidata", entities["wikidata"].fill_null(0).cast(pl.Int64).to_numpy())
    names = entities.select("title", entity=pl.int_range(pl.len(), dtype=pl.Int32))
    if redirects is not None:
        names = pl.concat([names, redirects.select("title", pl.col("entity").cast(pl.Int32))])
    names = names.sort("title", maintain_order=True)
    files.write_strings("names", names["title"])
    files.write_array("name_entities", names["entity"].to_numpy())


def _write_anchors(files: Files, anchors: pl.DataFrame, senses: pl.DataFrame, table: PhraseTable) -> None:
    anchors = _with_defaults(anchors, occurrences=pl.col("articles"), lower_case=pl.lit(0))
    senses = _with_defaults(senses, capitals=pl.col("links"), source=pl.lit(0))
    senses = senses.sort("anchor", "links", "entity", descending=[False, True, False])
    anchor, sense_links = _int32(senses["anchor"]), _int32(senses["links"])
    links = np.bincount(anchor, sense_links, len(anchors)).astype(np.int32)
    articles = _int32(anchors["articles"])
    by_anchor = AnchorTable(
        link_probability(links, articles),
        links,
        articles,
        anchors["occurrences"].cast(pl.Int64).to_numpy(),
        anchors["lower_case"].cast(pl.Int64).to_numpy(),
    )
    by_sense = SenseTable(
        np.searchsorted(anchor, np.arange(len(anchors) + 1, dtype=np.int32)).astype(np.int64),
        _int32(senses["entity"]),
        commonness(sense_links, links[anchor]),
        sense_links,
        (senses["capitals"] / senses["links"]).cast(pl.Float32).to_numpy(),
        senses["source"].cast(pl.UInt8).to_numpy(),
    )
    files.write_strings("phrases", anchors["phrase"])
    for group, arrays in [("table", table), ("anchors", by_anchor), ("senses", by_sense)]:
        for field, array in arrays._asdict().items():  # type: ignore[attr-defined]
            files.write_array(f"{group}_{field}", array)


def _incidence(pairs: pl.DataFrame, rows: int, columns: int) -> csr_array:
    """Each pair once, sorted within its row."""
    return incidence(_int32(pairs[:, 0]), _int32(pairs[:, 1]), (rows, columns), bool)


def _with_defaults(frame: pl.DataFrame, **defaults: pl.Expr) -> pl.DataFrame:
    missing = {name: value for name, value in defaults.items() if name not in frame.columns}
    return frame.with_columns(**missing)


def _int32(column: pl.Series) -> np.ndarray:
    return column.cast(pl.Int32).to_numpy()
