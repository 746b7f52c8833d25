"""What a fault model has as a source, whether its examples are listed or built."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from exactcert.sources.faults.circuit import FaultyCircuit
from exactcert.sources.source import Source
from exactcert.spec.types.certificates import Name


@dataclass(frozen=True, eq=False, kw_only=True)
class FaultSource(Source):
    """The hypotheses are the circuit with one fault each, and the examples are bit strings."""

    circuit: FaultyCircuit
    default_seconds: ClassVar[float | None] = 50.0

    @property
    def hypotheses(self) -> Sequence[Name]:
        """The name of every fault, which takes no simulation."""
        return self.circuit.names

    def fingerprint(self) -> str:
        """A digest of the circuit."""
        return self.circuit.fingerprint()

    def example_in(self, line: str) -> str:
        """The vector on the line, which may go on to give the expected outputs."""
        return self.circuit.vector_in(line)

    def lines_of(self, examples: Sequence[Name]) -> list[str]:
        """Each vector with its expected outputs."""
        return self.circuit.with_outputs(examples)
