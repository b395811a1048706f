"""`tagsense trends`, `bursts`, `drift`, `contrast`, `variants`, `quotes` and `map`."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import tagsense
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import counted
from tagsense.cli.analysis_options import (
    Clusters,
    Count,
    Filters,
    Folder,
    Labels,
    Tag,
    Topics,
    read_labels,
    read_tags,
)
from tagsense.cli.options import Format, Output, TagsFile, option_groups
from tagsense.cli.output import is_for_reading, show
from tagsense.cli.terminal import say

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer()

SCREENFUL = 25
Hashtags = Annotated[
    list[str] | None, typer.Argument(metavar="[TAG]...", help="With or without #, in any case. Quote the #.")
]
Most = Annotated[
    int | None,
    typer.Option("-n", metavar="N", help="How many to list.", show_default=f"all, or {SCREENFUL} in a table"),
]
PeriodName = Literal["hour", "day", "week", "month", "quarter", "year"]
TableOrFigure = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Draw a .svg, .png or .pdf, or write rows to a .csv, .tsv, .jsonl, .json, .xlsx or .parquet.",
    ),
]
_GROUPS = "author, lang, a column of your own, or one from --authors."


@app.command()
@option_groups
def trends(
    folder: Folder,
    hashtags: Hashtags = None,
    tags: TagsFile = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help=f"Count each group apart: {_GROUPS}")
    ] = None,
    period: Annotated[PeriodName | None, typer.Option(show_default="as suits the posts' span")] = None,
    of: Annotated[
        Literal["hashtags", "topics", "clusters"], typer.Option(help="What to count.")
    ] = "hashtags",
    topics: Topics = None,
    labels: Labels = None,
    k: Clusters = None,
    y: Annotated[
        Literal["share", "posts", "authors"], typer.Option("--y", help="What a figure shows.")
    ] = "share",
    format: Format = None,
    output: TableOrFigure = None,
    *,
    filters: Filters,
) -> None:
    """Count hashtags, topics or clusters over time. Without hashtags, the five most used are counted.

    Example: tagsense trends demo '#nba' '#nfl' --period month -o trends.svg
    """
    asked, examples = _asked(hashtags, tags, filters.encoding), read_labels(labels, filters.encoding)
    analysis = filters.open(folder)
    rows = analysis.trends(asked, by=by, period=period, of=of, topics=topics, labels=examples, k=k)
    if is_for_reading(format, output):
        rows = rows.with_columns((100 * rows["share"]).alias("share")).rename({"share": "share, %"})
    _show(rows, format, output, lambda: tagsense.plot_trends(rows, output, y=y))


@app.command()
@option_groups
def bursts(
    folder: Folder,
    hashtags: Hashtags = None,
    tags: TagsFile = None,
    n: Most = None,
    period: Annotated[
        PeriodName | None,
        typer.Option(help="A burst lasts 1 to 28 of these.", show_default="day, or hour for under two weeks"),
    ] = None,
    min_authors: Annotated[int, typer.Option(metavar="N", help="The fewest authors of a burst.")] = 3,
    format: Format = None,
    output: TableOrFigure = None,
    *,
    filters: Filters,
) -> None:
    """Find when hashtags rose above their own usual share, and the phrases that were new then.

    Example: tagsense bursts demo -o bursts.svg
    """
    rows = filters.open(folder).bursts(
        _asked(hashtags, tags, filters.encoding), n, period=period, min_authors=min_authors
    )
    hidden = ("share", "usual_share", "post_ids")
    _show(rows, format, output, lambda: tagsense.plot_bursts(rows, output), hidden, n or SCREENFUL)
    if rows["start"].count() and is_for_reading(format, output):
        tag, start, end = rows.select("hashtag", "start", "end").row(0)
        _suggest_quotes(folder, tag, f"--since {start.isoformat()} --until {end.isoformat()}")


@app.command()
@option_groups
def drift(
    folder: Folder,
    hashtags: Hashtags = None,
    tags: TagsFile = None,
    n: Most = None,
    format: Format = None,
    output: Output = None,
    *,
    filters: Filters,
) -> None:
    """Find which hashtags changed meaning, when, and from what to what.

    Example: tagsense drift demo -n 10
    """
    asked = _asked(hashtags, tags, filters.encoding)
    rows = filters.open(folder).drift(asked, n)
    if is_for_reading(format, output):
        import polars as pl

        counts = {
            name: pl.format("{} / {}", f"{name}_before", f"{name}_after") for name in ("posts", "authors")
        }
        rows = rows.select("hashtag", "score", "date", "before", "after", **counts)
    _show(rows, format, output, most=None if asked else n or SCREENFUL)
    if rows["date"].count() and is_for_reading(format, output):
        tag, date = rows.select("hashtag", "date").drop_nulls().row(0)
        _suggest_quotes(folder, tag, f"--since {date.isoformat()}")


@app.command()
@option_groups
def contrast(
    folder: Folder,
    by: Annotated[str, typer.Option(metavar="COLUMN", help=f"The groups: {_GROUPS}")],
    tag: Annotated[
        str | None,
        typer.Argument(metavar="[TAG]", help="List the words that each group uses with this hashtag."),
    ] = None,
    n: Annotated[int, typer.Option("-n", metavar="N", help="How many for each group.")] = 10,
    format: Format = None,
    output: TableOrFigure = None,
    *,
    filters: Filters,
) -> None:
    """Find the hashtags that mark each group, with odds ratios and their 95% intervals. Authors count once.

    Example: tagsense contrast demo --by city -o contrast.svg
    """
    rows = filters.open(folder).contrast(by, tag, n)
    hidden = ("share", "other_share", "unit", "post_ids")
    _show(rows, format, output, lambda: tagsense.plot_contrast(rows, output), hidden)
    if len(rows) and is_for_reading(format, output):
        table = f" --authors {_quoted(filters.authors)}" if filters.authors else ""
        word = f" --word {_quoted(rows['word'][0])}" if tag else ""
        where = _quoted(f"{by}={rows['group'][0]}")
        _suggest_quotes(folder, rows["hashtag"][0], f"--where {where}{table}{word}")


@app.command()
@option_groups
def variants(
    folder: Folder,
    hashtags: Hashtags = None,
    format: Format = None,
    output: Output = None,
    *,
    filters: Filters,
) -> None:
    """Group the spellings of each hashtag. Edit the table, and give it to other commands as --aliases.

    Example: tagsense variants demo -o aliases.csv
    """
    _show(filters.open(folder).variants(hashtags or None), format, output)


@app.command()
@option_groups
def quotes(
    folder: Folder,
    tag: Tag,
    n: Count = 10,
    word: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Only posts with this word or phrase.")
    ] = None,
    format: Format = None,
    output: Output = None,
    *,
    filters: Filters,
) -> None:
    """Read a hashtag's posts: those behind a trend, a burst, a drift or a contrast.

    Example: tagsense quotes demo '#nba' --since 2026-06 --until 2026-06
    """
    _show(filters.open(folder).quotes(tag, n, word=word), format, output, hidden=("id", "url"))


@app.command("map")
@option_groups
def map_(
    folder: Folder,
    top: Annotated[int, typer.Option(metavar="N", help="How many of the most used hashtags.")] = 500,
    k: Clusters = None,
    format: Format = None,
    output: TableOrFigure = None,
    *,
    filters: Filters,
) -> None:
    """Draw the explorer's map of the hashtags as a figure, or list their places on it.

    Example: tagsense map demo -o map.svg
    """
    rows = filters.open(folder).map(top, k=k)
    _show(rows, format, output, lambda: tagsense.plot_map(rows, output))


def _asked(hashtags: list[str] | None, file: Path | None, encoding: str | None) -> list[str] | None:
    listed = read_tags(file, encoding)
    return [*(hashtags or ()), *(() if listed is None else listed)] or None


def _show(
    rows: pl.DataFrame,
    format: str | None,
    output: Path | None,
    draw: Callable[[], object] | None = None,
    hidden: Sequence[str] = (),
    most: int | None = None,
) -> None:
    """Draw the rows, write them all, or print `most` of them without the `hidden` columns."""
    from tagsense.studies.figures import is_figure

    if is_figure(output):
        if draw is None or format:
            raise TagsenseError(
                f"cannot write {output}: "
                + ("a figure has no --format" if draw else "this command draws no figure")
            )
        draw()
    elif not is_for_reading(format, output):
        show(rows, format, output)
    else:
        show(rows.drop(*hidden, "hint", strict=False).slice(0, most))
        if most and len(rows) > most:
            say(f"\nAnd {counted(len(rows) - most, 'more row')}: see -n, or write them all with -o FILE.csv.")


def _suggest_quotes(folder: Path, tag: str, options: str) -> None:
    say(f"\nRead the posts, as in: tagsense quotes {_quoted(folder)} {_quoted('#' + tag)} {options}")


def _quoted(text: object) -> str:
    return shlex.quote(str(text))
