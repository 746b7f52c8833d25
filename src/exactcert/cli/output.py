"""What every command prints: one JSON object or lines for people."""

import json
from typing import NoReturn

import click

from exactcert.results import Result


def conclude(result: Result, as_json: bool) -> NoReturn:
    """Print the result, and end the command with its status."""
    click.echo(as_json_text(result) if as_json else str(result))
    click.get_current_context().exit(int(result.exit_status))


def as_json_text(result: object) -> str:
    """The result as one JSON object."""
    fields = result.json_fields() if isinstance(result, Result) else result
    return json.dumps(fields, default=vars, allow_nan=False)
