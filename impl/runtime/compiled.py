"""Loops that arrays cannot express. Each is written once, and compiled when a job is large enough."""

import threading
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numpy as np

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

STEPS_WORTH_COMPILING = 300_000
"""Python takes as long over so many steps as Numba takes to be imported and to read its cache."""

_unregistered_helpers: list[Callable[..., Any]] = []
_registering = threading.Lock()


def loop_helper(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Let a `Loop` of the same file call this. Numba's cache would miss a change in another file.

    It may not make an array, since it does not count references, which would triple a call's cost.
    """
    _unregistered_helpers.append(function)
    return function


class Loop(Generic[Arguments, Returned]):
    """A decorator for a function in the part of Python that Numba can compile.

    Compiled, it lets other threads run but cannot be interrupted, so each call must be short.
    """

    def __init__(self, function: Callable[Arguments, Returned]) -> None:
        self._function = function
        self._compiled: Callable[Arguments, Returned] | None = None

    def sized_for(self, steps: int) -> Callable[Arguments, Returned]:
        """The faster form for a job of about so many steps, over all its calls."""
        return self.interpreted if steps < STEPS_WORTH_COMPILING else self.compiled()

    def interpreted(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        """Run it as Python, in which fixed-width integers wrap around as they do when compiled."""
        with np.errstate(over="ignore"):
            return self._function(*args, **kwargs)

    def compiled(self) -> Callable[Arguments, Returned]:
        """The machine code, which is made at the first call ever and then kept on disk."""
        import numba.extending

        with _registering:
            while _unregistered_helpers:
                numba.extending.register_jitable(_nrt=False)(_unregistered_helpers.pop())
            if self._compiled is None:
                dispatcher = numba.njit(self._function, cache=True, nogil=True)
                self._compiled = cast(Callable[Arguments, Returned], dispatcher)
        return self._compiled
