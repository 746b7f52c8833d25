"""What a circuit computes and what it costs (section 3)."""

from collections import Counter
from collections.abc import Iterable, Sequence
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
            return bits[0] == 0
        case "xor":
            return sum(bits) % 2 == 1
        case "threshold":
            return sum(w * z for w, z in zip(gate.weights, bits, strict=True)) >= gate.threshold


def evaluate(circuit: Circuit, x: Bits) -> Bits:
    """The outputs on input x."""
    # A loop, since a fold would have to copy the values for each gate.
    values = list(x)
    for gate in circuit.gates:
        values.append(int(fires(gate, read(values, gate.wires))))
    return read(values, circuit.outputs)


def read(values: Sequence[int], wires: Sequence[Wire]) -> Bits:
    """What each wire carries, given the value of each signal."""
    return tuple(values[wire] if wire >= 0 else 1 - values[~wire] for wire in wires)


def truth_table(circuit: Circuit, output: int = 0) -> TruthTable:
    """One output on every input, by rising input."""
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
    negated = {~wire for wire in wires if wire < 0}
    if family == "tc0":
        return kinds <= {"threshold"} and not negated
    if family == "ac0":
        return kinds <= {"and", "or"} and all(signal < circuit.inputs for signal in negated)
    narrow = all(len(gate.wires) <= 2 for gate in circuit.gates)
    return kinds <= {"and", "or", "not"} and narrow and not negated


def fits(circuit: Circuit, budget: Budget) -> bool:
    """The circuit is one of those that the budget allows. Wires to one signal add their weights."""
    threshold_gates = [gate for gate in circuit.gates if gate.kind == "threshold"]
    weights = [weight for gate in threshold_gates for weight in _merged_weights(gate)]
    return (
        is_in_family(circuit, budget.family)
        and size(circuit) <= budget.gates
        and depth(circuit) <= budget.depth
        and all(abs(weight) <= budget.max_weight for weight in weights)
    )


def _merged_weights(gate: Gate) -> Iterable[int]:
    totals = Counter[Wire]()
    for wire, weight in zip(gate.wires, gate.weights, strict=True):
        totals[wire] += weight
    return totals.values()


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
    renamed = {wire: wire for i in range(circuit.inputs) for wire in (i, ~i)}
    for signal, gate in numbered:
        if signal in used:
            wires = tuple(renamed[wire] for wire in gate.wires)
            renamed[signal] = draft.put(Gate(gate.kind, wires, gate.weights, gate.threshold))
            renamed[~signal] = ~renamed[signal]
    return draft.in_place_of(circuit, [renamed[wire] for wire in ports(circuit)])
