"""`class`."""

from typing import Any

import click

import exactcert as ec
from exactcert.cli import options
from exactcert.cli.output import conclude


@click.command("class", epilog=options.CLASSES)
@click.argument("name", metavar="CLASS")
@options.budget_options
@click.option("--halving", is_flag=True, help="Run the halving procedure of Lemma A.1.")
@click.option("--histogram", is_flag=True, help="Find the certificate size of every member.")
@options.time_limit
@options.as_json
def describe_class(name: str, as_json: bool, **flags: Any) -> None:
    """Count a hypothesis class, and measure how hard its members are to certify."""
    conclude(ec.describe_class(name, **flags, progress=True), as_json)
