"""Getting posts ready to publish: `translate` and `check`."""

from __future__ import annotations

import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import counted, inform, warn
from tagsense.cli.options import (
    Beam,
    Device,
    Encoding,
    Format,
    GlossaryFiles,
    IdColumn,
    Model,
    PostsInput,
    SiteLimit,
    SourceLang,
    TargetLang,
    TextColumn,
    WorkerCount,
)
from tagsense.cli.output import is_for_reading, output_file

if TYPE_CHECKING:
    import polars as pl

    from tagsense.bilingual.translation.results import Translation

app = typer.Typer()

FOUND = 3  # the exit status of a check with findings; 1 and 2 are errors

SheetFile = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write the rows to .xlsx, .csv, .jsonl, .tmx and so on."
    ),
]


@app.command()
def translate(
    source_lang: SourceLang,
    target_lang: TargetLang,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="One post.")] = None,
    input: PostsInput = None,
    model: Model = None,
    glossary: GlossaryFiles = None,
    strategy: Annotated[
        Literal["promote", "none", "epipro", "lattice", "full-lattice"],
        typer.Option(help="The others are the paper's systems, which leave hashtags to the model."),
    ] = "promote",
    tags: Annotated[
        Literal["translate", "glossary", "keep", "both"],
        typer.Option(help="glossary makes no new tags, keep changes none, both adds the originals."),
    ] = "translate",
    translation_column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Apply the glossary to this column's translations, with no model."),
    ] = None,
    confidence: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            help="How sure the model must be of a new tag.",
            show_default="0.82 for T5, 0.65 for Marian",
        ),
    ] = None,
    site: SiteLimit = None,
    beam: Beam = 1,
    device: Device = "auto",
    workers: WorkerCount = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    format: Format = None,
    output: SheetFile = None,
) -> None:
    """Translate posts together with their hashtags, losing no tag, link, mention or emoji.

    Example: tagsense translate 'Drink more #water today' --from en --to fr --glossary glossary.csv
    """
    from tagsense.bilingual.translation.translator import Translator, UnfinishedError, translate_sheet
    from tagsense.posts.reader import ReadOptions

    if (text is None) == (input is None):
        raise TagsenseError("give either one post as TEXT, or a file with --input")
    if translation_column and (input is None or model or strategy != "promote"):
        raise TagsenseError(
            "--translation-column goes with --input, and takes the place of --model and --strategy"
        )
    if text is not None:
        _check_text(text)
    translator = Translator(
        source_lang,
        target_lang,
        model=model,
        glossary=glossary,
        strategy=strategy,
        tags=tags,
        confidence=confidence,
        site=site,
        beam=beam,
        device=device,
        workers=workers,
        encoding=encoding,
    )
    if text is not None and output is None and format is None:
        _print(translator.translate(text))
        return
    options, output = ReadOptions(text_column=text_column, id_column=id_column), output_file(output)
    try:
        sheet = translate_sheet(
            translator, input or [text or ""], options, translation_column, output, format
        )
    except UnfinishedError as error:
        error.sheet.write(output, format)
        raise
    sheet.write(output, format)
    origins = Counter(sheet.new["translation_tags"].explode().struct.field("origin"))
    inform(
        f"Posts: {sheet.new.height:,}. Hashtags: {origins['glossary']:,} from the glossary, "
        f"{origins['kept']:,} kept, {origins['generated']:,} generated."
    )
    flagged = {
        name: _filled(sheet.new[name])
        for name in ("unplaced_tags", "over_limit", "translation_notes", "findings")
    }
    if any(flagged.values()):
        warn(f"Posts to look at: {', '.join(f'{n:,} with {name}' for name, n in flagged.items() if n)}.")


@app.command()
def check(
    sheet: Annotated[Path, typer.Argument(metavar="SHEET", help="Posts beside their translations, or TMX.")],
    source_lang: SourceLang,
    target_lang: TargetLang,
    glossary: GlossaryFiles = None,
    site: SiteLimit = None,
    encoding: Encoding = None,
    format: Format = None,
    output: SheetFile = None,
) -> None:
    """Check translations for slips in hashtags, handles, links, terms, numbers and length.

    The exit status is 3 if anything was found.

    Example: tagsense check week.xlsx --from en --to fr --glossary glossary.csv -o checked.xlsx
    """
    from tagsense.base.escaping import printable
    from tagsense.bilingual.checking.checks import check_sheet
    from tagsense.bilingual.checking.findings import Finding
    from tagsense.bilingual.sheets import language_pair

    checked = check_sheet(sheet, language_pair(source_lang, target_lang), glossary, site, encoding)
    findings = checked.new["findings"]
    if is_for_reading(format, output):
        for row in (findings.list.len() > 0).arg_true():
            post = f"{checked.place(row).removeprefix(f'{sheet}, ')}: {checked.pairs['translation'][row]}"
            for line in (post, *(f"    {Finding(**each)}" for each in findings[row])):
                print(printable(line, keep=""))
    else:
        checked.write(output_file(output), format)
    inform(f"Checked {counted(len(findings), 'row')}: {_filled(findings):,} with findings.")
    if _filled(findings):
        raise typer.Exit(FOUND)


def _filled(lists: pl.Series) -> int:
    return int((lists.list.len() > 0).sum())


def _check_text(text: str) -> None:
    if not text.strip():
        raise TagsenseError("the text is empty: quote it, since a shell drops what follows a #")
    if os.path.isfile(text):  # noqa: PTH113 (Path raises for a long text)
        raise TagsenseError(f"{text} is a file: write --input {text}")


def _print(result: Translation) -> None:
    """The translation alone goes to standard output."""
    from tagsense.base.escaping import printable
    from tagsense.text.length import LIMITS, lengths

    print("\n".join(printable(line) for line in result.translation.splitlines()))
    for tag in result.tags:
        changed = f"{tag.source} -> " if tag.source not in ("", tag.target) else ""
        inform(f"{changed}{tag.target} ({tag.origin})")
    for site in result.over_limit:
        warn(f"Too long for {site.capitalize()}: {lengths(result.translation)[site]:,} of {LIMITS[site]}.")
    messages = {it.message: str(it) for it in result.findings if it.kind != "too_long"}
    for line in ({note: note for note in result.notes} | messages).values():
        warn(line)
