"""The claims as mutmut runs them (`make mutants`): no shrinking, and nothing remembered."""

import pytest

from exactcert.properties.classes.members import enumerated
from exactcert.properties.test_claims import CHECKS
from exactcert.spec.types.claims import Trial


@pytest.mark.parametrize("check", CHECKS, ids=[f"{c.claim}-{c.evidence}" for c in CHECKS])
def test_the_claim_holds(check):
    enumerated.cache_clear()
    assert check.run(Trial(shrink=False), {}) is None
