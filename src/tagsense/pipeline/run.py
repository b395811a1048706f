"""What the passes of one run share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from tagsense.base.files import Files
from tagsense.base.progress import track
from tagsense.base.workers import Workers
from tagsense.graph.graph import Graph
from tagsense.graph.segments import Segment
from tagsense.graph.settings import Settings

T = TypeVar("T")


@dataclass
class Run:
    """Each pass maps over the new segments, then merges their counts with each other and with `earlier`."""

    files: Files
    scratch: Files
    settings: Settings
    workers: Workers
    earlier: Graph | None
    """The analysis that is being added to."""
    segments: Sequence[Segment] = ()

    def map(self, function: Callable[[Segment], T], description: str) -> Iterator[T]:
        yield from track(self.workers.map(function, self.segments), description, len(self.segments))
