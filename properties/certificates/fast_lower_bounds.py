"""The checker of lower bounds is sound, and the fast search finds proofs that it accepts."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, product

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.certificates.costs import Costs
from exactcert.impl.certificates.error_sets import from_lists
from exactcert.impl.certificates.lower_bounds import prove_lower_bound
from exactcert.impl.certificates.multicovers import multicover
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.spec.certificates import two_gates
from exactcert.spec.certificates.definitions import fewest
from exactcert.spec.certificates.error_sets import certifies
from exactcert.spec.certificates.lower_bounds import Cost, proves
from exactcert.spec.classes.enumeration import circuit_class
from exactcert.spec.types.certificates import Branch, Name, Need, Packing, Proof, Subject
from exactcert.spec.types.circuits import Budget

Deceivers = Mapping[Name, frozenset[Name]]
WIDTH = 7


def minimum(deceivers: Deceivers) -> int:
    """The size of a smallest certificate, by trying every sample."""
    points = frozenset().union(*deceivers.values())
    return fewest(points, lambda sample: certifies(frozenset(sample), deceivers.values(), 0))


@dataclass(frozen=True)
class Claimed:
    """Two needs on two points, and something that is offered as a proof about them."""

    needs: dict[Subject, Need]
    costs: dict[Name, int]
    proof: Proof

    def least_cost(self) -> int:
        """By trying every sample."""
        samples: list[set[Name]] = [{0}, {1}, {0, 1}]
        return min(
            sum(self.costs[point] for point in sample)
            for sample in samples
            if all(len(need.examples & sample) >= need.times for need in self.needs.values())
        )


def small_proofs() -> Iterator[Claimed]:
    """Each packing of small weights and scales, and each branch over two of a few packings."""
    subsets: list[tuple[Name, ...]] = [(0,), (1,), (0, 1)]
    needs = [*(Need(frozenset(subset)) for subset in subsets), Need(frozenset([0, 1]), times=2)]
    packings = [
        Packing((("a", a), ("b", b)), scale)
        for a, b, scale in product((-1, 0, 1, 2), (-1, 0, 1), (None, -1, 0, 1))
    ]
    few = [Packing((("a", a), ("b", b)), 1) for a, b in product((0, 2), (0, 1))]
    proofs: list[Proof] = [*packings, *(Branch(*parts) for parts in product(subsets, few, few))]
    for (a, b), cost, proof in product(combinations_with_replacement(needs, 2), (1, 2), proofs):
        yield Claimed({"a": a, "b": b}, {0: 1, 1: cost}, proof)


def _on_one_side_only(proof: Proof, bound: int, needs: Mapping[Subject, Need], cost: Cost) -> bool:
    if isinstance(proof, Packing):
        return proves(proof, bound, needs, cost)
    return proves(proof.none, bound, needs, cost, ruled_out=frozenset(proof.examples))


@exhaustive(
    "lower-bound-checker",
    "Proposition 4.1",
    small_proofs,
    broken={"a branch is checked on one side only": {"check": _on_one_side_only}},
)
def no_proof_passes_for_a_false_bound(case: Claimed, check: Callable[..., bool] = proves) -> None:
    """On two needs and two points of cost 1 or 2, no small proof shows more than the least cost."""
    assert not check(case.proof, case.least_cost() + 1, case.needs, case.costs.__getitem__)


@dataclass(frozen=True)
class Problem:
    """Sets that mostly need branching, where some points have twins and some sets a single point."""

    sets: list[frozenset[int]]

    @property
    def deceivers(self) -> Deceivers:
        """The sets under their positions."""
        return dict(enumerate(self.sets))


@st.composite
def problems(draw: st.DrawFn) -> Problem:
    """Most pairs or triples of a few points: the relaxation falls far short on those."""
    size = draw(st.integers(2, 3))
    every = list(map(frozenset, combinations(range(draw(st.integers(size, WIDTH))), size)))
    left_out = draw(st.sets(st.sampled_from(every), max_size=len(every) // 3))
    twinned = draw(st.sets(st.integers(0, WIDTH - 1), max_size=2))
    sets = [e | {WIDTH + x for x in e & twinned} for e in every if e not in left_out]
    forced = draw(st.sets(st.integers(0, WIDTH), max_size=1))
    return Problem([*sets, *(frozenset([x]) for x in forced)])


@sampled(
    "lower-bound-proofs",
    "Proposition 4.1",
    problems(),
    broken={
        "a proof is sought for one example less": {
            "prove": lambda problem, bound, *rest: prove_lower_bound(problem, bound - 1, *rest)
        }
    },
    effort=0.3,
)
def the_minimum_has_a_proof_and_no_more_has(
    case: Problem, prove: Callable[..., Proof | None] = prove_lower_bound
) -> None:
    """The search proves the true minimum to the checker's satisfaction, and never one more."""
    errors, size = from_lists(case.sets, 2 * WIDTH), minimum(case.deceivers)
    names = range(len(errors)), range(errors.width)
    problem = multicover(errors, np.ones(len(errors), dtype=np.int64), Costs(None), keep=())
    needs: dict[Subject, Need] = {name: Need(points) for name, points in case.deceivers.items()}
    proof = prove(problem, size, *names, Deadline())
    assert proof is not None
    assert proves(proof, size, needs)
    assert not proves(proof, size + 1, needs)
    assert prove(problem, size + 1, *names, Deadline()) is None


@exhaustive(
    "two-gate-classes",
    "Table 1",
    lambda: [1, 2, 3],
    broken={"AND and OR gates stand in for thresholds": {"thresholds": two_gates.and_or_class}},
)
def verify_enumerates_the_defined_classes(
    n: int, thresholds: Callable[[int], frozenset[int]] = two_gates.threshold_class
) -> None:
    """On up to three inputs, the base classes that `verify` lists are those of the definition."""
    for budget, members in (
        (Budget("tc0", n), thresholds),
        (Budget("ac0", n), two_gates.and_or_class),
    ):
        columns = {tuple((table >> x) & 1 for x in range(2**n)) for table in members(n)}
        assert columns == circuit_class(budget)
