"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

import exactcert as ec
from exactcert.cli.output import some

Command = TypeVar("Command", bound=Callable[..., Any])

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed = click.option(
    "--seed", type=click.IntRange(min=0), default=0, help="Seed of the random cases."
)
time_limit = click.option(
    "--time-limit", type=float, metavar="SECONDS", help="Stop searching, and give the best so far."
)

_SOURCE_OPTIONS = [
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
]


def source_options(command: Command) -> Command:
    for option in reversed(_SOURCE_OPTIONS):
        command = option(command)
    return command


def open_source(location: str, flags: dict[str, Any]) -> ec.Source:
    flags["ignore"] = [
        name for names in flags["ignore"] for name in names.split(",") if name.strip()
    ]
    source = ec.read_source(location, **flags)
    if rows := source.skipped_rows:
        plural = "s" if len(rows) > 1 else ""
        click.echo(f"Skipped row{plural} {some(rows)}: no outcome there.", err=True)
    return source
