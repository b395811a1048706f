"""`tagsense evaluate relatedness` and `tagsense evaluate topics`."""

from pathlib import Path
from typing import Annotated, get_args

import typer

from tagsense.base.errors import TagsenseError
from tagsense.cli.analyses import Depth, Folder, MeasureName, Seed, open_analysis
from tagsense.cli.options import Encoding, Format, Output
from tagsense.cli.output import show

app = typer.Typer()

_LABELS = "Columns hashtag and topic (or judge_1, ...). Repeat it for each judge's own sheet."


@app.command()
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
    from tagsense.evaluation.relatedness import evaluate_relatedness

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


@app.command()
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
