"""A netlist as arrays. Its cells share a few functions, which are copied for all of them at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from exactcert.impl.circuits.gate_table import (
    GateTable,
    as_gates,
    renamed,
    signals_of,
)
from exactcert.impl.runtime.arrays import Indices, indices, offsets_of, owners_of, runs
from exactcert.spec.types.circuits import Circuit


@dataclass(frozen=True, eq=False)
class CellTable:
    """Cells in topological order. Signals are numbered from 0: the inputs, then the cells."""

    inputs: int
    functions: Sequence[Circuit]
    types: Indices
    """Each cell's position among the functions."""
    starts: Indices
    """Cell c reads `pins[starts[c] : starts[c + 1]]`."""
    pins: Indices
    outputs: Indices


def flattened(cells: CellTable) -> Circuit:
    """The circuit that has a copy of each cell's function in place of the cell."""
    library = GateTable.of([gate for function in cells.functions for gate in function.gates])
    library_starts = offsets_of(indices(len(function.gates) for function in cells.functions))
    gate_starts, copied = runs(library_starts, cells.types)
    table = library.take(copied)
    # In a function, the gates' signals follow the pins'. In the circuit they are so much further on.
    fan_ins = np.diff(cells.starts)
    shifts = cells.inputs + gate_starts[:-1] - fan_ins
    wire_of_signal = _wires_of_signals(cells, shifts)

    owners = owners_of(table.starts[gate_starts])
    local = signals_of(table.wires)
    wires = local + shifts[owners]
    is_pin = local < fan_ins[owners]
    pins = cells.pins[cells.starts[owners[is_pin]] + local[is_pin]]
    wires[is_pin] = renamed(pins, wire_of_signal)
    rewired = replace(table, wires=np.where(table.wires < 0, ~wires, wires))
    outputs = renamed(cells.outputs, wire_of_signal)
    return Circuit(cells.inputs, as_gates(rewired), tuple(outputs.tolist()))


def _wires_of_signals(cells: CellTable, shifts: Indices) -> Indices:
    """The wire that carries each input and each cell's output."""
    results = indices(function.outputs[0] for function in cells.functions)[cells.types]
    local = signals_of(results)
    own = np.where(results < 0, ~(local + shifts), local + shifts)
    wires = np.concatenate((np.arange(cells.inputs), own))

    # A buffer or an inverter may have no gate of its own, and passes on what a pin reads.
    passing = np.flatnonzero(local < np.diff(cells.starts))
    pins = cells.pins[cells.starts[passing] + local[passing]]
    sources = np.where(results[passing] < 0, ~pins, pins)
    found = wires.data
    for signal, source in zip((cells.inputs + passing).data, sources.data, strict=True):
        found[signal] = found[source] if source >= 0 else ~found[~source]
    return wires
