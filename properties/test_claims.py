"""The ledger under pytest: `pytest --pyargs exactcert.properties`."""

import pytest

from exactcert.properties.ledger import checks_by_claim
from exactcert.spec.types.claims import Check, Trial

CHECKS = [check for checks in checks_by_claim().values() for check in checks if check.run]
MISTAKES = [(check, mistake) for check in CHECKS for mistake in check.broken]


@pytest.mark.parametrize("check", CHECKS, ids=[f"{c.claim}-{c.evidence}" for c in CHECKS])
def test_the_claim_holds(check: Check) -> None:
    assert check.run and check.run(Trial(), {}) is None
    assert check.broken, "a check must be shown able to fail"


@pytest.mark.parametrize(
    ("check", "mistake"), MISTAKES, ids=[f"{c.claim}: {m}" for c, m in MISTAKES]
)
def test_the_broken_variant_is_rejected(check: Check, mistake: str) -> None:
    assert check.run
    failure = check.run(Trial("thorough", shrink=False), check.broken[mistake])
    assert failure is not None
    assert failure.reason.startswith("assert"), "it must be wrong, not crash"
