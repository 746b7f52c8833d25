"""When a search must stop: at its time limit, or at the first Ctrl-C."""

import math
import signal
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TypeVar

from exactcert.spec.types.errors import InputError

Item = TypeVar("Item")


class OutOfTime(Exception):
    """A search that has no partial result met its deadline."""


@dataclass(frozen=True)
class Deadline:
    """Searches poll `expired`, so that they stop between steps with their results intact."""

    end: float = math.inf
    interrupted: threading.Event = field(default_factory=threading.Event)

    @property
    def expired(self) -> bool:
        """Whether the time is up, or Ctrl-C was pressed."""
        return self.interrupted.is_set() or time.monotonic() >= self.end

    @property
    def seconds_left(self) -> float:
        """Never negative, and infinite if there is no limit."""
        return 0.0 if self.expired else max(0.0, self.end - time.monotonic())

    def check(self) -> None:
        """Raise `OutOfTime` if the deadline has passed."""
        if self.expired:
            raise OutOfTime

    def during(self, items: Iterable[Item]) -> Iterator[Item]:
        """The items until the deadline. They are quick, so the clock is read only now and then."""
        remaining = iter(items)
        while not self.expired and (some := list(islice(remaining, 256))):
            yield from some

    def share(self, fraction: float, at_most: float = math.inf) -> "Deadline":
        """An earlier deadline, for a step that must leave time for the next."""
        return replace(self, end=time.monotonic() + min(fraction * self.seconds_left, at_most))


NO_LIMIT = Deadline()


@contextmanager
def limited_to(seconds: float | None) -> Iterator[Deadline]:
    """A deadline that the first Ctrl-C brings forward. A second one raises as usual."""
    if seconds is not None and not seconds >= 0:
        raise InputError(f"the time limit must be 0 seconds or more, not {seconds}")
    deadline = Deadline(math.inf if seconds is None else time.monotonic() + seconds)
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield deadline
        return

    def interrupt(*_: object) -> None:
        deadline.interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield deadline
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
