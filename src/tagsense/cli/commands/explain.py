"""`tagsense define` and `tagsense explain`: what hashtags mean."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import typer

from tagsense.base.escaping import printable
from tagsense.base.progress import counted
from tagsense.cli.analysis_options import Count, Filters, Folder, Tag, read_tags
from tagsense.cli.options import Format, Output, TagsFile, option_groups
from tagsense.cli.output import is_for_reading, show

if TYPE_CHECKING:
    from tagsense.meaning.explain.explanation import Citation, Explanation

app = typer.Typer()

_SOURCES = {"posts": "from the posts", "wikipedia": "from Wikipedia", "words": "its own words"}


@app.command()
@option_groups
def define(
    folder: Folder,
    tags: TagsFile = None,
    format: Format = None,
    output: Output = None,
    *,
    filters: Filters,
) -> None:
    """Say what each hashtag means, in one line. With -o, write a codebook with posts to cite.

    Example: tagsense define demo -o codebook.xlsx
    """
    rows = filters.open(folder).define(tags=read_tags(tags, filters.encoding))
    if is_for_reading(format, output):
        filled = [name for name in ("url", "hint") if rows[name].count()]
        rows = rows.select("hashtag", "meaning", "source", "posts", *filled)
    show(rows, format, output)


@app.command()
@option_groups
def explain(
    folder: Folder, tag: Tag, n: Count = 10, format: Format = None, output: Output = None, *, filters: Filters
) -> None:
    """Show what a hashtag means, with its entities, neighbours, senses and typical posts.

    Example: tagsense explain demo '#apple'
    """
    card = filters.open(folder).explain(tag, n)
    if is_for_reading(format, output):
        print("\n".join(map(printable, _lines(card))))
    else:
        show(card.to_frame(), format, output)


def _lines(card: Explanation) -> Iterator[str]:
    defined = card.definition
    meaning = f"{defined.meaning} ({_SOURCES[defined.source]})" if defined.source else "meaning unknown"
    yield f"#{card.spelling}: {meaning}"
    yield from (line for line in (defined.description, defined.url) if line and line != defined.meaning)
    authors = f" by {counted(card.authors, 'author')}" if card.authors else ""
    dominated = f" One account wrote {card.top_author_share:.0%} of them." if card.dominated else ""
    yield f"{counted(card.posts, 'post')}{authors}.{dominated}"
    if defined.source == "posts":
        yield from _section("Written out in", _quoted(defined.evidence))
    for number, sense in enumerate(card.senses, 1):
        heading = f"Sense {number}: {sense.name} ({sense.share:.0%} of its posts)"
        yield from _section(heading, [_listed(sense.neighbours), *_quoted(filter(None, [sense.citation]))])
    entities = [
        line
        for entity in card.entities
        for line in (
            f"{entity.title} ({counted(entity.posts, 'post')})",
            *_under(entity.description, entity.url),
        )
    ]
    heading = "Entities" if any(entity.url for entity in card.entities) else "Phrases that recur in its posts"
    yield from _section(heading, entities)
    yield from _section("Categories", ["; ".join(card.categories)])
    yield from _section("Nearest hashtags", [_listed(near.hashtag for near in card.neighbours)])
    yield from _section("Typical posts", _quoted(card.citations))


def _quoted(posts: Iterable[Citation]) -> Iterator[str]:
    for post in posts:
        yield " ".join(post.text.split())
        yield from _under(", ".join(filter(None, [(post.created_at or "")[:10], f"id {post.id}", post.url])))


def _under(*lines: str | None) -> list[str]:
    return [f"    {' '.join(line.split())}" for line in lines if line]


def _listed(hashtags: Iterable[str]) -> str:
    return " ".join(f"#{tag}" for tag in hashtags)


def _section(heading: str, lines: Iterable[str]) -> list[str]:
    filled = [f"  {line}" for line in lines if line]
    return ["", heading, *filled] if filled else []
