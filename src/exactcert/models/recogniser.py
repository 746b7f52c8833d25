"""The paper's trained addition recogniser as a model."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from exactcert.domains.protocols import Shape
from exactcert.formats.recogniser import KIND, recogniser_from
from exactcert.formats.tensors import Tensors
from exactcert.impl.audit.batches import Runner
from exactcert.impl.recogniser.adder import Adder
from exactcert.impl.recogniser.pairs import verdicts
from exactcert.impl.runtime.backends import Backend
from exactcert.models.protocols import BuiltInOptions, Identity, Model, Signature
from exactcert.spec.types.recogniser import Recogniser


@dataclass(frozen=True)
class RecogniserModel(Model):
    """It accepts (a, b, z) if z is the sum that it predicts."""

    recogniser: Recogniser
    _adders: dict[str, Adder] = field(default_factory=dict, compare=False, repr=False)

    is_black_box = False

    @property
    def definition(self) -> Recogniser:
        """The weights."""
        return self.recogniser

    @property
    def signature(self) -> Signature:
        """The bits of a, b and z."""
        return Signature(Shape(3 * self.recogniser.bits + 1, 2), gives_labels=True)

    def identity(self) -> Identity:
        """Every weight."""
        digest = hashlib.sha256()
        for _, array in sorted(self.recogniser.weights.items()):
            digest.update(array.tobytes())
        return Identity(digest.hexdigest(), is_vouched_for=True)

    def runner(self, backend: Backend) -> Runner:
        """One pass of the encoder for each distinct pair of operands in the batch."""
        return lambda batch: verdicts(self.adder(backend), batch.inputs)

    def adder(self, backend: Backend) -> Adder:
        """The encoder on that library, which is compiled only once."""
        if backend.name not in self._adders:
            self._adders[backend.name] = Adder(self.recogniser, backend)
        return self._adders[backend.name]

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker is sent only the weights."""
        return type(self), (self.recogniser,)


def recognise(given: object, options: BuiltInOptions) -> Model | None:
    """A recogniser, or its saved arrays."""
    if isinstance(given, Tensors) and given.kind == KIND:
        return RecogniserModel(recogniser_from(given))
    return RecogniserModel(given) if isinstance(given, Recogniser) else None
