"""Work that is stopped, or that dies, never passes for work that has found nothing."""

import json
import signal
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any
from unittest.mock import patch

from exactcert.impl.runtime import threads
from exactcert.impl.runtime.deadline import Deadline, OutOfTime, limited_to
from exactcert.impl.runtime.processes import killable
from exactcert.properties.declaration import exhaustive

Runner = Callable[[Callable[[], object], Deadline], object]

SOURCE = "Time limits"
LONGEST_WAIT = 1_000
"""In hundredths of a second. It ends the work if nothing else does."""


def outcome_of(work: Callable[[], object]) -> object:
    """What the work returns, or else the class of what it raises."""
    try:
        return work()
    except Exception as error:
        return type(error)


def _on_the_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _gives_none(work: Callable[[], object], deadline: Deadline) -> object:
    with suppress(OutOfTime):
        return threads.abandonable(work, deadline)
    return None


@exhaustive(
    "overdue-work",
    SOURCE,
    lambda: ["abandonable", "stoppable", "interruptible"],
    broken={"overdue work has found nothing": {"abandonable": _gives_none}},
)
def work_gives_its_outcome_or_is_overdue(
    way: str, abandonable: Runner = threads.abandonable
) -> None:
    """Work under a deadline gives its own result or error, or else `OutOfTime` (each of the three
    ways to run it)."""
    run: Runner = abandonable if way == "abandonable" else getattr(threads, way)
    assert run(lambda: "done", Deadline()) == "done"
    assert outcome_of(lambda: run(lambda: 1 / 0, Deadline())) is ZeroDivisionError
    takes_signals = _on_the_main_thread() and hasattr(signal, "SIGURG")
    if way == "interruptible" and not takes_signals:
        return
    released = threading.Event()

    def endless() -> bool:
        return any(released.wait(0.01) for _ in range(LONGEST_WAIT))

    try:
        with patch.object(threads, "GRACE_SECONDS", 0):
            assert outcome_of(lambda: run(endless, Deadline(end=0))) is OutOfTime
    finally:
        released.set()


@exhaustive(
    "time-limits",
    SOURCE,
    lambda: [None, 3600, 0],
    broken={"the limit is ignored": {"limit": lambda seconds: nullcontext(Deadline())}},
)
def a_limit_or_ctrl_c_ends_the_time(
    seconds: float | None,
    limit: Callable[[float | None], AbstractContextManager[Deadline]] = limited_to,
) -> None:
    """A deadline passes at its time limit or at the first Ctrl-C, and not before (no limit, an hour
    and no time)."""
    with limit(seconds) as deadline:
        assert deadline.expired == (seconds == 0)
    if not _on_the_main_thread():
        return
    # A worker process ignores Ctrl-C, and the limit only ever replaces Python's own handler.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with limit(seconds) as deadline:
            handler: Any = signal.getsignal(signal.SIGINT)
            assert handler is not signal.default_int_handler
            handler(signal.SIGINT, None)
            assert deadline.expired
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, previous)


@exhaustive(
    "child-processes",
    SOURCE,
    lambda: [(b"[1, null]", [1, None]), (b"no JSON", RuntimeError)],
    broken={"a dead child has found nothing": {"in_child": lambda *_: None}},
)
def a_child_gives_its_result_or_an_error(
    case: tuple[bytes, object], in_child: Callable[..., object] = killable
) -> None:
    """A function in a child process gives its result, an error if the child dies, and `OutOfTime`
    after the deadline (one call that works and one that fails)."""
    content, expected = case
    assert outcome_of(lambda: in_child(json.loads, content, Deadline())) == expected
    assert outcome_of(lambda: in_child(json.loads, content, Deadline(end=0))) is OutOfTime
