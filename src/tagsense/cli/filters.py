"""The options that choose posts, for `option_groups`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagsense.cli.analyses import open_analysis
from tagsense.cli.options import Encoding

if TYPE_CHECKING:
    from tagsense.analysis import Analysis


@dataclass(frozen=True)
class PostFilters:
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
