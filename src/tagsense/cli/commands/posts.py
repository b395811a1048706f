"""`tagsense posts`: the table as it was read."""

import typer

from tagsense.cli.options import (
    AuthorColumn,
    DateColumn,
    DateFormat,
    Encoding,
    Format,
    IdColumn,
    Output,
    PostsArgument,
    TextColumn,
)
from tagsense.cli.output import is_for_reading, show

app = typer.Typer()


@app.command()
def posts(
    paths: PostsArgument,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    date_column: DateColumn = None,
    author_column: AuthorColumn = None,
    date_format: DateFormat = None,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Show posts as they are read from any export, or convert them.

    Example: tagsense posts tweets.js -o posts.csv
    """
    from tagsense.posts.reading import PostReader, ReadOptions
    from tagsense.posts.tags import with_hashtags

    options = ReadOptions(text_column, id_column, date_column, author_column, date_format, encoding)
    hidden = ["lang", "repost_of", "reply_to"] if is_for_reading(format, output) else []
    batches = (with_hashtags(batch).drop(hidden) for batch in PostReader(paths, options))
    show(batches, format, output)
