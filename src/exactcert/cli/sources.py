"""The options that describe a SOURCE."""

from __future__ import annotations

from typing import Any

import click

import exactcert as ec
from exactcert.cli.options import budget_options, together
from exactcert.results import some

source_options = together(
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
    click.option(
        "--faults",
        type=click.Choice(["stuck-at", "gate"], case_sensitive=False),
        help="The hypotheses are the single faults of this kind in a CIRCUIT.",
    ),
)


def open_source(locations: tuple[str, ...], flags: dict[str, Any]) -> ec.Source:
    """Read the source, and say on standard error which rows were passed over."""
    flags["ignore"] = [
        name for names in flags["ignore"] for name in names.split(",") if name.strip()
    ]
    source = ec.read_source(locations if len(locations) > 1 else locations[0], **flags)
    if rows := source.skipped_rows:
        plural = "s" if len(rows) > 1 else ""
        click.echo(f"Skipped row{plural} {some(rows)}: no outcome there.", err=True)
    return source
