"""A hard-attention Transformer as a model: run it, look inside it, compile it."""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exactcert.domains.protocols import Shape
from exactcert.formats.attention import KIND, transformer_from, write_transformer
from exactcert.formats.destinations import FileKind
from exactcert.formats.files import PathLike
from exactcert.formats.tensors import Tensors
from exactcert.impl.audit.batches import Batch, Outputs, Runner
from exactcert.impl.runtime.arrays import Floats
from exactcert.impl.runtime.backends import Backend, backend_named
from exactcert.impl.runtime.memory import collector_paused
from exactcert.impl.transformers.attention import Forward
from exactcert.impl.transformers.precision import truncate
from exactcert.models.protocols import BuiltInOptions, Identity, Model, Signature
from exactcert.spec.transformers import compilation
from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError

MOST_COMPILED_WIRES = 30_000_000
MOST_COMPILED_LEVELS = 511


@dataclass(frozen=True)
class TransformerModel(Model):
    """It accepts an input whose logit is 0 or more."""

    transformer: Transformer

    is_black_box = False
    is_compiled = True
    suffix = ".safetensors"
    # The metadata is JSON inside JSON, so its quotes are escaped.
    file_kind = FileKind("a Transformer's weights", mark=rb"\"kind\": \"transformer\"")

    @property
    def definition(self) -> Transformer:
        """The weights."""
        return self.transformer

    @property
    def signature(self) -> Signature:
        """Rows of tokens."""
        return Signature(
            Shape(self.transformer.inputs, self.transformer.alphabet), gives_labels=True
        )

    def gates(self) -> Circuit:
        """The threshold circuit of Proposition C.1."""
        return as_circuit(self.transformer)

    def is_on_bits_in_its_format(self) -> bool:
        """Whether there are two tokens, whose embedding needs no rounding."""
        embedding = np.array(self.transformer.embedding, dtype=float)
        is_rounded = np.array_equal(truncate(embedding, self.transformer.format), embedding)
        return self.transformer.alphabet == 2 and is_rounded

    def save(self, path: PathLike) -> None:
        """Write the weights."""
        write_transformer(self.transformer, path)

    def identity(self) -> Identity:
        """Every weight, the format and the kind of attention."""
        digest = hashlib.sha256(repr(self.transformer).encode())
        return Identity(digest.hexdigest(), is_vouched_for=True)

    def runner(self, backend: Backend) -> Runner:
        """The forward pass on that array library."""
        forward = Forward(self.transformer, backend)

        def classify(batch: Batch) -> Outputs:
            logits = forward.logits(batch.inputs)
            return Outputs(
                logits >= 0, str(self.transformer.format), str(backend.device), np.abs(logits)
            )

        return classify


def recognise(given: object, options: BuiltInOptions) -> Model | None:
    """A Transformer, or its saved arrays."""
    if isinstance(given, Tensors) and given.kind == KIND:
        return TransformerModel(transformer_from(given))
    return TransformerModel(given) if isinstance(given, Transformer) else None


@dataclass(frozen=True, eq=False)
class Trace:
    """What a Transformer computed on some inputs."""

    states: Floats
    """Indexed by stage, input, position and coordinate. Stage 0 is the embedding."""
    logits: Floats
    labels: NDArray[np.int64]


def trace(model: Transformer, tokens: ArrayLike, *, backend: str | Backend = "numpy") -> Trace:
    """The residual stream after each layer, for a row of tokens or a batch of rows."""
    rows = np.array(tokens, ndmin=2)
    has_rows = len(rows) > 0 and rows.shape[1:] == (model.inputs,)
    if not has_rows or not np.isin(rows, range(model.alphabet)).all():
        raise InputError(
            f"expected rows of {model.inputs} tokens, each from 0 to {model.alphabet - 1}"
        )
    states, logits = Forward(model, backend_named(backend)).hidden_states(rows)
    return Trace(states, logits, (logits >= 0).astype(np.int64))


@collector_paused()
def as_circuit(model: Transformer) -> Circuit:
    """The threshold circuit of Proposition C.1, or a refusal before any gate is made."""
    if model.alphabet != 2:
        raise InputError(f"a circuit reads bits, and this Transformer has {model.alphabet} tokens")
    if 2 * model.format.top_code + 1 > MOST_COMPILED_LEVELS:
        raise InputError(
            f"only formats of up to 9 bits can be compiled, and {model.format} has more"
        )
    if (wires := compilation.wire_bound(model)) > MOST_COMPILED_WIRES:
        raise InputError(
            f"the circuit could take {wires:,} wires, and the limit is {MOST_COMPILED_WIRES:,}; "
            "use a shorter input or a smaller format"
        )
    return compilation.threshold_circuit(model)
