"""Measure, prune and rewire a circuit on its arrays."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from exactcert.impl.circuits.gate_table import (
    CODES,
    GateTable,
    as_gates,
    in_place_of,
    renamed,
    signals_of,
)
from exactcert.impl.runtime.arrays import Indices, distinct, indices, owners_of
from exactcert.spec.types.circuits import Circuit, Gate, Wire, ports, signal_of


def depth(circuit: Circuit) -> int:
    """The most gates on a path to an output."""
    table = GateTable.of(circuit.gates)
    readers, sources = _connections(circuit.inputs, table)
    depths = [0] * circuit.inputs + [1] * len(table)
    for reader, source in zip(readers.data, sources.data, strict=True):
        if depths[reader] <= depths[source]:
            depths[reader] = depths[source] + 1
    return max((depths[signal_of(wire)] for wire in circuit.outputs), default=0)


def pruned(circuit: Circuit) -> Circuit:
    """The circuit without the gates that no port depends on."""
    table = GateTable.of(circuit.gates)
    readers, sources = _connections(circuit.inputs, table)
    is_used = bytearray(circuit.inputs + len(table))
    for wire in ports(circuit):
        is_used[signal_of(wire)] = True
    for reader, source in zip(readers[::-1].data, sources[::-1].data, strict=True):
        if is_used[reader]:
            is_used[source] = True
    kept = np.flatnonzero(is_used[circuit.inputs :])
    return _rearranged(circuit, table, indices(ports(circuit)), kept)


def with_not_gates(circuit: Circuit) -> Circuit:
    """The same function with no negated wire: a NOT follows each signal that needs one."""
    table, ends = GateTable.of(circuit.gates), indices(ports(circuit))
    signals = circuit.inputs + len(table)
    negated = distinct(~np.concatenate((table.wires[table.wires < 0], ends[ends < 0])))
    nots = GateTable.unweighted(np.full_like(negated, CODES["not"]), np.ones_like(negated), negated)

    def through_nots(wires: Indices) -> Indices:
        return np.where(wires < 0, signals + np.searchsorted(negated, ~wires), wires)

    joined = GateTable.joined(replace(table, wires=through_nots(table.wires)), nots)
    places = np.concatenate((np.arange(circuit.inputs, signals), negated))
    return _rearranged(circuit, joined, through_nots(ends), np.argsort(places, kind="stable"))


def with_inputs_at(circuit: Circuit, places: Sequence[int]) -> Circuit:
    """The circuit that reads input `places[i]` wherever this one reads input i."""
    table = GateTable.of(circuit.gates)
    moved = np.arange(circuit.inputs + len(table))
    moved[: circuit.inputs] = places
    rewired = replace(table, wires=renamed(table.wires, moved))
    return in_place_of(circuit, rewired, renamed(indices(ports(circuit)), moved))


def extended(circuit: Circuit, part: Circuit, reads: Sequence[Wire]) -> tuple[Circuit, list[Wire]]:
    """The circuit with a copy of the part that reads these wires, and the wires of its outputs."""
    signals = circuit.inputs + len(circuit.gates)
    moved = indices([*reads, *range(signals, signals + len(part.gates))])
    added = GateTable.of(part.gates)
    rewired = replace(added, wires=renamed(added.wires, moved))
    gates = as_gates(GateTable.joined(GateTable.of(circuit.gates), rewired))
    return replace(circuit, gates=gates), renamed(indices(part.outputs), moved).tolist()


def with_output_rebuilt(
    circuit: Circuit, output: int, rebuild: Callable[[Circuit], Circuit], opens_its_gate: bool
) -> Circuit:
    """What `rebuild` makes of one output, if it looks at no gate, or only at the output's own.

    It is given a stand-in, in which further inputs take the place of all that it does not look at.
    """
    wire, n = circuit.outputs[output], circuit.inputs
    if opens_its_gate:
        top = circuit.gates[signal_of(wire) - n]
        hidden, signal = top.wires, n + len(top.wires)
        own = Gate(top.kind, tuple(range(n, signal)), top.weights, top.threshold)
        stand_in = Circuit(signal, (own,), (signal if wire >= 0 else ~signal,))
    else:
        hidden, stand_in = (wire,), Circuit(n + 1, (), (n,))
    larger, [rebuilt] = extended(circuit, rebuild(stand_in), [*range(n), *hidden])
    outputs = (*circuit.outputs[:output], rebuilt, *circuit.outputs[output + 1 :])
    return pruned(replace(larger, outputs=outputs))


def _connections(inputs: int, table: GateTable) -> tuple[Indices, Indices]:
    """For each wire, in the order of the gates: the signal of its gate, and the one that it reads."""
    return inputs + owners_of(table.starts), signals_of(table.wires)


def _rearranged(circuit: Circuit, table: GateTable, ends: Indices, order: Indices) -> Circuit:
    """The circuit's ports on these gates of the table, renumbered."""
    moved = np.arange(circuit.inputs + len(table))
    moved[circuit.inputs + order] = circuit.inputs + np.arange(len(order))
    taken = table.take(order)
    rewired = replace(taken, wires=renamed(taken.wires, moved))
    return in_place_of(circuit, rewired, renamed(ends, moved))
