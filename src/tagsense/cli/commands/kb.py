"""`tagsense kb`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagsense.base.progress import inform
from tagsense.cli.options import Format, Output, OutputFolder, Scheduler, WorkerCount
from tagsense.cli.output import show

if TYPE_CHECKING:
    from tagsense.kb.store import KnowledgeBase

app = typer.Typer()
group = typer.Typer(help="Get, build and inspect knowledge bases.", no_args_is_help=True)
app.add_typer(group, name="kb")


@group.command()
def install(
    wiki: Annotated[str, typer.Argument(metavar="WIKI", help="A Wikipedia: simple, en, fr, ...")],
    date: Annotated[
        str | None, typer.Option(metavar="YYYYMMDD", help="The dump's day.", show_default="the newest")
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Where dumps are.", show_default="dumps.wikimedia.org")
    ] = None,
    contact: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            envvar="TAGSENSE_CONTACT",
            help="Your e-mail or web address, which Wikimedia asks for in the User-Agent.",
        ),
    ] = None,
    keep_dump: Annotated[bool, typer.Option("--keep-dump", help="Keep the download afterwards.")] = False,
    workers: WorkerCount = None,
) -> None:
    """Download a Wikipedia and build it in your data folder.

    If it stops, run it again: the download goes on from there.

    Example: tagsense kb install simple
    """
    from tagsense.kb.installed import wiki_name
    from tagsense.kb.wikipedia.install import install_kb

    kb = install_kb(wiki, date=date, mirror=mirror, contact=contact, keep_dump=keep_dump, workers=workers)
    _report(kb, wiki_name(wiki))


@group.command()
def build(
    dumps: Annotated[
        list[Path],
        typer.Argument(
            metavar="DUMP...",
            help="MediaWiki XML of one wiki (bz2, gz or plain) and its page_props.sql.gz, or a folder.",
        ),
    ],
    out: OutputFolder,
    lang: Annotated[
        str | None, typer.Option(metavar="L", help="The wiki's language.", show_default="as the dump says")
    ] = None,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
) -> None:
    """Build a knowledge base from a Wikipedia dump that you have.

    Example: tagsense kb build frwiki-20270101-pages-articles-multistream.xml.bz2 -o kb-fr
    """
    from tagsense.kb.wikipedia.build import build_kb

    _report(build_kb(dumps, out, lang=lang, workers=workers, scheduler=scheduler), str(out))


@group.command("list")
def list_installed(format: Format = None, output: Output = None) -> None:
    """List the installed knowledge bases.

    Example: tagsense kb list
    """
    from tagsense.kb.installed import list_kbs

    rows = list_kbs()
    if rows.is_empty():
        inform("None is installed. Get one with: tagsense kb install simple")
    if output or format or len(rows):
        show(rows, format, output)


@group.command()
def info(
    kb: Annotated[str, typer.Argument(metavar="KB", help="Its folder, or the name it was installed under.")],
    phrase: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Show what this phrase can name.")
    ] = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Show where a knowledge base came from and what it holds.

    Example: tagsense kb info simple --phrase mercury
    """
    import polars as pl

    from tagsense.kb.installed import find_kb, summary

    knowledge = find_kb(kb)
    if phrase is not None:
        rows = knowledge.meanings(phrase).drop("entity")
        if rows.is_empty():
            inform(f"{phrase!r} names nothing in {kb}")
    elif output or format in ("jsonl", "csv"):
        rows = pl.DataFrame([summary(knowledge)])
    else:
        facts = {name: fact for name, fact in summary(knowledge).items() if fact is not None}
        values = [f"{fact:,}" if isinstance(fact, int) else fact for fact in facts.values()]
        rows = pl.DataFrame({"field": list(facts), "value": values})
    show(rows, format, output)


def _report(kb: KnowledgeBase, name: str) -> None:
    counts = ", ".join(f"{count:,} {what}" for what, count in kb.about["counts"].items())
    inform(f"Built {name} ({kb.lang or 'language unknown'}): {counts}")
    inform(f"Use it with --kb {name}" if len(kb) else "It has no articles: add the dump's other files")
