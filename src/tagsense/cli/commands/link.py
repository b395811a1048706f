"""`tagsense link`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from tagsense.base.errors import TagsenseError
from tagsense.cli.options import (
    Encoding,
    Format,
    IdColumn,
    Linking,
    Output,
    PostsInput,
    TextColumn,
    option_groups,
)
from tagsense.cli.output import output_format, show

if TYPE_CHECKING:
    import polars as pl

    from tagsense.linking.linker import Linker

app = typer.Typer()

_NESTED_FORMATS = ("jsonl", "json", "parquet")


@app.command()
@option_groups
def link(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="One text, in quotes.")] = None,
    source: PostsInput = None,
    *,
    linking: Linking,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Find the Wikipedia pages that a text, or each post of a file, names.

    JSON and Parquet have one row a post. Tables and sheets have one row an annotation.

    Example: tagsense link 'Obama lands in #NewYork' --kb simple
    """
    if (text is None) == (source is None):
        raise TagsenseError("give either a text in quotes or --input POSTS")
    from tagsense.posts.reader import PostReader, ReadOptions

    nested = output_format(format, output) in _NESTED_FORMATS
    linker = linking.open()
    options = ReadOptions(text_column=text_column, id_column=id_column, date_format="none", encoding=encoding)
    # With its own columns a sheet keeps every row, even one without text.
    batches = PostReader(source, options, own_columns=True) if source else [_one_post(text or "")]
    show(((_nested if nested else _flat)(linker, posts) for posts in batches), format, output)


def _one_post(text: str) -> pl.DataFrame:
    import polars as pl

    from tagsense.base.arrays import as_series

    return pl.DataFrame({"id": ["1"], "text": as_series([text])})


def _nested(linker: Linker, posts: pl.DataFrame) -> pl.DataFrame:
    import polars as pl

    links = linker.link_many(posts["text"]).group_by("post").agg(annotations=pl.struct(pl.exclude("post")))
    return _beside(posts.select("id", "text"), links).with_columns(pl.col("annotations").fill_null([]))


def _flat(linker: Linker, posts: pl.DataFrame) -> pl.DataFrame:
    links = linker.link_many(posts["text"]).rename({"id": "page_id"})
    return _beside(
        posts.select("id"),
        links.select("post", "start", "end", "spot", "title", "rho", "page_id", "url", "wikidata"),
    )


def _beside(posts: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Every post, in order, beside its rows of `links` if it has any."""
    rows = posts.with_row_index("post").cast({"post": links["post"].dtype})
    return rows.join(links, on="post", how="left", maintain_order="left_right").drop("post")
