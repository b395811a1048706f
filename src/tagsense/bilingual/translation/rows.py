"""The posts to translate, and a sheet's own columns, which come back beside the new ones."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.posts.options import ReadOptions
from tagsense.posts.reading import PostReader
from tagsense.tables.batches import plain_name


@dataclass(frozen=True)
class Rows:
    posts: pl.DataFrame
    """`id` and `text`."""
    own: pl.DataFrame
    """The same rows as their sheet has them; no columns for an export."""
    text_column: str | None

    @classmethod
    def read(cls, source: Any, options: ReadOptions) -> "Rows":
        reader = PostReader(source, options, own_columns=True)
        posts, own = [pl.DataFrame(schema={"id": pl.String, "text": pl.String})], []
        for batch in reader:
            posts.append(batch.select("id", "text"))
            own.append(batch["row"].struct.unnest() if "row" in batch.columns else None)
        sheets = [sheet for sheet in own if sheet is not None]
        whole = (
            pl.concat(sheets, how="diagonal_relaxed") if own and len(sheets) == len(own) else pl.DataFrame()
        )
        return cls(pl.concat(posts), whole, reader.text_column)

    def slice(self, start: int, length: int) -> "Rows":
        return Rows(self.posts.slice(start, length), self.own.slice(start, length), self.text_column)

    @property
    def texts(self) -> list[str]:
        return self.posts["text"].to_list()

    def column(self, name: str) -> list[str]:
        found = [column for column in self.own.columns if plain_name(column) == plain_name(name)]
        if len(found) != 1 or found[0] == self.text_column:
            others = ", ".join(column for column in self.own.columns if column != self.text_column)
            raise TagsenseError(
                f"--translation-column must name one column beside the text, and {name} does not: "
                f"the table has {others or 'none'}"
            )
        return self.own[found[0]].cast(pl.String).fill_null("").to_list()

    def beside(self, results: pl.DataFrame, *, as_sheet: bool = False) -> pl.DataFrame:
        """The own columns and then the new ones. Unless `as_sheet`, `id` and `text` are always among them."""
        present = {"id", "text"} if as_sheet and self.own.width else {"id"} & set(self.own.columns)
        if self.own.width and self.text_column == "text":
            present.add("text")
        new = [*self.posts.drop(present), *results]
        taken = {column.name for column in new}
        own = []
        for column in self.own:
            name = column.name
            while name in taken or (name != column.name and name in self.own.columns):
                name = f"original_{name}"
            taken.add(name)
            own.append(column.alias(name))
        return pl.DataFrame([*own, *new])
