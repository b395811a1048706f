"""`tagsense translate`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform, warn
from tagsense.cli.commands.align import SourceLang, TargetLang
from tagsense.cli.options import Encoding, Format, IdColumn, Output, PostsInput, TextColumn
from tagsense.cli.output import show

if TYPE_CHECKING:
    import polars as pl

    from tagsense.bilingual.translation.results import Translation

app = typer.Typer()

Strategy = Literal["promote", "none", "epipro", "lattice", "full-lattice"]
Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="M",
        help="A Marian or T5 model by hub name or folder, or a CTranslate2 folder.",
        show_default="Helsinki-NLP/opus-mt-FROM-TO",
    ),
]
GlossaryFile = Annotated[
    Path | None,
    typer.Option(
        "--glossary", metavar="CSV", help="What `tagsense glossary` wrote, or a two-column term list."
    ),
]
Beam = Annotated[int, typer.Option(min=1, max=32, help="The beam width. Wider is slower.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], typer.Option(help="auto takes a GPU where there is one.")]
Workers = Annotated[int | None, typer.Option(min=1, metavar="N", help="CPU threads.", show_default="all")]


@app.command()
def translate(
    source_lang: SourceLang,
    target_lang: TargetLang,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="One post.")] = None,
    input: PostsInput = None,
    model: Model = None,
    glossary: GlossaryFile = None,
    strategy: Annotated[
        Strategy, typer.Option(help="The others are the paper's systems, which leave hashtags to the model.")
    ] = "promote",
    tags: Annotated[
        Literal["translate", "glossary", "keep", "both"],
        typer.Option(help="glossary makes no new tags, keep changes none, both adds the originals."),
    ] = "translate",
    translation_column: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Restore the hashtags in this column's translations, with no model."
        ),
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
    beam: Beam = 1,
    device: Device = "auto",
    workers: Workers = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Translate posts together with their hashtags, losing no tag, link, mention or emoji.

    Example: tagsense translate 'Drink more #water today' --from en --to fr --glossary glossary.csv
    """
    from tagsense.bilingual.translation.results import as_columns
    from tagsense.bilingual.translation.translator import Translator
    from tagsense.tables.writing import format_of

    if (text is None) == (input is None):
        raise TagsenseError("give either one post as TEXT, or a file with --input")
    if translation_column and (input is None or model or strategy != "promote"):
        raise TagsenseError(
            "--translation-column goes with --input, and takes the place of --model and --strategy"
        )
    written_as = format_of(output, format) if output and str(output) != "-" else format
    translator = Translator(
        source_lang,
        target_lang,
        model=model,
        glossary=glossary,
        strategy=strategy,
        tags=tags,
        confidence=confidence,
        beam=beam,
        device=device,
        workers=workers,
        encoding=encoding,
    )
    for_people = written_as not in ("jsonl", "json", "parquet")
    frames: Iterable[pl.DataFrame]
    if text is None:
        frames = translator.batches(
            input,
            translation_column=translation_column,
            as_sheet=for_people,
            text_column=text_column,
            id_column=id_column,
        )
    elif output is None and format is None:
        _print(translator.translate(_checked(text)))
        return
    else:
        import polars as pl

        post = pl.DataFrame({"id": ["1"], "text": [_checked(text)]})
        frames = [post.hstack(as_columns([translator.translate(text)]))]
    frames = _summed_up(frames)
    show(map(_readable, frames) if for_people else frames, format, output)


def _checked(text: str) -> str:
    from tagsense.posts.reading import names_a_file

    if not text.strip():
        raise TagsenseError("the text is empty: quote it, since a shell drops what follows a #")
    if names_a_file(text):
        raise TagsenseError(f"{text} is a file: write --input {text}")
    return text


def _print(result: Translation) -> None:
    """The translation alone goes to standard output."""
    from tagsense.base.inert import printable
    from tagsense.text.length import LIMITS, lengths

    print("\n".join(printable(line) for line in result.translation.splitlines()))
    for tag in result.tags:
        changed = f"{tag.source} -> " if tag.source not in ("", tag.target) else ""
        inform(f"{changed}{tag.target} ({tag.origin})")
    for site in result.over_limit:
        warn(f"Too long for {site.capitalize()}: {lengths(result.translation)[site]:,} of {LIMITS[site]}.")
    for note in result.notes:
        warn(note)


def _readable(frame: pl.DataFrame) -> pl.DataFrame:
    import polars as pl

    tag = pl.element().struct.field
    return frame.with_columns(
        pl.col("translation_tags").list.eval(pl.format("#{} ({})", tag("spelling"), tag("origin")))
    )


def _summed_up(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    posts, origins, flagged = 0, Counter[str](), Counter[str]()
    for frame in frames:
        posts += frame.height
        origins.update(tag["origin"] for tags in frame["translation_tags"].to_list() for tag in tags)
        for column in ("unplaced_tags", "over_limit", "translation_notes"):
            flagged[column] += int((frame[column].list.len() > 0).sum())
        yield frame
    inform(
        f"Posts: {posts:,}. Hashtags: {origins['glossary']:,} from the glossary, "
        f"{origins['kept']:,} kept, {origins['generated']:,} generated."
    )
    if +flagged:
        warn(
            "Posts to look at: "
            + ", ".join(f"{count:,} with {name}" for name, count in (+flagged).items())
            + "."
        )
