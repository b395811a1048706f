"""`tagsense evaluate segmentation`."""

from pathlib import Path
from typing import Annotated

import typer

from tagsense.cli.commands.segment import Lang, open_segmenter
from tagsense.cli.options import Encoding, Format, Output
from tagsense.cli.output import show

app = typer.Typer()


@app.command()
def segmentation(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILES...",
            help="Rows with `hashtag` and `gold`: a JSON list of splits or, in a sheet, splits as a b|ab.",
        ),
    ],
    lang: Lang = None,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Score the segmenter against tags that people split: exact matches, whatever the case.

    Example: tagsense evaluate segmentation splits.csv --lang fr
    """
    import polars as pl

    from tagsense.evaluation.segmentation import exact_matches, read_splits

    segmenter = open_segmenter(lang)
    rows = []
    for file in files:
        tags = read_splits(file, encoding)
        right = sum(exact_matches(segmenter.segment_many(tags["hashtag"]).to_list(), tags["gold"].to_list()))
        rows.append(
            {
                "file": str(file),
                "lang": lang,
                "hashtags": len(tags),
                "right": right,
                "accuracy": right / len(tags),
            }
        )
    show(pl.DataFrame(rows), format, output)
