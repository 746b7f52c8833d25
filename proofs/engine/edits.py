"""Break a function of the spec for a while, to see a proof fail."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Edit:
    """A function of the spec, with the one occurrence of `old` in its source replaced by `new`."""

    function: Callable[..., Any]
    old: str
    new: str

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Swap the function's code in place, so that everything that imported it runs the edit."""
        function = inspect.unwrap(self.function)
        source = inspect.getsource(function)
        if source.count(self.old) != 1:
            raise LookupError(f"{self.old!r} must occur once in {function.__name__}")
        defined: dict[str, Any] = {}
        exec(source.replace(self.old, self.new), function.__globals__, defined)
        edited = defined[function.__name__]
        original = function.__code__, function.__defaults__
        function.__code__, function.__defaults__ = edited.__code__, edited.__defaults__
        try:
            yield
        finally:
            function.__code__, function.__defaults__ = original
