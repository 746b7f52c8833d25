"""What every command prints: one JSON object or lines for people."""

import json
from collections.abc import Iterable
from typing import NoReturn

import click

from exactcert.results import Result, Status, shown


def conclude(result: Result, as_json: bool) -> NoReturn:
    """Print the result, and end the command with its status."""
    click.echo(as_json_text(result) if as_json else str(result))
    click.get_current_context().exit(int(result.exit_status))


def finish(result: object, lines: Iterable[str], as_json: bool, status: Status) -> NoReturn:
    if as_json:
        click.echo(as_json_text(result))
    else:
        click.echo("\n".join(map(shown, lines)))
    click.get_current_context().exit(int(status))


def as_json_text(result: object) -> str:
    """The result as one JSON object."""
    fields = result.json_fields() if isinstance(result, Result) else result
    return json.dumps(fields, default=vars, allow_nan=False)
