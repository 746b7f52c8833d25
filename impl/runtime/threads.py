"""Run work that never looks at the deadline, so that it can be left behind when time is up."""

import contextvars
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from exactcert.impl.runtime.deadline import Deadline, OutOfTime

Outcome = TypeVar("Outcome")

GRACE_SECONDS = 0.3
"""How long work may run past its deadline, in case it is about to stop by itself."""

POLL_SECONDS = 0.05
THREAD_NAME = "exactcert abandonable"


def abandonable(work: Callable[[], Outcome], deadline: Deadline) -> Outcome:
    """The outcome of the work on another thread, or `OutOfTime` while it is still running there.

    This suits Python, and any library that releases the interpreter's lock while it works.
    """
    outcome: Future[Outcome] = Future()
    finished = threading.Event()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)
        finished.set()

    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=[run], name=THREAD_NAME, daemon=True).start()
    if _is_overdue(finished, deadline):
        raise OutOfTime
    return outcome.result()


def is_any_abandoned() -> bool:
    """Whether work is still running that nobody waits for."""
    return any(thread.name == THREAD_NAME for thread in threading.enumerate())


class _Overdue(BaseException):
    """Raised inside the work. It is no `Exception`, so that the work does not catch it."""


def interruptible(work: Callable[[], Outcome], deadline: Deadline) -> Outcome:
    """The outcome of work that must stay on this thread, or `OutOfTime` once it is overdue.

    A signal stops it at its next line of Python, or in a system call. Only the main thread of a
    POSIX system takes signals; anywhere else the work runs to its end.
    """
    this_thread = threading.current_thread()
    if this_thread is not threading.main_thread() or not hasattr(signal, "SIGURG"):
        return work()
    finished = threading.Event()

    def watch() -> None:
        if _is_overdue(finished, deadline):
            signal.pthread_kill(this_thread.ident or 0, signal.SIGURG)

    def stop(*_: object) -> None:
        if not finished.is_set():
            raise _Overdue

    # By default SIGURG is ignored, so one that comes too late does no harm.
    previous = signal.signal(signal.SIGURG, stop)
    try:
        threading.Thread(target=watch, daemon=True).start()
        try:
            return work()
        finally:
            finished.set()
    except _Overdue:
        raise OutOfTime from None
    finally:
        signal.signal(signal.SIGURG, previous)


def _is_overdue(finished: threading.Event, deadline: Deadline) -> bool:
    """Wait until the work has finished, or its deadline and its grace have passed."""
    while not deadline.expired:
        if finished.wait(POLL_SECONDS):
            return False
    return not finished.wait(GRACE_SECONDS)
