"""`reproduce`."""

from typing import Any

import click

import exactcert as ec
from exactcert.cli import options
from exactcert.cli.output import conclude


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("-o", "output", metavar="DIR", required=True, help="Where the files go.")
@click.option("--full", is_flag=True, help="Use the paper's sizes. The same command resumes.")
@click.option("--bits", type=click.IntRange(min=2), help="Operand bits of the trained models.")
@click.option("--models", type=click.IntRange(min=1), help="How many models to train.")
@options.seed
@options.as_json
def reproduce(names: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Compute the tables and figures of both sources from scratch.

    A NAME is table1, figure2, figure3, figure4, figure5, depth-ceiling or search.
    """
    conclude(ec.reproduce(*names, **flags, progress=True), as_json)
