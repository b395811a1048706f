"""GEXF and GraphML, written by Polars expressions, many rows at a time."""

from collections.abc import Iterator

import polars as pl

from tagsense.base.escaping import NOT_XML
from tagsense.views.export.networks import Network

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_GEXF = "http://www.gexf.net/1.2draft"
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_SLICE_ROWS = 100_000


def gexf(network: Network) -> Iterator[str]:
    nodes, edges = network.nodes, network.edges.with_row_index("id")
    node_attributes = nodes.drop("id", "label", "x", "y", "size").schema
    edge_attributes = pl.Schema({"kind": pl.String})

    def declare(owner: str, attributes: pl.Schema) -> str:
        lines = (
            f'<attribute id="{name}" title="{name}" type="{_type(t)}"/>' for name, t in attributes.items()
        )
        return f'<attributes class="{owner}">{"".join(lines)}</attributes>\n'

    def values(attributes: pl.Schema) -> list[pl.Expr]:
        cells = (_fill(f'<attvalue for="{name}" value="{{}}"/>', name) for name in attributes)
        return [pl.lit("<attvalues>"), *cells, pl.lit("</attvalues>")]

    yield _DECLARATION
    yield f'<gexf xmlns="{_GEXF}" xmlns:viz="{_GEXF}/viz" version="1.2">\n'
    yield '<meta><creator>tagsense</creator></meta>\n<graph mode="static" defaultedgetype="undirected">\n'
    yield declare("node", node_attributes) + declare("edge", edge_attributes) + "<nodes>\n"
    yield from _lines(
        nodes,
        _fill('<node id="{}" label="{}">', "id", "label"),
        *values(node_attributes),
        _fill('<viz:position x="{}" y="{}" z="0"/><viz:size value="{}"/></node>', "x", "y", "size"),
    )
    yield "</nodes>\n<edges>\n"
    opening = _fill('<edge id="{}" source="{}" target="{}" weight="{}">', "id", "source", "target", "weight")
    yield from _lines(edges, opening, *values(edge_attributes), pl.lit("</edge>"))
    yield "</edges>\n</graph>\n</gexf>\n"


def graphml(network: Network) -> Iterator[str]:
    """Gephi takes `label`, `x`, `y`, `size` and `weight` by their names."""
    nodes, edges = network.nodes, network.edges
    keys = {
        "node": {name: name for name in nodes.columns[1:]},
        "edge": {"weight": "weight", "edge_kind": "kind"},
    }

    def data(owner: str) -> list[pl.Expr]:
        return [_fill(f'<data key="{key}">{{}}</data>', name) for key, name in keys[owner].items()]

    yield _DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, table in (("node", nodes), ("edge", edges)):
        for key, name in keys[owner].items():
            kind = _type(table.schema[name])
            yield f'<key id="{key}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="undirected">\n'
    yield from _lines(nodes, _fill('<node id="{}">', "id"), *data("node"), pl.lit("</node>"))
    opening = _fill('<edge source="{}" target="{}">', "source", "target")
    yield from _lines(edges, opening, *data("edge"), pl.lit("</edge>"))
    yield "</graph>\n</graphml>\n"


def _type(dtype: pl.DataType) -> str:
    if dtype.is_numeric():
        return "long" if dtype.is_integer() else "double"
    return "boolean" if dtype == pl.Boolean else "string"


def _fill(template: str, *columns: str) -> pl.Expr:
    """Null, and so left out, where a column is null."""
    return pl.format(template, *map(pl.col, columns))


def _lines(table: pl.DataFrame, *parts: pl.Expr) -> Iterator[str]:
    escaped = pl.col(pl.String).str.replace_all(NOT_XML.pattern, "\ufffd").str.replace_many(_ESCAPES)
    for rows in table.iter_slices(_SLICE_ROWS):
        lines = rows.with_columns(escaped).select(pl.concat_str(parts, ignore_nulls=True))
        yield lines.to_series().str.join("\n").item() + "\n"
