"""Simulation and lowering, against the spec's gate-by-gate evaluator."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from exactcert.impl.circuits.covers import cubes_of
from exactcert.impl.circuits.graph import XorAndGraph, lowered
from exactcert.impl.circuits.simulation import compiled, truth_tables
from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import circuits, weights
from exactcert.spec.certificates.blocks import cube, in_block
from exactcert.spec.circuits import semantics as spec
from exactcert.spec.types.circuits import Circuit, Draft
from exactcert.spec.types.functions import Trigger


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


@st.composite
def _shaped_circuits(draw: st.DrawFn) -> Circuit:
    """A row of thresholds on one sum, or an OR of ANDs: the shapes that lowering treats apart."""
    draft = Draft(draw(st.integers(2, 5)))
    if draw(st.booleans()):
        drawn = draw(st.tuples(*[weights()] * draft.inputs))
        thresholds = draw(st.lists(st.integers(-4, 6), min_size=3, max_size=4))
        return draft.circuit(*(draft.threshold(range(draft.inputs), drawn, t) for t in thresholds))
    literals = st.lists(st.integers(-draft.inputs, draft.inputs - 1), max_size=3)
    terms = [draft.add("and", wires) for wires in draw(st.lists(literals, min_size=3, max_size=6))]
    return draft.circuit(draft.add("or", terms))


@sampled(
    "lowering",
    "Section 3",
    circuits() | _shaped_circuits(),
    broken={"weights overflow": {"lower": lambda c, with_xor: lowered(_in_64_bits(c), with_xor)}},
)
def lowered_circuits_compute_the_same(
    circuit: Circuit, lower: Callable[..., Circuit] = lowered
) -> None:
    """Any circuit, lowered to two-input ANDs and counted NOTs, to ANDs and XORs or to two levels,
    is unchanged."""
    plain = spec.with_not_gates(lower(circuit, with_xor=False))
    with_xors = lower(circuit, with_xor=True)
    graph = XorAndGraph(circuit.inputs)
    covers = [list(map(_as_trigger, cubes)) for cubes in cubes_of(graph, graph.add(circuit))]
    assert spec.is_in_family(plain, "fan-in-2")
    for x in cube(circuit.inputs):
        expected = spec.evaluate(circuit, x)
        assert spec.evaluate(plain, x) == expected
        assert spec.evaluate(with_xors, x) == expected
        assert tuple(any(in_block(x, term) for term in cover) for cover in covers) == expected


def _as_trigger(marks: str) -> Trigger:
    return tuple(None if mark == "-" else int(mark) for mark in marks)
