"""Progress and log messages: shown by the command line, left to `logging` in the library."""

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
_collector: ContextVar[Callable[[str], None] | None] = ContextVar("collector", default=None)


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
    """Log what library users must see too, such as rows that could not be read."""
    (_collector.get() or _log_warning)(text)


@contextmanager
def collecting_warnings(*, quiet: bool = False) -> Iterator[list[str]]:
    """The warnings given in this block. Unless `quiet`, they are passed on as usual too."""
    warnings: list[str] = []
    pass_on = _collector.get() or _log_warning

    def collect(text: str) -> None:
        warnings.append(text)
        if not quiet:
            pass_on(text)

    token = _collector.set(collect)
    try:
        yield warnings
    finally:
        _collector.reset(token)


def _log_warning(text: str) -> None:
    log.warning("%s", text)


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
