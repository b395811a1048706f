"""Progress through large files, in megabytes."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from tagsense.base.progress import track

T = TypeVar("T")

MEGABYTE = 1_000_000


def metered(items: Iterable[tuple[T, int]], description: str, size: int | None) -> Iterator[T]:
    """Pass on the items, each of which comes with how many bytes of `size` are done."""
    total = size // MEGABYTE + 1 if size else None
    ticks = iter(track(range(total or 1 << 40), f"{description} (MB)", total))
    shown = 0
    for item, done in items:
        yield item
        while shown < done // MEGABYTE:
            next(ticks, None)
            shown += 1
