"""`tagsense serve`."""

from pathlib import Path
from typing import Annotated

import typer

from tagsense.base.errors import require
from tagsense.cli.analyses import Clusters, Quotes, Topics, open_analysis

app = typer.Typer()


@app.command()
def serve(
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", help="An analysis.")] = None,
    kb: Annotated[
        str | None,
        typer.Option(
            "--kb", metavar="KB", help="The knowledge base to link with.", show_default="that of DIR"
        ),
    ] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 takes any free one.")] = 8000,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A host name that clients may use. Repeatable.")
    ] = None,
    posts: Quotes = None,
    topics: Topics = None,
    k: Clusters = None,
) -> None:
    """Serve the explorer page over all the hashtags, a JSON API, and TagMe's /tag, /spot and /rel.

    With only --kb, it is a linking and segmenting service.

    Example: tagsense serve demo --port 8000
    """
    for module in ("fastapi", "fastapi_offline", "python_multipart", "uvicorn"):
        require(module, "serve")
    from tagsense.linking.linker import Linker
    from tagsense.server.app import create_app
    from tagsense.server.running import listen, run

    analysis = open_analysis(folder) if folder else None
    linker = Linker(kb) if kb else None
    with listen(host, port) as listener:
        hosts = [host, *(allow_host or [])]
        run(create_app(analysis, linker, posts=posts, topics=topics, k=k, hosts=hosts), listener)
