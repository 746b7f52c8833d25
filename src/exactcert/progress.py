"""Show how long work stands: a bar on a terminal, and an occasional line in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from exactcert.impl.runtime.progress import Notice, Progress, silent
from exactcert.results import shown
from exactcert.spec.types.errors import InputError

ProgressLike = Progress | bool | None
"""A function to tell, or True for our own display on standard error."""

QUIET_SECONDS = 1.0
SECONDS_BETWEEN_LOG_LINES = 10.0


@contextmanager
def progress_display(progress: ProgressLike = True) -> Iterator[Progress]:
    """The function that a job should tell. Short work shows nothing."""
    if callable(progress):
        yield progress
    elif progress is None or progress is False:
        yield silent
    elif progress is True:
        with ExitStack() as cleanup:
            display = _bar(cleanup) if sys.stderr.isatty() else _log()
            yield _with_notices(display, cleanup)
    else:
        raise InputError(f"`progress` is True, False or a function, not {progress!r}")


def _with_notices(display: Progress, cleanup: ExitStack) -> Progress:
    """A notice is printed as soon as the work has proved long. Otherwise the result says it."""
    due = time.monotonic() + QUIET_SECONDS

    def show(activity: str, share: float | None) -> None:
        if not isinstance(activity, Notice):
            display(activity, share)
            return
        timer = threading.Timer(due - time.monotonic(), _print_notice, [activity])
        timer.daemon = True
        cleanup.callback(timer.cancel)
        timer.start()

    return show


def _print_notice(notice: str) -> None:
    print(shown(notice), file=sys.stderr, flush=True)


def _log() -> Progress:
    due = time.monotonic() + SECONDS_BETWEEN_LOG_LINES

    def show(activity: str, share: float | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            print(activity if share is None else f"{activity}: {share:.0%}", file=sys.stderr)
            due = time.monotonic() + SECONDS_BETWEEN_LOG_LINES

    return show


def _bar(cleanup: ExitStack) -> Progress:
    due = time.monotonic() + QUIET_SECONDS
    bar: Any = None

    def show(activity: str, share: float | None) -> None:
        nonlocal bar
        if time.monotonic() < due:
            return
        if bar is None:
            from rich import console, progress

            bar = progress.Progress(console=console.Console(stderr=True), transient=True)
            cleanup.enter_context(bar).add_task(activity, total=None if share is None else 1)
        bar.update(bar.task_ids[0], description=activity, completed=share or 0)

    return show
