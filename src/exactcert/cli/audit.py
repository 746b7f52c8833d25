"""`audit`."""

import sys
from contextlib import redirect_stdout
from typing import Any

import click

import exactcert as ec
from exactcert.cli import options
from exactcert.cli.output import conclude


@click.command(epilog=options.FUNCTIONS)
@click.argument("function")
@click.option(
    "--target",
    metavar="FUNCTION",
    required=True,
    help="What the model should compute, or its labels in a .npy file.",
)
@click.option(
    "--domain",
    metavar="D",
    help="bits:N, 113x113, 26^4, a file (.npy .npz .txt .csv .tsv), held-out or targeted.",
)
@click.option(
    "--match", type=click.Choice(["name", "position"]), default="name", help="How to pair ports."
)
@options.decision_options
@click.option("--atol", type=float, metavar="A", help="Numbers agree if they are within A…")
@click.option("--rtol", type=float, metavar="R", help="…plus R times the target's.")
@click.option(
    "--words",
    type=click.Choice(["unsigned", "signed"]),
    help="Read the outputs as one number, and measure its error.",
)
@click.option(
    "--one-at-a-time",
    type=click.Choice(["model", "target", "both"]),
    help="Which side is written for a single input, not a batch.",
)
@click.option("--samples", metavar="M", help="Draw M uniform inputs instead of running them all.")
@click.option("--search", metavar="M", help="Hunt for one error, with at most M evaluations.")
@click.option("--no-count", is_flag=True, help="Stop once the verdict is known.")
@options.backend
@click.option("--batch-size", type=int, help="Inputs in each call of a model.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the shards on this Dask cluster.")
@click.option("-o", "output", metavar="DIR", help="Keep the errors there, to resume or to certify.")
@click.option(
    "--resume", is_flag=True, help="Vouch that Python code has not changed since DIR was begun."
)
@click.option("--save-errors", metavar="FILE", help="Save the wrong inputs, for use as a --domain.")
@options.report
@options.built_in_options
@options.time_limit
@options.as_json
def audit(function: str, target: str, as_json: bool, **flags: Any) -> None:
    """Decide whether a model equals its target, and count its errors."""
    # Whatever a user's model prints must not spoil the result.
    with redirect_stdout(sys.stderr):
        result = ec.audit(function, target, **options.with_format(flags), progress=True)
    conclude(result, as_json)
