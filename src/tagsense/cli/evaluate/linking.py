"""`tagsense evaluate linking`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from tagsense.cli.commands.link import Epsilon, Knowledge, Lang, LinkerMethod, ReadTags, Rho
from tagsense.cli.options import Encoding, Format, Output
from tagsense.cli.output import show
from tagsense.linking import EPSILON, RHO

app = typer.Typer()


@app.command()
def linking(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILES...",
            help="Posts with `text` and `entities`: a JSON list of titles or, in a sheet, titles as A|B.",
        ),
    ],
    kb: Knowledge = None,
    method: LinkerMethod = "posts",
    rho: Rho = RHO,
    epsilon: Epsilon = EPSILON,
    read_tags: ReadTags = True,
    lang: Lang = None,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Score the linker against posts that people linked: micro F1 over (post, title).

    Example: tagsense evaluate linking linked.jsonl --kb en --linker tagme
    """
    import polars as pl

    from tagsense.evaluation.linking import read_linked_posts, score_linking
    from tagsense.linking.linker import Linker

    linker = Linker(kb, method=method, rho=rho, epsilon=epsilon, read_tags=read_tags, lang=lang)
    rows = []
    for file in files:
        posts = read_linked_posts(file, encoding)
        settings = {"file": str(file), "method": method, "rho": rho, "posts": len(posts)}
        rows.append(settings | asdict(score_linking(linker, posts)))
    show(pl.DataFrame(rows), format, output)
