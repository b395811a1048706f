from pathlib import Path
from typing import Annotated, Literal

import typer

from tagsense.cli.options import DateColumn, DateFormat, Encoding, Format, IdColumn, Output, TextColumn
from tagsense.cli.output import show

app = typer.Typer()

SourceLang = Annotated[str, typer.Option("--from", metavar="L", help="The source language, such as en.")]
TargetLang = Annotated[str, typer.Option("--to", metavar="L", help="The target language, such as fr.")]


@app.command()
def align(
    source: Annotated[
        Path, typer.Argument(metavar="SOURCE", help="A feed: a file or folder of dated posts.")
    ],
    source_lang: SourceLang,
    target_lang: TargetLang,
    target: Annotated[
        Path | None,
        typer.Argument(metavar="TARGET", help="Its twin. Without one, SOURCE is split by language."),
    ] = None,
    method: Annotated[
        Literal["content", "time"], typer.Option(help="Use what the posts say too, or their times alone.")
    ] = "content",
    gap: Annotated[
        float, typer.Option(metavar="SECONDS", help="With --method time, the cost of leaving a post out.")
    ] = 1800,
    keep_replies: Annotated[bool, typer.Option("--keep-replies", help="Pair replies to others too.")] = False,
    unmatched: Annotated[
        bool, typer.Option("--unmatched", help="List the posts with no partner too.")
    ] = False,
    format: Format = None,
    output: Output = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    date_column: DateColumn = None,
    date_format: DateFormat = None,
    encoding: Encoding = None,
) -> None:
    """Pair each post of a feed with its translation.

    Example: tagsense align examples/feed.en.csv examples/feed.fr.csv --from en --to fr -o pairs.csv
    """
    from tagsense.bilingual.alignment import pairing

    pairs = pairing.align(
        source,
        target,
        source_lang=source_lang,
        target_lang=target_lang,
        method=method,
        gap=gap,
        keep_replies=keep_replies,
        unmatched=unmatched,
        text_column=text_column,
        id_column=id_column,
        date_column=date_column,
        date_format=date_format,
        encoding=encoding,
    )
    show(pairs, format, output)
