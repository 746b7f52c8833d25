"""Hard-attention Transformers with random weights."""

import math
import random
from dataclasses import replace

import numpy as np

from exactcert.formats.attention import build_transformer
from exactcert.formats.precision import FormatLike, parse_format
from exactcert.impl.runtime.arrays import Floats
from exactcert.impl.runtime.backends import NUMPY
from exactcert.impl.transformers.attention import Forward
from exactcert.impl.transformers.precision import truncate
from exactcert.spec.types.attention import Affine, Attention, Transformer
from exactcert.spec.types.errors import InputError

ATTEMPTS = 100
BALANCING_INPUTS = 64
RAREST_LABEL = 0.2
"""The share of those inputs that each label must exceed."""


def random_transformer(
    inputs: int,
    fmt: FormatLike = "e4m3",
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
    shapes = {"embedding": (alphabet, inputs, width), "readout.weight": (1, width)}
    for layer in range(layers):
        for name, shape in _shapes_of_a_layer(heads, width).items():
            shapes[f"layers.{layer}.{name}"] = shape

    def uniform(*shape: int) -> Floats:
        # Python promises this stream for a seed in every version, and NumPy promises none.
        return np.reshape([generator.random() for _ in range(math.prod(shape))], shape)

    # In a coarse format, weights within ±1 would mostly round to 0.
    spread = max(1.0, 2 * fmt.magnitude(1))
    for _ in range(ATTEMPTS):
        arrays = {
            name: truncate(spread * (2 * uniform(*shape) - 1), fmt)
            for name, shape in shapes.items()
        }
        model = build_transformer(arrays, fmt, attention=attention, causal=causal)
        tokens = (alphabet * uniform(BALANCING_INPUTS, inputs)).astype(int)
        middle = np.sort(Forward(model, NUMPY).logits(tokens))[BALANCING_INPUTS // 2]
        model = replace(
            model, readout=Affine(model.readout.weight, (float(truncate(-middle, fmt)),))
        )
        accepted = np.mean(Forward(model, NUMPY).logits(tokens) >= 0)
        if RAREST_LABEL < accepted < 1 - RAREST_LABEL:
            return model
    raise InputError(f"no random Transformer of this shape in {fmt} gave both labels")


def _shapes_of_a_layer(heads: int, width: int) -> dict[str, tuple[int, int]]:
    half = max(1, width // 2)
    shapes = {"output.weight": (width, heads * half)}
    for part in ("projection", "up.weight", "down.weight"):
        shapes[f"feedforward.{part}"] = (width, width)
    for head in range(heads):
        shapes[f"heads.{head}.projection"] = (width, width)
        for role in ("query", "key", "value"):
            shapes[f"heads.{head}.{role}.weight"] = (half, width)
    return shapes
