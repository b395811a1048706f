"""The posts to translate, with a sheet's own columns."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import cast

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.sheets import Languages, SheetLike, language_column, read_headed
from tagsense.posts.reader import PostReader, PostsLike, ReadOptions
from tagsense.tables.batches import plain_name

_SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class Drafts:
    posts: pl.DataFrame
    """`id` and `text`."""
    own: pl.DataFrame
    """The same rows as their sheet has them; no columns for an export."""
    text_column: str | None
    target_column: str | None
    """The column that is headed with the target language, beside one headed with the source's."""

    @classmethod
    def read(cls, source: PostsLike, options: ReadOptions, languages: Languages) -> "Drafts":
        headed = None if options.text_column else _source_heading(source, languages, options.encoding)
        reader = PostReader(
            source, replace(options, text_column=options.text_column or headed), own_columns=True
        )
        posts, own = [pl.DataFrame(schema={"id": pl.String, "text": pl.String})], []
        for batch in reader:
            posts.append(batch.select("id", "text"))
            own.append(batch["row"].struct.unnest() if "row" in batch.columns else None)
        sheets = [sheet for sheet in own if sheet is not None]
        whole = (
            pl.concat(sheets, how="diagonal_relaxed") if own and len(sheets) == len(own) else pl.DataFrame()
        )
        strings = whole.select(pl.col(pl.String, pl.Null).cast(pl.String))
        target = language_column(strings, *languages[::-1]) if headed else None
        return cls(pl.concat(posts), whole, reader.text_column, target)

    def column(self, name: str) -> list[str]:
        found = [column for column in self.own.columns if plain_name(column) == plain_name(name)]
        if len(found) != 1 or found[0] == self.text_column:
            others = ", ".join(column for column in self.own.columns if column != self.text_column)
            raise TagsenseError(
                f"`translation_column=` must name one column beside the text, and {name} does not: "
                f"the table has {others or 'none'}"
            )
        return self.own[found[0]].cast(pl.String).fill_null("").to_list()


def _source_heading(source: PostsLike, languages: Languages, encoding: str | None) -> str | None:
    """The column of a sheet that is headed with the source language, if it holds words and none is `text`."""
    is_file = isinstance(source, str | PathLike)
    if Path(cast(str, source)).suffix.lower() in _SHEETS if is_file else hasattr(source, "columns"):
        with suppress(TagsenseError):  # the reader of posts reports it, or reads on
            table, _ = read_headed(cast(SheetLike, source), list(languages), encoding)
            name = None if "text" in map(plain_name, table.columns) else language_column(table, *languages)
            return (
                name if name and table[name].str.contains(r"\p{L}.*\s|[^\x00-\x7f]|\p{L}{6}").any() else None
            )
    return None


def as_posts(posts: PostsLike) -> PostsLike:
    """Strings in a list are texts, whatever they look like."""
    if (
        isinstance(posts, str | PathLike | dict)
        or hasattr(posts, "columns")
        or not isinstance(posts, Iterable)
    ):
        return posts
    items = list(posts)
    return (
        [{"text": item} for item in items]
        if items and all(isinstance(item, str) for item in items)
        else items
    )
