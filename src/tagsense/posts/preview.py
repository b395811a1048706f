"""A first look at an export, so that a person can confirm or correct the columns."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.posts.archives import posts_files
from tagsense.posts.column_names import KNOWN
from tagsense.posts.mapping import find_mapping
from tagsense.posts.reader import PostReader, ReadOptions
from tagsense.posts.tags import with_hashtags
from tagsense.tables.batches import Skipped
from tagsense.tables.formats import file_batches
from tagsense.tables.sources import open_sources

SHOWN_POSTS = 6


@dataclass
class Preview:
    columns: list[str] = field(default_factory=list)
    """Those of the first file."""
    format: str | None = None
    chosen: dict[str, str] = field(default_factory=dict)
    """The column that holds each of text, id, date and author."""
    posts: pl.DataFrame = field(default_factory=pl.DataFrame)
    problem: str | None = None
    """Why the posts cannot be read with these options."""


def preview(paths: Sequence[Path], options: ReadOptions) -> Preview:
    found = Preview()
    try:
        with open_sources(paths, posts_files) as sources:
            batch = next(file_batches(sources[0], KNOWN, options.encoding, Skipped()), None)
            found.columns = batch.names if batch else []
            if mapping := batch and find_mapping(batch, options.columns, None):
                found.columns = list(dict.fromkeys([*mapping.main.values(), *mapping.names.values()]))
                found.format, found.chosen = mapping.export.name, mapping.main
        with closing(each for each in PostReader(paths, options)) as batches:
            for posts in batches:
                found.posts = with_hashtags(posts.head(SHOWN_POSTS))
                break
    except TagsenseError as error:
        found.problem = str(error)
    return found
