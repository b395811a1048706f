"""The posts that a stream withdraws later on, perhaps in another file."""

from collections.abc import Iterator

import polars as pl

from tagsense.posts.mapping import Mapping
from tagsense.tables.formats import file_batches
from tagsense.tables.records import JsonBatch
from tagsense.tables.skipped import Skipped
from tagsense.tables.sources import Source


class Deletions:
    """Takes one more pass over the files, and only once a format that has deletions is met."""

    def __init__(self, sources: list[Source], encoding: str | None) -> None:
        self._sources, self._encoding = sources, encoding
        self._ids: dict[object, pl.Series] = {}

    def ids(self, mapping: Mapping) -> pl.Series:
        if mapping.export not in self._ids:
            found = [ids for source in self._sources for ids in self._deleted(source, mapping)]
            self._ids[mapping.export] = pl.concat([pl.Series(dtype=pl.String), *found])
        return self._ids[mapping.export]

    def _deleted(self, source: Source, mapping: Mapping) -> Iterator[pl.Series]:
        unheard = Skipped()  # the main pass reports on these lines
        for batch in file_batches(source, (), self._encoding, unheard):
            if not isinstance(batch, JsonBatch):
                return
            notices = batch.frame.filter(pl.col("text").str.contains('"delete"', literal=True))
            ids = mapping.apply(JsonBatch(notices, batch.name, unheard))["deletes"]
            yield ids.filter(ids.str.contains("/app.bsky.feed.post/", literal=True))
