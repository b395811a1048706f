"""`tagsense counterparts`."""

import typer

from tagsense.cli.analyses import Folder, open_analysis, read_tags
from tagsense.cli.bilingual import SourceLang, TargetLang
from tagsense.cli.options import Encoding, Format, Output, TagsFile
from tagsense.cli.output import is_for_reading, show
from tagsense.cli.terminal import say

app = typer.Typer()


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
