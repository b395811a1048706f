"""Arguments and options that the commands over an analysis share."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tagsense.cli.options import Encoding

if TYPE_CHECKING:
    import polars as pl

    from tagsense.analysis import Analysis

MeasureName = Literal[
    "fused", "exp-cos-entity", "topk-pairs", "cos-ppr", "cos-entity", "cos-text", "cos-llda"
]
FeatureName = Literal["fused", "categories", "words", "mixed"]

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that analyze wrote.")]
Tag = Annotated[str, typer.Argument(metavar="TAG", help="With or without #, in any case. Quote the #.")]
Measure = Annotated[MeasureName, typer.Option("--measure", help="How relatedness is measured.")]
Count = Annotated[int, typer.Option("-n", metavar="N", help="How many to show.")]
Seed = Annotated[int, typer.Option("--seed", metavar="S", min=0, help="The same seed gives the same result.")]
Depth = Annotated[int, typer.Option(metavar="N", help="Levels of the category graph to walk.")]
Topics = Annotated[
    str | None,
    typer.Option("--topics", metavar="A,B,...", help="Your own topics, in place of the usual eight."),
]
Labels = Annotated[
    Path | None,
    typer.Option(
        "--labels", metavar="FILE", help="Columns hashtag and topic: examples, or corrections to --topics."
    ),
]
Clusters = Annotated[
    int | None, typer.Option("-k", metavar="K", help="The number of clusters.", show_default="the best fit")
]
Contrasted = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Contrast the groups of this column of yours, such as party."),
]
PostsEncoder = Annotated[
    str | None,
    typer.Option(
        "--encoder",
        metavar="E",
        help="What reads each post for its topic: a hub name, a folder or static.",
        show_default="a multilingual sentence encoder",
    ),
]
Quotes = Annotated[
    bool | None,
    typer.Option(
        "--posts/--no-posts",
        help="Whether to quote posts. The choice made for DIR/report.html is remembered.",
        show_default="as remembered, or else --posts",
    ),
]


def open_analysis(folder: Path) -> Analysis:
    from tagsense.analysis import Analysis

    return Analysis.open(folder)


def read_labels(path: Path | None, encoding: str | None) -> pl.DataFrame | None:
    from tagsense.tables.reading import read_table

    return None if path is None else read_table(path, ("hashtag", "topic"), encoding=encoding)


def read_tags(path: Path | None, encoding: str | None) -> pl.Series | None:
    from tagsense.tables.arguments import listed_tags

    return None if path is None else listed_tags(path, encoding)


@dataclass(frozen=True)
class PostFilters:
    """The options that choose posts, for `option_groups`."""

    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Only posts from this year, month, day or time on (UTC)."),
    ] = None
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only posts up to and including this one.")
    ] = None
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=VALUE",
            help="Only posts with this author, lang or value of your own; != leaves them out. Repeatable.",
        ),
    ] = None
    authors: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A table with a column author, whose other columns the posts gain."
        ),
    ] = None


@dataclass(frozen=True)
class Filters(PostFilters):
    aliases: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A table of hashtag and variant: each variant counts as its hashtag."
        ),
    ] = None
    encoding: Encoding = None

    def open(self, folder: Path) -> Analysis:
        return open_analysis(folder).filter(**vars(self))
