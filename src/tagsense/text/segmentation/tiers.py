"""Loops that are interpreted until compiling them is worth it.

Loading Numba takes longer than a few hundred tags do without it, so a command that is given one tag
never loads it. The loops use whole numbers only, which makes both ways agree exactly.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

INTERPRETED_LETTERS = 4000


class Tiered:
    """A loop, and the plain functions of its own module that it calls."""

    def __init__(self, loop: Callable[..., Any], *helpers: Callable[..., Any]) -> None:
        self._loop, self._helpers = loop, helpers
        self._letters = 0

    def __call__(self, letters: int, *arguments: Any) -> Any:
        """Run the loop on a job of so many letters."""
        self._letters += letters
        return (self._loop if self._letters <= INTERPRETED_LETTERS else self.compiled)(*arguments)

    @cached_property
    def compiled(self) -> Callable[..., Any]:
        from numba.extending import register_jitable

        from tagsense.base.compiled import lean_kernel

        for helper in self._helpers:
            register_jitable(_nrt=False, forceinline=True)(helper)
        return lean_kernel(self._loop)
