"""Options that the bilingual commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

SourceLang = Annotated[str, typer.Option("--from", metavar="L", help="The source language, such as en.")]
TargetLang = Annotated[
    str, typer.Option("--to", metavar="L", help="The target language, such as fr or pt-BR.")
]
Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="M",
        help="deepl, openai:NAME, a folder from adapt, or a Marian or T5 model by hub name or folder.",
        show_default="Opus-MT's for the pair",
    ),
]
GlossaryFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--glossary", metavar="CSV", help="What `tagsense glossary` wrote, or a term list. May be repeated."
    ),
]
SiteLimit = Annotated[
    Literal["x", "mastodon", "bluesky"] | None,
    typer.Option(
        "--site", help="Whose length limit applies.", show_default="the strictest that the post fits"
    ),
]
Beam = Annotated[int, typer.Option(min=1, max=32, help="The beam width. Wider is slower.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], typer.Option(help="auto takes a GPU where there is one.")]
Threads = Annotated[
    int | None, typer.Option("--workers", min=1, metavar="N", help="CPU threads.", show_default="all")
]
