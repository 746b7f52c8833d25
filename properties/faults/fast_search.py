"""The search for a test set, against trying every set of inputs."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.faults.clauses import Structure
from exactcert.impl.faults.compaction import Compaction
from exactcert.impl.faults.exhaustion import set_of_size
from exactcert.impl.faults.graph import FaultGraph, fault_graph
from exactcert.impl.faults.independence import Independence
from exactcert.impl.faults.search import FaultCover, improving_covers
from exactcert.impl.faults.simulation import LANES, UNCAUGHT, Simulator, Vectors
from exactcert.impl.faults.solving import Solver
from exactcert.impl.runtime.arrays import Indices, indices
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline
from exactcert.properties.declaration import sampled
from exactcert.properties.faults.fast_faults import Case, as_bits
from exactcert.properties.faults.netlists import NETLISTS_WITH_FAULTS, RANDOM, random_netlist
from exactcert.properties.runtime.countdown import after_looks
from exactcert.spec.certificates import error_sets as spec
from exactcert.spec.faults import models
from exactcert.spec.faults.semantics import error_sets
from exactcert.spec.types.functions import Bits

Search = Callable[[FaultGraph, Vectors, Deadline], Iterable[FaultCover]]


def _fewest(tests: list[frozenset[Bits]]) -> int:
    hardest = [some for some in set(tests) if not any(other < some for other in tests if other)]
    return next(k for k in range(len(tests) + 1) if spec.has_certificate_within(k, hardest, 0))


def _assert_true(cover: FaultCover, given: Vectors, tests: list[frozenset[Bits]]) -> int:
    """Returns the fewest vectors that could follow the given ones."""
    vectors = as_bits(cover.vectors)
    assert vectors[: len(given)] == as_bits(given)
    for fault, first in enumerate(cover.first_tests.tolist()):
        if first != UNCAUGHT:
            assert vectors[first] in tests[fault]
        else:
            assert fault in cover.undecided or not tests[fault]
    missed = [some for some in tests if some.isdisjoint(as_bits(given))]
    if cover.witness is not None:
        family = [tests[fault] for fault in cover.witness]
        assert len(family) == cover.lower_bound and set(family) <= set(missed)
        assert spec.are_disjoint_deceivers(family, 0)
    fewest = _fewest(missed)
    assert cover.lower_bound <= fewest
    return fewest


def _with_a_spare_vector(graph: FaultGraph, given: Vectors, _: Deadline) -> Iterator[FaultCover]:
    for cover in improving_covers(graph, given):
        yield replace(cover, vectors=np.vstack((cover.vectors, cover.vectors[:1])))


@sampled(
    "fast-test-sets",
    "Fault models",
    st.tuples(NETLISTS_WITH_FAULTS, st.sampled_from([0, 0, 1])),
    broken={"a spare vector is left in": {"search": _with_a_spare_vector}},
    effort=0.15,
)
def the_search_ends_with_a_minimum(
    case: tuple[Case, int], search: Search = improving_covers
) -> None:
    """The last test set catches every fault that has a test, with the fewest vectors beyond those that
    were given, and its lower bound says so."""
    (netlist, faults), kept = case
    given = np.ones((kept, len(netlist.input_names)), dtype=bool)
    *_, cover = search(fault_graph(netlist, faults), given, NO_LIMIT)
    fewest = _assert_true(cover, given, error_sets(netlist, faults))
    assert not len(cover.undecided)
    assert len(cover.vectors) - kept == cover.lower_bound == fewest


def _calling_the_rest_redundant(
    graph: FaultGraph, given: Vectors, deadline: Deadline
) -> Iterator[FaultCover]:
    for cover in improving_covers(graph, given, deadline):
        yield replace(cover, undecided=cover.undecided[:0])


@sampled(
    "fast-test-sets",
    None,
    st.tuples(NETLISTS_WITH_FAULTS, st.integers(0, 30)),
    broken={"an undecided fault is called redundant": {"search": _calling_the_rest_redundant}},
    effort=0.1,
)
def a_stopped_search_says_only_what_is_so(
    case: tuple[Case, int], search: Search = improving_covers
) -> None:
    """Wherever the search is stopped, each fault that has a test is caught or is called undecided, and
    the lower bound holds."""
    (netlist, faults), looks = case
    given = np.ones((0, len(netlist.input_names)), dtype=bool)
    for cover in search(fault_graph(netlist, faults), given, after_looks(looks)):
        _assert_true(cover, given, error_sets(netlist, faults))


class _Incurious(Simulator):
    """It tries no other vectors, so the solver has to find each test that two faults share."""

    def variations(self, vector: Vectors) -> Vectors:
        return np.broadcast_to(vector, (LANES, self.graph.inputs)).copy()


class _Denying(Solver):
    def tests_for(self, faults: Sequence[int], conflicts: int) -> None:
        return None


@sampled(
    "fast-test-sets",
    None,
    NETLISTS_WITH_FAULTS,
    broken={"faults that simulation has not seen together are called apart": {"solver": _Denying}},
    effort=0.06,
)
def a_witness_is_proved_pair_by_pair(case: Case, solver: type[Solver] = Solver) -> None:
    """However little has been simulated, no two faults of a witness share a test."""
    tests, simulator = error_sets(*case), _Incurious(fault_graph(*case))
    catchable = indices(fault for fault, some in enumerate(tests) if some)
    search = Independence(simulator, solver(simulator))
    one_vector = np.zeros((1, simulator.graph.inputs), dtype=bool)
    for _ in islice(search.steps(one_vector, catchable), 100):
        assert spec.are_disjoint_deceivers([tests[fault] for fault in search.best], 0)


def _on_half_the_faults(
    simulator: Simulator, solver: Solver, vectors: Vectors, faults: Indices
) -> Compaction:
    return Compaction(simulator, solver, vectors, faults[: len(faults) // 2])


@sampled(
    "fast-test-sets",
    None,
    RANDOM,
    broken={"half of the faults are forgotten": {"compaction_of": _on_half_the_faults}},
    effort=0.04,
)
def compaction_loses_no_fault(
    random: Random, compaction_of: Callable[..., Compaction] = Compaction
) -> None:
    """From more vectors than a word holds, compaction keeps fewer that catch the same faults."""
    netlist = random_netlist(random, inputs=4, cells=6)
    faults = models.hypotheses(netlist, "stuck-at")
    tests = error_sets(netlist, faults)
    useful = sorted(frozenset().union(*tests)) or [(0, 0, 0, 0)]
    vectors = np.array((useful * LANES * 2)[: LANES + 2], dtype=bool)
    catchable = indices(fault for fault, some in enumerate(tests) if some)
    simulator = Simulator(fault_graph(netlist, faults))
    compaction = compaction_of(simulator, Solver(simulator), vectors, catchable)
    for _ in islice(compaction.steps(), LANES + 30):
        assert spec.certifies(frozenset(as_bits(compaction.best)), tests, 0)
    assert len(compaction.best) < len(vectors)


@sampled(
    "fast-test-sets",
    None,
    NETLISTS_WITH_FAULTS,
    broken={
        "a vector is lost": {"attempt": lambda size, *rest: set_of_size(max(size - 1, 1), *rest)}
    },
    effort=0.1,
)
def a_size_is_refuted_only_if_it_is_too_small(
    case: Case, attempt: Callable[..., Generator[None, None, Vectors | None]] = set_of_size
) -> None:
    """The solver finds a whole test set of the minimum size, and none of one vector fewer."""
    tests, graph = error_sets(*case), fault_graph(*case)
    catchable, fewest = indices(f for f, some in enumerate(tests) if some), _fewest(tests)
    for size in range(max(fewest - 1, 1), fewest + 1):
        hardness, first = np.ones(len(catchable)), catchable[:1].tolist()
        steps = attempt(size, Simulator(graph), Structure(graph), catchable, hardness, first)
        vectors = _returned_by(steps)
        assert (vectors is None) == (size < fewest)
        assert vectors is None or spec.certifies(frozenset(as_bits(vectors)), tests, 0)


def _returned_by(steps: Generator[None, None, Vectors | None]) -> Vectors | None:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        vectors: Vectors | None = end.value
        return vectors
