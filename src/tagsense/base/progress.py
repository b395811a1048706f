"""Progress and remarks: shown by the command line, left to `logging` in the library."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Tracker = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

MEGABYTE = 1_000_000

log = logging.getLogger("tagsense")
tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)
_collectors: ContextVar[tuple[list[str], ...]] = ContextVar("collectors", default=())


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    show = tracker.get()
    return show(items, description, total) if show else items


def track_bytes(items: Iterable[tuple[T, int]], description: str, size: int | None) -> Iterator[T]:
    """Progress in megabytes. Each item comes with how many of the `size` bytes are done."""
    total = size // MEGABYTE + 1 if size else None
    ticks = iter(track(range(total or 1 << 40), f"{description} (MB)", total))
    shown = 0
    for item, done in items:
        yield item
        while shown < done // MEGABYTE:
            next(ticks, None)
            shown += 1


def inform(text: str) -> None:
    log.info("%s", text)


def warn(text: str) -> None:
    """A remark that library users must see too, such as rows that could not be read."""
    log.warning("%s", text)
    for warnings in _collectors.get():
        warnings.append(text)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """The warnings given in this block, which are logged as usual too."""
    warnings: list[str] = []
    token = _collectors.set((*_collectors.get(), warnings))
    try:
        yield warnings
    finally:
        _collectors.reset(token)


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
