"""`tagsense classify` and `cluster`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from tagsense.cli.analysis_options import (
    Clusters,
    Depth,
    FeatureName,
    Filters,
    Folder,
    Labels,
    Measure,
    PostsEncoder,
    Seed,
    Topics,
    read_labels,
    read_tags,
)
from tagsense.cli.options import Format, Output, TagsFile, option_groups
from tagsense.cli.output import is_for_reading, show

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer()


@app.command()
@option_groups
def classify(
    folder: Folder,
    topics: Topics = None,
    labels: Labels = None,
    tags: TagsFile = None,
    posts: Annotated[
        bool, typer.Option("--posts", help="Classify every post instead, by its text and its hashtags.")
    ] = False,
    always: Annotated[
        bool, typer.Option("--always", help="Give the best topic even where none fits.")
    ] = False,
    multi_label: Annotated[
        bool, typer.Option("--multi-label", help="Also list every topic that fits.")
    ] = False,
    encoder: PostsEncoder = None,
    features: Annotated[
        FeatureName, typer.Option(help="All but fused are the paper's, and need --labels.")
    ] = "fused",
    depth: Depth = 3,
    format: Format = None,
    output: Output = None,
    *,
    filters: Filters,
) -> None:
    """Give each hashtag, or each post, a topic, or none where none fits.

    Example: tagsense classify demo --topics sport,food,politics
    """
    rows = filters.open(folder).classify(
        topics=topics,
        labels=read_labels(labels, filters.encoding),
        tags=read_tags(tags, filters.encoding),
        posts=posts,
        always=always,
        encoder=encoder,
        multi_label=multi_label,
        features=features,
        depth=depth,
    )
    show(_for_reading(rows) if is_for_reading(format, output) else rows, format, output)


@app.command()
@option_groups
def cluster(
    folder: Folder,
    k: Clusters = None,
    tags: TagsFile = None,
    measure: Measure = "fused",
    seed: Seed = 0,
    format: Format = None,
    output: Output = None,
    *,
    filters: Filters,
) -> None:
    """Group hashtags into named clusters.

    Example: tagsense cluster demo -k 8 -o clusters.csv
    """
    analysis = filters.open(folder)
    rows = analysis.cluster(k, tags=read_tags(tags, filters.encoding), measure=measure, seed=seed)
    show(_for_reading(rows) if is_for_reading(format, output) else rows, format, output)


def _for_reading(rows: pl.DataFrame) -> pl.DataFrame:
    """Without the label, which the name repeats, and without hints if there are none."""
    has_hints = "hint" in rows.columns and rows["hint"].count()
    return rows.drop(["label"] if has_hints else ["label", "hint"], strict=False)
