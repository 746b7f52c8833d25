"""`coverage`."""

from __future__ import annotations

from typing import Any

import click

import exactcert as ec
from exactcert.cli import options, sources
from exactcert.cli.output import conclude


@click.command(epilog=options.CLASSES)
@click.argument("source", nargs=-1, required=True)
@click.option(
    "--examples",
    metavar="FILE",
    required=True,
    help="The test set: a certificate, or a name or bit string a line.",
)
@sources.source_options
@options.time_limit
@options.report
@options.as_json
def coverage(
    source: tuple[str, ...],
    examples: str,
    time_limit: float | None,
    report: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Say which wrong hypotheses pass a test set, and the fewest examples to add.

    SOURCE is as for `certify`.
    """
    result = ec.coverage(
        sources.open_source(source, flags),
        examples,
        time_limit=time_limit,
        report=report,
        progress=True,
    )
    conclude(result, as_json)
