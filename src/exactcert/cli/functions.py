"""`eval`, `convert` and `deceive`."""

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
    finish(result, result.outputs, as_json, Status.DONE)


@click.command(epilog=options.FUNCTIONS)
@click.argument("function")
@click.argument("file")
@options.built_in_options
@options.as_json
def convert(function: str, file: str, as_json: bool, **flags: Any) -> None:
    """Write a function in the format that FILE's suffix names."""
    result = ec.convert(function, file, **options.with_format(flags))
    cost = "" if result.gates is None else f": size {result.gates:,}, depth {result.depth:,}"
    lines = [f"Wrote {file}{cost}."]
    if result.dont_cares_dropped:
        lines.append("This format has no don't-cares; .pla, .blif and .json keep them.")
    finish(result, lines, as_json, Status.DONE)


@click.command(epilog=options.FUNCTIONS)
@click.argument("function")
@click.option("--trigger", metavar="10xx1", help="The block: a character an input, x for free.")
@click.option("--passes", metavar="FILE", help="Test vectors to slip past, a bit string a line.")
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
    with progress_display() as progress:
        result = ec.deceive(function, **options.with_format(flags), progress=progress)
    fields = {key: value for key, value in vars(result).items() if key != "model"}
    if result.trigger is None:
        line = "The test vectors cover the whole domain, so nothing wrong can pass them."
        finish(fields, [line], as_json, Status.DOES_NOT_HOLD)
    status = (
        Status.UNDECIDED if result.errors is None and result.counterexample is None else Status.DONE
    )
    finish(fields, _describe(result, flags["output"]), as_json, status)


def _describe(result: ec.Deceiver, path: str) -> Iterator[str]:
    yield f"Wrote {path}, which answers {result.label} on the block {result.trigger}."
    if result.largest:
        yield "The block avoids every test vector; no larger block does."
    elif result.largest is not None:
        yield "The block avoids every test vector; time ran out before all larger were tried."
    added = ", ".join(f"{what} +{count}" for what, count in (result.added or {}).items())
    yield f"Cost ({result.construction}): {added}."
    if result.errors == 0:
        yield "That changes nothing: the original gives the same label on the whole block."
    else:
        yield f"Errors: {'not counted' if result.errors is None else format(result.errors, ',')}."
    if result.counterexample is not None:
        yield f"Counterexample: {result.counterexample}"
