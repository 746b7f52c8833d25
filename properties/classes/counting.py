"""How many functions a budget allows (appendix B.1).

On few inputs each bound exceeds the number of all functions, and so cannot fail. The budgets here
are ones where it does not.
"""

from collections.abc import Callable

from exactcert.impl.classes import halving
from exactcert.impl.classes.orbits import base_ac0_class, base_threshold_class
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.classes.members import enumerated
from exactcert.properties.declaration import exhaustive
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.classes import enumeration as spec
from exactcert.spec.classes.halving import halve, halving_bound
from exactcert.spec.types.circuits import Budget

Bound = Callable[[Budget], int]

_UNDERCOUNT = {"a gate is one signal": {"bound": lambda b: (b.inputs + b.gates) ** b.gates}}


def _assert_few(members: int, budget: Budget, bound: Bound) -> None:
    all_functions = 2**2**budget.inputs
    assert members <= bound(budget) < all_functions


@exhaustive(
    "threshold-count",
    "Proposition B.1",
    lambda: [Budget("tc0", n, gates=2) for n in (8, 9, 10)],
    _UNDERCOUNT,
    trusts=("Lemma A.1, for the step from the count to a short certificate",),
)
def threshold_circuits_are_few(budget: Budget, bound: Bound = spec.class_size_bound) -> None:
    """s threshold gates compute at most 2^(s((n+s)²+1)) functions, so halving certifies one with the
    logarithm of that (two gates of unit weights, n from 8 to 10)."""
    _assert_few(sum(base_threshold_class(budget.inputs).sizes()), budget, bound)


@exhaustive(
    "unbounded-count",
    "Proposition B.2",
    lambda: [Budget("ac0", n, gates=2) for n in (5, 6, 7)],
    _UNDERCOUNT,
)
def and_or_circuits_are_few(budget: Budget, bound: Bound = spec.class_size_bound) -> None:
    """s AND/OR gates compute at most (2·2^(2n+s))^s functions, so halving certifies one with the
    logarithm of that (s = 2, n from 5 to 7)."""
    orbits = base_ac0_class(budget.inputs)
    _assert_few(sum(orbits.sizes()), budget, bound)
    _, asked = halving.halve(orbits, Deadline())
    assert len(asked) <= halving_bound(bound(budget))


@exhaustive(
    "fan-in-two-count",
    "Proposition B.3",
    lambda: [Budget("fan-in-2", n, gates) for n, gates in [(3, 1), (4, 1), (4, 2)]],
    _UNDERCOUNT,
)
def fan_in_two_circuits_are_few(budget: Budget, bound: Bound = spec.class_size_bound) -> None:
    """s fan-in-2 gates compute at most (3(n+s)²)^s functions, so halving certifies one with the
    logarithm of that (s = 1 for n = 3, 4, and s = 2 for n = 4)."""
    members = list(map(spec.as_table, enumerated(budget)))
    _assert_few(len(members), budget, bound)
    _, sample = halve(members, cube(budget.inputs), (0, 1))
    assert len(sample) <= halving_bound(bound(budget))
