"""`tagsense related`, `compare`, `suggest` and `counterparts`."""

from pathlib import Path
from typing import Annotated

import typer

from tagsense.base.errors import TagsenseError
from tagsense.cli.analysis_options import Count, Filters, Folder, Measure, open_analysis, read_tags
from tagsense.cli.options import Encoding, Format, Output, SourceLang, TagsFile, TargetLang, option_groups
from tagsense.cli.output import is_for_reading, show
from tagsense.cli.terminal import say

app = typer.Typer()


@app.command()
@option_groups
def related(
    folder: Folder,
    tags: Annotated[
        list[str], typer.Argument(metavar="TAG...", help="One or more, with or without #. Quote the #.")
    ],
    n: Count = 10,
    away_from: Annotated[
        list[str] | None, typer.Option(metavar="TAG", help="Rank its neighbours lower. May be repeated.")
    ] = None,
    measure: Measure = "fused",
    format: Format = None,
    output: Output = None,
    *,
    filters: Filters,
) -> None:
    """List the hashtags nearest in meaning to one, or to several at once.

    Example: tagsense related demo '#nba' -n 5
    """
    rows = filters.open(folder).related(tags, n, away_from=away_from or (), measure=measure)
    show(rows.drop("by_words", "hint") if is_for_reading(format, output) else rows, format, output)


@app.command()
@option_groups
def compare(
    folder: Folder,
    tags: Annotated[list[str] | None, typer.Argument(metavar="[TAG TAG]", help="Two hashtags.")] = None,
    pairs: Annotated[Path | None, typer.Option(metavar="CSV", help="A sheet with columns a and b.")] = None,
    measure: Measure = "fused",
    format: Format = None,
    output: Output = None,
    *,
    filters: Filters,
) -> None:
    """Say whether two hashtags are strongly, weakly or not related, and why.

    Example: tagsense compare demo '#lakers' '#celtics'
    """
    if len(tags or ()) != (0 if pairs else 2):
        raise TagsenseError("give two hashtags, or --pairs CSV (quote them: a shell reads # as a comment)")
    from tagsense.tables.reading import read_table

    analysis = filters.open(folder)
    asked = read_table(pairs, ("a", "b"), encoding=filters.encoding) if pairs else [tags or ()]
    rows = analysis.compare_many(asked, measure=measure)
    show(rows.drop("hint") if is_for_reading(format, output) else rows, format, output)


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


@app.command()
def counterparts(
    folder: Folder,
    source_lang: SourceLang,
    target_lang: TargetLang,
    tags: TagsFile = None,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Find each hashtag's equivalent in another language of the same analysis.

    The posts need not be translations of each other. The result can be given to translate as a --glossary.

    Example: tagsense counterparts both --from en --to fr -o counterparts.csv
    """
    rows = open_analysis(folder).counterparts(source_lang, target_lang, tags=read_tags(tags, encoding))
    if doubtful := (rows.drop_nulls("counterpart")["score"] < 0.5).sum():
        say(f"Check the rows that score under 0.5 ({doubtful:,}): many such counterparts are wrong.")
    show(rows.drop("hint", "languages") if is_for_reading(format, output) else rows, format, output)
