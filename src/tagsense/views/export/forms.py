"""The graphs as NetworkX and SciPy objects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl
from scipy.sparse import coo_array, csr_array

from tagsense.base.errors import require
from tagsense.views.export.networks import network
from tagsense.views.map.atlas import Atlas

if TYPE_CHECKING:
    import networkx

    from tagsense.analysis import Analysis


class Adjacency(NamedTuple):
    matrix: csr_array
    """Symmetric, with the edges' weights."""
    nodes: pl.DataFrame
    """One row for each row of the matrix."""


def to_scipy(analysis: Analysis, what: str = "he-graph", top: int | None = None) -> Adjacency:
    graph = network(Atlas(analysis), what, top)
    source, target, weight = (graph.pairs[name].to_numpy() for name in ("source", "target", "weight"))
    upper = coo_array((weight, (source, target)), shape=(len(graph.nodes), len(graph.nodes)))
    return Adjacency((upper + upper.T).tocsr(), graph.nodes)


def to_networkx(analysis: Analysis, what: str = "he-graph", top: int | None = None) -> networkx.Graph:
    result = require("networkx", "networkx").Graph()
    graph = network(Atlas(analysis), what, top)
    result.add_nodes_from((row.pop("id"), _present(row)) for row in graph.nodes.iter_rows(named=True))
    result.add_edges_from(
        (row.pop("source"), row.pop("target"), row) for row in graph.edges.iter_rows(named=True)
    )
    return result


def _present(row: dict[str, Any]) -> dict[str, Any]:
    """NetworkX's own writers refuse None."""
    return {name: value for name, value in row.items() if value is not None}
