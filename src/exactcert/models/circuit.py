"""A circuit as a model."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from exactcert.domains.protocols import Shape
from exactcert.formats.circuits import SUFFIXES, read_circuit
from exactcert.impl.audit.batches import Batch, Outputs, Runner
from exactcert.impl.circuits.simulation import compiled
from exactcert.impl.runtime.backends import Backend
from exactcert.models.protocols import BuiltInOptions, Identity, Model, Signature
from exactcert.spec.types.circuits import Circuit


@dataclass(frozen=True)
class CircuitModel(Model):
    """It gives a bit for each output, and says which of them do not matter."""

    circuit: Circuit

    is_black_box = False
    is_compiled = False

    @property
    def definition(self) -> Circuit:
        """The circuit."""
        return self.circuit

    @property
    def signature(self) -> Signature:
        """Rows of bits."""
        return Signature(Shape(self.circuit.inputs, 2), gives_labels=True)

    def gates(self) -> Circuit:
        """The circuit."""
        return self.circuit

    def identity(self) -> Identity:
        """Every gate and every port."""
        return Identity(
            hashlib.sha256(repr(self.circuit).encode()).hexdigest(), is_vouched_for=True
        )

    def runner(self, backend: Backend) -> Runner:
        """Bit-parallel simulation, which always runs on the CPU."""
        program = compiled(self.circuit)
        count = len(self.circuit.outputs)

        def simulate(batch: Batch) -> Outputs:
            values = program.evaluate(batch.inputs)
            ignored = values[:, count:] if self.circuit.dont_cares else None
            return Outputs(values[:, :count], "bool", ignored=ignored)

        return simulate


def recognise(given: object, options: BuiltInOptions) -> Model | None:
    """A circuit, or a file that holds one."""
    if isinstance(given, Path) and given.suffix.lower() in SUFFIXES:
        return CircuitModel(read_circuit(given))
    return CircuitModel(given) if isinstance(given, Circuit) else None
