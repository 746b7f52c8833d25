"""ISCAS BENCH, with the constants, multiplexers and look-up tables that ABC adds."""

import re
from collections.abc import Iterator
from pathlib import Path

from exactcert.formats.circuits import cell_types, limits
from exactcert.formats.circuits.cell_types import CellType
from exactcert.formats.circuits.designs import Design
from exactcert.formats.circuits.names import port_names, signal_names, text_of
from exactcert.formats.circuits.wiring import Wiring
from exactcert.formats.files import numbered_lines
from exactcert.impl.circuits.gate_table import rows_of
from exactcert.spec.types.circuits import Circuit, Kind
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.netlists import CellKind

MOST_LUT_INPUTS = 16

_PORT = re.compile(r"(INPUT|OUTPUT)\s*\(\s*([^\s(),=]+)\s*\)", re.IGNORECASE)
_GATE = re.compile(r"([^\s(),=]+)\s*=\s*(\w++)\s*(0[xX][0-9a-fA-F]+)?\s*(?:\(([^()]*)\))?")
_OF_ANY_WIDTH: dict[str, CellKind] = {
    "AND": "and",
    "OR": "or",
    "XOR": "xor",
    "NAND": "nand",
    "NOR": "nor",
    "XNOR": "xnor",
    "NXOR": "xnor",
}
_OF_ONE_WIDTH = {
    "BUF": cell_types.BUFFER,
    "BUFF": cell_types.BUFFER,
    "NOT": cell_types.gate("not", 1),
    "GND": cell_types.ZERO,
    "VDD": cell_types.ONE,
    "MUX": cell_types.cover(3, ["11-", "0-1"], kind="mux"),
}
_RAILS = {"gnd": cell_types.ZERO, "vdd": cell_types.ONE}
"""ABC takes these names for constants where no line defines them."""


def read(path: Path) -> Design:
    """The circuit, whose gates may be defined in any order."""
    wiring = Wiring()
    types: dict[tuple[str, str, int], CellType] = {}
    for number, line in numbered_lines(path):
        text = line.partition("#")[0].strip()
        if gate := _GATE.fullmatch(text):
            name, kind, table, operands = gate.groups("")
            reads = operands.replace(",", " ").split()
            key = kind, table, len(reads)
            if key not in types:
                types[key] = _cell_type(kind.upper(), table, len(reads), number)
            wiring.add_cell(number, types[key], [*reads, name])
        elif port := _PORT.fullmatch(text):
            if port[1].upper() == "INPUT":
                wiring.inputs.append((port[2], number))
            else:
                wiring.add_output(port[2], number)
        elif text:
            raise InputError(
                f"line {number}: expected a port or 'y = AND(a, b)', found {text[:40]!r}"
            )
    if not wiring.outputs:
        raise InputError("no line declares an OUTPUT; is the file whole?")
    wiring.imply(_RAILS)
    return wiring.design()


def _cell_type(kind: str, table: str, fan_in: int, line: int) -> CellType:
    if kind.startswith("DFF"):
        raise limits.sequential(f"line {line}", kind)
    if kind == "LUT" and table:
        limits.require_within(fan_in, MOST_LUT_INPUTS, "inputs to a LUT", line)
        if int(table, 16) >> (2**fan_in):
            raise InputError(f"line {line}: the table {table[:20]} is too long for {fan_in} inputs")
        return _look_up(fan_in, int(table, 16))
    if table or kind not in (*_OF_ANY_WIDTH, *_OF_ONE_WIDTH):
        raise InputError(f"line {line}: unknown gate {kind[:20]!r}")
    if kind in _OF_ONE_WIDTH and fan_in == _OF_ONE_WIDTH[kind].function.inputs:
        return _OF_ONE_WIDTH[kind]
    if kind in _OF_ONE_WIDTH or not fan_in:
        raise InputError(f"line {line}: {kind} cannot take {fan_in} inputs")
    return cell_types.gate(_OF_ANY_WIDTH[kind], fan_in)


def _look_up(fan_in: int, table: int) -> CellType:
    """The first pin is the lowest bit of the index into the table."""
    rows = [row for row in range(2**fan_in) if (table >> row) & 1]
    patterns = ["".join(str((row >> place) & 1) for place in range(fan_in)) for row in rows]
    return cell_types.cover(fan_in, patterns)


def as_bytes(circuit: Circuit) -> bytes:
    """The file of a circuit in plain gates, with no negated wire."""
    if not circuit.outputs:
        raise InputError("BENCH cannot hold a circuit with no output")
    return text_of(_lines(circuit))


def _lines(circuit: Circuit) -> Iterator[str]:
    inputs, outputs = port_names(circuit, "(),=#")
    names = signal_names(circuit, inputs, outputs)
    yield from (f"INPUT({name})" for name in inputs)
    yield from (f"OUTPUT({name})" for name in outputs)
    for name, (kind, wires, _, _) in zip(names[circuit.inputs :], rows_of(circuit), strict=True):
        yield f"{name} = {_expression(kind, [names[wire] for wire in wires])}"
    for name, wire in zip(outputs, circuit.outputs, strict=True):
        if names[wire] != name:
            yield f"{name} = BUFF({names[wire]})"


def _expression(kind: Kind, operands: list[str]) -> str:
    if not operands:
        return "vdd" if kind == "and" else "gnd"
    is_copy = len(operands) == 1 and kind != "not"
    return f"{'BUFF' if is_copy else kind.upper()}({', '.join(operands)})"
