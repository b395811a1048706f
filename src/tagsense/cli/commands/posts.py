"""`tagsense posts`, `collect` and `stats`: getting and looking at posts before any analysis."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tagsense.cli.options import Format, KeepRepeats, Output, PostsArgument, PostsLang, Reading, option_groups
from tagsense.cli.output import is_for_reading, show, show_sections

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
def posts(paths: PostsArgument, format: Format = None, output: Output = None, *, reading: Reading) -> None:
    """Show posts as they are read from any export, or convert them.

    The screen shows the main columns. A file, or --format, gets them all, with the export's own.

    Example: tagsense posts tweets.js -o posts.csv
    """
    from tagsense.posts.reader import PostReader, ReadOptions
    from tagsense.posts.tags import with_hashtags

    is_brief = is_for_reading(format, output)
    hidden = ["lang", "repost_of", "reply_to", "url", "public", "site"] if is_brief else []
    reader = PostReader(paths, ReadOptions(**vars(reading)))
    batches = reader.batches(other_columns=not is_brief, aligned=not is_brief)
    show((with_hashtags(batch).drop(hidden) for batch in batches), format, output)


@app.command()
def collect(
    site: Annotated[Literal["mastodon", "bluesky"], typer.Argument(help="Where to collect.")],
    tags: Annotated[list[str], typer.Option("--tag", metavar="TAG", help="A hashtag. Repeat it for more.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="A .jsonl file.")],
    server: Annotated[
        str | None,
        typer.Option(metavar="HOST", help="The server to ask.", show_default="mastodon.social, or Bluesky's"),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Only posts from this date on.")] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only posts up to and including it.")
    ] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Stop when the file holds N posts.")] = None,
) -> None:
    """Collect the public posts of some hashtags. Run it again to resume, or to add new posts.

    Secrets come from the environment: MASTODON_TOKEN, or BLUESKY_HANDLE and BLUESKY_APP_PASSWORD.

    Example: tagsense collect mastodon --tag sourdough --limit 2000 -o bread.jsonl
    """
    from tagsense.collecting import collector

    collector.collect(site, tags, output, server=server, since=since, until=until, limit=limit)


@app.command()
@option_groups
def stats(
    posts: PostsArgument,
    lang: PostsLang = None,
    vocabulary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The known words, one a line.", show_default="wordfreq's"),
    ] = None,
    keep_repeats: KeepRepeats = False,
    format: Format = None,
    output: Output = None,
    *,
    reading: Reading,
) -> None:
    """Describe how some posts use hashtags: how many, where, and how many are words.

    Example: tagsense stats examples/feed.en.csv
    """
    from tagsense.posts.stats import stats

    found = stats(posts, lang=lang, vocabulary=vocabulary, keep_repeats=keep_repeats, **vars(reading))
    show_sections(found.tables(), _TITLES, format, output, upright=("usage", "layout", "vocabulary"))
