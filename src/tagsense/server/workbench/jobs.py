"""Long library calls, run one at a time in the background, with progress and a way to cancel."""

import logging
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Literal

from tagsense.base.errors import EXPECTED_ERRORS, TagsenseError, one_line
from tagsense.base.outputs import protecting
from tagsense.base.progress import log, tracker


class Cancelled(BaseException):
    """Like `KeyboardInterrupt`, it passes every handler on its way out and leaves no partial result."""


@dataclass
class Job:
    action: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    step: str = "Waiting for other work"
    done: int = 0
    total: int | None = None
    messages: list[str] = field(default_factory=list)
    """What the command line would print beside the result."""
    error: str | None = None
    result: Any = None
    cancelling: bool = False
    reported: bool = False
    """Whether a page has been told how it ended."""

    def track(self, items: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
        self.step, self.done, self.total = description, 0, total
        self.stop_if_cancelled()
        for self.done, item in enumerate(items, 1):
            self.stop_if_cancelled()
            yield item

    def stop_if_cancelled(self) -> None:
        if self.cancelling:
            raise Cancelled


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._pool = ThreadPoolExecutor(1)  # each job uses every core already

    def start(self, action: str, work: Callable[[], Any]) -> Job:
        job = Job(action)
        self._jobs[job.id] = job
        self._pool.submit(_run, job, work)
        return job

    def __getitem__(self, job_id: str) -> Job:
        if job_id not in self._jobs:
            raise TagsenseError("that work was lost when the server stopped: start it again")
        return self._jobs[job_id]

    def unreported(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if not job.reported]

    def cancel_all(self) -> None:
        for job in self._jobs.values():
            job.cancelling = True


class _Messages(logging.Handler):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job, self._thread = job, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread and record.getMessage() not in self._job.messages:
            self._job.messages.append(record.getMessage())


def _run(job: Job, work: Callable[[], Any]) -> None:
    job.step, messages = "Working", _Messages(job)
    log.addHandler(messages)
    tracker.set(job.track)
    try:
        with protecting():
            job.stop_if_cancelled()
            job.result = work()
        job.state = "done"
    except Cancelled:
        job.state = "cancelled"
    except BaseException as error:  # the page must not wait for ever, whatever went wrong
        if not isinstance(error, EXPECTED_ERRORS):
            log.exception("Unexpected error")
        job.error, job.state = one_line(error), "failed"
    finally:
        log.removeHandler(messages)
