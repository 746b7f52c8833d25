"""What a netlist computes."""

from collections.abc import Sequence
from dataclasses import replace

from exactcert.spec.types.circuits import Circuit, Draft, Wire
from exactcert.spec.types.netlists import Netlist


def flattened(netlist: Netlist) -> Circuit:
    """The circuit that has a copy of each cell's function in place of the cell."""
    draft = Draft(len(netlist.input_names))
    wires = list(range(draft.inputs))
    for cell in netlist.cells:
        [output] = instantiate(draft, cell.function, _renamed(cell.pins, wires))
        wires.append(output)
    circuit = draft.circuit(*_renamed(netlist.outputs, wires))
    return replace(circuit, input_names=netlist.input_names, output_names=netlist.output_names)


def instantiate(draft: Draft, circuit: Circuit, inputs: Sequence[Wire]) -> tuple[Wire, ...]:
    """Add a copy of the circuit that reads these wires, and return the wires of its outputs."""
    wires = list(inputs)
    for gate in circuit.gates:
        wires.append(draft.put(replace(gate, wires=_renamed(gate.wires, wires))))
    return _renamed(circuit.outputs, wires)


def _renamed(wires: Sequence[Wire], wire_of_signal: Sequence[Wire]) -> tuple[Wire, ...]:
    return tuple(wire_of_signal[wire] if wire >= 0 else ~wire_of_signal[~wire] for wire in wires)
