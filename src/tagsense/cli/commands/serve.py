"""`tagsense serve`."""

from pathlib import Path
from typing import Annotated

import typer

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform
from tagsense.cli.analysis_options import (
    Clusters,
    Contrasted,
    Labels,
    Quotes,
    Topics,
    open_analysis,
    read_labels,
)
from tagsense.cli.options import Encoding, Model

app = typer.Typer()


@app.command()
def serve(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="An analysis.")] = None,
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
    labels: Labels = None,
    k: Clusters = None,
    by: Contrasted = None,
    workspace: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Where the workbench keeps its work.", show_default="your data folder"
        ),
    ] = None,
    model: Model = None,
    encoding: Encoding = None,
    browser: Annotated[bool, typer.Option(help="Open the workbench in a browser.")] = True,
) -> None:
    """Open the workbench in a browser, or serve one analysis's page and JSON API.

    With no DIR, the workbench analyses, translates and checks the files that you drop into it. With DIR, it
    serves the page, the API, and TagMe's /tag, /spot and /rel. With only --kb, it links and segments.

    Example: tagsense serve
    """
    from tagsense.base.http import is_loopback
    from tagsense.kb.installed import data_folder
    from tagsense.linking.linker import Linker
    from tagsense.server.app import create_app
    from tagsense.server.running import listen, run
    from tagsense.server.workbench.routes import create_workbench

    is_workbench, hosts = not (folder or kb), [host, *(allow_host or [])]
    if is_workbench and any(each is not None for each in (posts, topics, labels, k, by)):
        raise TagsenseError(
            "--posts, --no-posts, --topics, --labels, -k and --by go with an analysis: name it"
        )
    if not is_workbench and (workspace or model):
        raise TagsenseError("--workspace and --model are the workbench's: give no DIR and no --kb")
    analysis = open_analysis(folder) if folder else None
    linker = Linker(kb) if kb else None
    with listen(host, port) as listener:
        if is_workbench:
            workspace = workspace or data_folder() / "workbench"
            inform(f"Your work is kept in {workspace.absolute()}.")
            served = create_workbench(workspace, model=model, hosts=hosts)
        else:
            served = create_app(
                analysis,
                linker,
                posts=posts,
                topics=topics,
                labels=read_labels(labels, encoding),
                k=k,
                by=by,
                hosts=hosts,
            )
        run(served, listener, open_browser=is_workbench and browser and is_loopback(host))
