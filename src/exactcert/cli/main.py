"""The `exactcert` command: its subcommands and its exit statuses."""

import os
import sys
import threading
from typing import Any

import click

from exactcert.cli import (
    audit,
    certificates,
    claims,
    classes,
    coverage,
    functions,
    reproduction,
    survival,
    training,
)
from exactcert.cli.flags import with_flags
from exactcert.cli.output import as_json_text
from exactcert.impl.runtime.deadline import OutOfTime
from exactcert.impl.runtime.threads import is_any_abandoned
from exactcert.results import Status, shown
from exactcert.spec.types.errors import InputError, NotSaved


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, OSError) as error:
            if isinstance(error, NotSaved) and error.result is not None:
                click.echo(as_json_text(error.result))
                error.args = (f"{error}; the result is on standard output",)
            message = with_flags(str(error), self.commands.get(ctx.invoked_subcommand or ""))
            click.echo("\n".join(map(shown, f"Error: {message}".split("\n"))), err=True)
            ctx.exit(Status.BAD_INPUT)
        except (KeyboardInterrupt, OutOfTime, MemoryError) as stop:
            click.echo(
                "Out of memory." if isinstance(stop, MemoryError) else "Interrupted.", err=True
            )
            ctx.exit(Status.UNDECIDED)


@click.group(
    cls=_Commands,
    commands=[
        claims.check,
        certificates.certify,
        certificates.verify,
        coverage.coverage,
        survival.survive,
        classes.describe_class,
        functions.deceive,
        audit.audit,
        functions.evaluate,
        functions.convert,
        training.train,
        reproduction.reproduce,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 done, or it holds; 1 it does not hold; 2 bad input; 3 undecided.",
)
@click.version_option(package_name="exactcert")
def exactcert() -> None:
    """Is a model exact, which examples would prove it, and what does a test set miss?"""


def main() -> None:
    """The console script."""
    sys.set_int_max_str_digits(0)  # Counts are exact at any size.
    try:
        exactcert()
    except SystemExit as stop:
        # A solver that was told to stop may take seconds to notice, and Python would wait for it.
        others = threading.enumerate()[1:]
        if is_any_abandoned() or any(not thread.daemon for thread in others):
            sys.stdout.flush()
            os._exit(int(stop.code or 0))
        raise
