from contextlib import ExitStack

import numpy as np  # noqa: F401  (loads BLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tagsense.base.workers import one_blas_thread


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_overlapping_limits_hold_until_the_last_ends_and_then_restore_the_callers():
    with threadpool_limits(2, "blas"), ExitStack() as first, ExitStack() as second:
        if blas_threads() != {2}:
            pytest.skip("this BLAS's threads cannot be set")
        first.enter_context(one_blas_thread())
        second.enter_context(one_blas_thread())
        first.close()
        assert blas_threads() == {1}
        second.close()
        assert blas_threads() == {2}
