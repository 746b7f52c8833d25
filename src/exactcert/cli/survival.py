"""`survive`."""

from __future__ import annotations

from typing import Any

import click

import exactcert as ec
from exactcert.cli import options, sources
from exactcert.cli.output import conclude


@click.command()
@click.argument("source", nargs=-1)
@sources.source_options
@click.option("--errors", metavar="K[,K…]", help="Error counts, in place of SOURCE. 5x3 is 5,5,5.")
@click.option("--samples", metavar="M", help="Size of the random test set.")
@click.option(
    "--confidence", metavar="C", help="Find the size that catches all with probability C."
)
@click.option("--within", metavar="FILE", help="Sample only these examples, a name a line.")
@click.option("--plot", metavar="FILE", help="Draw the survivor curve (.png, .svg or .pdf).")
@options.report
@options.as_json
def survive(
    source: tuple[str, ...],
    errors: str | None,
    samples: str | None,
    confidence: str | None,
    within: str | None,
    plot: str | None,
    report: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Count the hypotheses that pass a random test set, or size one.

    Give a SOURCE, as for `certify`, or --population and --errors.
    """
    given: dict[str, Any] = {}
    if source:
        given["source"] = sources.open_source(source, flags)
    else:
        given["population"] = flags.pop("population")
        if any(flags.values()):
            raise ec.InputError("the options that describe a table need a SOURCE")
    if errors is not None:
        entries = [entry.lower().partition("x") for entry in errors.split(",")]
        given["errors"] = [count for count, _, _ in entries]
        given["copies"] = [copies if times else 1 for _, times, copies in entries]
    result = ec.survive(
        **given,
        samples=samples,
        confidence=confidence,
        within=within,
        plot=plot,
        report=report,
        progress=True,
    )
    conclude(result, as_json)
