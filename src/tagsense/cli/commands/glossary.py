from pathlib import Path
from typing import Annotated

import typer

from tagsense.base.errors import TagsenseError
from tagsense.cli.commands.align import SourceLang, TargetLang
from tagsense.cli.options import Encoding, Format
from tagsense.cli.output import show

app = typer.Typer()

_TITLES = {
    "unaligned": "Hashtags without a counterpart (Table 5)",
    "regions": "Percent aligned, by region (Table 6)",
    "kinds": "Multiword hashtags (section 4.2)",
    "findings": "Posts to look at",
}


@app.command()
def glossary(
    pairs: Annotated[
        list[Path],
        typer.Argument(metavar="PAIRS...", help="What align wrote, side-by-side sheets, or term lists."),
    ],
    source_lang: SourceLang,
    target_lang: TargetLang,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="CSV", help="The glossary (.csv or .xlsx). Edits in it are kept."
        ),
    ] = None,
    audit: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="List every tag that was lost, half-tagged or translated two ways."
        ),
    ] = None,
    format: Format = None,
    encoding: Encoding = None,
    sheet_encoding: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The encoding in which the glossary came back.", show_default="utf-8"
        ),
    ] = None,
) -> None:
    """Learn how a team translates its hashtags, and audit the translations.

    With -o the report is printed; without it, the glossary itself.

    Example: tagsense glossary pairs.csv --from en --to fr -o glossary.csv --audit audit.csv
    """
    from tagsense.base.progress import inform
    from tagsense.bilingual.glossary.audit import Audit
    from tagsense.bilingual.glossary.learning import learn
    from tagsense.cli.sections import show_sections

    output = None if str(output) == "-" else output
    if audit and output and audit.resolve() == output.resolve():
        raise TagsenseError("the glossary and the audit need a file each")
    learned, found = learn(
        pairs, source_lang, target_lang, output, encoding=encoding, sheet_encoding=sheet_encoding
    )
    report = Audit.of(found, learned)
    if audit:
        show(report.findings, None, audit)
    if output is None:
        show(learned.to_frame(), format)
        return
    tables = {name: getattr(report, name) for name in _TITLES}
    if format in (None, "table"):
        tables["findings"] = report.findings.select("row", "finding", "hashtag", "became", "usual")
    if found.pairs.height:
        show_sections(tables, _TITLES, format)
    inform(f"wrote {len(learned):,} hashtags to {output}")
