"""Simulation, lowering, diagrams and SAT, each against the spec's gate-by-gate evaluator."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.audit.loop import MOST_EXAMPLES
from exactcert.impl.circuits import counting
from exactcert.impl.circuits.diagrams import two_level_covers
from exactcert.impl.circuits.graph import XorAndGraph, lowered
from exactcert.impl.circuits.sat import Search
from exactcert.impl.circuits.simulation import Program, compiled, truth_tables
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import circuits
from exactcert.spec.certificates.blocks import cube, in_block
from exactcert.spec.circuits import semantics as spec
from exactcert.spec.types.circuits import Circuit


def _in_64_bits(circuit: Circuit) -> Circuit:
    def wrapped(weight: int) -> int:
        return (weight + 2**63) % 2**64 - 2**63

    gates = [replace(g, weights=tuple(map(wrapped, g.weights))) for g in circuit.gates]
    return replace(circuit, gates=tuple(gates))


def _simulate(circuit: Circuit, rows: NDArray[np.int64]) -> NDArray[np.bool_]:
    return compiled(circuit).evaluate(rows)


@sampled(
    "fast-circuits",
    "Section 3",
    circuits(max_inputs=7, max_gates=8),
    broken={"weights overflow": {"simulate": lambda c, rows: _simulate(_in_64_bits(c), rows)}},
)
def words_of_inputs_give_the_same_outputs(
    circuit: Circuit, simulate: Callable[..., NDArray[np.bool_]] = _simulate
) -> None:
    """Bit-parallel simulation gives the spec's outputs, with weights of any size."""
    expected = [spec.evaluate(circuit, x) for x in cube(circuit.inputs)]
    assert np.array_equal(simulate(circuit, np.array(cube(circuit.inputs))), expected)
    assert np.array_equal(truth_tables(circuit).T, expected)


@sampled(
    "lowering",
    "Section 3",
    circuits(),
    broken={"weights overflow": {"lower": lambda c, with_xor: lowered(_in_64_bits(c), with_xor)}},
)
def lowered_circuits_compute_the_same(
    circuit: Circuit, lower: Callable[..., Circuit] = lowered
) -> None:
    """Any circuit, lowered to two-input ANDs and counted NOTs or to two levels, is unchanged."""
    plain = spec.with_not_gates(lower(circuit, with_xor=False))
    graph = XorAndGraph(circuit.inputs)
    covers = two_level_covers(graph, graph.add(circuit))
    assert spec.is_in_family(plain, "fan-in-2")
    for x in cube(circuit.inputs):
        assert spec.evaluate(plain, x) == spec.evaluate(circuit, x)
        assert spec.evaluate(circuit, x) == tuple(any(in_block(x, b) for b in c) for c in covers)


@sampled(
    "fast-counting",
    "Section 6",
    circuits(max_inputs=7),
    broken={
        "the count is always 1": {"by_diagrams": lambda *_: counting.ModelCount("bdd", [1], [])}
    },
)
def every_method_finds_the_same_inputs(
    circuit: Circuit, by_diagrams: Callable[..., counting.ModelCount | None] = counting.by_diagrams
) -> None:
    """Simulation and decision diagrams count the inputs that a circuit accepts, and SAT finds one
    exactly when there is one."""
    accepted = [x for x, y in spec.truth_table(circuit).items() if y]
    graph = XorAndGraph(circuit.inputs)
    roots = graph.add(circuit)[:1]
    simulated = counting.by_simulation(Program(graph, roots), Deadline(), lambda *_: None)
    drawn = by_diagrams(graph, roots, 1 << 10, Deadline())
    assert drawn is not None
    assert simulated.counts == drawn.counts == [len(accepted)]
    assert simulated.examples == accepted[:MOST_EXAMPLES]
    for found in (drawn, counting.by_sat(Search(graph, roots[0]), 1, Deadline())):
        assert set(found.examples) <= set(accepted)
        assert bool(found.examples) == bool(accepted)
