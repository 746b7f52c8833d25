"""One representation for threshold, unbounded AND/OR and fan-in-2 circuits.

Signals are numbered from 0: the inputs, then the gates in order. A wire is a signal s, or ~s (that
is, −s − 1) for its negation. An AND of nothing is the constant 1, and an OR of nothing is 0.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from exactcert.spec.types.errors import InputError

Wire = int
Kind = Literal["and", "or", "not", "xor", "threshold"]
Family = Literal["tc0", "ac0", "fan-in-2"]


@dataclass(frozen=True, slots=True)
class Gate:
    """One gate. Only a threshold gate has weights, one for each wire."""

    kind: Kind
    wires: tuple[Wire, ...]
    weights: tuple[int, ...] = ()
    threshold: int = 0
    """A threshold gate fires when the weights of its true wires sum to at least this."""


class PackedGates(Sequence[Gate]):
    """What a large circuit may have in place of a tuple of gates, with no object for each."""

    @abstractmethod
    def are_well_formed(self, inputs: int) -> bool:
        """Whether they pass the checks of a `Circuit` with so many inputs."""


@dataclass(frozen=True)
class Circuit:
    """Gates in an order in which each reads only earlier signals. Making one checks that."""

    inputs: int
    gates: Sequence[Gate]
    outputs: tuple[Wire, ...]
    input_names: tuple[str, ...] | None = None
    output_names: tuple[str, ...] | None = None
    dont_cares: tuple[Wire, ...] | None = None
    """For each output, a wire that is true where its value does not matter."""

    def __post_init__(self) -> None:
        is_sound = isinstance(self.gates, PackedGates) and self.gates.are_well_formed(self.inputs)
        if not is_sound:
            self._check_each_gate()
        signals = self.inputs + len(self.gates)
        roots = self.outputs + (self.dont_cares or ())
        if self.inputs < 0 or not all(-signals <= wire < signals for wire in roots):
            raise InputError("an output reads a signal that is not defined")
        for what, entries, count in (
            ("input_names", self.input_names, self.inputs),
            ("output_names", self.output_names, len(self.outputs)),
            ("dont_cares", self.dont_cares, len(self.outputs)),
        ):
            if entries is not None and len(entries) != count:
                raise InputError(f"{what} has {len(entries)} entries, not {count}")

    def _check_each_gate(self) -> None:
        for signal, gate in enumerate(self.gates, self.inputs):
            problem = None
            if gate.wires and not -signal <= min(gate.wires) <= max(gate.wires) < signal:
                problem = "reads a signal that is not defined before it"
            elif len(gate.weights) != (len(gate.wires) if gate.kind == "threshold" else 0):
                problem = "has the wrong number of weights"
            elif gate.kind == "not" and len(gate.wires) != 1:
                problem = "is a NOT, so it takes one wire"
            if problem:
                raise InputError(f"gate {signal - self.inputs} {problem}")


@dataclass(frozen=True)
class Budget:
    """The circuits of a family within a size, a depth and, for threshold gates, a weight."""

    family: Family
    inputs: int
    gates: int = 2
    depth: int = 2
    max_weight: int = 1


@dataclass
class Draft:
    """A circuit under construction."""

    inputs: int
    gates: list[Gate] = field(default_factory=list)

    def add(self, kind: Kind, wires: Iterable[Wire]) -> Wire:
        """Append a gate that has no weights, and return its wire."""
        return self.put(Gate(kind, tuple(wires)))

    def threshold(self, wires: Iterable[Wire], weights: Iterable[int], threshold: int) -> Wire:
        """Append a threshold gate, and return its wire."""
        return self.put(Gate("threshold", tuple(wires), tuple(weights), threshold))

    def put(self, gate: Gate) -> Wire:
        """Append a finished gate, and return its wire."""
        self.gates.append(gate)
        return self.inputs + len(self.gates) - 1

    def circuit(self, *outputs: Wire) -> Circuit:
        """The gates so far, with these wires as outputs."""
        return Circuit(self.inputs, tuple(self.gates), outputs)

    def in_place_of(self, original: Circuit, wires: list[Wire]) -> Circuit:
        """The original's ports on these gates. `wires` are the outputs, then any don't-cares."""
        count = len(original.outputs)
        outputs = tuple(wires[:count])
        dont_cares = tuple(wires[count:]) or None
        return replace(original, gates=tuple(self.gates), outputs=outputs, dont_cares=dont_cares)


def signal_of(wire: Wire) -> int:
    """The signal that a wire reads, negated or not."""
    return max(wire, ~wire)


def ports(circuit: Circuit) -> list[Wire]:
    """The wires that leave the circuit: its outputs, then any don't-cares."""
    return [*circuit.outputs, *(circuit.dont_cares or ())]
