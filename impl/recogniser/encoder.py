"""The pre-norm Transformer encoder, written once on the array API. JAX differentiates this code."""

import math
from collections.abc import Mapping

from exactcert.impl.runtime.backends import Array, namespace
from exactcert.spec.types import recogniser as types

Weights = Mapping[str, Array]


def projected(weights: Weights, layer: int, state: Array) -> Array:
    """A layer's queries, keys and values."""
    return _affine(weights, f"layers.{layer}.qkv", _norm(weights, f"layers.{layer}.norm1", state))


def encoded(weights: Weights, state: Array, first_projection: Array, outputs: int) -> Array:
    """The predictions at the last few positions. The last layer is computed only there."""
    xp, layers = namespace(state), types.layer_count(weights)
    for layer in range(layers):
        name, first = f"layers.{layer}", state.shape[1] - outputs if layer == layers - 1 else 0
        mixed = _attention(projected(weights, layer, state) if layer else first_projection, first)
        state = state[:, first:, :] + _affine(weights, f"{name}.mix", mixed)
        hidden = _affine(weights, f"{name}.up", _norm(weights, f"{name}.norm2", state))
        state = state + _affine(weights, f"{name}.down", xp.maximum(hidden, 0.0))
    return _affine(weights, "columns", _norm(weights, "norm", state))


def _affine(weights: Weights, name: str, x: Array) -> Array:
    xp = namespace(x)
    flat = xp.reshape(x, (-1, x.shape[-1])) @ weights[f"{name}.weight"]
    flat += weights[f"{name}.bias"]
    return xp.reshape(flat, (*x.shape[:-1], -1))


def _norm(weights: Weights, name: str, x: Array) -> Array:
    xp = namespace(x)
    centred = x - xp.mean(x, axis=-1, keepdims=True)
    scale = 1 / xp.sqrt(xp.mean(centred * centred, axis=-1, keepdims=True) + types.EPSILON)
    centred *= scale
    centred *= weights[f"{name}.weight"]
    centred += weights[f"{name}.bias"]
    return centred


def _attention(packed: Array, first_query: int) -> Array:
    xp, (batch, tokens, _) = namespace(packed), packed.shape
    split = xp.permute_dims(
        xp.reshape(packed, (batch, tokens, 3, types.HEADS, -1)), (2, 0, 3, 1, 4)
    )
    queries, keys, values = split[0, :, :, first_query:, :], split[1, ...], split[2, ...]
    scores = (queries / math.sqrt(keys.shape[-1])) @ xp.matrix_transpose(keys)
    scores -= xp.max(scores, axis=-1, keepdims=True)
    shares = xp.exp(scores)
    mixed = (shares @ values) / xp.sum(shares, axis=-1, keepdims=True)
    return xp.reshape(xp.permute_dims(mixed, (0, 2, 1, 3)), (batch, tokens - first_query, -1))
