"""What a circuit computes and what it costs (section 3)."""

from collections.abc import Sequence
from dataclasses import replace

from exactcert.spec.certificates.blocks import cube
from exactcert.spec.types.circuits import (
    Budget,
    Circuit,
    Draft,
    Family,
    Gate,
    Wire,
    ports,
    signal_of,
)
from exactcert.spec.types.functions import Bits, TruthTable


def fires(gate: Gate, bits: Sequence[int]) -> bool:
    """The gate's value, given the value of each of its wires."""
    match gate.kind:
        case "and":
            return all(bits)
        case "or":
            return any(bits)
        case "not":
            return not bits[0]
        case "xor":
            return sum(bits) % 2 == 1
        case "threshold":
            return sum(w * z for w, z in zip(gate.weights, bits, strict=True)) >= gate.threshold


def evaluate(circuit: Circuit, x: Bits) -> Bits:
    """The outputs on input x."""
    values = list(x)
    for gate in circuit.gates:
        values.append(int(fires(gate, _read(values, gate.wires))))
    return _read(values, circuit.outputs)


def _read(values: list[int], wires: tuple[Wire, ...]) -> Bits:
    return tuple(values[wire] if wire >= 0 else 1 - values[~wire] for wire in wires)


def truth_table(circuit: Circuit, output: int = 0) -> TruthTable:
    return {x: evaluate(circuit, x)[output] for x in cube(circuit.inputs)}


def size(circuit: Circuit) -> int:
    """|C|: the number of gates. A negated wire is free; see `with_not_gates`."""
    return len(circuit.gates)


def depth(circuit: Circuit) -> int:
    """The most gates on a path to an output."""
    depths = [0] * circuit.inputs
    for gate in circuit.gates:
        depths.append(1 + max((depths[signal_of(wire)] for wire in gate.wires), default=0))
    return max((depths[signal_of(wire)] for wire in circuit.outputs), default=0)


def is_in_family(circuit: Circuit, family: Family) -> bool:
    """Threshold gates (tc0); AND and OR over input literals (ac0); or AND, OR and NOT on two wires."""
    wires = [*circuit.outputs, *(wire for gate in circuit.gates for wire in gate.wires)]
    kinds = {gate.kind for gate in circuit.gates}
    if family == "tc0":
        return kinds <= {"threshold"} and all(wire >= 0 for wire in wires)
    if family == "ac0":
        return kinds <= {"and", "or"} and all(wire >= -circuit.inputs for wire in wires)
    narrow = all(len(gate.wires) <= 2 for gate in circuit.gates)
    return kinds <= {"and", "or", "not"} and narrow and all(wire >= 0 for wire in wires)


def fits(circuit: Circuit, budget: Budget) -> bool:
    """The circuit is one of those that the budget allows. Wires to one signal add their weights."""
    weights = [
        sum(w for wire, w in zip(gate.wires, gate.weights, strict=True) if wire == signal)
        for gate in circuit.gates
        if gate.weights
        for signal in gate.wires
    ]
    return (
        is_in_family(circuit, budget.family)
        and size(circuit) <= budget.gates
        and depth(circuit) <= budget.depth
        and all(abs(weight) <= budget.max_weight for weight in weights)
    )


def with_not_gates(circuit: Circuit) -> Circuit:
    """The same function with no negated wire: one counted NOT for each signal that needs one."""
    draft = Draft(circuit.inputs)
    renamed = {i: i for i in range(circuit.inputs)}

    def wire_for(wire: Wire) -> Wire:
        if wire not in renamed:
            renamed[wire] = draft.add("not", [renamed[~wire]])
        return renamed[wire]

    for signal, gate in enumerate(circuit.gates, circuit.inputs):
        renamed[signal] = draft.put(replace(gate, wires=tuple(map(wire_for, gate.wires))))
    return draft.in_place_of(circuit, list(map(wire_for, ports(circuit))))


def pruned(circuit: Circuit) -> Circuit:
    """The circuit without the gates that no output depends on."""
    used = set(map(signal_of, ports(circuit)))
    numbered = list(enumerate(circuit.gates, circuit.inputs))
    for signal, gate in reversed(numbered):
        if signal in used:
            used.update(map(signal_of, gate.wires))
    draft = Draft(circuit.inputs)
    renamed = {i: i for i in range(-circuit.inputs, circuit.inputs)}
    for signal, gate in numbered:
        if signal in used:
            wires = tuple(renamed[wire] for wire in gate.wires)
            renamed[signal] = draft.put(Gate(gate.kind, wires, gate.weights, gate.threshold))
            renamed[~signal] = ~renamed[signal]
    return draft.in_place_of(circuit, [renamed[wire] for wire in ports(circuit)])
