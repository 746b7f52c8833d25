"""What a reader returns: a file's function, and the gates in which its author wrote it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Protocol

from exactcert.formats.circuits.names import port_names, signal_names
from exactcert.impl.circuits.gate_table import rows_of
from exactcert.impl.circuits.structure import pruned
from exactcert.spec.types.circuits import Circuit, Gate, Kind
from exactcert.spec.types.netlists import Cell, Netlist


class Design(Protocol):
    """A circuit file that has been read and checked."""

    def circuit(self) -> Circuit:
        """Its function, with any don't-cares."""

    def netlist(self) -> Netlist:
        """Its own gates and names."""


@dataclass(frozen=True)
class PlainDesign:
    """A file whose gates are those of a circuit, and have no names."""

    content: Circuit
    gate_numbers: Iterable[int] | None = None
    """What the file numbers its gates, if it does."""

    def circuit(self) -> Circuit:
        """The circuit as it was read."""
        return self.content

    def netlist(self) -> Netlist:
        """A cell for each gate."""
        return netlist_of(self.content, self.gate_numbers)


def netlist_of(circuit: Circuit, gate_numbers: Iterable[int] | None = None) -> Netlist:
    """A cell for each gate, named after its output or its number. Don't-cares are left out."""
    if circuit.dont_cares:
        circuit = pruned(replace(circuit, dont_cares=None))
    inputs, outputs = port_names(circuit, forbidden="")
    names = signal_names(circuit, inputs, outputs, gate_numbers)[circuit.inputs :]

    @cache
    def function(kind: Kind, fan_in: int, weights: tuple[int, ...], threshold: int) -> Circuit:
        return Circuit(fan_in, (Gate(kind, tuple(range(fan_in)), weights, threshold),), (fan_in,))

    cells = (
        Cell(name, kind if pins else "constant", pins, function(kind, len(pins), weights, least))
        for name, (kind, pins, weights, least) in zip(names, rows_of(circuit), strict=True)
    )
    return Netlist(tuple(inputs), tuple(cells), circuit.outputs, tuple(outputs))
