"""The ledger as a Markdown page, with a row for each check, so that none borrows a statement."""

from collections.abc import Iterator

from exactcert.claims.checking import CheckResult, Ledger

_PREAMBLE = """# Claims

<!-- Written by `make docs`. -->

`exactcert check` runs these. A claim has a row for each of its checks, and each row states what
that check alone shows. [Evidence and proofs](proofs.md) explains the kinds of evidence.

| Claim | Source | Evidence | Statement |
|---|---|---|---|"""


def markdown(ledger: Ledger) -> Iterator[str]:
    """The lines of docs/claims.md."""
    yield from _PREAMBLE.splitlines()
    for claim in ledger.claims:
        for check in claim.checks:
            cells = f"`{claim.id}`", claim.source, check.evidence, _what_it_shows(check)
            yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _what_it_shows(check: CheckResult) -> str:
    text = check.statement
    if check.evidence == "lemma":
        text = f"*One step only:* {text}"
    if check.trusts:
        text += f" *Trusts:* {'; '.join(check.trusts)}."
    return text
