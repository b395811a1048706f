"""The three graphs that are exported, each as a table of nodes and a table of undirected edges."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import coo_array, csr_array, triu, vstack

from tagsense.base.arrays import in_blocks
from tagsense.base.errors import TagsenseError, require
from tagsense.views.map.atlas import Atlas, most_used
from tagsense.views.map.discs import scatter

if TYPE_CHECKING:
    import networkx

GraphName = Literal["he-graph", "nearest", "cooccurrence"]
NEIGHBOURS = 5
# Guesses at a graph that stays connected, and readable, once it is cut down.
EDGES_A_HASHTAG = 10
HASHTAG_ENTITY_SHARE = 0.7
_ROWS_AT_ONCE = 1000
_ENTITY_COLUMNS = ("posts", "description", "url", "wikidata", "from_mention")


class Adjacency(NamedTuple):
    """A graph as a matrix.

    Attributes:
        matrix: The edges' weights. It is symmetric.
        nodes: One row for each row of the matrix.
    """

    matrix: csr_array
    nodes: pl.DataFrame


@dataclass(frozen=True)
class Network:
    nodes: pl.DataFrame
    """id, label, kind, posts, topic, cluster, cluster_name, x, y, size; entities add columns of their own."""
    pairs: pl.DataFrame
    """source and target (rows of `nodes`), weight, kind. Each pair comes once."""
    is_cut: bool = False
    """Whether edges or hashtags were left out to keep within `max_edges`."""

    @property
    def edges(self) -> pl.DataFrame:
        """`pairs`, with the nodes' ids."""
        ids = self.nodes["id"]
        return self.pairs.with_columns(ids.gather(self.pairs[end]).alias(end) for end in ("source", "target"))

    def to_scipy(self) -> Adjacency:
        source, target, weight = (self.pairs[name].to_numpy() for name in ("source", "target", "weight"))
        upper = coo_array((weight, (source, target)), shape=(len(self.nodes), len(self.nodes)))
        return Adjacency((upper + upper.T).tocsr(), self.nodes)

    def to_networkx(self) -> networkx.Graph:
        graph = require("networkx", "networkx").Graph()
        for node in self.nodes.iter_rows(named=True):
            present = {name: value for name, value in node.items() if value is not None}  # as its writers ask
            graph.add_node(present.pop("id"), **present)
        graph.add_edges_from(
            (edge.pop("source"), edge.pop("target"), edge) for edge in self.edges.iter_rows(named=True)
        )
        return graph


def network(atlas: Atlas, what: str, top: int | None, max_edges: int | None = None) -> Network:
    """With `max_edges` and no `top`, only as many hashtags are kept as can have ten edges each."""
    if what not in GRAPHS:
        raise TagsenseError(f"there is no graph {what!r}: choose from {', '.join(GRAPHS)}")
    if max_edges is not None and max_edges < 1:
        raise TagsenseError(f"`max_edges=` must be 1 or more, not {max_edges}")
    asked = most_used(atlas.by_use, top)
    if not len(asked):
        raise TagsenseError("there is no graph to show: every hashtag is in non-public posts alone")
    rows = asked if top or not max_edges else asked[: -(-max_edges // EDGES_A_HASHTAG)]
    graph = GRAPHS[what](atlas, rows, max_edges)
    return Network(graph.nodes, graph.pairs, graph.is_cut or len(rows) < len(asked))


def strongest(edges: coo_array, limit: int | None, *, both_ends: bool) -> coo_array:
    """Up to `limit` edges: every node's strongest, then every node's second strongest, and so on.

    A threshold on weight would instead keep the edges of a few much-used hashtags alone.
    """
    if limit is None or edges.nnz <= limit:
        return edges
    ends = [edges.row, edges.col] if both_ends else [edges.row]
    by_weight = np.argsort(-edges.data.astype(np.float64), kind="stable")
    nodes = pl.Series("node", np.column_stack(ends)[by_weight].ravel()).to_frame()
    ranks = nodes.select(pl.int_range(pl.len()).over("node")).to_numpy().reshape(-1, len(ends)).min(axis=1)
    kept = by_weight[np.argsort(ranks, kind="stable")[:limit]]
    return coo_array((edges.data[kept], (edges.row[kept], edges.col[kept])), shape=edges.shape)


def _he_graph(atlas: Atlas, rows: np.ndarray, limit: int | None) -> Network:
    graph = atlas.graph
    entities = np.unique(graph.weights[rows].indices)
    entities = entities[atlas.shown_entities(entities)]
    weights = graph.weights[rows][:, entities].tocoo()
    related = graph.entity_entity[entities][:, entities]
    is_cut = limit is not None and weights.nnz + related.nnz // 2 > limit
    if limit is not None and is_cut:
        share = max(round(limit * HASHTAG_ENTITY_SHARE), limit - related.nnz // 2)
        weights = strongest(weights, share, both_ends=False)
        kept = np.unique(weights.col)
        entities, weights, related = entities[kept], weights.tocsr()[:, kept].tocoo(), related[kept][:, kept]
    links = strongest(triu(related), limit and limit - weights.nnz, both_ends=True)
    first = len(rows)
    pairs = [_pairs(weights, "hashtag-entity", 0, first), _pairs(links, "entity-entity", first, first)]
    # An entity lies by the hashtag that it is most used with.
    hosts = weights.T.tocsr().argmax(axis=1) if len(entities) else entities
    points, sizes = atlas.discs(len(rows))
    entity_nodes = graph.entities[entities].select(
        pl.selectors.by_name(_ENTITY_COLUMNS, require_all=False),
        id="entity:" + pl.col("id").cast(pl.String),
        label="title",
        kind=pl.lit("entity"),
    )
    entity_nodes = entity_nodes.hstack(_placed(scatter(points[hosts], sizes[hosts]), sizes.min()))
    nodes = pl.concat([_tag_nodes(atlas, rows, points, sizes), entity_nodes], how="diagonal_relaxed")
    return Network(nodes, pl.concat(pairs), is_cut)


def _nearest_graph(atlas: Atlas, rows: np.ndarray, limit: int | None) -> Network:
    """Each hashtag is joined to its nearest among those exported, rare ones aside."""
    measure, common = atlas.analysis.measure(), rows[: len(atlas.analysis.space.core)]
    blocks = []
    for own in in_blocks(np.arange(len(rows)), _ROWS_AT_ONCE):
        scores = measure.across(rows[own], common) * (own[:, None] != np.arange(len(common)))
        np.put_along_axis(
            scores, np.argpartition(-scores, min(NEIGHBOURS, len(common) - 1))[:, NEIGHBOURS:], 0, axis=1
        )
        blocks.append(csr_array(scores))
    chosen = vstack(blocks, format="csr")
    chosen.resize(len(rows), len(rows))
    return _hashtag_graph(atlas, rows, chosen.maximum(chosen.T), "nearest", limit)


def _cooccurrence_graph(atlas: Atlas, rows: np.ndarray, limit: int | None) -> Network:
    return _hashtag_graph(atlas, rows, atlas.graph.tag_tag[rows][:, rows], "cooccurrence", limit)


def _hashtag_graph(
    atlas: Atlas, rows: np.ndarray, weights: csr_array, kind: str, limit: int | None
) -> Network:
    edges = triu(weights)
    pairs = _pairs(strongest(edges, limit, both_ends=True), kind)
    return Network(_tag_nodes(atlas, rows, *atlas.discs(len(rows))), pairs, len(pairs) < edges.nnz)


def _tag_nodes(atlas: Atlas, rows: np.ndarray, points: np.ndarray, sizes: np.ndarray) -> pl.DataFrame:
    nodes = atlas.hashtags[rows].select(
        ("#" + pl.col("hashtag")).alias("id"),
        ("#" + pl.col("spelling")).alias("label"),
        pl.lit("hashtag").alias("kind"),
        "posts",
        "topic",
        "cluster",
        cluster_name="name",
    )
    return nodes.hstack(_placed(points, sizes))


def _placed(points: np.ndarray, sizes: np.ndarray) -> pl.DataFrame:
    columns = {"x": points.real, "y": -points.imag, "size": np.broadcast_to(sizes, points.shape)}  # y is up
    return pl.DataFrame({name: values.round(2) for name, values in columns.items()})


def _pairs(matrix: coo_array, kind: str, first_row: int = 0, first_column: int = 0) -> pl.DataFrame:
    columns = {
        "source": matrix.row.astype(np.int64) + first_row,
        "target": matrix.col.astype(np.int64) + first_column,
        "weight": matrix.data.astype(np.float64).round(4),
    }
    return pl.DataFrame(columns).with_columns(kind=pl.lit(kind)).sort("source", "target")


GRAPHS: dict[str, Callable[[Atlas, np.ndarray, int | None], Network]] = {
    "he-graph": _he_graph,
    "nearest": _nearest_graph,
    "cooccurrence": _cooccurrence_graph,
}
