"""The pre-norm Transformer encoder, written once on the array API. JAX differentiates this code."""

import math
from collections.abc import Mapping

from exactcert.impl.runtime.backends import Array, clipped, namespace
from exactcert.spec.types import recogniser as types

Weights = Mapping[str, Array]


def projected(weights: Weights, layer: int, state: Array) -> Array:
    """A layer's queries, keys and values."""
    normed = _layer_norm(weights, f"layers.{layer}.norm1", state)
    return _affine(weights, f"layers.{layer}.qkv", normed)


def encoded(weights: Weights, state: Array, first_projection: Array, outputs: int) -> Array:
    """The predictions at the last few positions. The last layer is computed only there."""
    layers = types.layer_count(weights)
    for layer in range(layers):
        name = f"layers.{layer}"
        projection = first_projection if layer == 0 else projected(weights, layer, state)
        first_query = state.shape[1] - outputs if layer == layers - 1 else 0
        mixed = _attention(projection, first_query)
        state = state[:, first_query:, :] + _affine(weights, f"{name}.mix", mixed)
        hidden = _affine(weights, f"{name}.up", _layer_norm(weights, f"{name}.norm2", state))
        state = state + _affine(weights, f"{name}.down", clipped(hidden, 0.0))
    return _affine(weights, "columns", _layer_norm(weights, "norm", state))


def _affine(weights: Weights, name: str, x: Array) -> Array:
    xp = namespace(x)
    flat = xp.reshape(x, (-1, x.shape[-1])) @ weights[f"{name}.weight"]
    flat += weights[f"{name}.bias"]
    return xp.reshape(flat, (*x.shape[:-1], -1))


def _layer_norm(weights: Weights, name: str, x: Array) -> Array:
    xp = namespace(x)
    centred = x - xp.mean(x, axis=-1, keepdims=True)
    variance = xp.mean(centred * centred, axis=-1, keepdims=True)
    centred *= 1 / xp.sqrt(variance + types.EPSILON)
    centred *= weights[f"{name}.weight"]
    centred += weights[f"{name}.bias"]
    return centred


def _attention(projection: Array, first_query: int) -> Array:
    """Softmax attention, with the heads' results end to end, from the position `first_query` on."""
    xp = namespace(projection)
    batch, tokens, _ = projection.shape
    by_token = xp.reshape(projection, (batch, tokens, 3, types.HEADS, -1))
    by_role = xp.permute_dims(by_token, (2, 0, 3, 1, 4))  # Role, batch, head, token, coordinate.
    queries, keys, values = by_role[0, :, :, first_query:, :], by_role[1, ...], by_role[2, ...]
    scores = (queries / math.sqrt(keys.shape[-1])) @ xp.matrix_transpose(keys)
    scores -= xp.max(scores, axis=-1, keepdims=True)
    shares = xp.exp(scores)
    mixed = (shares @ values) / xp.sum(shares, axis=-1, keepdims=True)
    return xp.reshape(xp.permute_dims(mixed, (0, 2, 1, 3)), (batch, tokens - first_query, -1))
