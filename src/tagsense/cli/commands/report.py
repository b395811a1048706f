"""`tagsense report`."""

from pathlib import Path
from typing import Annotated

import typer

from tagsense.cli.analyses import Folder, open_analysis
from tagsense.cli.commands.analyze import NoPosts
from tagsense.cli.terminal import say

app = typer.Typer()

Topics = Annotated[
    str | None,
    typer.Option("--topics", metavar="A,B,...", help="Your own topics, in place of the usual eight."),
]
Clusters = Annotated[
    int | None, typer.Option("-k", help="The number of clusters.", show_default="the best fit")
]


@app.command()
def report(
    folder: Folder,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="The page to write.", show_default="DIR/report.html"
        ),
    ] = None,
    no_posts: NoPosts = False,
    topics: Topics = None,
    k: Clusters = None,
) -> None:
    """Write the explorer page: one HTML file that needs no network and can be e-mailed.

    It holds no author names or post ids, and masks the @handles and links in the posts that it quotes.

    Example: tagsense report demo -o hashtags.html --no-posts
    """
    path = open_analysis(folder).report(output, posts=not no_posts, topics=topics, k=k)
    say(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB). It quotes {'no ' if no_posts else ''}posts.")
