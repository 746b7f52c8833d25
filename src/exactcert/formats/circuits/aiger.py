"""AIGER, ASCII and binary. A literal is twice a variable, plus 1 if negated; variable 0 is false."""

import codecs
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from exactcert.formats.circuits import cell_types, limits
from exactcert.formats.circuits.designs import Design, PlainDesign
from exactcert.formats.circuits.names import text_of
from exactcert.formats.circuits.wiring import Wiring
from exactcert.impl.circuits.gate_table import CODES, GateTable, as_gates, renamed, signals_of
from exactcert.impl.circuits.nodes import as_wires
from exactcert.impl.runtime.arrays import Indices, indices
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError

_HEADER = re.compile(rb"(aag|aig)((?:[ \t]+\d{1,18}){5,9})")
_SYMBOL = re.compile(rb"([iob])(\d{1,18}) (.+)")

_DIGIT_BITS = 7
"""A binary file has so many bits of a number in each byte, lowest first."""
_GOES_ON = 1 << _DIGIT_BITS
"""The bit that is set in each byte of a number but its last."""
_MOST_DIGITS = 8

_AND_GATES = {
    (first, second): cell_types.cover(2, [f"{1 - first}{1 - second}"])
    for first in (0, 1)
    for second in (0, 1)
}
"""By which operands are negated."""


class _Cursor:
    def __init__(self, content: bytes) -> None:
        self.content = content.removeprefix(codecs.BOM_UTF8)
        self.offset = 0
        self.line = 0
        if self.content.lstrip().startswith(b"aag"):
            self.content = re.sub(rb"\r\n?", b"\n", self.content)
        self.is_binary = False
        self.largest = 0

    def error(self, problem: str) -> InputError:
        if self.is_binary:
            return InputError(f"offset {min(self.offset, len(self.content))}: {problem}")
        return InputError(f"line {self.line}: {problem}")

    def next_line(self) -> bytes:
        """The next line that holds anything, or nothing at the end of the file."""
        while self.offset < len(self.content):
            end = self.content.find(b"\n", self.offset)
            end = len(self.content) if end < 0 else end
            text = self.content[self.offset : end].strip()
            self.offset = end + 1
            self.line += 1
            if text:
                return text
        return b""

    def literals(self, count: int, what: str) -> list[int]:
        words = self.next_line().split()
        if len(words) != count or not all(word.isdigit() and len(word) < 20 for word in words):
            raise self.error(f"expected {what}; is the file whole?")
        values = list(map(int, words))
        if max(values) > self.largest:
            raise self.error(f"literal {max(values)} is past the header's largest variable")
        # With no newline after it, a short number may be the start of a longer one.
        if self.offset > len(self.content) and 0 < 10 * values[-1] <= self.largest:
            raise self.error("the last line has no newline; is the file whole?")
        return values

    def deltas(self, count: int) -> tuple[Indices, Indices]:
        """So many numbers in binary, and the offset that follows each."""
        most = _MOST_DIGITS * count
        digits = np.frombuffer(self.content[self.offset : self.offset + most], dtype=np.uint8)
        ends = np.flatnonzero(digits < _GOES_ON)[:count] + 1
        starts = np.concatenate(([0], ends))
        lengths = np.diff(starts)
        sound = min([len(ends), *np.flatnonzero(lengths > _MOST_DIGITS)[:1].tolist()])
        offsets = self.offset + ends
        self.offset += int(starts[sound])
        if sound < count:
            raise self.error("expected an AND gate; is the file whole?")
        values = np.zeros(count, dtype=np.int64)
        for place in range(lengths.max(initial=0)):
            longer = np.flatnonzero(lengths > place)
            digit = digits[starts[longer] + place].astype(np.int64) % _GOES_ON
            values[longer] += digit << (_DIGIT_BITS * place)
        return values, offsets


def read(path: Path) -> Design:
    """The circuit, in whichever of the two forms its header names. Bad states follow the outputs."""
    cursor = _Cursor(path.read_bytes())
    header = _HEADER.fullmatch(cursor.next_line())
    if not header:
        raise InputError("line 1: expected 'aag' or 'aig' and the five counts M I L O A")
    variables, inputs, latches, outputs, ands, *properties = map(int, header[2].split())
    bad_states, *others = properties or [0]
    if latches:
        raise limits.sequential("line 1", f"each of the {latches} that the header counts as L")
    if any(others):
        raise InputError("line 1: constraints, justice and fairness properties are not outputs")
    limits.require_within(max(inputs, outputs + bad_states), limits.MOST_PORTS, "ports", 1)
    limits.require_within(ands, limits.MOST_GATES, "gates", 1)
    cursor.largest = 2 * variables + 1
    if header[1] == b"aig" and variables != inputs + ands:
        raise InputError("line 1: in a binary file M must be I + L + A")
    read_body = _read_binary if header[1] == b"aig" else _read_ascii
    circuit, literals = read_body(cursor, inputs, outputs + bad_states, ands)
    named = _with_symbols(circuit, cursor, {"i": inputs, "o": outputs, "b": bad_states})
    return PlainDesign(named, gate_numbers=literals)


def _read_ascii(cursor: _Cursor, inputs: int, outputs: int, ands: int) -> tuple[Circuit, Indices]:
    """The circuit, and the literal of each of its gates."""

    def defined(literal: int) -> str:
        if literal & 1 or not literal:
            raise cursor.error(f"an input or a gate needs a positive even literal, not {literal}")
        return str(literal)

    wiring, roots = Wiring(), list[int]()
    for _ in range(inputs):
        wiring.inputs.append((defined(*cursor.literals(1, "an input")), cursor.line))
    for _ in range(outputs):
        roots += cursor.literals(1, "an output")
        wiring.add_output(str(roots[-1] & ~1), cursor.line)
    for _ in range(ands):
        result, first, second = cursor.literals(3, "an AND gate")
        terminals = str(first & ~1), str(second & ~1), defined(result)
        wiring.add_cell(cursor.line, _AND_GATES[first & 1, second & 1], terminals)
    wiring.imply({"0": cell_types.ZERO})
    design = wiring.design()
    circuit = design.circuit()
    ends = zip(circuit.outputs, roots, strict=True)
    signed = tuple(~wire if literal & 1 else wire for wire, literal in ends)
    literals = np.array(list(map(int, design.signal_names[inputs:])))
    return Circuit(inputs, circuit.gates, signed), literals


def _read_binary(cursor: _Cursor, inputs: int, outputs: int, ands: int) -> tuple[Circuit, Indices]:
    """The circuit, and the literal of each of its gates."""
    roots = indices(cursor.literals(1, "an output")[0] for _ in range(outputs))
    cursor.is_binary = True
    deltas, offsets = cursor.deltas(2 * ands)
    variables = np.arange(inputs + 1, inputs + ands + 1)
    operands = 2 * variables[:, None] - deltas.reshape(ands, 2).cumsum(axis=1)
    for gate in np.flatnonzero((deltas[::2] == 0) | (operands[:, 1] < 0))[:1]:
        cursor.offset, literal = int(offsets[2 * gate + 1]), 2 * variables[gate]
        raise cursor.error(f"gate {literal} reads a literal that is not defined before it")

    # Variable 0 is a gate for us, just before the first AND that reads it, or else after them all.
    readers = np.flatnonzero(operands[:, 1] < 2)
    if len(readers) or np.any(roots < 2):
        variables = np.insert(variables, readers.min(initial=ands), 0)
    signal_of_variable = np.arange(-1, inputs + ands)
    signal_of_variable[variables] = inputs + np.arange(len(variables))
    table = GateTable.unweighted(
        kinds=np.where(variables, CODES["and"], CODES["or"]),
        fan_ins=np.where(variables, 2, 0),
        wires=renamed(as_wires(operands.ravel()), signal_of_variable),
    )
    ends = renamed(as_wires(roots), signal_of_variable)
    return Circuit(inputs, as_gates(table), tuple(ends.tolist())), 2 * variables


def _with_symbols(circuit: Circuit, cursor: _Cursor, counts: dict[str, int]) -> Circuit:
    names: dict[str, dict[int, str]] = {side: {} for side in counts}
    # ABC puts its own data straight after the "c" that starts the comments.
    while (line := cursor.next_line()) and not line.startswith(b"c"):
        symbol = _SYMBOL.fullmatch(line)
        if not symbol or int(symbol[2]) >= counts[symbol[1].decode()]:
            raise cursor.error("expected a port's name, such as 'i0 a', or 'c' before comments")
        if cursor.is_binary and cursor.offset > len(cursor.content):
            raise cursor.error("the last name has no newline; is the file whole?")
        side, position = symbol[1].decode(), int(symbol[2])
        if position in names[side]:
            raise cursor.error(f"{side}{position} is named twice")
        names[side][position] = symbol[3].decode()

    def listed(sides: str) -> tuple[str, ...] | None:
        places = [(side, at) for side in sides for at in range(counts[side])]
        is_named = any(names[side] for side in sides)
        return (
            tuple(names[side].get(at, f"{side}{at}") for side, at in places) if is_named else None
        )

    return replace(circuit, input_names=listed("i"), output_names=listed("ob"))


def as_ascii(circuit: Circuit) -> bytes:
    """The `aag` file of a circuit in two-input ANDs."""
    counts, outputs, ands = _as_literals(circuit)
    inputs = range(2, 2 * circuit.inputs + 2, 2)
    gates = map("{} {} {}".format, *(column.data for column in ands.T))
    return text_of([f"aag {counts}", *map(str, [*inputs, *outputs]), *gates]) + _symbols(circuit)


def as_binary(circuit: Circuit) -> bytes:
    """The `aig` file of a circuit in two-input ANDs."""
    counts, outputs, ands = _as_literals(circuit)
    deltas = -np.diff(ands, axis=1).ravel()
    longest = int(deltas.max(initial=0)).bit_length() // _DIGIT_BITS + 1
    rests = deltas[:, None] >> (_DIGIT_BITS * np.arange(longest))
    digits = np.where(rests >= _GOES_ON, rests | _GOES_ON, rests).astype(np.uint8)
    is_written = rests > 0
    is_written[:, 0] = True
    head = text_of([f"aig {counts}", *map(str, outputs)])
    return head + digits[is_written].tobytes() + _symbols(circuit)


def _as_literals(circuit: Circuit) -> tuple[str, list[int], Indices]:
    """The header's counts, the outputs' literals, and a row for each AND: its own, then its operands'."""
    # Lowering puts the constant, if there is one, after all the ANDs.
    pairs = GateTable.of(circuit.gates).wires.reshape(-1, 2)
    variables = circuit.inputs + len(pairs)

    def literals(wires: Indices) -> Indices:
        signals = signals_of(wires)
        plain = 2 * np.where(signals < variables, signals + 1, 0)
        return np.where(wires < 0, plain + 1, plain)

    own = literals(np.arange(circuit.inputs, variables))
    first, second = literals(pairs).T
    ands = np.column_stack((own, np.maximum(first, second), np.minimum(first, second)))
    counts = f"{variables} {circuit.inputs} 0 {len(circuit.outputs)} {len(ands)}"
    return counts, literals(indices(circuit.outputs)).tolist(), ands


def _symbols(circuit: Circuit) -> bytes:
    return text_of(
        f"{side}{at} {' '.join(name.split()) or '_'}"
        for side, names in (("i", circuit.input_names), ("o", circuit.output_names))
        for at, name in enumerate(names or ())
    )
