"""`certify` and `verify`."""

from __future__ import annotations

from typing import Any

import click

import exactcert as ec
from exactcert.cli import options, sources
from exactcert.cli.output import conclude


@click.command(epilog=options.CLASSES)
@click.argument("source", nargs=-1, required=True)
@sources.source_options
@click.option("--mistakes", metavar="R", help="Let hypotheses with at most R errors pass.")
@click.option("--epsilon", metavar="E", help="Let hypotheses with an error rate of at most E pass.")
@click.option("--costs", metavar="FILE", help="Least total cost, by a table or by JUnit XML.")
@click.option("--keep", metavar="FILE", help="Examples that must be in it, a name a line.")
@click.option("--times", metavar="K", default="1", help="Catch each hypothesis K times.")
@click.option("--distinguish", is_flag=True, help="Also tell apart those whose errors differ.")
@click.option("--contested", is_flag=True, help="Leave out examples that every hypothesis fails.")
@options.time_limit
@click.option("-o", "output", metavar="FILE", help="Save the certificate for `verify`.")
@click.option("--save-examples", metavar="FILE.txt", help="Save the examples, a line each.")
@options.report
@options.as_json
def certify(
    source: tuple[str, ...],
    mistakes: str | None,
    epsilon: str | None,
    costs: str | None,
    keep: str | None,
    times: str,
    distinguish: bool,
    contested: bool,
    time_limit: float | None,
    output: str | None,
    save_examples: str | None,
    report: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Find the fewest examples that catch every wrong hypothesis.

    SOURCE is one or more results tables (CSV, TSV, JSON, Excel, Parquet, .npy) or a folder of them, a
    Stryker, PIT or coverage.py report, a PACE .hgr file, audit folders, a CIRCUIT with --faults, or a
    CLASS with --target.
    """
    result = ec.certify(
        sources.open_source(source, flags),
        mistakes=mistakes,
        epsilon=epsilon,
        costs=costs,
        keep=keep,
        times=times,
        distinguish=distinguish,
        contested=contested,
        time_limit=time_limit,
        output=output,
        save_examples=save_examples,
        report=report,
        progress=True,
    )
    conclude(result, as_json)


@click.command()
@click.argument("file")
@click.option("--source", metavar="FILE", help="Where the source is now, if it has moved.")
@options.as_json
def verify(file: str, source: str | None, as_json: bool) -> None:
    """Re-check a saved certificate with the spec, and say what else the answer rests on."""
    conclude(ec.verify(file, source), as_json)
