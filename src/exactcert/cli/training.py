"""`train`."""

from typing import Any

import click

import exactcert as ec
from exactcert.cli import options
from exactcert.cli.output import conclude


@click.command()
@click.argument("task", metavar="addition:N")
@click.option("--models", type=int, default=1, help="How many to train.")
@click.option("--max-steps", type=int, default=10_000, help="When to give up on a model.")
@click.option("-o", "output", metavar="DIR", required=True, help="Where the models go.")
@options.seed
@options.time_limit
@options.as_json
def train(task: str, as_json: bool, **flags: Any) -> None:
    """Train the paper's addition recognisers. The same command resumes."""
    conclude(ec.train(task, **flags, progress=True), as_json)
