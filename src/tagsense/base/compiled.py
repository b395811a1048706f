"""Numba with this project's settings. It is imported by the first function that is compiled."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

_SETTINGS = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the code on disk, and let other threads run meanwhile."""
    import numba

    return numba.njit(**_SETTINGS)(function)


def vector_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `kernel` whose sums may be reordered for SIMD, so its last digits depend on the processor."""
    import numba

    return numba.njit(**_SETTINGS, fastmath=True)(function)


def lean_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `kernel` that neither makes nor returns an array, and so skips reference counting on every call."""
    import numba

    return numba.njit(**_SETTINGS, _nrt=False)(function)


class LazyKernel:
    """A `lean_kernel`, with the helpers that it calls, that runs as plain Python until it has much to do.

    Loading Numba doubles the time of a command that splits one hashtag. The loop must use integers
    only, so that it gives the same result before and after it is compiled.
    """

    COMPILE_AFTER = 4000  # items; interpreting this many letters takes about as long as loading Numba

    def __init__(self, loop: Callable[..., Any], *helpers: Callable[..., Any]) -> None:
        self._loop, self._helpers = loop, helpers
        self._items = 0

    def __call__(self, items: int, *arguments: Any) -> Any:
        self._items += items
        return (self._loop if self._items <= self.COMPILE_AFTER else self._compiled)(*arguments)

    @cached_property
    def _compiled(self) -> Callable[..., Any]:
        from numba.extending import register_jitable

        for helper in self._helpers:
            register_jitable(_nrt=False, forceinline=True)(helper)
        return lean_kernel(self._loop)
