"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

import exactcert as ec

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
    "--backend",
    type=click.Choice(["numpy", "jax", "torch", "cupy"]),
    default="numpy",
    help="Array library.",
)

FUNCTIONS = """A FUNCTION is a file (.bench .blif .aag .aig .pla .v .json .safetensors .onnx), a callable
(file.py:name, module:name), or built in: or:N and:N zero:N parity:N majority:N addition:N sum:N
product:N table:0111 ahat-majority:N ahat-random:N."""
CLASSES = "A CLASS is tc0:N ac0:N ltf:N monomials:N monotone-monomials:N or singletons:N."


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one decorator. The help lists them in this order."""

    def decorated(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorated


built_in_options = together(
    click.option(
        "--format",
        "fmt",
        metavar="FORMAT",
        default="e4m3",
        help="Of a built-in Transformer, as e4m3 (the default), float8_e4m3fn or fixed8f4.",
    ),
    click.option(
        "--rounding",
        type=click.Choice(["nearest-even", "toward-zero"]),
        default="nearest-even",
        help="How that format rounds.",
    ),
    seed,
)
decision_options = together(
    click.option("--threshold", type=float, metavar="T", help="Accept a score at or above T."),
    click.option("--argmax", is_flag=True, help="The label is the position of the highest score."),
)
budget_options = together(
    click.option("--gates", type=int, help="Gates that a circuit of the class may have (2)."),
    click.option("--depth", type=int, help="Depth that it may have (2)."),
    click.option("--max-weight", type=int, help="Largest weight of a threshold gate (1)."),
)


def with_format(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags, with --format and --rounding as the one argument `fmt`."""
    rounding = flags.pop("rounding")
    return flags | {"fmt": ec.parse_format(flags["fmt"], rounding)}
