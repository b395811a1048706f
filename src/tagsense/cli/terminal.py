"""Progress and log messages on standard error."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tagsense.base.errors import as_options
from tagsense.base.escaping import printable
from tagsense.base.progress import log, tracker

SECONDS_BETWEEN_LINES = 10


def say(text: str) -> None:
    print(printable(as_options(text)), file=sys.stderr, flush=True)


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def reporting() -> Iterator[None]:
    handler, level = _ToStderr(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    token = tracker.set(_bar if sys.stderr.isatty() else _lines)
    try:
        yield
    finally:
        tracker.reset(token)
        log.setLevel(level)
        log.removeHandler(handler)


def _bar(items: Iterable[Any], description: str, total: int | None) -> Iterable[Any]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, total=total, description=escape(printable(description)))


def _lines(items: Iterable[Any], description: str, total: int | None) -> Iterable[Any]:
    """For a log file: a line now and then, and none for quick work."""
    shown = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - shown >= SECONDS_BETWEEN_LINES:
            say(f"{description}: {done} of {total}" if total else f"{description}: {done} parts done")
            shown = time.monotonic()
