"""The addition recogniser of appendices D.2.2 and D.2.3, one number at a time.

The encoder never sees z. The paper masks its bits and appends a scratchpad; masked bits are
constants, so we leave them out. The paper does not fix the rest: we use ReLU, learned positions,
and a verifier with no weights.
"""

from collections.abc import Mapping
from math import exp, fsum, sqrt
from typing import Any

from exactcert.spec.transformers.matrices import dot, transposed
from exactcert.spec.types import recogniser as types
from exactcert.spec.types.functions import Bits
from exactcert.spec.types.recogniser import Recogniser

Vector = list[float]
Weights = Mapping[str, Any]


def plus(a: Vector, b: Vector) -> Vector:
    return [x + y for x, y in zip(a, b, strict=True)]


def affine(weights: Weights, name: str, x: Vector) -> Vector:
    columns = transposed(weights[f"{name}.weight"])
    return plus([dot(x, column) for column in columns], weights[f"{name}.bias"])


def layer_norm(weights: Weights, name: str, x: Vector) -> Vector:
    centred = [x_i - fsum(x) / len(x) for x_i in x]
    spread = sqrt(dot(centred, centred) / len(x) + types.EPSILON)
    scaled = [c / spread * gain for c, gain in zip(centred, weights[f"{name}.weight"], strict=True)]
    return plus(scaled, weights[f"{name}.bias"])


def attend(own: Vector, everyone: list[Vector]) -> Vector:
    """Softmax attention. Each vector is a query, a key and a value, each split among the heads."""
    size, result = len(own) // (3 * types.HEADS), []
    for head in range(types.HEADS):
        query, key, value = (slice((part * types.HEADS + head) * size, None) for part in range(3))
        scores = [dot(own[query][:size], other[key][:size]) / sqrt(size) for other in everyone]
        shares = [exp(score - max(scores)) for score in scores]
        values = transposed(other[value][:size] for other in everyone)
        result += [dot(shares, column) / fsum(shares) for column in values]
    return result


def encode(model: Recogniser, a: Bits, b: Bits) -> list[Vector]:
    """What each scratchpad token predicts, the most significant column first."""
    w = model.weights
    tokens = [types.CLS, *a, types.SEP_B, *b, types.SEP_Z, *[types.SCRATCH] * (model.bits + 1)]
    states = [plus(w["tokens"][token], w["positions"][i]) for i, token in enumerate(tokens)]
    for name in (f"layers.{layer}" for layer in range(types.layer_count(w))):
        projected = [affine(w, f"{name}.qkv", layer_norm(w, f"{name}.norm1", h)) for h in states]
        for i, own in enumerate(projected):
            h = plus(states[i], affine(w, f"{name}.mix", attend(own, projected)))
            raised = affine(w, f"{name}.up", layer_norm(w, f"{name}.norm2", h))
            hidden = [max(y, 0.0) for y in raised]
            states[i] = plus(h, affine(w, f"{name}.down", hidden))
    return [affine(w, "columns", layer_norm(w, "norm", h)) for h in states[-model.bits - 1 :]]


def accepts(columns: list[Vector], z: Bits) -> bool:
    """The verifier: every predicted bit is the proposed one."""
    return all((column[types.SUM_BIT] >= 0) == bit for column, bit in zip(columns, z, strict=True))
