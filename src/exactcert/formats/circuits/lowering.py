"""Put a circuit into the gates that a file format has, so that the writers only spell it out."""

from dataclasses import replace
from itertools import chain

from exactcert.formats.circuits.cell_types import product_term, sum_of
from exactcert.impl.circuits.gate_table import rows_of
from exactcert.impl.circuits.graph import XorAndGraph, lowered
from exactcert.impl.circuits.structure import pruned, with_not_gates
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.circuits import Circuit, Draft, Wire


def unchanged(circuit: Circuit, deadline: Deadline) -> Circuit:
    """For a format that has every kind of gate."""
    return circuit


def in_and_gates(circuit: Circuit, deadline: Deadline) -> Circuit:
    """Two-input ANDs, then perhaps the constant 0. Don't-cares take the circuit's own values."""
    return lowered(replace(circuit, dont_cares=None), with_xor=False)


def in_plain_gates(circuit: Circuit, deadline: Deadline) -> Circuit:
    """No threshold gate, and XOR only on two wires."""
    is_plain = all(
        kind != "threshold" and (kind != "xor" or len(wires) == 2)
        for kind, wires, _, _ in rows_of(circuit)
    )
    return circuit if is_plain else lowered(circuit, with_xor=True)


def in_plain_gates_and_nots(circuit: Circuit, deadline: Deadline) -> Circuit:
    """Plain gates, with no negated wire. Don't-cares take the circuit's own values."""
    if circuit.dont_cares:
        circuit = pruned(replace(circuit, dont_cares=None))
    return with_not_gates(in_plain_gates(circuit, deadline))


def in_two_levels(circuit: Circuit, deadline: Deadline) -> Circuit:
    """Each port as an OR of product terms, which the ports share."""
    from exactcert.impl.circuits.covers import (
        Cube,
        cubes_of,
    )  # Only this needs the diagram library.

    graph = XorAndGraph(circuit.inputs)
    covers = cubes_of(graph, graph.add(circuit), deadline)
    draft = Draft(circuit.inputs)
    terms: dict[Cube, Wire] = {}
    for cube in chain(*covers):
        if cube not in terms:
            terms[cube] = product_term(draft, range(circuit.inputs), cube)
    sums = [sum_of(draft, [terms[cube] for cube in cubes]) for cubes in covers]
    return draft.in_place_of(circuit, sums)
