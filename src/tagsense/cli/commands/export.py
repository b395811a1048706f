"""`tagsense export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tagsense.cli.analyses import Clusters, Folder, Labels, Topics
from tagsense.cli.filters import Filters
from tagsense.cli.options import option_groups

app = typer.Typer()


@app.command()
@option_groups
def export(
    folder: Folder,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="Ending in .gexf, .graphml, .csv, .parquet, ..."),
    ],
    what: Annotated[
        Literal["he-graph", "nearest", "cooccurrence", "vectors", "posts"],
        typer.Option(help="One of three graphs, the hashtags' vectors, or a row for each post and hashtag."),
    ] = "he-graph",
    top: Annotated[int | None, typer.Option(metavar="N", help="Only the N most used hashtags.")] = None,
    max_edges: Annotated[
        int, typer.Option(metavar="N", help="Cut a larger graph down to each node's strongest edges.")
    ] = 50_000,
    all_edges: Annotated[bool, typer.Option("--all", help="Write the whole graph, however large.")] = False,
    topics: Topics = None,
    labels: Labels = None,
    k: Clusters = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="E", help="What reads the posts for --what posts, as in classify --posts."),
    ] = None,
    *,
    filters: Filters,
) -> None:
    """Write a graph for Gephi or NetworkX, the vectors, or rows that join back to your posts by id.

    A graph as tables is two files: -o graph.csv holds the edges, and graph.nodes.csv the nodes.

    Example: tagsense export demo -o demo.gexf --what nearest --top 500
    """
    limit = None if all_edges else max_edges
    filters.open(folder).export(
        output, what, top, max_edges=limit, topics=topics, labels=labels, k=k, encoder=encoder
    )
