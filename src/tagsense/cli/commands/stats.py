"""`tagsense stats`: how some posts use hashtags."""

from pathlib import Path
from typing import Annotated

import typer

from tagsense.cli.options import Format, Output, PostsArgument, Reading, option_groups

app = typer.Typer()

_TITLES = {
    "usage": "Hashtag use (Table 1)",
    "layout": "Prologues and epilogues (Table 2)",
    "vocabulary": "Out of vocabulary, before and after segmentation (Tables 3 and 4)",
    "tags_per_post": "Hashtags per post (Figure 2)",
    "frequencies": "Hashtags by frequency (Figure 3)",
    "hashtags": "Most used",
    "languages": "Languages",
}


@app.command()
@option_groups
def stats(
    posts: PostsArgument,
    lang: Annotated[
        str | None, typer.Option(metavar="L", help="The language of all the posts.", show_default="detected")
    ] = None,
    vocabulary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The known words, one a line.", show_default="wordfreq's"),
    ] = None,
    keep_repeats: Annotated[
        bool, typer.Option("--keep-repeats", help="Count repeated posts and reposts every time.")
    ] = False,
    format: Format = None,
    output: Output = None,
    *,
    reading: Reading,
) -> None:
    """Describe how some posts use hashtags: how many, where, and how many are words.

    Example: tagsense stats examples/feed.en.csv
    """
    from tagsense.cli.sections import show_sections
    from tagsense.posts import statistics

    found = statistics.stats(
        posts,
        lang=lang,
        vocabulary=vocabulary,
        keep_repeats=keep_repeats,
        **vars(reading),
    )
    show_sections(found.tables(), _TITLES, format, output, upright=("usage", "layout", "vocabulary"))
