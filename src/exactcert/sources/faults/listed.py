"""The faults of a circuit with so few inputs that every vector is simulated."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from exactcert.formats.bits import as_text
from exactcert.impl.certificates.error_sets import PackedErrors, from_lists
from exactcert.impl.faults.counting import every_test
from exactcert.impl.faults.simulation import Simulator
from exactcert.names import LazyNames, positions
from exactcert.sources.faults.circuit import FaultyCircuit
from exactcert.sources.faults.common import FaultSource
from exactcert.sources.listed import ListedSource
from exactcert.sources.source import Listing, Source
from exactcert.spec.faults.semantics import error_sets
from exactcert.spec.types.certificates import Name

MOST_SIMULATIONS_FOR_THE_SPEC = 200_000
MOST_CELLS_FOR_THE_SPEC = 20_000_000
"""Within both, the spec simulates every fault on every input in a few seconds."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ListedFaults(FaultSource, ListedSource):
    """A table like any other, so every option applies to it."""

    included: Sequence[Name] = ()

    def including(self, examples: Sequence[Name]) -> Source:
        """It has them all, and notes these for the spec to simulate."""
        return replace(self, included=list(positions(self.examples, examples)))

    def rederived(self, hypotheses: Collection[Name]) -> Listing:
        """The errors by the spec, or if they are too many, at least those that catch each fault."""
        circuit = self.circuit
        simulations = len(circuit.faults) * len(self.examples)
        cells = simulations * len(circuit.netlist.cells)
        if simulations <= MOST_SIMULATIONS_FOR_THE_SPEC and cells <= MOST_CELLS_FOR_THE_SPEC:
            tests = error_sets(circuit.netlist, circuit.faults)
            points = [[_position_of(as_text(x)) for x in some] for some in tests]
            return replace(self.listing, errors=from_lists(points, len(self.examples)))
        vectors = circuit.vectors(self.included)
        first_tests = Simulator(circuit.graph).first_tests(vectors, np.arange(len(circuit.faults)))
        trusts = (*circuit.confirm(vectors, first_tests), "fast simulation of every other input")
        return replace(self.listing, trusts=trusts)


def full_listing(circuit: FaultyCircuit) -> Listing:
    """Every fault on every input, by rising input."""
    inputs = circuit.inputs

    def name_of(position: int) -> str:
        return f"{position:0{inputs}b}" if inputs else ""

    def position_of(name: str) -> int:
        if len(name) != inputs or name.strip("01"):
            raise ValueError(name)
        return _position_of(name)

    examples = LazyNames(2**inputs, f"bits:{inputs}", name_of, position_of)
    words = np.column_stack(list(every_test(circuit.graph)))
    return Listing(PackedErrors(words, len(examples)), circuit.names, examples)


def _position_of(bits: str) -> int:
    return int(bits or "0", 2)
