"""`tagsense related`, `compare`, `cluster`, `classify` and `suggest`."""

from pathlib import Path
from typing import Annotated

import typer

from tagsense.base.errors import TagsenseError
from tagsense.cli.analyses import (
    Count,
    Depth,
    FeatureName,
    Folder,
    Measure,
    Seed,
    Tag,
    open_analysis,
    read_tags,
)
from tagsense.cli.options import Encoding, Format, Output, TagsFile
from tagsense.cli.output import is_for_reading, show

app = typer.Typer()


@app.command()
def related(
    folder: Folder,
    tag: Tag,
    n: Count = 10,
    measure: Measure = "fused",
    format: Format = None,
    output: Output = None,
) -> None:
    """List the hashtags nearest in meaning to one.

    Example: tagsense related demo '#nba' -n 5
    """
    rows = open_analysis(folder).related(tag, n, measure=measure)
    show(rows.drop("by_words") if is_for_reading(format, output) else rows, format, output)


@app.command()
def compare(
    folder: Folder,
    tags: Annotated[list[str] | None, typer.Argument(metavar="[TAG TAG]", help="Two hashtags.")] = None,
    pairs: Annotated[Path | None, typer.Option(metavar="CSV", help="A sheet with columns a and b.")] = None,
    measure: Measure = "fused",
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Say whether two hashtags are strongly, weakly or not related, and why.

    Example: tagsense compare demo '#lakers' '#celtics'
    """
    if len(tags or ()) != (0 if pairs else 2):
        raise TagsenseError("give two hashtags, or --pairs CSV (quote them: a shell reads # as a comment)")
    from tagsense.tables.reading import read_table

    analysis = open_analysis(folder)
    asked = read_table(pairs, ("a", "b"), encoding=encoding) if pairs else [tags]
    show(analysis.compare_many(asked, measure=measure), format, output)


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
    features: Annotated[
        FeatureName, typer.Option(help="All but fused are the paper's, and need --labels.")
    ] = "fused",
    multi_label: Annotated[
        bool, typer.Option("--multi-label", help="Also list every topic that fits.")
    ] = False,
    depth: Depth = 3,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Give hashtags a topic. Without --tags, one that fits no topic gets none.

    Example: tagsense classify demo --topics sport,food,politics
    """
    from tagsense.tables.reading import read_table

    rows = open_analysis(folder).classify(
        topics=topics,
        labels=read_table(labels, ("hashtag", "topic"), encoding=encoding) if labels else None,
        tags=read_tags(tags, encoding),
        features=features,
        multi_label=multi_label,
        depth=depth,
    )
    show(rows, format, output)


@app.command()
def suggest(
    folder: Folder,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The draft.")],
    n: Count = 5,
    format: Format = None,
    output: Output = None,
) -> None:
    """Propose hashtags for a draft post.

    Example: tagsense suggest demo 'Fed the starter, baking a loaf tomorrow'
    """
    show(open_analysis(folder).suggest(text, n), format, output)
