"""The ledger under pytest: `pytest --pyargs exactcert.properties`."""

import pytest

from exactcert.properties.ledger import checks_by_claim, unless_rejected
from exactcert.spec.types.claims import Check, Trial

CHECKS = [check for checks in checks_by_claim().values() for check in checks if check.run]
MISTAKES = [(check, mistake) for check in CHECKS for mistake in check.broken]


@pytest.mark.parametrize("check", CHECKS, ids=[f"{c.claim}-{c.evidence}" for c in CHECKS])
def test_the_claim_holds(check: Check) -> None:
    """The check passes."""
    assert check.run
    assert check.run(Trial(), {}) is None


def test_every_check_has_a_broken_variant() -> None:
    """A check must be shown able to fail."""
    assert not [check.claim for check in CHECKS if not check.broken]


@pytest.mark.parametrize(
    ("check", "mistake"), MISTAKES, ids=[f"{c.claim}: {m}" for c, m in MISTAKES]
)
def test_the_broken_variant_is_rejected(check: Check, mistake: str) -> None:
    """The check can fail: a mistake in the code that it is about trips an assertion."""
    assert unless_rejected(check, mistake) is None
