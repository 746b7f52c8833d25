"""The hard-attention forward pass on batches, bit-identical to the spec in every hidden state."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.runtime.arrays import Floats
from exactcert.impl.runtime.backends import DEVICE_BATCH_FACTOR, Array, Backend, clipped, to_numpy
from exactcert.impl.transformers.arithmetic import add, divide, matmul
from exactcert.impl.transformers.precision import rounded
from exactcert.spec.types.attention import Affine, Head, Layer, Matrix, Transformer, Vector
from exactcert.spec.types.errors import InputError

VALUES_AT_ONCE = 1 << 18
"""How many coordinates of the stream a CPU works on at once."""

SCORES_A_VALUE = 4
"""Scores pass through fewer steps than the stream, so this many times more of them fit."""


class _Projections(NamedTuple):
    queries: Array
    keys: Array
    values: Array


class Forward:
    """A Transformer on a backend. Its weights move to the device once, when they are first used."""

    def __init__(self, model: Transformer, backend: Backend) -> None:
        self.model = model
        self.format = model.format
        self.backend = backend
        self.xp = backend.xp
        self._at_once = VALUES_AT_ONCE if backend.is_cpu else VALUES_AT_ONCE * DEVICE_BATCH_FACTOR
        self._weights: dict[int, Array] = {}

    def hidden_states(self, tokens: NDArray[Any]) -> tuple[Floats, Floats]:
        """The stream, (stage, batch, position, coordinate), from the embedding on; and the logits."""
        with self.backend.full_precision(float64=True):
            states = list(self._stream(tokens, last_only=False))
            logits = self._read_out(states[-1])
            return to_numpy(self.xp.stack(states)), to_numpy(logits)

    def logits(self, tokens: NDArray[Any]) -> Floats:
        """The logit of each row of tokens. The last layer is computed only at the last position."""
        n = self.model.inputs
        scores_a_position = n if len(self.model.layers) > 1 else 1
        values_a_row = n * max(self.model.width, scores_a_position)
        step = max(1, self._at_once // values_a_row)
        logits = np.empty(len(tokens))
        with self.backend.full_precision(float64=True):
            for start in range(0, len(tokens), step):
                *_, states = self._stream(tokens[start : start + step], last_only=True)
                logits[start : start + step] = to_numpy(self._read_out(states))
        return logits

    @cached_property
    def _embedding(self) -> Array:
        return self._on_device(np.array(self.model.embedding, dtype=float))

    @cached_property
    def _positions(self) -> Array:
        return self.backend.array(np.arange(self.model.inputs))

    @cached_property
    def _stages(self) -> list[Array]:
        """For each stage of the readout, the column that weighs the logit so far, 1 and the state."""
        stages = zip(self.model.readout.weight, self.model.readout.bias, strict=True)
        return [self._on_device(np.array([[1.0, bias, *weight]]).T) for weight, bias in stages]

    def _transposed(self, numbers: Matrix | Vector) -> Array:
        # The model keeps its weights alive, so their ids are stable.
        if id(numbers) not in self._weights:
            self._weights[id(numbers)] = self._on_device(np.array(numbers, dtype=float).T.copy())
        return self._weights[id(numbers)]

    def _on_device(self, weights: Floats) -> Array:
        # With finite weights no step gives NaN, so none need wait for the device to say so.
        if not np.isfinite(weights).all():
            raise InputError("the Transformer's weights hold NaN or infinity")
        return self.backend.array(weights)

    def _stream(self, tokens: NDArray[Any], last_only: bool) -> Iterator[Array]:
        n, xp = self.model.inputs, self.xp
        places = tokens.astype(np.int64) * n + np.arange(n)
        flat_places = self.backend.array(places.ravel())

        def look_up(table: Array) -> Array:
            rows = xp.take(xp.reshape(table, (-1, table.shape[-1])), flat_places, axis=0)
            return xp.reshape(rows, (len(tokens), n, -1))

        states = look_up(self._embedding)
        yield states
        for index, layer in enumerate(self.model.layers):
            is_last = index == len(self.model.layers) - 1
            first = n - 1 if last_only and is_last else 0
            if index == 0:
                # Until positions mix, each has only as many states as there are tokens.
                tables = [self._projections(head, self._embedding) for head in layer.heads]
                heads = [_Projections(*map(look_up, table)) for table in tables]
            else:
                heads = [self._projections(head, states) for head in layer.heads]
            mixed = xp.concat([self._attend(head, first) for head in heads], axis=-1)
            states = self._finish(layer, states[:, first:, :], mixed)
            yield states

    def _linear(self, weight: Matrix, x: Array, bias: Array | None = None) -> Array:
        rows = self.xp.reshape(x, (-1, x.shape[-1]))
        products = matmul(rows, self._transposed(weight), self.format, bias)
        return self.xp.reshape(products, (*x.shape[:-1], -1))

    def _affine(self, layer: Affine, x: Array) -> Array:
        return self._linear(layer.weight, x, self._transposed(layer.bias))

    def _view(self, projection: Matrix, states: Array) -> Array:
        """The projected pre-norm: layer_norm(projection · h)."""
        xp, fmt, width = self.xp, self.format, len(projection)
        x = xp.reshape(self._linear(projection, states), (-1, width))
        ones = xp.ones_like(x[:1, :]).T
        mean = matmul(x, ones, fmt, divisor=ones[:1, :] * width)
        centred = add(x, -mean, fmt)
        squares = matmul(centred[:, None, :], centred[:, :, None], fmt)[:, 0, :]
        norm = rounded(xp.sqrt(squares), fmt)
        # Where the norm is 0 the result is 0, as it is over infinity.
        unit = rounded(divide(centred, xp.where(norm > 0, norm, math.inf)), fmt)
        return xp.reshape(unit, (*states.shape[:-1], width))

    def _projections(self, head: Head, states: Array) -> _Projections:
        view = self._view(head.projection, states)
        return _Projections(
            queries=self._affine(head.query, view),
            keys=self._affine(head.key, view),
            values=self._affine(head.value, view),
        )

    def _attend(self, head: _Projections, first: int) -> Array:
        """From the position `first` on, a few queries at a time, since each scores every key."""
        batch, n, _ = head.keys.shape
        step = max(1, SCORES_A_VALUE * self._at_once // (batch * n))
        parts = []
        for start in range(first, n, step):
            queries = head.queries[:, start : min(start + step, n), :]
            parts.append(self._mix(queries, start, head.keys, head.values))
        return self.xp.concat(parts, axis=1)

    def _mix(self, queries: Array, first: int, keys: Array, values: Array) -> Array:
        """For each query, the mean of the values at the positions that it chooses."""
        xp, positions = self.xp, self._positions
        scores = matmul(queries, xp.matrix_transpose(keys), self.format)
        if self.model.causal:
            own = positions[first : first + queries.shape[1], None]
            scores = xp.where(positions <= own, scores, -math.inf)
        if self.model.attention == "unique":
            is_chosen = xp.argmax(scores, axis=-1, keepdims=True) == positions
        else:
            is_chosen = scores == xp.max(scores, axis=-1, keepdims=True)
        chosen = xp.astype(is_chosen, xp.float64)
        return matmul(chosen, values, self.format, divisor=xp.sum(chosen, axis=-1, keepdims=True))

    def _finish(self, layer: Layer, states: Array, mixed: Array) -> Array:
        """The stream once the heads' results, and then the feedforward block's, are added to it."""
        states = add(states, self._affine(layer.output, mixed), self.format)
        if block := layer.feedforward:
            view = self._view(block.projection, states)
            hidden = clipped(self._affine(block.up, view), 0.0)
            states = add(states, self._affine(block.down, hidden), self.format)
        return states

    def _read_out(self, states: Array) -> Array:
        xp, final = self.xp, states[:, -1, :]
        logit = xp.zeros_like(final[:, :1])
        for stage in self._stages:
            terms = xp.concat([logit, xp.ones_like(logit), final], axis=1)
            logit = matmul(terms, stage, self.format)
        return logit[:, 0]
