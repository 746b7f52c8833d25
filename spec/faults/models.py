"""Which faults a netlist has, which of them are one and the same, and what they are called."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits.semantics import evaluate, fires
from exactcert.spec.faults.semantics import cell_of, plain_gate
from exactcert.spec.types.circuits import Circuit, Wire, signal_of
from exactcert.spec.types.faults import Fault, FaultModel, PlainKind, StuckAt, WrongGate
from exactcert.spec.types.netlists import Netlist

ONE_PIN_KINDS: tuple[PlainKind, ...] = ("not", "buffer")
WIDER_KINDS: tuple[PlainKind, ...] = ("and", "nand", "or", "nor", "xor", "xnor")
MOST_PINS_COMPARED = 8
"""A wider cell is of a plain kind only if its file says so."""

Pin = tuple[int, int]
"""The signal that a cell drives, and the place of one of its pins."""


def hypotheses(netlist: Netlist, model: FaultModel) -> list[Fault]:
    """The faults that a test set is held against. One stands for all that are equivalent to it."""
    if model == "gate":
        return [*wrong_gates(netlist)]
    readers = only_readers(netlist)
    return [f for f in stuck_at_faults(netlist) if next_equivalent(netlist, readers, f) is None]


def stuck_at_faults(netlist: Netlist) -> list[StuckAt]:
    """Each input, gate pin and gate output, stuck at 0 and at 1."""
    inputs = len(netlist.input_names)
    places: list[tuple[int, int | None]] = [(signal, None) for signal in range(inputs)]
    for signal, cell in enumerate(netlist.cells, inputs):
        places += [(signal, pin) for pin in (*range(len(cell.pins)), None)]
    return [StuckAt(signal, value, pin) for signal, pin in places for value in (0, 1)]


def wrong_gates(netlist: Netlist) -> list[WrongGate]:
    """Each gate replaced by each other kind that takes as many pins."""
    return [
        WrongGate(signal, kind)
        for signal, cell in enumerate(netlist.cells, len(netlist.input_names))
        for kind in _other_kinds(cell.function)
        if kind != cell.kind
    ]


@lru_cache(maxsize=1024)
def _other_kinds(function: Circuit) -> tuple[PlainKind, ...]:
    kinds = {0: (), 1: ONE_PIN_KINDS}.get(function.inputs, WIDER_KINDS)
    if function.inputs > MOST_PINS_COMPARED:
        return kinds
    table = {x: evaluate(function, x)[0] for x in cube(function.inputs)}
    return tuple(kind for kind in kinds if any(plain_gate(kind, x) != table[x] for x in table))


def only_readers(netlist: Netlist) -> dict[int, Pin]:
    """For each signal that goes to one pin and to no output, that pin."""
    readers = defaultdict[int, list[Pin]](list)
    for signal, cell in enumerate(netlist.cells, len(netlist.input_names)):
        for pin, wire in enumerate(cell.pins):
            readers[signal_of(wire)].append((signal, pin))
    outputs = set(map(signal_of, netlist.outputs))
    return {s: pins[0] for s, pins in readers.items() if len(pins) == 1 and s not in outputs}


def next_equivalent(netlist: Netlist, readers: Mapping[int, Pin], fault: StuckAt) -> StuckAt | None:
    """The fault one step nearer the outputs that makes the same circuit, if there is one.

    A signal is the same as its only reader, and a pin that decides its cell is the cell's output.
    """
    if fault.pin is not None:
        forced = _forced_output(cell_of(netlist, fault.signal).function, fault.pin, fault.value)
        return None if forced is None else StuckAt(fault.signal, forced)
    if fault.signal not in readers:
        return None
    signal, pin = readers[fault.signal]
    is_negated = cell_of(netlist, signal).pins[pin] < 0
    return StuckAt(signal, 1 - fault.value if is_negated else fault.value, pin)


@lru_cache(maxsize=1024)
def _forced_output(function: Circuit, pin: int, value: int) -> int | None:
    """The output, if the pin's value settles it gate by gate."""
    settled = {pin: value, ~pin: 1 - value}
    for signal, gate in enumerate(function.gates, function.inputs):
        bits = [settled[wire] for wire in gate.wires if wire in settled]
        is_controlled = (gate.kind == "and" and 0 in bits) or (gate.kind == "or" and 1 in bits)
        if is_controlled or len(bits) == len(gate.wires):
            settled[signal] = int(fires(gate, bits))
            settled[~signal] = 1 - settled[signal]
    return settled.get(function.outputs[0])


def names(netlist: Netlist, faults: Sequence[Fault]) -> list[str]:
    """As in `y stuck at 0`, `y pin 2 (b) stuck at 1` and `y as NOR`. Pins count from 1."""
    signal_names = [*netlist.input_names, *(cell.name for cell in netlist.cells)]

    def wire_name(wire: Wire) -> str:
        return signal_names[wire] if wire >= 0 else f"not {signal_names[~wire]}"

    def name(fault: Fault) -> str:
        place = signal_names[fault.signal]
        if isinstance(fault, WrongGate):
            return f"{place} as {fault.kind.upper()}"
        if fault.pin is not None:
            wire = cell_of(netlist, fault.signal).pins[fault.pin]
            place = f"{place} pin {fault.pin + 1} ({wire_name(wire)})"
        return f"{place} stuck at {fault.value}"

    return list(map(name, faults))
