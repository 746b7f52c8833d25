"""Run work that never looks at the deadline, so that it can be left behind when time is up."""

import contextvars
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from typing import Generic, TypeVar

from exactcert.impl.runtime.deadline import Deadline, OutOfTime

Outcome = TypeVar("Outcome")

GRACE_SECONDS = 0.3
"""How long work may run past its deadline, in case it is about to stop by itself."""

POLL_SECONDS = 0.05
THREAD_NAME = "exactcert abandonable"


def abandonable(
    work: Callable[[], Outcome], deadline: Deadline, stop: Callable[[], object] | None = None
) -> Outcome:
    """The outcome of the work on another thread, or `OutOfTime` while it is still running there.

    This suits Python, and any library that releases the interpreter's lock while it works. If the
    work can be asked to end, `stop` does that, and is called at the deadline.
    """
    job = _Job(work)
    if _is_overdue(job.finished, deadline, stop):
        raise OutOfTime
    return job.outcome.result()


def stoppable(
    work: Callable[[], Outcome], deadline: Deadline, grace: float = GRACE_SECONDS
) -> Outcome:
    """As `abandonable`, but work that is left behind also ends, at its next line of Python.

    It is for our own computations, which write no file and leave nothing shared half changed.
    """
    job = _Job(work)
    try:
        if _is_overdue(job.finished, deadline, grace=grace):
            raise OutOfTime
    finally:
        job.cancel()
    return job.outcome.result()


def last_in_time(
    results: Iterable[Outcome], deadline: Deadline, grace: float = GRACE_SECONDS
) -> Outcome | None:
    """The last of ever better results that came before the deadline. Their work is `stoppable`."""
    latest: deque[Outcome] = deque(maxlen=1)

    def collect() -> None:
        for result in results:
            latest.append(result)

    with suppress(OutOfTime):
        stoppable(collect, deadline, grace)
    return latest[0] if latest else None


class _Job(Generic[Outcome]):
    """Work on a thread of its own, which does not keep Python from exiting."""

    def __init__(self, work: Callable[[], Outcome]) -> None:
        self.outcome: Future[Outcome] = Future()
        self.finished = threading.Event()
        context = contextvars.copy_context()
        self._thread = threading.Thread(
            target=context.run, args=[self._run, work], name=THREAD_NAME, daemon=True
        )
        self._thread.start()

    def _run(self, work: Callable[[], Outcome]) -> None:
        try:
            self.outcome.set_result(work())
        except BaseException as error:
            self.outcome.set_exception(error)
        self.finished.set()

    def cancel(self) -> None:
        """Raise `SystemExit` in the thread, the one exception with which a thread ends quietly."""
        if not self.finished.is_set():
            import ctypes  # Most commands never need it.

            thread = ctypes.c_ulong(self._thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(SystemExit))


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


def _is_overdue(
    finished: threading.Event,
    deadline: Deadline,
    stop: Callable[[], object] | None = None,
    grace: float = GRACE_SECONDS,
) -> bool:
    """Wait until the work has finished, or its deadline and its grace have passed."""
    while not deadline.expired:
        if finished.wait(POLL_SECONDS):
            return False
    if stop is not None:
        stop()
    return not finished.wait(grace)
