"""`tagsense posts`: the table as it was read."""

import typer

from tagsense.cli.options import Format, Output, PostsArgument, Reading, option_groups
from tagsense.cli.output import is_for_reading, show

app = typer.Typer()


@app.command()
@option_groups
def posts(paths: PostsArgument, format: Format = None, output: Output = None, *, reading: Reading) -> None:
    """Show posts as they are read from any export, or convert them.

    The screen shows the main columns. A file, or --format, gets them all, with the export's own.

    Example: tagsense posts tweets.js -o posts.csv
    """
    from tagsense.posts.reading import PostReader, ReadOptions
    from tagsense.posts.tags import with_hashtags

    is_brief = is_for_reading(format, output)
    hidden = ["lang", "repost_of", "reply_to", "url", "public", "site"] if is_brief else []
    reader = PostReader(paths, ReadOptions(**vars(reading)))
    batches = reader.batches(other_columns=not is_brief, aligned=not is_brief)
    show((with_hashtags(batch).drop(hidden) for batch in batches), format, output)
