"""Arguments and options that several commands share. Each option's default is None."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from tagsense.text.sites import Site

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
    ),
]
IdColumn = Annotated[
    str | None,
    typer.Option("--id-column", metavar="NAME", help="The column of post ids."),
]
DateColumn = Annotated[
    str | None,
    typer.Option("--date-column", metavar="NAME", help="The column of dates."),
]
AuthorColumn = Annotated[
    str | None,
    typer.Option("--author-column", metavar="NAME", help="The column of authors."),
]
DateFormat = Annotated[
    str | None,
    typer.Option(
        "--date-format",
        metavar="FORMAT",
        help="How dates such as 01/02/2027 are meant: dmy, mdy, or a pattern like '%d/%m/%Y %H:%M'.",
    ),
]
SiteName = Annotated[
    Site | None,
    typer.Option("--site", help="The site whose rule decides what a hashtag is.", show_default="found"),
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


@dataclass(frozen=True)
class Reading:
    """How posts are read. The library's parameters have the same names."""

    text_column: TextColumn = None
    id_column: IdColumn = None
    date_column: DateColumn = None
    author_column: AuthorColumn = None
    date_format: DateFormat = None
    encoding: Encoding = None
    site: SiteName = None


def option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options, such as `Reading`, as one keyword-only parameter."""
    parameters = signature(command, eval_str=True).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in parameters if is_dataclass(each.annotation)
    }
    options = [each for each in parameters if each.name not in groups]
    for group in groups.values():
        members = signature(group, eval_str=True).parameters.values()
        options += [each.replace(kind=Parameter.KEYWORD_ONLY) for each in members]

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{each.name: given.pop(each.name) for each in fields(group)})
        command(**given)

    vars(run)["__signature__"] = signature(command).replace(parameters=options)
    run.__annotations__ = {each.name: each.annotation for each in options}
    return run
