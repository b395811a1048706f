"""`tagsense analyze`, `add`, `refit` and `info`: making and keeping an analysis."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from tagsense.base.errors import TagsenseError
from tagsense.cli.analysis_options import Filters, Folder, PostFilters, Quotes, open_analysis
from tagsense.cli.options import (
    EncoderName,
    Format,
    KeepRepeats,
    Output,
    OutputFolder,
    PostsArgument,
    PostsLang,
    Reading,
    ReadTags,
    Rho,
    Scheduler,
    WorkerCount,
    option_groups,
)
from tagsense.cli.output import output_format, show, show_text
from tagsense.cli.terminal import say
from tagsense.graph.manifest import Settings
from tagsense.linking import Method

if TYPE_CHECKING:
    from tagsense.analysis import Analysis

app = typer.Typer()

TOP_TAGS = 12
Knowledge = Annotated[
    str | None,
    typer.Option(
        "--kb", metavar="KB", help="A knowledge base's folder or installed name, or 'posts' for no Wikipedia."
    ),
]
NoReport = Annotated[bool, typer.Option("--no-report", help="Do not write DIR/report.html.")]


@app.command()
@option_groups
def analyze(
    paths: PostsArgument,
    output: OutputFolder,
    kb: Knowledge = None,
    encoder: EncoderName = None,
    lang: PostsLang = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace DIR even if it holds posts that POSTS lack.")
    ] = False,
    no_report: NoReport = False,
    posts: Quotes = None,
    rho: Rho = Settings.rho,
    min_weight: Annotated[
        int, typer.Option(help="The least posts on a hashtag-entity edge.")
    ] = Settings.min_weight,
    min_relatedness: Annotated[
        float, typer.Option(help="The least weight of an entity edge.")
    ] = Settings.min_relatedness,
    posts_per_tag: Annotated[
        int | None, typer.Option(metavar="N", help="Learn from each hashtag's first N posts only.")
    ] = None,
    read_tags: ReadTags = True,
    linker: Annotated[Method, typer.Option(help="tagme is TagMe as published.")] = "posts",
    keep_repeats: KeepRepeats = False,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    *,
    filters: PostFilters,
    reading: Reading,
) -> None:
    """Work out what the hashtags in some posts mean, and write an explorer page.

    Without --kb, the installed Wikipedia of the posts' language is used, or else the posts themselves.

    Example: tagsense analyze examples/posts.csv -o demo
    """
    from tagsense.analysis import analyze
    from tagsense.posts.privacy import remember_quotes

    analysis = analyze(
        paths,
        output,
        kb=kb,
        encoder=encoder,
        lang=lang,
        replace=replace,
        rho=rho,
        min_weight=min_weight,
        min_relatedness=min_relatedness,
        posts_per_tag=posts_per_tag,
        read_tags=read_tags,
        linker=linker,
        keep_repeats=keep_repeats,
        workers=workers,
        scheduler=scheduler,
        **vars(filters),
        **vars(reading),
    )
    remember_quotes(analysis.path, posts)
    say(analysis.summary() + "\n")
    _show_top_tags(analysis, with_meanings=not no_report)
    folder = f'"{output}"' if " " in str(output) else output
    say(f"\nAsk more, as in: tagsense explain {folder} '#{analysis.hashtags['spelling'][0]}'")
    if not no_report:
        say(f"Explore it in a browser: {analysis.report(posts=posts)}")
    else:
        _note_old_report(analysis)


@app.command()
@option_groups
def add(
    folder: Folder,
    paths: PostsArgument,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
) -> None:
    """Add new posts to an analysis. Posts seen before are not counted twice.

    Example: tagsense add demo this-week.jsonl
    """

    analysis = open_analysis(folder)
    before = len(analysis.graph.posts)
    analysis.add(paths, workers=workers, scheduler=scheduler, **vars(reading))
    say(f"Now: {analysis.summary()}")
    if len(analysis.graph.posts) > before:
        _note_old_report(analysis)


@app.command()
def refit(
    folder: Folder,
    kb: Knowledge = None,
    encoder: EncoderName = None,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
) -> None:
    """Analyse an analysis's stored posts afresh, after many adds or with other knowledge.

    Example: tagsense refit demo --kb simple
    """
    analysis = open_analysis(folder).refit(kb=kb, encoder=encoder, workers=workers, scheduler=scheduler)
    say(analysis.summary())
    _note_old_report(analysis)


@app.command()
@option_groups
def info(
    folder: Folder,
    degrees: Annotated[bool, typer.Option("--degrees", help="The degree distributions instead.")] = False,
    methods: Annotated[
        bool, typer.Option("--methods", help="A methods paragraph for a paper instead.")
    ] = False,
    format: Format = None,
    output: Output = None,
    *,
    filters: Filters,
) -> None:
    """Show what an analysis holds, and the statistics of its Hashtag-Entity graph.

    Example: tagsense info demo --degrees -o degrees.csv
    """
    import polars as pl

    analysis = filters.open(folder)
    if methods:
        if degrees or format:
            raise TagsenseError("--methods writes a text, so it takes neither --degrees nor --format")
        return show_text(analysis.methods(), output)
    say(analysis.summary())
    if degrees:
        return show(analysis.degree_distributions(), format, output)
    written = output_format(format, output) or "table"
    rows = [  # a frame each, so that counts stay whole numbers
        pl.DataFrame({"statistic": [name], "value": [f"{value:,}" if written == "table" else value]})
        for name, exact in analysis.graph_statistics().items()
        for value in [round(exact, 2)]
    ]
    is_text = written in ("csv", "tsv", "jsonl", "json")
    show(rows if is_text else pl.concat(rows, how="vertical_relaxed"), format, output)


def _show_top_tags(analysis: Analysis, with_meanings: bool) -> None:
    """Meanings need a pass over all the posts, which only the report would repay."""
    import polars as pl

    from tagsense.meaning.topics.classify import JUDGED_TAGS, topics_say_little

    top = analysis.hashtags.head(TOP_TAGS)
    topics = analysis.classify(tags=analysis.hashtags.head(JUDGED_TAGS)["hashtag"])["topic"]
    if topics_say_little(topics):
        groups = analysis.cluster().head(TOP_TAGS)["label"].alias("cluster")
    else:
        groups = topics.head(TOP_TAGS)
    rows = top.select(
        pl.format("#{}", "spelling").alias("hashtag"),
        "posts",
        analysis.define(tags=top["hashtag"])["meaning"] if with_meanings else top["words"].list.join(" "),
        groups,
        nearest=pl.Series(
            [" ".join(f"#{near}" for near in analysis.related(tag, 3)["hashtag"]) for tag in top["hashtag"]]
        ),
    )
    show(rows)


def _note_old_report(analysis: Analysis) -> None:
    from tagsense.analysis import REPORT

    if (analysis.path / REPORT).exists():
        say(f"{REPORT} shows the analysis as it was: write it again with tagsense report.")
