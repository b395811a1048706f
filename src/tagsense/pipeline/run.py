"""What the passes of one run share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from tagsense.base.files import Files
from tagsense.base.progress import track
from tagsense.base.workers import Workers
from tagsense.graph.graph import Graph
from tagsense.graph.settings import Settings
from tagsense.graph.shards import Shard

T = TypeVar("T")


@dataclass
class Run:
    """Each pass maps over the new shards, then merges their counts with each other and with `earlier`."""

    files: Files
    scratch: Files
    settings: Settings
    workers: Workers
    earlier: Graph | None
    """The analysis that is being added to."""
    shards: Sequence[Shard] = ()

    def map(self, function: Callable[[Shard], T], description: str) -> Iterator[T]:
        yield from track(self.workers.map(function, self.shards), description, len(self.shards))
