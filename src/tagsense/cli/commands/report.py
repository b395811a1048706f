"""`tagsense report` and `export`: passing results on."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tagsense.cli.analysis_options import (
    Clusters,
    Contrasted,
    Filters,
    Folder,
    Labels,
    PostsEncoder,
    Quotes,
    Topics,
    read_labels,
)
from tagsense.cli.options import option_groups
from tagsense.cli.terminal import say

app = typer.Typer()


@app.command()
@option_groups
def report(
    folder: Folder,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="The page to write.", show_default="DIR/report.html"
        ),
    ] = None,
    posts: Quotes = None,
    topics: Topics = None,
    labels: Labels = None,
    k: Clusters = None,
    by: Contrasted = None,
    *,
    filters: Filters,
) -> None:
    """Write the explorer page: one HTML file that needs no network and can be e-mailed.

    It quotes public posts only, with handles, links and contact details masked, and holds no post's author
    or id. A hashtag that is an author's handle is left out, unless it is an everyday word or five accounts
    use it. Names that people wrote out remain.

    Example: tagsense report demo -o hashtags.html --no-posts
    """
    analysis, examples = filters.open(folder), read_labels(labels, filters.encoding)
    path = analysis.report(output, posts=posts, topics=topics, labels=examples, k=k, by=by)
    quoting = "posts" if analysis.quotes_posts(posts) else "no posts"
    remembered = ", as was chosen before: --posts quotes them" if posts is None and quoting != "posts" else ""
    say(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB). It quotes {quoting}{remembered}.")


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
    encoder: PostsEncoder = None,
    *,
    filters: Filters,
) -> None:
    """Write a graph for Gephi or NetworkX, the vectors, or rows that join back to your posts by id.

    A graph as tables is two files: -o graph.csv holds the edges, and graph.nodes.csv the nodes.

    Example: tagsense export demo -o demo.gexf --what nearest --top 500
    """
    limit, examples = None if all_edges else max_edges, read_labels(labels, filters.encoding)
    filters.open(folder).export(
        output, what, top, max_edges=limit, topics=topics, labels=examples, k=k, encoder=encoder
    )
