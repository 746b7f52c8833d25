"""`audit`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import Any

import click

import exactcert as ec
from exactcert.cli import options
from exactcert.cli.output import finish
from exactcert.progress import progress_display
from exactcert.results import Status

_STATUSES = {"exact": Status.DONE, "inexact": Status.DOES_NOT_HOLD, "undecided": Status.UNDECIDED}


@click.command(epilog=options.FUNCTIONS)
@click.argument("function")
@click.option("--target", metavar="FUNCTION", required=True, help="What the model should compute.")
@click.option(
    "--domain", metavar="D", help="bits:N, 113x113, 26^4, rows.npy, rows.txt, held-out or targeted."
)
@click.option(
    "--match", type=click.Choice(["name", "position"]), default="name", help="How to pair ports."
)
@options.decision_options
@click.option("--samples", metavar="M", help="Draw M uniform inputs instead of running them all.")
@options.backend
@click.option("--batch-size", type=int, help="Inputs in each call of a model (4096).")
@click.option("--scheduler", metavar="ADDRESS", help="Run the shards on this Dask cluster.")
@click.option(
    "-o", "output", metavar="DIR", help="Keep the errors there; the same command resumes."
)
@click.option(
    "--save-errors", metavar="FILE.npy", help="Save the wrong inputs, for use as a --domain."
)
@options.report
@options.built_in_options
@options.time_limit
@options.as_json
def audit(function: str, target: str, as_json: bool, **flags: Any) -> None:
    """Decide whether a model equals its target, and count its errors."""
    with progress_display() as progress, redirect_stdout(sys.stderr):
        result = ec.audit(function, target, **options.with_format(flags), progress=progress)
    finish(result, _describe(result), as_json, _STATUSES[result.verdict])


def _describe(result: ec.Audit) -> Iterator[str]:
    where = f" in {result.dtype} on {result.device}" if result.dtype else ""
    yield f"{result.verdict.capitalize()} on {result.domain}, by {result.method}{where}."
    if result.errors is not None:
        kinds = ""
        if result.errors and result.false_accepts is not None:
            kinds = (
                f" ({result.false_accepts:,} false accepts, {result.false_rejects:,} false rejects)"
            )
        yield f"Errors: {result.errors:,} of {result.domain_size:,}{kinds}"
    elif result.checked is not None:
        yield f"Errors: {result.errors_found:,} in the {result.checked:,} inputs that were run"
    if result.errors_saved is not None:
        yield f"Wrong inputs saved: {result.errors_saved:,}"
    if result.error_rate_bound is not None:
        yield f"With 95% confidence the error rate is below {result.error_rate_bound:.3g}."
    if result.held_out_errors is not None:
        yield f"Errors in the held-out set: {result.held_out_errors:,}; in Q_tgt: {result.targeted_errors:,}"
    if result.least_margin is not None:
        yield f"Least margin: {result.least_margin:.6g}, at {_text(result.least_margin_at)}"
    close = f"So close that other hardware might differ ({result.close_calls:,}):"
    unrepeatable = "Wrong in their batch but right alone, so the model is not repeatable:"
    for title, examples in (
        ("Counterexamples:", result.counterexamples),
        (close, result.close_call_examples),
        (unrepeatable, result.unrepeatable),
    ):
        if examples:
            yield from (title, *(f"  {_text(example)}" for example in examples))


def _text(example: Any) -> str:
    return example if isinstance(example, str) else ",".join(map(str, example))
