"""Evaluate a large circuit on one input, with none of the lowering that other methods rely on."""

from itertools import compress

from exactcert.impl.circuits.gate_table import rows_of
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.functions import Bits


def evaluate(circuit: Circuit, x: Bits) -> Bits:
    """The outputs on input x."""
    # A wire is its own index here, since ~s counts from the end.
    values = [0] * (2 * (circuit.inputs + len(circuit.gates)))
    for signal, bit in enumerate(x):
        values[signal], values[~signal] = bit, 1 - bit
    read = values.__getitem__
    for signal, (kind, wires, weights, threshold) in enumerate(rows_of(circuit), circuit.inputs):
        if kind == "and":
            is_on = all(map(read, wires))
        elif kind == "or":
            is_on = any(map(read, wires))
        elif kind == "threshold":
            is_on = sum(compress(weights, map(read, wires))) >= threshold
        else:
            is_on = sum(map(read, wires)) % 2 == (kind == "xor")  # A NOT fires on an even sum.
        values[signal if is_on else ~signal] = 1
    return tuple(map(read, circuit.outputs))
