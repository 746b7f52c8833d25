"""What a netlist computes when it has a fault. `verify` judges by this module."""

from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits.semantics import evaluate, read
from exactcert.spec.types.faults import Fault, PlainKind, WrongGate
from exactcert.spec.types.functions import Bits
from exactcert.spec.types.netlists import Cell, Netlist


def plain_gate(kind: PlainKind, bits: Bits) -> int:
    """The output of a gate of that kind."""
    match kind:
        case "and" | "buffer":
            return int(all(bits))
        case "nand" | "not":
            return int(not all(bits))
        case "or":
            return int(any(bits))
        case "nor":
            return int(not any(bits))
        case "xor":
            return sum(bits) % 2
        case "xnor":
            return 1 - sum(bits) % 2


def cell_of(netlist: Netlist, signal: int) -> Cell:
    """The cell that drives a signal which is not an input."""
    return netlist.cells[signal - len(netlist.input_names)]


def signals(netlist: Netlist, x: Bits) -> Bits:
    """The value of every signal on input x, when there is no fault."""
    values = list(x)
    for cell in netlist.cells:
        values += evaluate(cell.function, read(values, cell.pins))
    return tuple(values)


def faulty_value(netlist: Netlist, fault: Fault, good: Bits) -> int:
    """What the fault makes of its own signal. The signals before that one keep their good values."""
    if isinstance(fault, WrongGate):
        return plain_gate(fault.kind, read(good, cell_of(netlist, fault.signal).pins))
    if fault.pin is None:
        return fault.value
    cell = cell_of(netlist, fault.signal)
    bits = list(read(good, cell.pins))
    bits[fault.pin] = fault.value
    return evaluate(cell.function, tuple(bits))[0]


def shows(netlist: Netlist, fault: Fault, good: Bits) -> bool:
    """The fault changes an output, on the input whose `signals` are given."""
    values = list(good)
    values[fault.signal] = faulty_value(netlist, fault, good)
    if values[fault.signal] == good[fault.signal]:
        return False
    # Only a cell that reads a changed wire can change.
    changed = {fault.signal, ~fault.signal}
    for signal, cell in enumerate(netlist.cells, len(netlist.input_names)):
        if not changed.isdisjoint(cell.pins):
            [values[signal]] = evaluate(cell.function, read(values, cell.pins))
            if values[signal] != good[signal]:
                changed |= {signal, ~signal}
    return not changed.isdisjoint(netlist.outputs)


def error_sets(netlist: Netlist, faults: list[Fault]) -> list[frozenset[Bits]]:
    """E_h for each faulty circuit h: the inputs that are tests for its fault."""
    good = {x: signals(netlist, x) for x in cube(len(netlist.input_names))}
    return [frozenset(x for x in good if shows(netlist, fault, good[x])) for fault in faults]
