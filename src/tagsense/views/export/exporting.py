"""Write a graph or a table to the kind of file that its name asks for."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from tagsense.base.arrays import in_blocks
from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import check_output, whole_file
from tagsense.base.progress import counted, inform
from tagsense.tables.writing import write_table
from tagsense.views.export.graph_xml import gexf, graphml
from tagsense.views.export.networks import GRAPHS, Network, network
from tagsense.views.map.atlas import Atlas, most_used

_XML = {".gexf": gexf, ".graphml": graphml}
_TABLE_ENDINGS = (".csv", ".tsv", ".parquet", ".jsonl", ".xlsx")
_TABLES = ("vectors", "posts")
_POST_COLUMNS = ("id", "hashtag", "topic", "cluster", "name", "confidence", "hashtag_topic")
_VECTORS_AT_ONCE = 20_000


def export(
    atlas: Atlas, path: Path, what: str, top: int | None, max_edges: int | None, encoder: str | None
) -> list[Path]:
    """As `Analysis.export`."""
    if what not in (*GRAPHS, *_TABLES):
        raise TagsenseError(f"cannot export {what!r}: choose from {', '.join((*GRAPHS, *_TABLES))}")
    endings = _TABLE_ENDINGS if what in _TABLES else (*_XML, *_TABLE_ENDINGS)
    if path.suffix.lower() not in endings:
        raise TagsenseError(f"cannot export {what} to {path}: end its name in one of {', '.join(endings)}")
    check_output(path)
    if what in _TABLES:
        rows = most_used(atlas.graph.listed, top)
        write_table(_post_rows(atlas, rows, encoder) if what == "posts" else _vector_rows(atlas, rows), path)
        inform(f"Wrote {path}.")
        return [path]
    graph = network(atlas, what, top, max_edges)
    written = _write_graph(graph, path)
    files = " and ".join(map(str, written))
    inform(f"Wrote {counted(len(graph.pairs), 'edge')} and {counted(len(graph.nodes), 'node')} to {files}.")
    if graph.is_cut:
        kept = len(graph.nodes.filter(kind="hashtag"))
        inform(
            f"To stay within {counted(max_edges or 0, 'edge')}, it holds the {kept:,} most used of "
            f"{counted(len(atlas.by_use), 'hashtag')} and each node's strongest edges."
        )
    if atlas.withheld:
        inform(atlas.withheld)
    return written


def _write_graph(graph: Network, path: Path) -> list[Path]:
    if xml := _XML.get(path.suffix.lower()):
        with whole_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(xml(graph))
        return [path]
    nodes_path = path.with_suffix(f".nodes{path.suffix}")
    with whole_file(nodes_path) as draft:  # both tables appear, or neither
        write_table(graph.nodes, draft)
        write_table(graph.edges, path)
    return [path, nodes_path]


def _vector_rows(atlas: Atlas, rows: np.ndarray) -> Iterator[pl.DataFrame]:
    """hashtag, d0, d1, ..."""
    vectors = atlas.analysis.space.vectors
    columns = [f"d{number}" for number in range(vectors.shape[1])]
    for batch in in_blocks(rows, _VECTORS_AT_ONCE):
        numbers = pl.DataFrame(vectors[batch], schema=columns, orient="row")
        yield numbers.insert_column(0, atlas.graph.hashtags["hashtag"].gather(batch))


def _post_rows(atlas: Atlas, rows: np.ndarray, encoder: str | None) -> pl.DataFrame:
    """One row for each post and hashtag, in the posts' order, ending in the user's own columns."""
    graph = atlas.graph
    uses = graph.tag_post[rows].T.tocsr().tocoo()
    posts = atlas.analysis.classify(posts=True, topics=atlas.topics, labels=atlas.labels, encoder=encoder)
    tags = atlas.hashtags[rows].select("hashtag", "cluster", "name", hashtag_topic="topic")
    table = posts[uses.row].hstack(tags[uses.col]).select(_POST_COLUMNS)
    # A user's column may repeat the post's text.
    own = [
        pl.when(pl.lit(pl.Series(graph.privacy.public)))
        .then(name)
        .alias(f"{name}_own" if name in _POST_COLUMNS else name)
        for name in graph.posts.user_columns
    ]
    return table.hstack(graph.posts.scan().select(own).collect()[uses.row]) if own else table
