"""The `check` command."""

import os
import sys
from contextlib import redirect_stdout
from typing import get_args

import click

import exactcert as ec
from exactcert.cli import options
from exactcert.cli.output import conclude
from exactcert.results import shown
from exactcert.spec.types.claims import Evidence, Profile


@click.command()
@click.argument("names", nargs=-1, metavar="[CLAIM]...")
@click.option("--list", "only_list", is_flag=True, help="List the claims without running them.")
@click.option(
    "--evidence", type=click.Choice(get_args(Evidence)), help="Only the checks of this kind."
)
@click.option(
    "--profile",
    type=click.Choice(get_args(Profile)),
    default="quick",
    help="A thorough run tries 20 times as many random cases.",
)
@options.seed
@click.option("--replay", metavar="CASE", help="Run only the case that a failure printed.")
@options.backend
@click.option(
    "--impl", metavar="MODULE_OR_FILE", help="Check the kernels defined there instead of ours."
)
@click.option("--claims", metavar="FILE", help="Run the claims declared there instead of ours.")
@click.option("--markdown", is_flag=True, help="Print the claims as the table in the docs.")
@options.as_json
def check(
    names: tuple[str, ...],
    only_list: bool,
    evidence: Evidence | None,
    profile: Profile,
    seed: int,
    replay: str | None,
    backend: str,
    impl: str | None,
    claims: str | None,
    markdown: bool,
    as_json: bool,
) -> None:
    """Check the theorems, and the fast code against the spec.

    A CLAIM is an id from --list, or a source such as "Proposition 4.1".
    """
    # A user's file may print, and standard output is for the result.
    with redirect_stdout(sys.stderr):
        if only_list or markdown:
            ledger = ec.list_claims(*names, evidence=evidence, claims=claims)
        else:
            ledger = ec.check(
                *names,
                profile=profile,
                seed=seed,
                replay=replay,
                backend=backend,
                impl=impl,
                evidence=evidence,
                claims=claims,
                workers=os.cpu_count() or 1,
                progress=True,
            )
    if markdown and not as_json:
        from exactcert.claims import table  # It loads Hypothesis, which other commands do without.

        click.echo("\n".join(map(shown, table.markdown(ledger))))
    else:
        conclude(ledger, as_json)
