"""The addition recogniser of appendices D.2.2 and D.2.3, one number at a time.

The encoder never sees z. The paper masks its bits and appends a scratchpad; masked bits are
constants, so we leave them out. The paper does not fix the rest: we use ReLU, learned positions,
and a verifier with no weights.
"""

from collections.abc import Mapping
from functools import partial, reduce
from math import exp, fsum, sqrt
from typing import Any

from exactcert.spec.transformers.matrices import dot, transposed
from exactcert.spec.types.functions import Bits
from exactcert.spec.types.recogniser import (
    CLS,
    EPSILON,
    HEADS,
    SCRATCH,
    SEP_B,
    SEP_Z,
    SUM_BIT,
    Recogniser,
    layer_count,
)

Vector = list[float]
Weights = Mapping[str, Any]

PARTS = ("query", "key", "value")


def plus(a: Vector, b: Vector) -> Vector:
    """Coordinate by coordinate."""
    return [x + y for x, y in zip(a, b, strict=True)]


def affine(weights: Weights, name: str, x: Vector) -> Vector:
    """x·W + b, with the weight and bias stored under `name`."""
    columns = transposed(weights[f"{name}.weight"])
    return plus([dot(x, column) for column in columns], weights[f"{name}.bias"])


def layer_norm(weights: Weights, name: str, x: Vector) -> Vector:
    """Centred, scaled to unit variance, and given the gain and bias stored under `name`."""
    centred = [x_i - fsum(x) / len(x) for x_i in x]
    spread = sqrt(dot(centred, centred) / len(x) + EPSILON)
    scaled = [c / spread * gain for c, gain in zip(centred, weights[f"{name}.weight"], strict=True)]
    return plus(scaled, weights[f"{name}.bias"])


def attend(own: Vector, everyone: list[Vector]) -> Vector:
    """Softmax attention. Each vector is a query, a key and a value, each split among the heads."""
    size = len(own) // (len(PARTS) * HEADS)

    def part(vector: Vector, name: str, head: int) -> Vector:
        start = (PARTS.index(name) * HEADS + head) * size
        return vector[start : start + size]

    result = []
    for head in range(HEADS):
        query = part(own, "query", head)
        scores = [dot(query, part(other, "key", head)) / sqrt(size) for other in everyone]
        shares = [exp(score - max(scores)) for score in scores]
        values = transposed(part(other, "value", head) for other in everyone)
        result += [dot(shares, column) / fsum(shares) for column in values]
    return result


def apply_layer(w: Weights, states: list[Vector], layer: int) -> list[Vector]:
    """Attention and then a feedforward block, each with a pre-norm and a residual connection."""
    name = f"layers.{layer}"
    projected = [affine(w, f"{name}.qkv", layer_norm(w, f"{name}.norm1", h)) for h in states]
    results = []
    for state, own in zip(states, projected, strict=True):
        h = plus(state, affine(w, f"{name}.mix", attend(own, projected)))
        raised = affine(w, f"{name}.up", layer_norm(w, f"{name}.norm2", h))
        hidden = [max(y, 0.0) for y in raised]
        results.append(plus(h, affine(w, f"{name}.down", hidden)))
    return results


def encode(model: Recogniser, a: Bits, b: Bits) -> list[Vector]:
    """What each scratchpad token predicts, the most significant column first."""
    w = model.weights
    scratchpad = [SCRATCH] * (model.bits + 1)
    tokens = [CLS, *a, SEP_B, *b, SEP_Z, *scratchpad]
    embedded = [plus(w["tokens"][token], w["positions"][i]) for i, token in enumerate(tokens)]
    states = reduce(partial(apply_layer, w), range(layer_count(w)), embedded)
    return [affine(w, "columns", layer_norm(w, "norm", h)) for h in states[-len(scratchpad) :]]


def accepts(columns: list[Vector], z: Bits) -> bool:
    """The verifier: every predicted bit is the proposed one."""
    return all((column[SUM_BIT] >= 0) == bit for column, bit in zip(columns, z, strict=True))
