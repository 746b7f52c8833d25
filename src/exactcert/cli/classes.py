"""`class`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import click

import exactcert as ec
from exactcert.cli import options
from exactcert.cli.output import finish
from exactcert.progress import progress_display
from exactcert.results import Status


@click.command("class", epilog=options.CLASSES)
@click.argument("name", metavar="CLASS")
@options.budget_options
@click.option("--halving", is_flag=True, help="Run the halving procedure of Lemma A.1.")
@click.option("--histogram", is_flag=True, help="Find the certificate size of every member.")
@options.time_limit
@options.as_json
def describe_class(name: str, as_json: bool, **flags: Any) -> None:
    """Count a hypothesis class, and measure how hard its members are to certify."""
    with progress_display() as progress:
        result = ec.describe_class(name, **flags, progress=progress)
    finish(result, _describe(result), as_json, Status.DONE if result.complete else Status.UNDECIDED)


def _describe(result: ec.ClassSummary) -> Iterator[str]:
    from exactcert.formats.bits import function_name  # Loads NumPy.

    if result.size is not None:
        yield f"{result.scope} has {result.size:,} functions."
    if halving := result.halving:
        yield f"Halving ends at {function_name(halving.target)}, certified by:"
        yield from (f"  {example}" for example in halving.examples)
    if result.histogram:
        yield "Certificate size       Targets"
        yield from (f"{size:16,} {targets:13,}" for size, targets in result.histogram.items())
        yield f"Teaching dimension: {result.teaching_dimension}"
    if not result.complete:
        yield "Stopped before the rest was known."
