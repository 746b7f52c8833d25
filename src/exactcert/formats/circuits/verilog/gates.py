"""From Yosys's two-input cells back to the author's gates, for the logic that the outputs use."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import NamedTuple

from exactcert.formats.circuits import cell_types, yosys_cells
from exactcert.formats.circuits.cell_types import CellType
from exactcert.formats.circuits.verilog.modules import INPUT, Driver, FlatModule, Net
from exactcert.formats.circuits.verilog.unknowns import require_known_outputs
from exactcert.formats.circuits.wiring import WiredDesign, Wiring
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.netlists import CellKind

_UNKNOWN = CellType("constant", cell_types.ZERO.function)
"""An x or a z. It counts as 0 once no output is found to depend on it."""

_TYPES = {name: cell.type for name, cell in yosys_cells.CELLS.items() if name.startswith("$_")}
_TYPES |= {"0": cell_types.ZERO, "1": cell_types.ONE}
_TYPES |= dict.fromkeys(("x", "z", "$anyseq"), _UNKNOWN)

_NEGATIONS: dict[CellKind, CellKind] = {"and": "nand", "or": "nor", "xor": "xnor"}
_NO_LINE = 0


class _Gate(NamedTuple):
    type: CellType
    pins: tuple[Net, ...]


def design_of(flat: FlatModule) -> WiredDesign:
    """The module's gates, or a refusal if its outputs are not a function of its inputs."""
    gates = _in_order(_needed_gates(flat), flat)
    gates, names = _without_temporaries(gates, flat.names)
    gates = _joined(gates, names)
    unknowns = [net for net, gate in gates.items() if gate.type is _UNKNOWN]
    if unknowns:
        known = {net: gate for net, gate in gates.items() if gate.type is not _UNKNOWN}
        free = _wired(known, names, flat, [*flat.inputs, *unknowns])
        require_known_outputs(free.circuit(), len(flat.inputs))
    return _wired(gates, names, flat, flat.inputs)


def _needed_gates(flat: FlatModule) -> dict[Net, _Gate]:
    """Each net that an output reads must have one driver, and that a gate or an input."""
    gates: dict[Net, _Gate] = {}
    pending = [(net, flat.names[net]) for net in reversed(flat.outputs)]
    while pending:
        net, reader = pending.pop()
        if net not in gates:
            name = flat.names.get(net, reader)
            driver = _only_driver(flat, net, name)
            if driver.type != INPUT:
                gates[net] = _Gate(_TYPES[driver.type], driver.reads)
                pending += [(pin, name) for pin in driver.reads]
    return gates


def _only_driver(flat: FlatModule, net: Net, name: str) -> Driver:
    drivers = flat.drivers[net]
    if len(drivers) == 1 and (drivers[0].type in _TYPES or drivers[0].type == INPUT):
        return drivers[0]
    what = f"{'output' if net in flat.outputs else 'signal'} {name!r}"
    if not drivers:
        raise InputError(f"{what} is undriven")
    if len(drivers) > 1:
        raise InputError(f"{what} has multiple drivers")
    [driver] = drivers
    if "latch" in driver.type.lower():
        cause = "is a latch, since some path does not assign it"
    elif any(mark in driver.type.lower() for mark in yosys_cells.REGISTERS):
        cause = "is a register"
    else:
        raise InputError(f"{driver.place}{what} needs {driver.type}, which has no form in gates")
    raise InputError(f"{driver.place}{what} {cause}, and only combinational circuits can be read")


def _in_order(gates: dict[Net, _Gate], flat: FlatModule) -> dict[Net, _Gate]:
    sorter = TopologicalSorter({net: gate.pins for net, gate in gates.items()})
    try:
        return {net: gates[net] for net in sorter.static_order() if net in gates}
    except CycleError as cycle:
        name = next((flat.names[net] for net in cycle.args[1] if net in flat.names), "?")
        raise InputError(f"signal {name!r} is part of a combinational loop") from None


def _without_temporaries(
    gates: dict[Net, _Gate], given_names: dict[Net, str]
) -> tuple[dict[Net, _Gate], dict[Net, str]]:
    """Yosys computes into a nameless net, and then copies. Only a copy of a named net is a gate."""
    names, kept = dict(given_names), dict[Net, _Gate]()
    same_as: dict[Net, Net] = {}
    for net, gate in gates.items():
        pins = tuple(same_as.get(pin, pin) for pin in gate.pins)
        if gate.type.kind != "buffer":
            kept[net] = _Gate(gate.type, pins)
        elif net not in names:
            same_as[net] = pins[0]
        elif pins[0] in names:
            kept[net] = _Gate(gate.type, pins)
        elif not kept[pins[0]].pins:
            kept[net] = kept[pins[0]]  # A constant is shared, and takes nobody's name.
        else:
            same_as[net], names[pins[0]] = pins[0], names[net]
    return kept, names


def _joined(gates: dict[Net, _Gate], names: dict[Net, str]) -> dict[Net, _Gate]:
    """Yosys spells `nand (y, a, b, c)` as ¬((a ∧ b) ∧ c). Such nameless steps are joined again."""
    readers = Counter(chain.from_iterable(gate.pins for gate in gates.values()))
    joined: dict[Net, _Gate] = {}

    def step_kind(net: Net) -> CellKind | None:
        return joined[net].type.kind if net not in names and readers[net] == 1 else None

    for net, (cell_type, pins) in gates.items():
        kind = cell_type.kind
        if kind in _NEGATIONS:
            parts = [joined.pop(pin).pins if step_kind(pin) == kind else [pin] for pin in pins]
            pins = tuple(chain.from_iterable(parts))
            cell_type = cell_types.gate(kind, len(pins))
        elif kind == "not" and (inner := step_kind(pins[0])) and inner in _NEGATIONS:
            pins = joined.pop(pins[0]).pins
            cell_type = cell_types.gate(_NEGATIONS[inner], len(pins))
        joined[net] = _Gate(cell_type, pins)
    return {net: gate for net, gate in joined.items() if gate.pins or readers[net] or net in names}


def _wired(
    gates: dict[Net, _Gate], names: dict[Net, str], flat: FlatModule, inputs: list[Net]
) -> WiredDesign:
    # No name in Verilog has a space.
    spelled = {net: names.get(net, f"net {net}") for net in chain(inputs, gates)}
    wiring = Wiring()
    wiring.inputs += [(spelled[net], _NO_LINE) for net in inputs]
    for net, gate in gates.items():
        wiring.add_cell(_NO_LINE, gate.type, [spelled[each] for each in (*gate.pins, net)])
    for net in flat.outputs:
        wiring.add_output(flat.names[net], _NO_LINE)
    return wiring.design()
