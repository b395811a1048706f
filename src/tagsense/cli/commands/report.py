"""`tagsense report`."""

from pathlib import Path
from typing import Annotated

import typer

from tagsense.cli.analyses import Clusters, Folder, Labels, Quotes, Topics
from tagsense.cli.filters import Filters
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
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Contrast the groups of this column of yours, such as party."),
    ] = None,
    *,
    filters: Filters,
) -> None:
    """Write the explorer page: one HTML file that needs no network and can be e-mailed.

    It quotes public posts only, with handles, links and contact details masked, and holds no post's author
    or id. A hashtag that is an author's handle is left out, unless it is an everyday word or five accounts
    use it. Names that people wrote out remain.

    Example: tagsense report demo -o hashtags.html --no-posts
    """
    analysis = filters.open(folder)
    path = analysis.report(output, posts=posts, topics=topics, labels=labels, k=k, by=by)
    quoting = "posts" if analysis.quotes_posts(posts) else "no posts"
    remembered = ", as was chosen before: --posts quotes them" if posts is None and quoting != "posts" else ""
    say(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB). It quotes {quoting}{remembered}.")
