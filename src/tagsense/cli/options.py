"""Arguments and options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tagsense.base.progress import inform
from tagsense.linking import EPSILON, RHO, Method
from tagsense.text.sites import Site

if TYPE_CHECKING:
    from tagsense.linking.linker import Linker
    from tagsense.text.segmentation.segmenter import Segmenter

Format = Annotated[
    Literal["table", "jsonl", "csv"] | None,
    typer.Option("--format", help="How rows are printed.", show_default="table"),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write the rows to a .csv, .tsv, .jsonl, .json, .xlsx or .parquet file.",
    ),
]
PostsArgument = Annotated[
    list[Path],
    typer.Argument(metavar="POSTS...", help="Files or folders of posts, or - for standard input."),
]
PostsInput = Annotated[
    Path | None,
    typer.Option("--input", metavar="POSTS", help="A file or folder of posts, or - to pipe them."),
]
TagsFile = Annotated[
    Path | None, typer.Option("--tags", metavar="FILE", help="A file with one hashtag a line.")
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="The encoding of the files that are read, such as cp1252 or utf-16.",
        show_default="utf-8",
    ),
]
TextColumn = Annotated[
    str | None,
    typer.Option(
        "--text-column",
        metavar="NAME",
        help="The column that holds the text, if it is not found.",
    ),
]
IdColumn = Annotated[
    str | None,
    typer.Option("--id-column", metavar="NAME", help="The column of post ids."),
]
DateColumn = Annotated[
    str | None,
    typer.Option("--date-column", metavar="NAME", help="The column of dates."),
]
AuthorColumn = Annotated[
    str | None,
    typer.Option("--author-column", metavar="NAME", help="The column of authors."),
]
DateFormat = Annotated[
    str | None,
    typer.Option(
        "--date-format",
        metavar="FORMAT",
        help="How dates such as 01/02/2027 are meant: dmy, mdy, or a pattern like '%d/%m/%Y %H:%M'.",
    ),
]
SiteName = Annotated[
    Site | None,
    typer.Option("--site", help="The site whose rule decides what a hashtag is.", show_default="found"),
]
WorkerCount = Annotated[
    int | None,
    typer.Option("--workers", min=1, metavar="N", help="How many threads to use.", show_default="one a core"),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, whose workers must reach DIR."
    ),
]
EncoderName = Annotated[
    str | None,
    typer.Option(
        "--encoder",
        metavar="E",
        help="A sentence encoder's hub name or folder, or 'static' for English word vectors.",
        show_default="by language",
    ),
]
Rho = Annotated[float, typer.Option("--rho", help="Leave out annotations that score less, from 0 to 1.")]
ReadTags = Annotated[
    bool, typer.Option("--read-tags/--no-read-tags", help="Read hashtags and @mentions as words.")
]
TagsLang = Annotated[
    str | None,
    typer.Option(
        "--lang",
        metavar="L",
        help="The language of the tags, such as en or fr.",
        show_default="chosen for each tag",
    ),
]
PostsLang = Annotated[
    str | None, typer.Option(metavar="L", help="The language of every post.", show_default="detected")
]
KeepRepeats = Annotated[bool, typer.Option("--keep-repeats", help="Count every repeat and repost.")]
OutputFolder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")]

# Of the bilingual commands.
SourceLang = Annotated[str, typer.Option("--from", metavar="L", help="The source language, such as en.")]
TargetLang = Annotated[
    str, typer.Option("--to", metavar="L", help="The target language, such as fr or pt-BR.")
]
Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="M",
        help="deepl, openai:NAME, a folder from adapt, or a Marian or T5 model by hub name or folder.",
        show_default="Opus-MT's for the pair",
    ),
]
GlossaryFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--glossary", metavar="CSV", help="What `tagsense glossary` wrote, or a term list. May be repeated."
    ),
]
SiteLimit = Annotated[
    Literal["x", "mastodon", "bluesky"] | None,
    typer.Option(
        "--site", help="Whose length limit applies.", show_default="the strictest that the post fits"
    ),
]
Beam = Annotated[int, typer.Option(min=1, max=32, help="The beam width. Wider is slower.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], typer.Option(help="auto takes a GPU where there is one.")]


@dataclass(frozen=True)
class Reading:
    """How posts are read. The library's parameters have the same names."""

    text_column: TextColumn = None
    id_column: IdColumn = None
    date_column: DateColumn = None
    author_column: AuthorColumn = None
    date_format: DateFormat = None
    encoding: Encoding = None
    site: SiteName = None


@dataclass(frozen=True)
class Linking:
    """How entities are linked. `Linker`'s parameters have the same names."""

    kb: Annotated[
        str | None,
        typer.Option(
            "--kb",
            metavar="KB",
            help="A knowledge base: its folder, or the name it was installed under.",
            show_default="the installed Wikipedia for --lang",
        ),
    ] = None
    method: Annotated[
        Method,
        typer.Option("--linker", "--method", help="posts is made for posts; tagme is TagMe as published."),
    ] = "posts"
    rho: Rho = RHO
    epsilon: Annotated[
        float, typer.Option(help="For tagme: of senses this near the best vote, the commonest wins.")
    ] = EPSILON
    read_tags: ReadTags = True
    lang: Annotated[
        str | None, typer.Option(metavar="L", help="The language of the text.", show_default="that of --kb")
    ] = None

    def open(self) -> Linker:
        from tagsense.linking.linker import Linker

        return Linker(**vars(self))


def open_segmenter(lang: str | None, kb: str | None = None) -> Segmenter:
    from tagsense.text.languages import WORD_LISTS, checked_language, word_list_code
    from tagsense.text.segmentation.segmenter import Segmenter

    if lang is not None and word_list_code(checked_language(lang)) is None:
        inform(
            f"There is no word list for {lang!r}, so tags are split only at capitals, digits and underscores."
            f" There are lists for {', '.join(sorted(WORD_LISTS))}."
        )
    if kb is None:
        return Segmenter(lang)
    from tagsense.kb.installed import find_kb

    return Segmenter(lang, names=find_kb(kb).link_probabilities)


def option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options, such as `Reading`, as one keyword-only parameter."""
    parameters = signature(command, eval_str=True).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in parameters if is_dataclass(each.annotation)
    }
    options = []
    for each in parameters:
        members = (
            signature(each.annotation, eval_str=True).parameters.values() if each.name in groups else [each]
        )
        options += [member.replace(kind=Parameter.KEYWORD_ONLY) for member in members]

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{each.name: given.pop(each.name) for each in fields(group)})
        command(**given)

    vars(run)["__signature__"] = signature(command).replace(parameters=options)
    run.__annotations__ = {each.name: each.annotation for each in options}
    return run
