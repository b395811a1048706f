"""`tagsense segment`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagsense.base.errors import TagsenseError
from tagsense.cli.options import Encoding, Format, Output, TagsLang, open_segmenter
from tagsense.cli.output import show

if TYPE_CHECKING:
    import polars as pl

    from tagsense.text.segmentation.segmenter import Segmenter

app = typer.Typer()


VOCABULARY_SPLITS = 100


@app.command()
def segment(
    tags: Annotated[list[str] | None, typer.Argument(metavar="TAG...", help="Hashtags, in quotes.")] = None,
    source: Annotated[
        Path | None, typer.Option("--input", metavar="FILE", help="One hashtag a line, or - to pipe them.")
    ] = None,
    lang: TagsLang = None,
    best: Annotated[
        int | None,
        typer.Option("--best", "-n", metavar="N", min=1, help="Give the N likeliest splits, with scores."),
    ] = None,
    kb: Annotated[
        str | None,
        typer.Option("--kb", metavar="KB", help="Prefer splits that are names in this knowledge base."),
    ] = None,
    vocabulary: Annotated[
        Path | None,
        typer.Option(
            "--vocabulary",
            metavar="FILE",
            help=f"Give every split into this file's words, one a line: up to N, or {VOCABULARY_SPLITS}.",
        ),
    ] = None,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Split hashtags into words.

    Example: tagsense segment '#NASAMoonLanding' '#throwbackthursday'
    """
    if bool(tags) == (source is not None):
        raise TagsenseError("give either hashtags or --input FILE (put a # in quotes, or the shell drops it)")
    if kb and vocabulary:
        raise TagsenseError("--vocabulary knows only its own words, so it does not go with --kb")
    import polars as pl

    from tagsense.text.normalize import keys, refuse_wordless

    try:
        column = pl.Series("hashtag", tags or _lines(source, encoding), pl.String).str.strip_chars()
    except UnicodeEncodeError as error:
        raise TagsenseError("a hashtag holds bytes that are not UTF-8: see --input and --encoding") from error
    if tags:  # a file's lines each get their row
        refuse_wordless(column)
    if vocabulary:
        rows = _every_split(column, _lines(vocabulary, encoding), best or VOCABULARY_SPLITS)
    elif best:
        rows = _best_splits(column, open_segmenter(lang, kb), best)
    else:
        rows = column.to_frame().with_columns(words=open_segmenter(lang, kb).segment_many(column))
    show(rows.with_columns(hashtag=keys(rows["hashtag"])), format, output)


def _lines(path: Path | None, encoding: str | None) -> list[str]:
    from tagsense.tables.reading import read_lines

    return read_lines(path or "-", encoding=encoding)


def _best_splits(tags: pl.Series, segmenter: Segmenter, n: int) -> pl.DataFrame:
    import polars as pl

    rows = [
        (tag, rank, split.words, split.score)
        for tag in tags
        for rank, split in enumerate(segmenter.n_best(tag, n), 1)
    ]
    schema = {"hashtag": pl.String(), "rank": pl.Int64(), "words": pl.List(pl.String), "score": pl.Float64()}
    return pl.DataFrame(rows, schema, orient="row")


def _every_split(tags: pl.Series, words: list[str], limit: int) -> pl.DataFrame:
    """A tag without any split gets a row without words."""
    from itertools import islice

    import polars as pl

    from tagsense.base.progress import inform
    from tagsense.text.segmentation.segmenter import Vocabulary

    vocabulary = Vocabulary(words)
    splits = [list(islice(vocabulary.all_splits(tag), limit + 1)) for tag in tags]
    if cut := sum(len(found) > limit for found in splits):
        inform(f"{cut} of the tags have more splits than the {limit} shown: raise --best for more.")
    rows = [(tag, split) for tag, found in zip(tags, splits, strict=True) for split in found[:limit] or [[]]]
    return pl.DataFrame(rows, {"hashtag": pl.String, "words": pl.List(pl.String)}, orient="row")
