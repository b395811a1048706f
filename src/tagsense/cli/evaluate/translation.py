"""`tagsense evaluate translation`."""

from pathlib import Path
from typing import Annotated

import typer

from tagsense.base.errors import TagsenseError
from tagsense.cli.bilingual import Beam, Device, GlossaryFiles, Model, SourceLang, TargetLang, Threads
from tagsense.cli.options import Encoding, Format, Output

app = typer.Typer()

_TITLES = {"corpus": "The corpus (Table 7)", "scores": "Scores, in percent (Tables 8 to 11)"}


@app.command()
def translation(
    pairs: Annotated[
        list[Path], typer.Argument(metavar="PAIRS...", help="Posts beside their reference translations.")
    ],
    source_lang: SourceLang,
    target_lang: TargetLang,
    model: Model = None,
    glossary: GlossaryFiles = None,
    strategy: Annotated[
        list[str] | None, typer.Option(metavar="S", help="May be repeated.", show_default="all five")
    ] = None,
    last: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="The paper's split: test on each file's last N pairs, and learn the glossary from the rest.",
        ),
    ] = None,
    tagged: Annotated[bool, typer.Option("--tagged", help="Only the posts that have a hashtag.")] = False,
    sample: Annotated[int | None, typer.Option(min=1, metavar="N", help="A fixed sample of N pairs.")] = None,
    beam: Beam = 1,
    device: Device = "auto",
    workers: Threads = None,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Score translation strategies: WER, BLEU, BLEU without signs, and hashtag precision and recall.

    Example: tagsense evaluate translation pairs.csv --from en --to fr --last 200 --strategy promote
    """
    from tagsense.bilingual.glossary.learning import learn_glossary
    from tagsense.bilingual.glossary.lookup import Glossary
    from tagsense.bilingual.pairs import read_pairs
    from tagsense.bilingual.sheets import language_pair
    from tagsense.bilingual.translation.strategies import STRATEGIES
    from tagsense.bilingual.translation.translator import Translator
    from tagsense.cli.sections import show_sections
    from tagsense.evaluation import translation as protocol

    if last and glossary:
        raise TagsenseError(
            "--last learns its own glossary, from the pairs that it does not test: drop --glossary"
        )
    if unknown := set(strategy or ()) - set(STRATEGIES):
        raise TagsenseError(f"there is no strategy {min(unknown)}: choose from {', '.join(STRATEGIES)}")
    languages = language_pair(source_lang, target_lang)
    parts = {"test": read_pairs(pairs, languages, encoding)}
    terms = Glossary.read(glossary, *languages, encoding=encoding) if glossary else None
    if last:
        parts = dict(zip(("train", "test"), protocol.paper_split(parts["test"], last), strict=True))
        terms = learn_glossary(parts["train"].select("source", "target").rows(), *languages)
    parts["test"] = protocol.select(parts["test"], tagged=tagged, sample=sample)
    translator = Translator(
        source_lang, target_lang, model=model, glossary=terms, beam=beam, device=device, workers=workers
    )
    chosen = [name for asked in strategy or STRATEGIES for name in STRATEGIES if name == asked]
    scores = protocol.evaluate(parts["test"], languages, translator.engine, translator.glossary, chosen)
    tables = {"corpus": protocol.corpus_statistics(parts, languages), "scores": scores}
    show_sections(tables, _TITLES, format, output)
