"""Progress and remarks: shown by the command line, left to `logging` in the library."""

import logging
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Tracker = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

log = logging.getLogger("tagsense")
tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    show = tracker.get()
    return show(items, description, total) if show else items


def inform(text: str) -> None:
    log.info("%s", text)


def warn(text: str) -> None:
    """A remark that library users must see too, such as rows that could not be read."""
    log.warning("%s", text)


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
