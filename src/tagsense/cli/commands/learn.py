"""Learning from twin feeds: `align`, `glossary` and `adapt`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import counted, inform
from tagsense.cli.options import (
    Device,
    Encoding,
    Format,
    OutputFolder,
    Reading,
    SourceLang,
    TargetLang,
    WorkerCount,
    option_groups,
)
from tagsense.cli.output import output_file, show, show_sections

app = typer.Typer()

_TITLES = {
    "unaligned": "Hashtags without a counterpart (Table 5)",
    "regions": "Percent aligned, by region (Table 6)",
    "kinds": "Multiword hashtags (section 4.2)",
    "findings": "Posts to look at",
}


@app.command()
@option_groups
def align(
    source: Annotated[
        Path, typer.Argument(metavar="SOURCE", help="A feed: a file or folder of dated posts.")
    ],
    source_lang: SourceLang,
    target_lang: TargetLang,
    target: Annotated[
        Path | None,
        typer.Argument(metavar="TARGET", help="Its twin. Without one, SOURCE is split by language."),
    ] = None,
    method: Annotated[
        Literal["content", "time"], typer.Option(help="Use what the posts say too, or their times alone.")
    ] = "content",
    gap: Annotated[
        float, typer.Option(metavar="SECONDS", help="With --method time, the cost of leaving a post out.")
    ] = 1800,
    keep_replies: Annotated[bool, typer.Option("--keep-replies", help="Pair replies to others too.")] = False,
    unmatched: Annotated[
        bool, typer.Option("--unmatched", help="List the posts with no partner too.")
    ] = False,
    format: Format = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the pairs to a table, or to a .tmx file."),
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Pair each post of a feed with its translation.

    Example: tagsense align examples/feed.en.csv examples/feed.fr.csv --from en --to fr -o pairs.csv
    """
    from tagsense.bilingual.alignment import pairing
    from tagsense.bilingual.glossary.updating import check_not_a_glossary
    from tagsense.bilingual.tmx import is_tmx

    check_not_a_glossary(output)
    pairs = pairing.align(
        source,
        target,
        source_lang=source_lang,
        target_lang=target_lang,
        method=method,
        gap=gap,
        keep_replies=keep_replies,
        unmatched=unmatched,
        output=output if is_tmx(output) else None,
        **asdict(reading),
    )
    if not is_tmx(output):
        show(pairs, format, output)


@app.command()
def glossary(
    pairs: Annotated[
        list[Path],
        typer.Argument(
            metavar="PAIRS...",
            help="What align wrote, side-by-side sheets, TMX files, term lists or glossaries.",
        ),
    ],
    source_lang: SourceLang,
    target_lang: TargetLang,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="CSV", help="The glossary (.csv or .xlsx), to make or to add to."
        ),
    ] = None,
    audit: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="List every tag that was lost, half-tagged or translated two ways."
        ),
    ] = None,
    deepl: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write it as DeepL takes it (.tsv or .csv).")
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
    """Learn how a team translates its hashtags, handles, links and names, and audit the translations.

    With -o the posts to look at are printed, and --format adds the paper's tables. Without -o, the
    glossary itself is printed.

    Example: tagsense glossary pairs.csv --from en --to fr -o glossary.csv --audit audit.csv
    """
    from tagsense.base.outputs import check_output, protect
    from tagsense.bilingual.glossary.audit import audit_of
    from tagsense.bilingual.glossary.learning import learn
    from tagsense.bilingual.glossary.updating import check_audit_file
    from tagsense.bilingual.sheets import language_pair

    output = output_file(output)
    files = [file.resolve() for file in (output, audit, deepl) if file]
    if len(set(files)) < len(files):
        raise TagsenseError("-o, --audit and --deepl need a file each")
    for file in pairs:
        protect(file)
    for file in filter(None, (audit, deepl)):
        check_output(file)
    if audit:
        check_audit_file(audit)
    learned, links = learn(pairs, language_pair(source_lang, target_lang), output, encoding, sheet_encoding)
    report = audit_of(links, learned)
    if audit:
        show(report.findings, None, audit)
    if deepl:
        learned.write_deepl(deepl)
    if output is None:
        if format or not deepl:
            show(learned.to_frame().drop("fingerprints" if format in (None, "table") else []), format)
        return
    tables = {name: getattr(report, name) for name in _TITLES}
    if format in (None, "table"):
        tables["findings"] = report.findings.select("row", "finding", "hashtag", "became", "usual")
    if format is None:  # the paper's tables are of no use at a desk
        tables = {"findings": tables["findings"]} if report.findings.height else {}
    if links.pairs.height:
        show_sections(tables, _TITLES, format)
    inform(f"wrote {counted(len(learned), 'entry', 'entries')} to {output}")


@app.command()
def adapt(
    pairs: Annotated[
        list[Path],
        typer.Argument(metavar="PAIRS...", help="What align wrote, side-by-side sheets or TMX files."),
    ],
    source_lang: SourceLang,
    target_lang: TargetLang,
    output: OutputFolder,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="M", help="The Marian or T5 model to start from.", show_default="Opus-MT's for the pair"
        ),
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, metavar="N", help="Passes over the pairs.")] = 1,
    device: Device = "auto",
    workers: WorkerCount = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides which pairs are held out.")] = 0,
    encoding: Encoding = None,
    format: Format = None,
) -> None:
    """Fine-tune a translation model on a team's own pairs, and score it before and after.

    Example: tagsense adapt pairs.csv --from en --to fr --model google-t5/t5-small -o our-model
    """
    from tagsense.bilingual.translation import adapting

    result = adapting.adapt(
        pairs,
        source_lang,
        target_lang,
        output,
        model=model,
        epochs=epochs,
        device=device,
        workers=workers,
        seed=seed,
        encoding=encoding,
    )
    show(result.scores, format)
    if result.improved:
        inform(f"Better on {result.held_out:,} held-out pairs. Translate with --model {output}")
