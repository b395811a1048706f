"""`tagsense collect`: posts from Mastodon or Bluesky."""

from pathlib import Path
from typing import Annotated, Literal

import typer

app = typer.Typer()


@app.command()
def collect(
    site: Annotated[Literal["mastodon", "bluesky"], typer.Argument(help="Where to collect.")],
    tags: Annotated[list[str], typer.Option("--tag", metavar="TAG", help="A hashtag. Repeat it for more.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="A .jsonl file.")],
    server: Annotated[
        str | None,
        typer.Option(metavar="HOST", help="The server to ask.", show_default="mastodon.social, or Bluesky's"),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Only posts from this date on.")] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only posts up to and including it.")
    ] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Stop when the file holds N posts.")] = None,
) -> None:
    """Collect the public posts of some hashtags. Run it again to resume, or to add new posts.

    Secrets come from the environment: MASTODON_TOKEN, or BLUESKY_HANDLE and BLUESKY_APP_PASSWORD.

    Example: tagsense collect mastodon --tag sourdough --limit 2000 -o bread.jsonl
    """
    from tagsense.collecting import collector

    collector.collect(site, tags, output, server=server, since=since, until=until, limit=limit)
