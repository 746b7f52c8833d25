"""Users' code runs on one thread at a time, since it may keep buffers and modes of its own."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakSet

from exactcert.impl.runtime.deadline import OutOfTime

_changed = threading.Condition()
_holder: threading.Thread | None = None
_held: list["Turn"] = []
"""The turns that the holder is within, outermost first."""
_left_behind: WeakSet[threading.Thread] = WeakSet()


def _nothing() -> None:
    pass


@dataclass(frozen=True, eq=False)
class Turn:
    """Enter it to run a user's code. `arrive` and `depart` put its surroundings in and out of place."""

    arrive: Callable[[], None] = _nothing
    depart: Callable[[], None] = _nothing

    def __enter__(self) -> None:
        global _holder
        this_thread = threading.current_thread()
        with _changed:
            while _holder is not None and _holder is not this_thread:
                _changed.wait()
            if this_thread in _left_behind:
                raise OutOfTime
            if self not in _held:
                self.arrive()
            _held.append(self)
            _holder = this_thread

    def __exit__(self, *_: object) -> None:
        with _changed:
            if _holder is threading.current_thread():
                _end_innermost()


def leave_behind(thread: threading.Thread) -> None:
    """End the thread's turn although its call goes on, and give it no other."""
    with _changed:
        _left_behind.add(thread)
        while _holder is thread:
            _end_innermost()


def _end_innermost() -> None:
    global _holder
    turn = _held.pop()
    if not _held:
        _holder = None
        _changed.notify_all()
    if turn not in _held:
        turn.depart()
