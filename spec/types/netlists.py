"""A circuit as its author wrote it: their own gates, under their own names.

Signals and wires are numbered as in a `Circuit`: the inputs, then a signal for each cell.
"""

from dataclasses import dataclass
from typing import Literal

from exactcert.spec.types.circuits import Circuit, Wire

CellKind = Literal[
    "and",
    "nand",
    "or",
    "nor",
    "xor",
    "xnor",
    "not",
    "buffer",
    "constant",
    "threshold",
    "mux",
    "cover",
]
"""A cover is any other function: a BLIF `.names`, a look-up table or a library cell."""


@dataclass(frozen=True, slots=True)
class Cell:
    """One of the author's gates."""

    name: str
    """Of the signal that it drives."""
    kind: CellKind
    pins: tuple[Wire, ...]
    """What it reads. Only a format with free negation, such as AIGER, has negated wires here."""
    function: Circuit
    """Its one output, with an input for each pin."""


@dataclass(frozen=True)
class Netlist:
    """Cells in an order in which each reads only earlier signals. No two signals share a name."""

    input_names: tuple[str, ...]
    cells: tuple[Cell, ...]
    outputs: tuple[Wire, ...]
    output_names: tuple[str, ...]
