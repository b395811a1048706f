"""`tagsense explain`: one hashtag's card."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from tagsense.base.inert import printable
from tagsense.base.progress import counted
from tagsense.cli.analyses import Count, Folder, Tag, open_analysis
from tagsense.cli.options import Format, Output
from tagsense.cli.output import is_for_reading, show

if TYPE_CHECKING:
    from tagsense.meaning.explain.explanation import Explanation

app = typer.Typer()


@app.command()
def explain(folder: Folder, tag: Tag, n: Count = 8, format: Format = None, output: Output = None) -> None:
    """Show what a hashtag means: its words, entities, neighbours, senses and typical posts.

    Example: tagsense explain demo '#apple'
    """
    card = open_analysis(folder).explain(tag, n)
    if is_for_reading(format, output):
        print("\n".join(map(printable, _lines(card))))
    else:
        show(card.to_frame(), format, output)


def _lines(card: Explanation) -> Iterator[str]:
    authors = f" by {counted(card.authors, 'author')}" if card.authors else ""
    yield f"#{card.spelling}: {' '.join(card.words)} ({counted(card.posts, 'post')}{authors})"
    yield ""
    if not card.entities:
        yield "No entity was found in its posts, so only their words speak for it."
    else:
        yield "Entities" if card.entities[0].url else "Phrases that recur in its posts"
    for entity in card.entities:
        yield f"  {entity.title} ({counted(entity.posts, 'post')})"
        yield from (f"      {line}" for line in (entity.description, entity.url) if line)
    yield from _section("Categories", ["; ".join(card.categories)])
    yield from _section("Nearest hashtags", [" ".join(f"#{near.hashtag}" for near in card.neighbours)])
    for number, sense in enumerate(card.senses, 1):
        near = " ".join(f"#{tag}" for tag in sense.neighbours)
        heading = f"Sense {number} ({sense.share:.0%} of its posts)"
        yield from _section(heading, [near, ", ".join(sense.entities), f'"{sense.typical_post}"'])
    yield from _section("Typical posts", card.typical_posts)


def _section(heading: str, lines: list[str]) -> list[str]:
    filled = [f"  {' '.join(line.split())}" for line in lines if line]
    return ["", heading, *filled] if filled else []
