"""`tagsense classify` and `cluster`."""

from pathlib import Path
from typing import Annotated

import typer

from tagsense.cli.analyses import Depth, FeatureName, Folder, Measure, Seed, open_analysis, read_tags
from tagsense.cli.options import Encoding, Format, Output, TagsFile
from tagsense.cli.output import show

app = typer.Typer()


@app.command()
def classify(
    folder: Folder,
    topics: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="Any topic names.", show_default="the paper's eight")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Examples to learn from: columns hashtag and topic.")
    ] = None,
    tags: TagsFile = None,
    always: Annotated[
        bool, typer.Option("--always", help="Give the best topic even where none fits.")
    ] = False,
    multi_label: Annotated[
        bool, typer.Option("--multi-label", help="Also list every topic that fits.")
    ] = False,
    features: Annotated[
        FeatureName, typer.Option(help="All but fused are the paper's, and need --labels.")
    ] = "fused",
    depth: Depth = 3,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Give each hashtag a topic, or none where none fits.

    Example: tagsense classify demo --topics sport,food,politics
    """
    from tagsense.tables.reading import read_table

    rows = open_analysis(folder).classify(
        topics=topics,
        labels=read_table(labels, ("hashtag", "topic"), encoding=encoding) if labels else None,
        tags=read_tags(tags, encoding),
        always=always,
        multi_label=multi_label,
        features=features,
        depth=depth,
    )
    show(rows, format, output)


@app.command()
def cluster(
    folder: Folder,
    k: Annotated[
        int | None, typer.Option("-k", metavar="K", help="How many.", show_default="chosen for you")
    ] = None,
    tags: TagsFile = None,
    measure: Measure = "fused",
    seed: Seed = 0,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Group hashtags into named clusters.

    Example: tagsense cluster demo -k 8 -o clusters.csv
    """
    analysis = open_analysis(folder)
    show(analysis.cluster(k, tags=read_tags(tags, encoding), measure=measure, seed=seed), format, output)
