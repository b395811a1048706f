"""`tagsense evaluate`: the papers' protocols, and the twin test."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, cast, get_args

import typer

from tagsense.base.errors import TagsenseError
from tagsense.cli.analysis_options import Depth, Folder, MeasureName, Seed, open_analysis
from tagsense.cli.options import (
    Beam,
    Device,
    EncoderName,
    Encoding,
    Format,
    GlossaryFiles,
    Linking,
    Model,
    Output,
    PostsArgument,
    PostsLang,
    Reading,
    SourceLang,
    TagsLang,
    TargetLang,
    WorkerCount,
    open_segmenter,
    option_groups,
)
from tagsense.cli.output import show, show_sections

app = typer.Typer()
group = typer.Typer(help="Run the papers' protocols on your own labelled data.", no_args_is_help=True)
app.add_typer(group, name="evaluate")

_LABELS = "Columns hashtag and topic (or judge_1, ...). Repeat it for each judge's own sheet."
_TITLES = {"corpus": "The corpus (Table 7)", "scores": "Scores, in percent (Tables 8 to 11)"}


@group.command()
@option_groups
def linking(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILES...",
            help="Posts with `text` and `entities`: a JSON list of titles or, in a sheet, titles as A|B.",
        ),
    ],
    *,
    linking: Linking,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Score the linker against posts that people linked: micro F1 over (post, title).

    Example: tagsense evaluate linking linked.jsonl --kb en --linker tagme
    """
    import polars as pl

    from tagsense.evaluation.linking import read_linked_posts, score_linking

    linker = linking.open()
    rows = []
    for file in files:
        posts = read_linked_posts(file, encoding)
        settings = {"file": str(file), "method": linking.method, "rho": linking.rho, "posts": len(posts)}
        rows.append(settings | asdict(score_linking(linker, posts)))
    show(pl.DataFrame(rows), format, output)


@group.command()
def relatedness(
    folder: Folder,
    pairs: Annotated[
        list[Path] | None,
        typer.Option(metavar="CSV", help="Columns a, b and related (or judge_1, ...). Repeatable."),
    ] = None,
    labels: Annotated[list[Path] | None, typer.Option(metavar="CSV", help=_LABELS)] = None,
    triples: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Columns hashtag, near and far.")
    ] = None,
    measure: Annotated[str, typer.Option(metavar="M,...", show_default="all")] = ",".join(
        get_args(MeasureName)
    ),
    seed: Seed = 0,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Score each measure: threshold and errors on pairs, and the ARI of its clusters.

    Example: tagsense evaluate relatedness demo --pairs examples/pairs.csv --labels examples/labels.csv
    """
    from tagsense.evaluation.measures import evaluate_relatedness

    rows = evaluate_relatedness(
        open_analysis(folder),
        pairs=pairs or None,
        labels=labels or None,
        triples=triples,
        measures=measure,
        seed=seed,
        encoding=encoding,
    )
    show(rows, format, output)


@group.command()
def topics(
    folder: Folder,
    labels: Annotated[list[Path], typer.Option(metavar="CSV", help=_LABELS)],
    features: Annotated[
        str | None, typer.Option(metavar="F,...", show_default="all that the knowledge allows")
    ] = None,
    train: Annotated[str, typer.Option(metavar="P,...", help="Percentages to train on.")] = "5,25,50,75",
    folds: Annotated[int | None, typer.Option(metavar="K", help="Cross-validate instead.")] = None,
    depth: Depth = 3,
    seed: Seed = 0,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Score each classifier: F1 by topic and by share of training.

    Example: tagsense evaluate topics demo --labels examples/labels.csv --folds 6
    """
    from tagsense.evaluation.classification import evaluate_topics

    shares = [share.strip().removesuffix("%") for share in train.split(",")]
    if not all(map(str.isdecimal, shares)):
        raise TagsenseError(f"--train takes whole percentages, as in 5,25, not {train}")
    rows = evaluate_topics(
        open_analysis(folder),
        labels,
        features=features,
        train=[int(share) for share in shares],
        folds=folds,
        depth=depth,
        seed=seed,
        encoding=encoding,
    )
    show(rows, format, output)


@group.command()
def segmentation(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILES...",
            help="Rows with `hashtag` and `gold`: a JSON list of splits or, in a sheet, splits as a b|ab.",
        ),
    ],
    lang: TagsLang = None,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Score the segmenter against tags that people split: exact matches, whatever the case.

    Example: tagsense evaluate segmentation splits.csv --lang fr
    """
    import polars as pl

    from tagsense.evaluation.segmentation import exact_matches, read_splits

    segmenter = open_segmenter(lang)
    rows = []
    for file in files:
        tags = read_splits(file, encoding)
        right = sum(exact_matches(segmenter.segment_many(tags["hashtag"]).to_list(), tags["gold"].to_list()))
        rows.append(
            {
                "file": str(file),
                "lang": lang,
                "hashtags": len(tags),
                "right": right,
                "accuracy": right / len(tags),
            }
        )
    show(pl.DataFrame(rows), format, output)


@group.command()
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
    workers: WorkerCount = None,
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
    from tagsense.bilingual.translation.strategies import STRATEGIES, Strategy
    from tagsense.bilingual.translation.translator import Translator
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
    chosen = cast("Sequence[Strategy]", strategy or STRATEGIES)
    scores = protocol.evaluate(parts["test"], languages, translator.engine, translator.glossary, chosen)
    tables = {"corpus": protocol.corpus_statistics(parts, languages), "scores": scores}
    show_sections(tables, _TITLES, format, output)


@group.command()
@option_groups
def twins(
    paths: PostsArgument,
    draws: Annotated[int, typer.Option(metavar="N", help="How many times to repeat the test.")] = 3,
    encoder: EncoderName = None,
    lang: PostsLang = None,
    seed: Seed = 0,
    format: Format = None,
    output: Output = None,
    *,
    reading: Reading,
) -> None:
    """Score the default measure beside TF-IDF on your own posts, with no labels.

    Hashtags get a meaningless second name in a few of one author's posts. mrr is the mean reciprocal rank of
    the real hashtag among its twin's neighbours: 1 if it always comes first.

    Example: tagsense evaluate twins examples/posts.csv
    """
    from tagsense.evaluation.twins import evaluate_twins

    show(
        evaluate_twins(paths, draws=draws, encoder=encoder, lang=lang, seed=seed, **vars(reading)),
        format,
        output,
    )
