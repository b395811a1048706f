import threading
from concurrent.futures import CancelledError
from itertools import count

import pytest

from tagsense.base.progress import collecting_warnings, warn
from tagsense.base.workers import Workers, map_after_first


def test_what_was_started_can_map_on_a_single_worker_and_warn():
    def total():
        warn("Careful.")
        return sum(workers.map(abs, [-1, -2, -3]))

    with collecting_warnings(quiet=True) as warnings, Workers(1) as workers:
        assert workers.start(total).result() == 6
    assert warnings == ["Careful."]


def test_an_error_ends_the_map_of_what_was_started():
    running = threading.Event()
    with pytest.raises(ZeroDivisionError), Workers(2) as workers:
        endless = workers.start(lambda: any(workers.map(lambda _: running.set(), count())))
        assert running.wait(10)
        raise ZeroDivisionError
    assert isinstance(endless.exception(0), CancelledError | RuntimeError)


def test_the_first_item_is_done_before_any_other_starts():
    done = []
    found = map_after_first(lambda item: (item, bool(done), done.append(item))[:2], range(4))
    assert found == [(0, False), (1, True), (2, True), (3, True)]
