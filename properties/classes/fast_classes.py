"""Classes held by symmetry or searched by a solver, against plain enumeration."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from hypothesis import strategies as st

from exactcert.impl.classes import halving
from exactcert.impl.classes.enlarged import ListedOrbits, listed_class
from exactcert.impl.classes.orbits import Orbits, ThresholdOrbits
from exactcert.impl.classes.synthesis import Synthesis
from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.properties.circuits.evaluators import table_of
from exactcert.properties.classes.members import NAMED, columns, enumerated
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.runtime.countdown import after_looks
from exactcert.properties.runtime.fast_stopping import outcome_of
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.certificates.error_sets import slips_past
from exactcert.spec.circuits.semantics import fits
from exactcert.spec.classes import halving as spec
from exactcert.spec.classes.enumeration import as_table
from exactcert.spec.types.circuits import Budget, Circuit, Family
from exactcert.spec.types.functions import Bits

Halve = Callable[[Orbits, Deadline], tuple[list[int], list[int]]]


def _small_classes() -> list[tuple[str, int]]:
    larger = [("ltf", 4), ("monomials", 4), ("monotone-monomials", 5), ("singletons", 7)]
    return [(name, n) for n in (1, 2, 3) for name in NAMED] + larger


@exhaustive(
    "fast-classes",
    "Table 1",
    _small_classes,
    broken={"an orbit is one function": {"sizes": lambda orbits: [1] * len(orbits.thresholds)}},
)
def symmetry_gives_the_enumerated_class(
    case: tuple[str, int], sizes: Callable[[ThresholdOrbits], list[int]] = ThresholdOrbits.sizes
) -> None:
    """Counting and listing a class by symmetry agree with enumerating it (every class for n ≤ 3,
    and four of them for some n from 4 to 7)."""
    name, n = case
    slow, fast = NAMED[name].slow(n), NAMED[name].fast(n)
    assert sorted(columns(fast.members(), n)) == sorted(slow)
    assert sum(sizes(fast)) == len(slow)


def _assert_halves_as_the_spec(orbits: Orbits, members: frozenset[Bits], halve: Halve) -> None:
    domain = cube(orbits.inputs)
    target, sample = spec.halve(list(map(as_table, members)), domain, (0, 1))
    labels, asked = halve(orbits, Deadline())
    assert labels == list(target.values())
    assert [domain[x] for x in asked] == sample


def _asks_everything(orbits: Orbits, deadline: Deadline) -> tuple[list[int], list[int]]:
    labels, _ = halving.halve(orbits, deadline)
    return labels, list(range(len(labels)))


@exhaustive(
    "fast-halving",
    "Appendix D.3",
    lambda: [(name, n) for name, n in _small_classes() if n <= 5],
    broken={"it asks where the survivors agree": {"halve": _asks_everything}},
)
def halving_on_orbits_is_halving(case: tuple[str, int], halve: Halve = halving.halve) -> None:
    """Halving without listing makes the spec's choices. In both base classes it ends at OR for
    n ≥ 2, and at the constant 0 for n = 1 (every class for n ≤ 3, and three for n = 4 or 5)."""
    name, n = case
    orbits = NAMED[name].fast(n)
    _assert_halves_as_the_spec(orbits, NAMED[name].slow(n), halve)
    if name in ("tc0", "ac0"):
        labels, _ = halve(orbits, Deadline())
        assert labels == [any(x) and n > 1 for x in cube(n)]


_BUDGETS = [
    Budget("tc0", 1, gates=1),
    Budget("tc0", 2, gates=3, depth=1),
    Budget("tc0", 2, max_weight=2),
    Budget("tc0", 3, gates=1),
    Budget("tc0", 3, gates=1, max_weight=2),
    Budget("ac0", 2, gates=3),
    Budget("ac0", 2, gates=3, depth=1),
    Budget("ac0", 3, gates=1),
    Budget("ac0", 3),
]


@exhaustive(
    "fast-synthesis",
    "Appendix D.3",
    lambda: _BUDGETS,
    broken={
        "the depth is ignored": {
            "listed": lambda budget, deadline: listed_class(replace(budget, depth=9), deadline)
        }
    },
)
def the_solver_knows_the_enumerated_class(
    budget: Budget, listed: Callable[[Budget, Deadline], ListedOrbits] = listed_class
) -> None:
    """The solver finds a circuit within a budget for exactly the functions that enumeration finds,
    and halving on its list makes the spec's choices (nine small budgets)."""
    members, orbits = enumerated(budget), listed(budget, Deadline())
    assert sorted(columns(orbits.members(), budget.inputs)) == sorted(members)
    assert sum(orbits.sizes()) == len(members)
    _assert_halves_as_the_spec(orbits, members, halving.halve)
    solver = Synthesis(budget)
    for column in orbits.representatives().astype(int).tolist():
        circuit = solver.member(column, Deadline())
        assert circuit is not None
        assert fits(circuit, budget)
        assert list(table_of(circuit).values()) == column


class _Hunt(NamedTuple):
    budget: Budget
    target: Bits
    passes: frozenset[int]
    mistakes: int


@st.composite
def _hunts(draw: st.DrawFn) -> _Hunt:
    budget = draw(st.sampled_from(_BUDGETS))
    size = 2**budget.inputs
    target = draw(st.tuples(*[st.integers(0, 1)] * size))
    passes = draw(st.frozensets(st.integers(0, size - 1), max_size=size - 1))
    return _Hunt(budget, target, passes, mistakes=draw(st.sampled_from([0, 1, 2, 3])))


def _ignores_the_sample(
    solver: Synthesis, target: Bits, _: object, mistakes: int, deadline: Deadline
) -> Circuit | None:
    return solver.deceiver(target, [], mistakes, deadline)


@sampled(
    "fast-deceiver-search",
    "Appendix D.3",
    _hunts(),
    broken={
        "none is ever found": {"deceiver": lambda *_: None},
        "the sample is ignored": {"deceiver": _ignores_the_sample},
    },
    effort=0.5,
)
def the_solver_finds_whatever_slips_past(
    hunt: _Hunt, deceiver: Callable[..., Circuit | None] = Synthesis.deceiver
) -> None:
    """The solver finds a member that passes a sample and errs more than R times exactly when there
    is one, and no such member errs on only a part of that one's errors."""

    def errors_of(column: Bits) -> frozenset[int]:
        return frozenset(x for x, label in enumerate(column) if label != hunt.target[x])

    error_sets = map(errors_of, enumerated(hunt.budget))
    slipping = [errors for errors in error_sets if slips_past(errors, hunt.passes, hunt.mistakes)]
    circuit = deceiver(Synthesis(hunt.budget), hunt.target, hunt.passes, hunt.mistakes, Deadline())
    if circuit is None:
        assert not slipping
        return
    found = errors_of(tuple(table_of(circuit).values()))
    assert fits(circuit, hunt.budget)
    assert found in slipping
    assert not any(errors < found for errors in slipping)


@exhaustive(
    "fast-synthesis-depth",
    "Appendix D.3",
    lambda: [Budget("ac0", 6, gates, depth) for gates, depth in [(3, 2), (3, 3), (4, 2), (4, 3)]],
    broken={"the depth is ignored": {"synthesis": lambda b: Synthesis(replace(b, depth=9))}},
)
def the_solver_keeps_to_the_depth(
    budget: Budget, synthesis: Callable[[Budget], Synthesis] = Synthesis
) -> None:
    """The solver finds x₁ ∨ x₂x₃(x₄ ∨ x₅ ∨ x₆) with three AND/OR gates in three levels, or with
    four in two, and not with three in two: it has three prime implicants of several literals, and
    three such prime implicates (four budgets)."""
    column = [int(x[0] or (all(x[1:3]) and any(x[3:]))) for x in cube(6)]
    circuit = synthesis(budget).member(column, Deadline())
    assert (circuit is None) == ((budget.gates, budget.depth) == (3, 2))
    if circuit is not None:
        assert fits(circuit, budget)
        assert list(table_of(circuit).values()) == column


def _none_when_stopped(solver: Synthesis, table: Bits, deadline: Deadline) -> Circuit | None:
    return None if deadline.expired else solver.member(table, deadline)


@exhaustive(
    "fast-stopped-classes",
    "Appendix D.3",
    lambda: [(family, looks) for family in ("tc0", "ac0") for looks in range(0, 24, 3)],
    broken={"a stopped search has found nothing": {"member": _none_when_stopped}},
)
def a_stopped_search_claims_nothing(
    case: tuple[Family, int], member: Callable[..., Circuit | None] = Synthesis.member
) -> None:
    """A search that is stopped never says that there is no circuit, and can be asked again. With no
    time, listing gives no part of a class (two families, stopped at eight steps)."""
    family, looks = case
    solver, column = Synthesis(Budget(family, 2)), (0, 1, 1, 1)
    stopped = outcome_of(lambda: member(solver, column, after_looks(looks)))
    assert stopped is OutOfTime or isinstance(stopped, Circuit)
    circuit = member(solver, column, Deadline())
    assert circuit is not None
    assert tuple(table_of(circuit).values()) == column
    assert outcome_of(lambda: listed_class(solver.budget, Deadline(end=0))) is OutOfTime
