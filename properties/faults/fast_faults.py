"""Fault simulation, the counts and the solver, against the spec."""

from collections.abc import Callable
from itertools import combinations, compress

import numpy as np

from exactcert.impl.faults import counting
from exactcert.impl.faults.graph import FaultGraph, fault_graph
from exactcert.impl.faults.simulation import UNCAUGHT, Simulator, Vectors
from exactcert.impl.faults.solving import Solver
from exactcert.impl.runtime.arrays import Indices, unpack
from exactcert.impl.runtime.deadline import NO_LIMIT
from exactcert.properties.declaration import sampled
from exactcert.properties.faults.netlists import NETLISTS_WITH_FAULTS
from exactcert.spec.certificates.blocks import block, cube
from exactcert.spec.circuits.semantics import read
from exactcert.spec.faults.semantics import error_sets, signals
from exactcert.spec.types.faults import Fault
from exactcert.spec.types.functions import Bits
from exactcert.spec.types.netlists import Netlist

Case = tuple[Netlist, list[Fault]]
Lowering = Callable[[Netlist, list[Fault]], FaultGraph]


def as_bits(vectors: Vectors) -> list[Bits]:
    """The rows, in the spec's form."""
    return list(map(tuple, vectors.astype(int).tolist()))


def _with_every_node_an_output(netlist: Netlist, faults: list[Fault]) -> FaultGraph:
    graph = fault_graph(netlist, faults)
    return graph._replace(is_output=np.ones_like(graph.is_output))


@sampled(
    "fast-fault-simulation",
    "Fault models",
    NETLISTS_WITH_FAULTS,
    broken={"a flip is seen at its stem": {"lowered": _with_every_node_an_output}},
    effort=0.3,
)
def fast_simulation_equals_the_spec(case: Case, lowered: Lowering = fault_graph) -> None:
    """Simulation in words gives the spec's outputs, and for each fault the spec's tests."""
    netlist, faults = case
    inputs, tests = cube(len(netlist.input_names)), error_sets(netlist, faults)
    simulator, vectors = Simulator(lowered(netlist, faults)), np.array(inputs, dtype=bool)
    found = unpack(simulator.errors(vectors, np.arange(len(faults))), len(inputs))
    assert [frozenset(compress(inputs, row)) for row in found] == tests
    first_tests = [inputs.index(min(some)) if some else UNCAUGHT for some in tests]
    assert simulator.first_tests(vectors, np.arange(len(faults))).tolist() == first_tests
    outputs = [read(signals(netlist, x), netlist.outputs) for x in inputs]
    assert as_bits(simulator.outputs(vectors)) == outputs


@sampled(
    "fast-fault-simulation",
    None,
    NETLISTS_WITH_FAULTS,
    broken={
        "a needed input is freed": {"needed": lambda *case: Simulator.needed_inputs(*case)[1:]}
    },
    effort=0.1,
)
def a_test_needs_only_the_inputs_that_are_marked(
    case: Case, needed: Callable[..., Indices] = Simulator.needed_inputs
) -> None:
    """Whatever agrees with a test on the inputs that it is said to need is a test too."""
    netlist, faults = case
    simulator = Simulator(fault_graph(netlist, faults))
    for fault, tests in enumerate(error_sets(netlist, faults)):
        for test in sorted(tests)[:2]:
            fixed = needed(simulator, np.array(test, dtype=bool), fault)
            pattern = tuple(bit if place in fixed else None for place, bit in enumerate(test))
            assert tests.issuperset(block(pattern)), faults[fault]


@sampled(
    "fast-fault-counts",
    "Fault models",
    NETLISTS_WITH_FAULTS,
    broken={"a flip is seen at its stem": {"lowered": _with_every_node_an_output}},
    effort=0.1,
)
def the_tests_are_counted(case: Case, lowered: Lowering = fault_graph) -> None:
    """Simulation and decision diagrams each give the number of tests for every fault."""
    graph, counts = lowered(*case), list(map(len, error_sets(*case)))
    assert counting.counts_by_simulation(graph) == counts
    assert counting.counts_by_diagrams(graph, NO_LIMIT) == counts


def _blind_to_some_readers(simulator: Simulator, windows: tuple[int, ...]) -> Solver:
    solver = Solver(simulator, windows)
    solver.structure.readers = [readers[:1] for readers in solver.structure.readers]
    return solver


@sampled(
    "fast-fault-solver",
    "Fault models",
    NETLISTS_WITH_FAULTS,
    broken={"a flip follows only one branch": {"solver_for": _blind_to_some_readers}},
    effort=0.15,
)
def the_solver_finds_a_test_if_there_is_one(
    case: Case, solver_for: Callable[..., Solver] = Solver
) -> None:
    """The solver denies a test to a fault, or to two at once, exactly when the spec has none. What it
    calls redundant from a few nodes nearby is so."""
    tests = error_sets(*case)
    solver = solver_for(Simulator(fault_graph(*case)), (1, 3))
    for fault, its_tests in enumerate(tests):
        assert not its_tests or not solver.is_redundant_nearby(fault, size=2 + fault % 16), fault
        found = solver.test_for_any([fault])
        assert (found is None) == (not its_tests), fault
        assert found is None or as_bits(found[None])[0] in its_tests
    for one, other in combinations(range(0, len(tests), 4), 2):
        found = solver.test_for_any_two([one, other])
        assert (found is None) == tests[one].isdisjoint(tests[other]), (one, other)
