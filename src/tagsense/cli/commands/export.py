"""`tagsense export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tagsense.cli.analyses import Folder, open_analysis
from tagsense.cli.commands.report import Clusters, Topics

app = typer.Typer()


@app.command()
def export(
    folder: Folder,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="Ending in .gexf, .graphml, .csv, .parquet, ..."),
    ],
    what: Annotated[
        Literal["he-graph", "nearest", "cooccurrence", "vectors", "posts"],
        typer.Option(help="One of three graphs, the hashtags' vectors, or post-hashtag-topic-cluster rows."),
    ] = "he-graph",
    top: Annotated[
        int | None, typer.Option(metavar="N", help="Only the N most used hashtags.", show_default="all")
    ] = None,
    topics: Topics = None,
    k: Clusters = None,
) -> None:
    """Write a graph for Gephi or NetworkX, the vectors, or rows that join back to your posts by id.

    A graph as tables is two files: -o graph.csv holds the edges, and graph.nodes.csv the nodes.

    Example: tagsense export demo -o demo.gexf --what nearest --top 500
    """
    from tagsense.views.export.writing import export

    export(open_analysis(folder), output, what, top, topics=topics, k=k)
