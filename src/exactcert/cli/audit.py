"""`audit`."""

from __future__ import annotations

from typing import Any

import click

import exactcert as ec
from exactcert.cli import options
from exactcert.cli.output import Status, finish, progress_display

_STATUSES = {"exact": Status.DONE, "inexact": Status.DOES_NOT_HOLD, "undecided": Status.UNDECIDED}


@click.command(epilog=options.FUNCTIONS)
@click.argument("function")
@click.option("--target", metavar="FUNCTION", required=True, help="What the model should compute.")
@click.option(
    "--match", type=click.Choice(["name", "position"]), default="name", help="How to pair ports."
)
@options.time_limit
@options.seed
@options.as_json
def audit(function: str, target: str, as_json: bool, **flags: Any) -> None:
    """Decide whether a model equals its target, and count its errors."""
    with progress_display() as progress:
        result = ec.audit(function, target, **flags, progress=progress)
    errors = "not counted" if result.errors is None else f"{result.errors:,}"
    lines = [
        f"{result.verdict.capitalize()}, by {result.method}. Errors: {errors} of {result.domain_size:,}."
    ]
    finish(
        result,
        lines + [f"  {x}" for x in result.counterexamples],
        as_json,
        _STATUSES[result.verdict],
    )
