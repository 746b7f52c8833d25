"""`certify` and `verify`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import click

import exactcert as ec
from exactcert.cli import options, sources
from exactcert.cli.output import finish
from exactcert.progress import progress_display
from exactcert.results import Status, some


@click.command(epilog=options.CLASSES)
@click.argument("source", nargs=-1, required=True)
@sources.source_options
@click.option("--mistakes", metavar="R", help="Let hypotheses with at most R errors pass.")
@click.option("--epsilon", metavar="E", help="Let hypotheses with an error rate of at most E pass.")
@options.time_limit
@click.option("-o", "output", metavar="FILE", help="Save the certificate for `verify`.")
@options.report
@options.as_json
def certify(
    source: tuple[str, ...],
    mistakes: str | None,
    epsilon: str | None,
    time_limit: float | None,
    output: str | None,
    report: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Find the fewest examples that catch every wrong hypothesis.

    SOURCE is a results table (CSV, TSV, JSON Lines, Parquet, .npy), a PACE .hgr file, audit folders, or a
    CLASS with --target.
    """
    with progress_display() as progress:
        result = ec.certify(
            sources.open_source(source, flags),
            mistakes=mistakes,
            epsilon=epsilon,
            time_limit=time_limit,
            output=output,
            report=report,
            progress=progress,
        )
    finish(result, _describe(result), as_json, Status.DONE if result.optimal else Status.UNDECIDED)


def _describe(result: ec.Certificate) -> Iterator[str]:
    tolerance = f", allowing mistakes up to {result.mistakes:,}" if result.mistakes else ""
    title = "Minimum certificate" if result.optimal else "Certificate"
    yield f"{title} of size {result.size:,} for {result.scope}{tolerance}:"
    yield from (f"  {example}" for example in result.examples)
    if not result.optimal:
        yield f"Stopped early: the minimum is between {result.lower_bound:,} and {result.size:,}."
    elif result.witness is None:
        yield "The solver proved that no smaller one exists."
    elif result.size > 1:
        yield f"None is smaller, as no example catches two of: {some(result.witness)}."
    if names := result.indistinguishable:
        yield f"Never wrong here, so never caught ({len(names):,}): {some(names)}."


@click.command()
@click.argument("file")
@click.option("--source", metavar="FILE", help="Where the source is now, if it has moved.")
@options.as_json
def verify(file: str, source: str | None, as_json: bool) -> None:
    """Re-check a saved certificate with the spec, and say what else the answer rests on."""
    result = ec.verify(file, source)
    if result.valid:
        lines = [f"Valid for {result.scope};", f"{result.reason}."]
        finish(result, lines, as_json, Status.DONE)
    finish(result, [f"Not valid: {result.reason}."], as_json, Status.DOES_NOT_HOLD)
