"""Write a graph or a table to the kind of file that its name asks for."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import whole_file
from tagsense.base.progress import inform
from tagsense.tables.writing import write_table
from tagsense.views.export.markup import gexf, graphml
from tagsense.views.export.networks import GRAPHS, Network, chosen_rows, network
from tagsense.views.export.rows import TABLES
from tagsense.views.map.atlas import Atlas

if TYPE_CHECKING:
    from tagsense.analysis import Analysis

_MARKUP = {".gexf": gexf, ".graphml": graphml}
_TABLE_ENDINGS = (".csv", ".tsv", ".parquet", ".jsonl", ".xlsx")
_COMFORTABLE_EDGES = 500_000


def export(
    analysis: Analysis,
    path: str | Path,
    what: str = "he-graph",
    top: int | None = None,
    *,
    topics: Sequence[str] | str | None = None,
    k: int | None = None,
) -> list[Path]:
    """Write `what` for the `top` most used hashtags, or for all. Returns the files written.

    A graph as tables is two files: the edges go to `path`, and the nodes beside it, as in `graph.nodes.csv`.
    """
    path = Path(path).expanduser()
    _check(what, path)
    _spare_inputs(analysis, path)
    atlas = Atlas(analysis, topics, k)
    if what in TABLES:
        write_table(TABLES[what](atlas, chosen_rows(atlas, top)), path)
        inform(f"Wrote {path}.")
        return [path]
    graph = network(atlas, what, top)
    written = _write_graph(graph, path)
    nodes, edges = len(graph.nodes), len(graph.pairs)
    inform(f"Wrote {edges:,} edges and {nodes:,} nodes to {' and '.join(map(str, written))}.")
    if edges > _COMFORTABLE_EDGES and top is None:
        inform("That is a lot to draw: --top N keeps the N most used hashtags.")
    return written


def _check(what: str, path: Path) -> None:
    if what not in GRAPHS | TABLES:
        raise TagsenseError(f"cannot export {what!r}: choose from {', '.join(GRAPHS | TABLES)}")
    endings = _TABLE_ENDINGS if what in TABLES else (*_MARKUP, *_TABLE_ENDINGS)
    if path.suffix.lower() not in endings:
        raise TagsenseError(f"cannot export {what} to {path}: end its name in one of {', '.join(endings)}")


def _spare_inputs(analysis: Analysis, path: Path) -> None:
    """`--what posts -o posts.csv` is an easy slip. Stored paths may be relative, so name and size decide."""
    inputs = {(Path(each["name"]).name, each["bytes"]) for each in analysis.about["inputs"]}
    if path.is_file() and (path.name, path.stat().st_size) in inputs:
        raise TagsenseError(f"{path} holds the posts that were analysed: write to another file")


def _write_graph(graph: Network, path: Path) -> list[Path]:
    markup = _MARKUP.get(path.suffix.lower())
    if markup:
        with whole_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(markup(graph))
        return [path]
    nodes_path = path.with_suffix(f".nodes{path.suffix}")
    with whole_file(nodes_path) as draft:  # both tables appear, or neither
        write_table(graph.nodes, draft)
        write_table(graph.edges, path)
    return [path, nodes_path]
