"""`check`."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout

import click

import exactcert as ec
from exactcert.cli import options
from exactcert.cli.output import finish
from exactcert.progress import progress_display
from exactcert.results import Status
from exactcert.spec.types.claims import Profile

_PREAMBLE = """# Claims

<!-- Written by `make docs`. -->

`exactcert check` runs these. [Evidence and proofs](proofs.md) explains the kinds of evidence.

| Claim | Source | Evidence | Statement |
|---|---|---|---|"""


@click.command()
@click.argument("claims", nargs=-1, metavar="[CLAIM]...")
@click.option("--list", "only_list", is_flag=True, help="List the claims without running them.")
@click.option("--profile", type=click.Choice(["quick", "thorough"]), default="quick")
@options.seed
@click.option("--replay", metavar="CASE", help="Run only the case that a failure printed.")
@options.backend
@click.option(
    "--impl", metavar="MODULE_OR_FILE", help="Check the kernels defined there instead of ours."
)
@click.option("--markdown", is_flag=True, help="Print the claims as the table in the docs.")
@options.as_json
def check(
    claims: tuple[str, ...],
    only_list: bool,
    profile: Profile,
    seed: int,
    replay: str | None,
    backend: str,
    impl: str | None,
    markdown: bool,
    as_json: bool,
) -> None:
    """Check the theorems, and the fast code against the spec.

    A CLAIM is an id from --list, or a source such as "Proposition 4.1".
    """
    if only_list or markdown:
        ledger = ec.list_claims(*claims)
    else:
        with progress_display() as progress, redirect_stdout(sys.stderr):
            ledger = ec.check(
                *claims,
                profile=profile,
                seed=seed,
                replay=replay,
                backend=backend,
                impl=impl,
                workers=os.cpu_count() or 1,
                progress=progress,
            )
    lines = _as_markdown(ledger) if markdown else _describe(ledger, was_run=not only_list)
    if any(claim.status == "failed" for claim in ledger.claims):
        finish(ledger, lines, as_json, Status.DOES_NOT_HOLD)
    is_done = ledger.holds or only_list or markdown
    finish(ledger, lines, as_json, Status.DONE if is_done else Status.UNDECIDED)


def _describe(ledger: ec.Ledger, was_run: bool) -> Iterator[str]:
    listed = [claim for claim in ledger.claims if claim.status != "skipped"] or ledger.claims
    id_width = max(len(claim.id) for claim in listed)
    source_width = max(len(claim.source) for claim in listed)
    for claim in listed:
        status = f"{claim.status:8}" if was_run else ""
        evidence = ", ".join(claim.evidence)
        yield f"{status}{claim.id:{id_width}}  {claim.source:{source_width}}  {evidence}"
    for claim in ledger.claims:
        if claim.status == "failed":
            yield from ("", f"{claim.id}: {claim.statement}", f"  Fails at: {claim.reason}")
            yield from f"  Counterexample: {claim.counterexample}".splitlines()
            yield f"  Replay: {claim.replay}"
    if was_run:
        counts = Counter(claim.status for claim in ledger.claims)
        rest = f", {counts['not-run']} not run" if counts["not-run"] else ""
        yield f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped{rest}"


def _as_markdown(ledger: ec.Ledger) -> Iterator[str]:
    yield from _PREAMBLE.splitlines()
    for claim in ledger.claims:
        statement = claim.statement.replace("|", r"\|")
        yield f"| `{claim.id}` | {claim.source} | {', '.join(claim.evidence)} | {statement} |"
