"""The finite classes of appendices B.1, B.5 and D.3, and the fast code against enumeration."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import product
from operator import mul

import numpy as np

from exactcert.impl.certificates.error_sets import from_matrix
from exactcert.impl.certificates.search import minimum_cover
from exactcert.impl.classes import orbits as impl
from exactcert.impl.classes.enlarged import listed_class
from exactcert.impl.classes.halving import halve as fast_halve
from exactcert.impl.classes.synthesis import Synthesis
from exactcert.impl.runtime.arrays import unpack
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.declaration import exhaustive
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.certificates.definitions import is_certificate
from exactcert.spec.circuits.functions import any_of
from exactcert.spec.circuits.overrides import base_class_weight, threshold_override
from exactcert.spec.circuits.semantics import fits, truth_table
from exactcert.spec.classes import enumeration as spec
from exactcert.spec.classes.halving import halve, halving_bound
from exactcert.spec.types.circuits import Budget, Circuit, Family
from exactcert.spec.types.claims import Check
from exactcert.spec.types.functions import Bits

enumerated = cache(spec.circuit_class)

NAMED: dict[str, tuple[Callable[[int], frozenset[Bits]], Callable[[int], impl.Orbits]]] = {
    "tc0": (lambda n: enumerated(Budget("tc0", n)), impl.base_threshold_class),
    "ac0": (lambda n: enumerated(Budget("ac0", n)), impl.base_ac0_class),
    "ltf": (spec.threshold_functions, impl.threshold_functions),
    "monomials": (spec.monomials, impl.monomials),
    "monotone-monomials": (
        partial(spec.monomials, literals=(1,)),
        partial(impl.monomials, negations=False),
    ),
    "singletons": (spec.singletons, impl.singletons),
}


def small_classes() -> list[tuple[str, int]]:
    return [(name, n) for n in (1, 2, 3) for name in NAMED]


def columns(orbits: impl.Orbits) -> list[Bits]:
    return list(map(tuple, unpack(orbits.members(), 2**orbits.inputs).astype(int).tolist()))


@exhaustive(
    "fast-classes",
    "Table 1",
    small_classes,
    broken={"an orbit is one function": {"count": lambda orbits: len(orbits.sizes())}},
)
def symmetry_gives_the_enumerated_class(
    case: tuple[str, int], count: Callable[[impl.Orbits], int] = lambda orbits: sum(orbits.sizes())
) -> None:
    """Counting and listing a class by symmetry agree with enumerating its circuits (n ≤ 3)."""
    name, n = case
    slow, fast = NAMED[name][0](n), NAMED[name][1](n)
    assert sorted(columns(fast)) == sorted(slow)
    assert count(fast) == len(slow)


@exhaustive(
    "fast-halving",
    "Appendix D.3",
    small_classes,
    broken={"a tie keeps label 1": {"labels": (1, 0)}},
)
def halving_on_orbits_is_halving(case: tuple[str, int], labels: Bits = (0, 1)) -> None:
    """Halving without listing makes the spec's choices. In both base classes it ends at OR for
    n ≥ 2, and at the constant 0 for n = 1 (n ≤ 3)."""
    name, n = case
    slow, fast = NAMED[name]
    target, sample = halve(list(map(spec.as_table, slow(n))), cube(n), labels)
    assert fast_halve(fast(n), Deadline()) == (
        list(target.values()),
        list(map(cube(n).index, sample)),
    )
    if name in ("tc0", "ac0"):
        assert target == {x: int(any(x) and n > 1) for x in cube(n)}


@exhaustive(
    "fast-synthesis",
    "Appendix D.3",
    lambda: [
        Budget("tc0", 2, gates=3, depth=1),
        Budget("tc0", 2, max_weight=2),
        Budget("tc0", 3, gates=1, max_weight=2),
        Budget("ac0", 2, gates=3),
        Budget("ac0", 3, gates=1),
        Budget("ac0", 3),
    ],
    broken={"the depth is ignored": {"solver_budget": lambda budget: replace(budget, depth=9)}},
)
def the_solver_knows_the_enumerated_class(
    budget: Budget, solver_budget: Callable[[Budget], Budget] = lambda budget: budget
) -> None:
    """The solver finds a circuit within a budget for exactly the functions that enumeration finds
    (six small budgets)."""
    members = enumerated(budget)
    solver = Synthesis(solver_budget(budget))
    assert sorted(columns(listed_class(solver_budget(budget), Deadline()))) == sorted(members)
    for column in sorted(members)[:8]:
        circuit = solver.member(column, Deadline())
        assert circuit is not None and fits(circuit, budget)
        assert truth_table(circuit) == spec.as_table(column)


def _counting_bound(claim: str, source: str, family: Family, statement: str) -> Check:
    def check(budget: Budget, bound: Callable[[Budget], int] = spec.class_size_bound) -> None:
        members = list(map(spec.as_table, enumerated(budget)))
        assert len(members) <= bound(budget)
        assert len(halve(members, cube(budget.inputs), (0, 1))[1]) <= halving_bound(bound(budget))

    check.__doc__ = (
        f"{statement}, so halving certifies one with the logarithm of that (n ≤ 3, s ≤ 2)."
    )
    budgets = [Budget(family, n, gates) for n in (1, 2, 3) for gates in (1, 2)]
    broken = {"a gate is a pair of signals": {"bound": lambda b: (b.inputs + b.gates) ** b.gates}}
    return exhaustive(claim, source, lambda: budgets, broken)(check)


threshold_circuits_are_few = _counting_bound(
    "threshold-count",
    "Proposition B.1",
    "tc0",
    "s threshold gates compute at most 2^(s((n+s)²+1)) functions",
)
and_or_circuits_are_few = _counting_bound(
    "unbounded-count",
    "Proposition B.2",
    "ac0",
    "s AND/OR gates compute at most (2·2^(2n+s))^s functions",
)
fan_in_two_circuits_are_few = _counting_bound(
    "fan-in-two-count",
    "Proposition B.3",
    "fan-in-2",
    "s fan-in-2 gates compute at most (3(n+s)²)^s functions",
)


def _or_certificate(claim: str, source: str, name: str) -> Check:
    def check(n: int, sample: Callable[[int], list[Bits]] = spec.or_certificate) -> None:
        members = columns(NAMED[name][1](n))
        target = {x: int(any(x)) for x in cube(n)}
        assert is_certificate(target, map(spec.as_table, members), sample(n))
        assert certificate_size(members, tuple(target.values())) == len(sample(n)) == n + 1

    check.__doc__ = f"""In {name}:n, the zero input and the n one-hot inputs are a minimum
    certificate of OR (n from 2 to 4)."""
    broken = {"the zero input is left out": {"sample": lambda n: spec.or_certificate(n)[1:]}}
    return exhaustive(claim, source, lambda: (2, 3, 4), broken)(check)


def certificate_size(members: list[Bits], target: Bits) -> int:
    return len(minimum_cover(from_matrix(np.array(members) != np.array(target))).points)


or_is_easy_among_threshold_circuits = _or_certificate("or-in-tc0", "Lemma B.1", "tc0")
or_is_easy_among_and_or_circuits = _or_certificate("or-in-ac0", "Lemma B.2", "ac0")


@exhaustive(
    "easy-becomes-hard",
    "Theorem B.1",
    lambda: (3, 4),
    broken={"no gate is added": {"override": lambda circuit, x, label: circuit}},
)
def the_hardness_is_not_inherited(
    n: int, override: Callable[..., Circuit] = threshold_override
) -> None:
    """The target that halving finds needs at most ⌈log₂|H|⌉ examples in its class, and 2^n with one
    more gate (n = 3, 4)."""
    orbits, circuit = impl.base_threshold_class(n), any_of(n)
    members, target = columns(orbits), truth_table(circuit)
    column = tuple(target.values())
    assert tuple(fast_halve(orbits, Deadline())[0]) == column
    assert certificate_size(members, column) <= halving_bound(len(members))
    members += [tuple(truth_table(override(circuit, x, 1 - y)).values()) for x, y in target.items()]
    assert certificate_size(members, column) == 2**n


@exhaustive(
    "base-class-shape",
    "Appendix D.3",
    lambda: (2, 3),
    broken={
        "the top gate cannot read the inputs": {"direct": (0,)},
        "thresholds are positive": {"lowest": lambda m: 1},
    },
)
def the_papers_base_class_is_ours(
    n: int, direct: Bits = (-1, 0, 1), lowest: Callable[[int], int] = lambda m: -m
) -> None:
    """The form of Lemma B.1, with thresholds in [−m, m] and a top gate that reads the inputs, gives
    the class with any thresholds. All its members are threshold functions (n = 2, 3)."""

    def gates(rows: list[Bits], choices: list[Bits]) -> set[Bits]:
        sums = {tuple(sum(map(mul, w, row)) for row in rows) for w in product(*choices)}
        thresholds = range(lowest(len(choices)), len(choices) + 1)
        return {tuple(int(s >= t) for s in scores) for scores in sums for t in thresholds}

    unit, members = (-1, 0, 1), set[Bits]()
    for hidden in gates(cube(n), [unit] * n):
        members |= gates(
            [(*x, z) for x, z in zip(cube(n), hidden, strict=True)], [direct] * n + [unit]
        )
    assert members == enumerated(Budget("tc0", n)) == spec.threshold_functions(n)


@exhaustive(
    "enlargement-is-two-changes",
    "Appendix D.3",
    lambda: (2, 3, 4),
    broken={"unit weights": {"weight": lambda n: 1}},
)
def larger_weights_alone_give_every_singleton_deceiver(
    n: int, weight: Callable[[int], int] = base_class_weight
) -> None:
    """Two gates with weights to 2n + 3 already flip any one input of any base function, with no
    third gate (n from 2 to 4)."""
    solver = Synthesis(Budget("tc0", n, max_weight=weight(n)))
    for table, x in product(impl.base_threshold_class(n).representatives().tolist(), range(2**n)):
        assert solver.member([y ^ (at == x) for at, y in enumerate(table)], Deadline())
