"""Named signals, defined in any order: what the text formats have in common."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from exactcert.spec.types.circuits import Circuit, Draft, Wire
from exactcert.spec.types.errors import InputError

MOST_PORTS = 1_000_000
MOST_GATES = 10_000_000

Build = Callable[[Draft, list[Wire]], Wire]
"""Adds a definition's gates, given the wires that it reads."""


@dataclass(frozen=True, slots=True)
class Definition:
    """How one named signal is made from others."""

    line: int
    reads: Sequence[str]
    build: Build


class Netlist:
    """Ports and definitions, each with the line that declares it."""

    def __init__(self) -> None:
        self.inputs: dict[str, int] = {}
        self.outputs: list[tuple[str, int]] = []
        self.definitions: dict[str, Definition] = {}

    def add_input(self, name: str, line: int) -> None:
        """Declare an input, under a name that is not taken."""
        self._require_new(name, line)
        self.inputs[name] = line

    def define(self, name: str, definition: Definition) -> None:
        """Define a signal, under a name that is not taken."""
        self._require_new(name, definition.line)
        self.definitions[name] = definition

    def _require_new(self, name: str, line: int) -> None:
        if name in self.inputs or name in self.definitions:
            first = self.inputs.get(name) or self.definitions[name].line
            raise InputError(f"line {line}: signal {name!r} is already defined on line {first}")

    def circuit(self) -> Circuit:
        """The netlist's gates in order, with its ports' names."""
        draft = Draft(len(self.inputs))
        wires = self.build(draft, {name: at for at, name in enumerate(self.inputs)})
        circuit = draft.circuit(*(wires[name] for name, _ in self.outputs))
        names = tuple(name for name, _ in self.outputs)
        return replace(circuit, input_names=tuple(self.inputs), output_names=names)

    def build(self, draft: Draft, wires: dict[str, Wire]) -> dict[str, Wire]:
        """Add each definition after those that it reads. The walk keeps its own stack."""
        opened: set[str] = set()
        stack = [
            *reversed(self.outputs),
            *((n, d.line) for n, d in reversed(self.definitions.items())),
        ]
        while stack:
            name, line = stack[-1]
            if name in wires:
                stack.pop()
                continue
            definition = self.definitions.get(name)
            if definition is None:
                raise InputError(
                    f"line {line}: signal {name!r} is never defined; is the file whole?"
                )
            waiting = [(read, definition.line) for read in definition.reads if read not in wires]
            if not waiting:
                wires[name] = definition.build(draft, [wires[read] for read in definition.reads])
            elif name in opened:
                raise InputError(f"line {definition.line}: signal {name!r} is part of a cycle")
            else:
                opened.add(name)
                stack += waiting
        return wires


def buffer(draft: Draft, wires: list[Wire]) -> Wire:
    """Another name for a wire, which costs no gate."""
    return wires[0]


def product_term(draft: Draft, wires: Iterable[Wire], pattern: str) -> Wire:
    """The AND of the wires that the pattern marks 1, and the negations of those it marks 0."""
    literals = [
        w if mark == "1" else ~w for w, mark in zip(wires, pattern, strict=True) if mark != "-"
    ]
    return literals[0] if len(literals) == 1 else draft.add("and", literals)


def sum_of(draft: Draft, terms: list[Wire]) -> Wire:
    """The OR of the terms. A single term needs no gate."""
    return terms[0] if len(terms) == 1 else draft.add("or", terms)


def sequential(place: str, what: str) -> InputError:
    """The refusal of anything that holds state."""
    return InputError(f"{place}: {what} is a latch, and only combinational circuits can be read")


def require_within(count: int, limit: int, what: str, line: int) -> None:
    """Refuse a count that is past its limit, before anything that large is made."""
    if count > limit:
        raise InputError(f"line {line}: {count:,} {what}; the limit is {limit:,}")


def port_names(circuit: Circuit, forbidden: str) -> tuple[list[str], list[str]]:
    """Names that the format allows, all different, except that an output may be an input."""
    taken: set[str] = set()

    def allowed(name: str) -> str:
        name = re.sub(rf"[\s\x00-\x1f{re.escape(forbidden)}]", "_", name) or "_"
        while name in taken:
            name = f"{name}_{len(taken)}"
        taken.add(name)
        return name

    given = circuit.input_names or [f"x{i + 1}" for i in range(circuit.inputs)]
    inputs, outputs = list(map(allowed, given)), []
    unclaimed = dict(enumerate(given))
    for at, wire in enumerate(circuit.outputs):
        name = circuit.output_names[at] if circuit.output_names else f"y{at + 1}"
        if unclaimed.get(wire) == name:
            del unclaimed[wire]
            outputs.append(inputs[wire])
        else:
            outputs.append(allowed(name))
    return inputs, outputs


def signal_names(circuit: Circuit, inputs: list[str], outputs: list[str]) -> list[str]:
    """A name for each signal. A gate that is an output takes that output's name."""
    prefix = "n"
    while any(name.startswith(prefix) for name in (*inputs, *outputs)):
        prefix += "_"
    names = inputs + [f"{prefix}{index}" for index in range(len(circuit.gates))]
    for name, wire in zip(outputs, circuit.outputs, strict=False):
        if wire >= circuit.inputs:
            names[wire] = name
    return names


def text_of(lines: Iterable[str]) -> bytes:
    """The lines in UTF-8, each with its newline."""
    return "".join(f"{line}\n" for line in lines).encode()
