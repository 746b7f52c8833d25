"""`eval`, `convert` and `deceive`."""

import sys
from contextlib import redirect_stdout
from typing import Any

import click

import exactcert as ec
from exactcert.cli import options
from exactcert.cli.output import conclude


@click.command("eval", epilog=options.FUNCTIONS)
@click.argument("function")
@click.argument("bits", nargs=-1, required=True)
@options.decision_options
@options.built_in_options
@options.as_json
def evaluate(function: str, bits: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Print a function's outputs on some inputs."""
    with redirect_stdout(sys.stderr):
        result = ec.evaluate(function, bits, **options.with_format(flags))
    conclude(result, as_json)


@click.command(epilog=options.FUNCTIONS)
@click.argument("function")
@click.argument("file")
@options.built_in_options
@options.as_json
def convert(function: str, file: str, as_json: bool, **flags: Any) -> None:
    """Write a function in the format that FILE's suffix names."""
    conclude(ec.convert(function, file, **options.with_format(flags)), as_json)


@click.command(epilog=options.FUNCTIONS)
@click.argument("function")
@click.option("--trigger", metavar="10xx1", help="The block: a character an input, x for free.")
@click.option(
    "--passes", metavar="FILE", help="Test vectors to slip past: one a line, or a certificate."
)
@click.option("--label", type=click.IntRange(0, 1), help="Default: whichever does most damage.")
@click.option(
    "--output", "port", metavar="PORT", help="Which output: a name, or a position from 0."
)
@click.option("-o", "output", metavar="FILE", required=True, help="Where to write the deceiver.")
@options.time_limit
@click.option(
    "--construction",
    type=click.Choice(["theorem", "one-gamma", "positional"]),
    default="theorem",
    help="For a Transformer.",
)
@options.built_in_options
@options.as_json
def deceive(function: str, as_json: bool, **flags: Any) -> None:
    """Write a model that differs from FUNCTION only on one block of inputs."""
    conclude(ec.deceive(function, **options.with_format(flags), progress=True), as_json)
