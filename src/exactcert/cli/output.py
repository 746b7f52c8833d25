"""What every command prints: one JSON object or lines for people, and progress on stderr."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from enum import IntEnum
from typing import Any, NoReturn

import click

from exactcert.api.progress import Progress

RESUMABLE = "Stopped early; the same command carries on."
QUIET_SECONDS = 1.0
SECONDS_BETWEEN_LOG_LINES = 10.0


class Status(IntEnum):
    DONE = 0
    DOES_NOT_HOLD = 1
    BAD_INPUT = 2
    UNDECIDED = 3


def finish(result: object, lines: Iterable[str], as_json: bool, status: Status) -> NoReturn:
    if as_json:
        click.echo(as_json_text(result))
    else:
        click.echo("\n".join(map(shown, lines)))
    click.get_current_context().exit(int(status))


def as_json_text(result: object) -> str:
    return json.dumps(result, default=vars, allow_nan=False)


def shown(text: str) -> str:
    """The text with control characters spelled out, so that a name cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def some(names: Sequence[object], most: int = 8) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + rest


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A bar on a terminal, and an occasional line in a log. Short work shows neither."""
    due = time.monotonic() + (QUIET_SECONDS if sys.stderr.isatty() else SECONDS_BETWEEN_LOG_LINES)
    bar: Any = None

    def show(activity: str, share: float | None) -> None:
        nonlocal due, bar
        if time.monotonic() < due:
            return
        if not sys.stderr.isatty():
            click.echo(activity if share is None else f"{activity}: {share:.0%}", err=True)
            due = time.monotonic() + SECONDS_BETWEEN_LOG_LINES
            return
        if bar is None:
            from rich import console, progress

            bar = progress.Progress(console=console.Console(stderr=True), transient=True)
            stack.enter_context(bar).add_task(activity, total=None if share is None else 1)
        bar.update(bar.task_ids[0], description=activity, completed=share or 0)

    with ExitStack() as stack:
        yield show
