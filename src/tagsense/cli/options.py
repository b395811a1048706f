"""Arguments and options that several commands share. Each option's default is None."""

from pathlib import Path
from typing import Annotated, Literal

import typer

_READING = "Reading posts"

Format = Annotated[
    Literal["table", "jsonl", "csv"] | None,
    typer.Option("--format", help="How rows are printed.", show_default="table"),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write the rows to a .csv, .tsv, .jsonl, .json, .xlsx or .parquet file.",
    ),
]
PostsArgument = Annotated[
    list[Path],
    typer.Argument(metavar="POSTS...", help="Files or folders of posts, or - for standard input."),
]
PostsInput = Annotated[
    Path | None,
    typer.Option("--input", metavar="POSTS", help="A file or folder of posts, or - to pipe them."),
]
TagsFile = Annotated[
    Path | None, typer.Option("--tags", metavar="FILE", help="A file with one hashtag a line.")
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="The encoding of the files that are read, such as cp1252 or utf-16.",
        show_default="utf-8",
    ),
]
TextColumn = Annotated[
    str | None,
    typer.Option(
        "--text-column",
        metavar="NAME",
        help="The column that holds the text, if it is not found.",
        rich_help_panel=_READING,
    ),
]
IdColumn = Annotated[
    str | None,
    typer.Option("--id-column", metavar="NAME", help="The column of post ids.", rich_help_panel=_READING),
]
DateColumn = Annotated[
    str | None,
    typer.Option("--date-column", metavar="NAME", help="The column of dates.", rich_help_panel=_READING),
]
AuthorColumn = Annotated[
    str | None,
    typer.Option("--author-column", metavar="NAME", help="The column of authors.", rich_help_panel=_READING),
]
DateFormat = Annotated[
    str | None,
    typer.Option(
        "--date-format",
        metavar="FORMAT",
        help="How dates such as 01/02/2027 are meant: dmy, mdy, or a pattern like '%d/%m/%Y %H:%M'.",
        rich_help_panel=_READING,
    ),
]
WorkerCount = Annotated[
    int | None,
    typer.Option("--workers", metavar="N", help="How many threads to use.", show_default="one a core"),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, whose workers must reach DIR."
    ),
]
