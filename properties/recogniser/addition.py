"""The addition circuit and its deceivers (appendix D.1)."""

from collections.abc import Callable

from exactcert.properties.declaration import exhaustive
from exactcert.spec.certificates import blocks
from exactcert.spec.certificates.definitions import errors
from exactcert.spec.certificates.error_sets import are_disjoint_deceivers
from exactcert.spec.circuits import overrides as spec
from exactcert.spec.circuits.semantics import depth, size, truth_table
from exactcert.spec.recogniser import addition


@exhaustive(
    "addition-deceivers",
    "Appendix D.1",
    lambda: (1, 2),
    broken={"the true sums count as errors": {"deceiver_errors": lambda values: 2 * values**2}},
)
def each_addition_deceiver_has_its_own_false_accepts(
    n: int, deceiver_errors: Callable[[int], int] = addition.deceiver_errors
) -> None:
    """Three gates in two levels recognise z = a + b. Accepting all of a = π adds 2^n (2^(n+1) − 1)
    errors, disjoint for different π (n ≤ 2)."""
    recogniser = addition.recogniser(n)
    target = truth_table(recogniser)
    assert (size(recogniser), depth(recogniser)) == (3, 2)
    assert target == {x: addition.is_sum(x) for x in blocks.cube(3 * n + 1)}
    family = [
        spec.threshold_override(recogniser, t, 1) for t in blocks.triggers(3 * n + 1, range(n))
    ]
    sets = [errors(target, truth_table(member)) for member in family]
    assert list(map(len, sets)) == [deceiver_errors(2**n)] * 2**n
    assert are_disjoint_deceivers(sets, 0)
