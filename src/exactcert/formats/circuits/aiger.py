"""AIGER, ASCII and binary. A literal is twice a variable, plus 1 if negated; variable 0 is false."""

import codecs
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from exactcert.formats.circuits import netlists
from exactcert.formats.circuits.netlists import Definition, Netlist
from exactcert.spec.types.circuits import Circuit, Draft, Wire, signal_of
from exactcert.spec.types.errors import InputError

_HEADER = re.compile(rb"(aag|aig)((?:[ \t]+\d{1,18}){5,9})")
_SYMBOL = re.compile(rb"([io])(\d{1,18}) (.+)")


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

    def delta(self) -> int:
        """Seven bits a byte, lowest first, with the top bit set on all but the last."""
        value = 0
        for shift, byte in enumerate(self.content[self.offset : self.offset + 10]):
            value |= (byte & 0x7F) << (7 * shift)
            if byte < 0x80:
                self.offset += shift + 1
                return value
        raise self.error("expected an AND gate; is the file whole?")


def read(path: Path) -> Circuit:
    """The circuit, in whichever of the two forms its header names."""
    cursor = _Cursor(path.read_bytes())
    header = _HEADER.fullmatch(cursor.next_line())
    if not header:
        raise InputError("line 1: expected 'aag' or 'aig' and the five counts M I L O A")
    variables, inputs, latches, outputs, ands, *properties = map(int, header[2].split())
    if latches:
        raise netlists.sequential("line 1", f"each of the {latches} that the header counts as L")
    if any(properties):
        raise InputError("line 1: bad-state, constraint and liveness properties are not outputs")
    netlists.require_within(max(inputs, outputs), netlists.MOST_PORTS, "ports", 1)
    netlists.require_within(ands, netlists.MOST_GATES, "gates", 1)
    cursor.largest = 2 * variables + 1
    if header[1] == b"aig" and variables != inputs + ands:
        raise InputError("line 1: in a binary file M must be I + L + A")
    read_body = _read_binary if header[1] == b"aig" else _read_ascii
    return _with_symbols(read_body(cursor, inputs, outputs, ands), cursor)


def _signed(wire: Wire, literal: int) -> Wire:
    return ~wire if literal & 1 else wire


def _and_gate(literals: list[int], draft: Draft, wires: list[Wire]) -> Wire:
    return draft.add("and", map(_signed, wires, literals))


def _read_ascii(cursor: _Cursor, inputs: int, outputs: int, ands: int) -> Circuit:
    def defined(literal: int) -> str:
        if literal & 1 or not literal:
            raise cursor.error(f"an input or a gate needs a positive even literal, not {literal}")
        return str(literal)

    netlist, roots = Netlist(), list[int]()
    for _ in range(inputs):
        netlist.add_input(defined(*cursor.literals(1, "an input")), cursor.line)
    for _ in range(outputs):
        roots += cursor.literals(1, "an output")
        netlist.outputs.append((str(roots[-1] & ~1), cursor.line))
    uses_constant = min(roots, default=2) < 2
    for _ in range(ands):
        result, *operands = cursor.literals(3, "an AND gate")
        reads = [str(x & ~1) for x in operands]
        uses_constant = uses_constant or min(operands) < 2
        netlist.define(
            defined(result), Definition(cursor.line, reads, partial(_and_gate, operands))
        )
    if uses_constant:
        netlist.define("0", Definition(1, [], lambda draft, _: draft.add("or", [])))
    circuit = netlist.circuit()
    return Circuit(inputs, circuit.gates, tuple(map(_signed, circuit.outputs, roots)))


def _read_binary(cursor: _Cursor, inputs: int, outputs: int, ands: int) -> Circuit:
    roots = [cursor.literals(1, "an output")[0] for _ in range(outputs)]
    cursor.is_binary = True
    draft, wires = Draft(inputs), dict(enumerate(range(inputs), 1))

    def wire_of(literal: int) -> Wire:
        if literal < 2 and 0 not in wires:
            wires[0] = draft.add("or", [])
        return _signed(wires[literal >> 1], literal)

    for variable in range(inputs + 1, inputs + ands + 1):
        first = 2 * variable - cursor.delta()
        second = first - cursor.delta()
        if second < 0 or first == 2 * variable:
            raise cursor.error(f"gate {2 * variable} reads a literal that is not defined before it")
        wires[variable] = draft.add("and", [wire_of(first), wire_of(second)])
    return draft.circuit(*map(wire_of, roots))


def _with_symbols(circuit: Circuit, cursor: _Cursor) -> Circuit:
    counts = {"i": circuit.inputs, "o": len(circuit.outputs)}
    names: dict[str, dict[int, str]] = {"i": {}, "o": {}}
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
    inputs, outputs = (
        tuple(given.get(at, f"{side}{at}") for at in range(counts[side])) if given else None
        for side, given in names.items()
    )
    return replace(circuit, input_names=inputs, output_names=outputs)


def as_ascii(circuit: Circuit) -> bytes:
    """The `aag` file of a circuit in two-input ANDs."""
    counts, outputs, ands = _as_literals(circuit)
    inputs = range(2, 2 * circuit.inputs + 2, 2)
    lines = [f"aag {counts}", *map(str, [*inputs, *outputs]), *(f"{a} {b} {c}" for a, b, c in ands)]
    return netlists.text_of(lines) + _symbols(circuit)


def as_binary(circuit: Circuit) -> bytes:
    """The `aig` file of a circuit in two-input ANDs."""
    counts, outputs, ands = _as_literals(circuit)
    content = bytearray(netlists.text_of([f"aig {counts}", *map(str, outputs)]))
    for result, first, second in ands:
        for delta in (result - first, first - second):
            while delta >= 0x80:
                content.append((delta & 0x7F) | 0x80)
                delta >>= 7
            content.append(delta)
    return bytes(content) + _symbols(circuit)


def _as_literals(circuit: Circuit) -> tuple[str, list[int], list[tuple[int, int, int]]]:
    """The header's counts, the outputs' literals, and each AND's own and its operands'."""
    # Lowering puts the constant, if there is one, after all the ANDs.
    pairs = [gate.wires for gate in circuit.gates if gate.wires]
    variables = circuit.inputs + len(pairs)

    def literal(wire: Wire) -> int:
        signal = signal_of(wire)
        variable = signal + 1 if signal < variables else 0
        return 2 * variable + int(wire < 0)

    ands = [
        (literal(signal), max(map(literal, wires)), min(map(literal, wires)))
        for signal, wires in enumerate(pairs, circuit.inputs)
    ]
    counts = f"{variables} {circuit.inputs} 0 {len(circuit.outputs)} {len(ands)}"
    return counts, list(map(literal, circuit.outputs)), ands


def _symbols(circuit: Circuit) -> bytes:
    return netlists.text_of(
        f"{side}{at} {' '.join(name.split()) or '_'}"
        for side, names in (("i", circuit.input_names), ("o", circuit.output_names))
        for at, name in enumerate(names or ())
    )
