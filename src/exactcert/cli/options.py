"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

import click

import exactcert as ec
from exactcert.cli.output import some

Command = TypeVar("Command", bound=Callable[..., Any])

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed = click.option(
    "--seed", type=click.IntRange(min=0), default=0, help="Seed of whatever is random."
)
report = click.option("--report", metavar="FILE.html", help="Write a page with figures.")
time_limit = click.option(
    "--time-limit", type=float, metavar="SECONDS", help="Stop searching, and give the best so far."
)

backend = click.option(
    "--backend", type=click.Choice(["numpy", "jax", "cupy"]), default="numpy", help="Array library."
)

FUNCTIONS = """A FUNCTION is a file (.bench .blif .aag .aig .pla .json .safetensors .onnx), a callable
(file.py:name, module:name), or built in: or:N and:N zero:N parity:N majority:N addition:N table:0111
ahat-majority:N ahat-random:N."""
CLASSES = "A CLASS is tc0:N ac0:N ltf:N monomials:N monotone-monomials:N or singletons:N."


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


built_in_options = _together(
    click.option(
        "--format",
        "fmt",
        metavar="FORMAT",
        default="e4m3",
        help="Of a built-in Transformer (e4m3).",
    ),
    click.option(
        "--rounding", type=click.Choice(["nearest-even", "toward-zero"]), default="nearest-even"
    ),
    seed,
)
decision_options = _together(
    click.option("--threshold", type=float, metavar="T", help="Accept a score at or above T."),
    click.option("--argmax", is_flag=True, help="The label is the position of the highest score."),
)
budget_options = _together(
    click.option("--gates", type=int, help="Gates that a circuit of the class may have (2)."),
    click.option("--depth", type=int, help="Depth that it may have (2)."),
    click.option("--max-weight", type=int, help="Largest weight of a threshold gate (1)."),
)
source_options = _together(
    click.option("--model", metavar="COL", help="Column that names the model."),
    click.option("--example", metavar="COL", help="Column that names the example."),
    click.option("--correct", metavar="COL", help="Column that is true where the model is right."),
    click.option("--wrong", metavar="COL", help="Column that is true where the model is wrong."),
    click.option("--prediction", metavar="COL", help="Column of predictions; needs --label."),
    click.option("--label", metavar="COL", help="Column of true labels."),
    click.option("--errors-only", is_flag=True, help="Each row is one error."),
    click.option(
        "--ones",
        type=click.Choice(["wrong", "correct"], case_sensitive=False),
        help="Each other column is a model, and this is what a 1 means.",
    ),
    click.option("--ignore", metavar="COL,COL", multiple=True, help="Columns that are not models."),
    click.option("--population", metavar="N", help="How many examples there are, as 1000 or 2^31."),
    click.option("--target", metavar="FUNCTION", help="The member of a CLASS to certify."),
    budget_options,
)


def with_format(flags: dict[str, Any]) -> dict[str, Any]:
    rounding = flags.pop("rounding")
    return flags | {"fmt": ec.parse_format(flags["fmt"], rounding)}


def open_source(locations: tuple[str, ...], flags: dict[str, Any]) -> ec.Source:
    flags["ignore"] = [
        name for names in flags["ignore"] for name in names.split(",") if name.strip()
    ]
    source = ec.read_source(locations if len(locations) > 1 else locations[0], **flags)
    if rows := source.skipped_rows:
        plural = "s" if len(rows) > 1 else ""
        click.echo(f"Skipped row{plural} {some(rows)}: no outcome there.", err=True)
    return source
