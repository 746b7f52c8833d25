"""The options that describe a SOURCE."""

from __future__ import annotations

import shlex
from typing import Any

import click
from click.core import ParameterSource

import exactcert as ec
from exactcert.cli.options import budget_options, together
from exactcert.results import some

source_options = together(
    click.option(
        "--model", metavar="COL", help="Column that names the model; else each file does."
    ),
    click.option("--example", metavar="COL", help="Column that names the example."),
    click.option("--correct", metavar="COL", help="Column that is true where the model is right."),
    click.option("--wrong", metavar="COL", help="Column that is true where the model is wrong."),
    click.option("--prediction", metavar="COL", help="Column of predictions; needs --label."),
    click.option("--label", metavar="COL", help="Column of true labels."),
    click.option(
        "--threshold", type=float, metavar="T", help="A score counts as true at or above T."
    ),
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
    from exactcert.sources.files import LayoutNeeded  # `--help` should not load NumPy.

    try:
        source = ec.read_source(locations if len(locations) > 1 else locations[0], **flags)
    except LayoutNeeded as error:
        if not error.fitting:
            raise
        command = _command_with(dict.fromkeys(flags) | dict(error.fitting))
        raise ec.InputError(f"{error.problem}\n{error.ADVICE}\n  {command}") from None
    if rows := source.skipped_rows:
        plural = "s" if len(rows) > 1 else ""
        click.echo(f"Skipped row{plural} {some(rows)}: no outcome there.", err=True)
    return source


def _command_with(changes: dict[str, Any]) -> str:
    """The running command as a shell takes it, with other values for some of its options."""
    context = click.get_current_context()
    words = ["exactcert", str(context.info_name)]
    for parameter in context.command.params:
        name = str(parameter.name)
        was_typed = context.get_parameter_source(name) == ParameterSource.COMMANDLINE
        value = changes.get(name, context.params[name] if was_typed else None)
        if value is None:
            continue
        flag = [] if isinstance(parameter, click.Argument) else parameter.opts[:1]
        for each in value if isinstance(value, tuple | list) else [value]:
            words += flag if each is True else [*flag, str(each)]
    return shlex.join(words)
