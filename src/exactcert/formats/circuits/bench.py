"""ISCAS BENCH, with the constants, multiplexers and look-up tables that ABC adds."""

import re
from pathlib import Path

from exactcert.formats.circuits import netlists
from exactcert.formats.circuits.netlists import Build, Definition, Netlist, product_term, sum_of
from exactcert.formats.files import numbered_lines
from exactcert.spec.types.circuits import Circuit, Draft, Gate, Kind, Wire
from exactcert.spec.types.errors import InputError

MOST_LUT_INPUTS = 16

_PORT = re.compile(r"(INPUT|OUTPUT)\s*\(\s*([^\s(),=]+)\s*\)", re.IGNORECASE)
_GATE = re.compile(r"([^\s(),=]+)\s*=\s*(\w++)\s*(0[xX][0-9a-fA-F]+)?\s*(?:\(([^()]*)\))?")
_KINDS: dict[str, Kind] = {"AND": "and", "OR": "or", "XOR": "xor"}
_NEGATED: dict[str, Kind] = {"NAND": "and", "NOR": "or", "XNOR": "xor", "NXOR": "xor"}
_FIXED: dict[str, tuple[int, Build]] = {
    "BUF": (1, netlists.buffer),
    "BUFF": (1, netlists.buffer),
    "NOT": (1, lambda draft, wires: draft.add("not", wires)),
    "GND": (0, lambda draft, _: draft.add("or", [])),
    "VDD": (0, lambda draft, _: draft.add("and", [])),
    "MUX": (3, lambda d, wires: sum_of(d, [product_term(d, wires, p) for p in ("11-", "0-1")])),
}


def read(path: Path) -> Circuit:
    """The circuit, whose gates may be defined in any order."""
    netlist = Netlist()
    for number, line in numbered_lines(path):
        text = line.partition("#")[0].strip()
        if port := _PORT.fullmatch(text):
            if port[1].upper() == "INPUT":
                netlist.add_input(port[2], number)
            else:
                netlist.outputs.append((port[2], number))
        elif gate := _GATE.fullmatch(text):
            reads = (gate[4] or "").replace(",", " ").split()
            build = _builder(gate[2].upper(), gate[3], len(reads), number)
            netlist.define(gate[1], Definition(number, reads, build))
        elif text:
            raise InputError(
                f"line {number}: expected a port or 'y = AND(a, b)', found {text[:40]!r}"
            )
    if not netlist.outputs:
        raise InputError("no line declares an OUTPUT; is the file whole?")
    return netlist.circuit()


def _builder(kind: str, table: str | None, fan_in: int, line: int) -> Build:
    if kind.startswith("DFF"):
        raise netlists.sequential(f"line {line}", kind)
    if kind == "LUT" and table:
        netlists.require_within(fan_in, MOST_LUT_INPUTS, "inputs to a LUT", line)
        if int(table, 16) >> (2**fan_in):
            raise InputError(f"line {line}: the table {table[:20]} is too long for {fan_in} inputs")
        return lambda draft, wires: _look_up(draft, wires, int(table, 16))
    if table or kind not in (*_KINDS, *_NEGATED, *_FIXED):
        raise InputError(f"line {line}: unknown gate {kind[:20]!r}")
    if kind in _FIXED and fan_in == _FIXED[kind][0]:
        return _FIXED[kind][1]
    if kind in _FIXED or not fan_in:
        raise InputError(f"line {line}: {kind} cannot take {fan_in} inputs")
    if kind in _KINDS:
        return lambda draft, wires: draft.add(_KINDS[kind], wires)
    return lambda draft, wires: ~draft.add(_NEGATED[kind], wires)


def _look_up(draft: Draft, wires: list[Wire], table: int) -> Wire:
    """The first wire is the lowest bit of the index into the table."""
    rows = [row for row in range(2 ** len(wires)) if (table >> row) & 1]
    patterns = ["".join(str((row >> place) & 1) for place in range(len(wires))) for row in rows]
    return sum_of(draft, [product_term(draft, wires, pattern) for pattern in patterns])


def as_bytes(circuit: Circuit) -> bytes:
    """The file of a circuit in plain gates, with no negated wire."""
    if not circuit.outputs:
        raise InputError("BENCH cannot hold a circuit with no output")
    inputs, outputs = netlists.port_names(circuit, "(),=#")
    names = netlists.signal_names(circuit, inputs, outputs)
    lines = [*(f"INPUT({name})" for name in inputs), *(f"OUTPUT({name})" for name in outputs)]
    for name, gate in zip(names[circuit.inputs :], circuit.gates, strict=True):
        lines.append(f"{name} = {_expression(gate, names)}")
    ends = zip(outputs, circuit.outputs, strict=True)
    lines += [f"{name} = BUFF({names[wire]})" for name, wire in ends if names[wire] != name]
    return netlists.text_of(lines)


def _expression(gate: Gate, names: list[str]) -> str:
    if not gate.wires:
        return "vdd" if gate.kind == "and" else "gnd"
    is_copy = len(gate.wires) == 1 and gate.kind != "not"
    kind = "BUFF" if is_copy else gate.kind.upper()
    return f"{kind}({', '.join(names[wire] for wire in gate.wires)})"
