"""One ordered map, on this machine's threads or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any, ParamSpec, Self, TypeVar

from tagsense.base.errors import TagsenseError, require
from tagsense.base.progress import tracker

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")

# Guesses.
CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 60

_blas_lock, _blas_limits, _blas_users = Lock(), ExitStack(), 0


def cores() -> int:
    """The cores this process may use, which a container or a batch system can limit."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Mapped functions must be picklable and safe to run twice: a cluster repeats a lost task."""

    def __init__(self, count: int | None = None, scheduler: str | None = None) -> None:
        if count is not None and count < 1:
            raise TagsenseError(f"the number of workers must be 1 or more, not {count}")
        self.count = self.threads = count or cores()
        """`count` becomes the cluster's threads; `threads` stays those of this machine."""
        self.scheduler = scheduler

    def __enter__(self) -> Self:
        self._submit: Callable[..., Any]
        self._close: Callable[[], Any]
        if self.scheduler:
            self._client = client = _connect(self.scheduler)
            self.count = sum(client.nthreads().values())
            self._submit, self._close = partial(client.submit, pure=False), client.close
        else:
            pool = ThreadPoolExecutor(self.count)
            self._submit, self._close = pool.submit, partial(pool.shutdown, cancel_futures=True)
        self._beside = ThreadPoolExecutor()
        return self

    def __exit__(self, *_: object) -> None:
        self._close()  # first, which ends the maps of whatever was started
        self._beside.shutdown()

    def check_reach(self, folder: Path) -> None:
        """A worker that cannot see `folder` would write to its own disk instead."""
        seen = self._client.run(os.path.isdir, str(folder)) if self.scheduler else {}
        if unreachable := sorted(worker for worker, found in seen.items() if not found):
            raise TagsenseError(f"the worker {unreachable[0]} cannot reach {folder}: write to shared storage")

    def start(
        self, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        """Call a function on this machine while the caller goes on. It may `map`, and shows no progress."""
        context = copy_context()
        context.run(tracker.set, None)
        return self._beside.submit(context.run, partial(function, *args, **kwargs))

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order, with only a few items ahead of the consumer, so that memory stays bounded."""
        running: deque[Any] = deque()
        for item in items:
            running.append(self._submit(function, item))
            if len(running) >= 2 * self.count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def map_after_first(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The first item goes alone, so that the threads do not each load what all of them need."""
    results = [function(items[0])]
    if len(items) > 1:
        with one_blas_thread(), Workers() as workers:
            results += workers.map(function, items[1:])
    return results


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For work that is shared among threads already: BLAS's own would mostly spin.

    The limit is the whole process's, so where threads overlap in this block, the last to leave lifts it.
    """
    from threadpoolctl import threadpool_limits

    global _blas_users
    with _blas_lock:
        _blas_limits.enter_context(threadpool_limits(1, "blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limits.close()


def _connect(address: str) -> Any:
    distributed = require("distributed", "distributed")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TagsenseError(f"no Dask scheduler answers at {address}") from error
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
    except TimeoutError as error:
        client.close()
        raise TagsenseError(f"the Dask scheduler at {address} has no workers") from error
    return client
