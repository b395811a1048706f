"""Numba with this project's settings."""

from collections.abc import Callable
from typing import Any

import numba

_SETTINGS = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the code on disk, and let other threads run meanwhile."""
    return numba.njit(**_SETTINGS)(function)


def lean_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `kernel` that neither makes nor returns an array, and so skips reference counting on every call."""
    return numba.njit(**_SETTINGS, _nrt=False)(function)
