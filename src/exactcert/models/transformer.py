"""Hard-attention Transformers: make one at random, look inside it, compile it."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exactcert.formats.attention import build_transformer
from exactcert.formats.precision import parse_format
from exactcert.impl.runtime.arrays import Floats
from exactcert.impl.runtime.backends import NUMPY, Backend, backend_named
from exactcert.impl.runtime.memory import collector_paused
from exactcert.impl.transformers.attention import Forward
from exactcert.impl.transformers.precision import truncate
from exactcert.spec.transformers import compilation
from exactcert.spec.types.attention import Affine, Attention, Transformer
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat

MOST_COMPILED_WIRES = 30_000_000
MOST_COMPILED_LEVELS = 511
ATTEMPTS = 100
BALANCING_INPUTS = 64


@dataclass(frozen=True, eq=False)
class Trace:
    states: Floats
    """Indexed by stage, input, position and coordinate. Stage 0 is the embedding."""
    logits: Floats
    labels: NDArray[np.int64]


def trace(model: Transformer, tokens: ArrayLike, *, backend: str | Backend = "numpy") -> Trace:
    """The residual stream after each layer, for a row of tokens or a batch of rows."""
    rows = np.array(tokens, ndmin=2)
    if (
        rows.shape[1:] != (model.inputs,)
        or not len(rows)
        or not np.isin(rows, range(model.alphabet)).all()
    ):
        raise InputError(
            f"expected rows of {model.inputs} tokens, each from 0 to {model.alphabet - 1}"
        )
    states, logits = Forward(model, backend_named(backend)).hidden_states(rows)
    return Trace(states, logits, (logits >= 0).astype(np.int64))


def random_transformer(
    inputs: int,
    fmt: FloatFormat | str = "e4m3",
    *,
    seed: int = 0,
    layers: int = 1,
    heads: int = 2,
    width: int = 4,
    alphabet: int = 2,
    attention: Attention = "average",
    causal: bool = False,
) -> Transformer:
    """Random weights, with the readout's bias moved so that both labels occur."""
    fmt = parse_format(fmt)
    generator = random.Random(seed)
    half = max(1, width // 2)
    shapes: dict[str, Sequence[int]] = {
        "embedding": (alphabet, inputs, width),
        "readout.weight": (1, width),
    }
    for layer in range(layers):
        parts = {"output.weight": (width, heads * half), "feedforward.projection": (width, width)}
        parts |= dict.fromkeys(["feedforward.up.weight", "feedforward.down.weight"], (width, width))
        for head in range(heads):
            parts[f"heads.{head}.projection"] = (width, width)
            parts |= {
                f"heads.{head}.{role}.weight": (half, width) for role in ("query", "key", "value")
            }
        shapes |= {f"layers.{layer}.{name}": shape for name, shape in parts.items()}

    def uniform(*shape: int) -> Floats:
        # Python promises this stream for a seed in every version, and NumPy promises none.
        return np.reshape([generator.random() for _ in range(math.prod(shape))], shape)

    spread = max(1.0, 2 * fmt.magnitude(1))
    for _ in range(ATTEMPTS):
        arrays = {
            name: truncate(spread * (2 * uniform(*shape) - 1), fmt)
            for name, shape in shapes.items()
        }
        model = build_transformer(arrays, fmt, attention=attention, causal=causal)
        tokens = (alphabet * uniform(BALANCING_INPUTS, inputs)).astype(int)
        middle = np.sort(Forward(model, NUMPY).logits(tokens))[BALANCING_INPUTS // 2]
        model = replace(model, readout=Affine(model.readout.weight, (0.0 - float(middle),)))
        if 0.2 < np.mean(Forward(model, NUMPY).logits(tokens) >= 0) < 0.8:
            return model
    raise InputError(f"no random Transformer of this shape in {fmt} gave both labels")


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
