"""The hard-attention forward pass on batches, bit-identical to the spec in every hidden state."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.runtime.arrays import Floats
from exactcert.impl.runtime.backends import Array, Backend, to_numpy
from exactcert.impl.transformers.arithmetic import add, divide, matmul
from exactcert.impl.transformers.precision import truncate
from exactcert.spec.types.attention import Affine, Head, Layer, Matrix, Transformer

VALUES_AT_ONCE, SCORES_A_VALUE = 1 << 18, 4
DEVICE_FACTOR = 256


class Forward:
    def __init__(self, model: Transformer, backend: Backend) -> None:
        self.model, self.backend, self.xp, self.format = model, backend, backend.xp, model.format
        self._embedding = np.array(model.embedding, dtype=float)
        self._at_once = VALUES_AT_ONCE * (1 if backend.is_cpu else DEVICE_FACTOR)
        self._arrays: dict[int, Array] = {}

    def hidden_states(self, tokens: NDArray[Any]) -> tuple[Floats, Floats]:
        """The stream, (stage, batch, position, coordinate), from the embedding on; and the logits."""
        with self.backend.full_precision(float64=True):
            states = list(self._stream(tokens, last_only=False))
            return np.stack(list(map(to_numpy, states))), to_numpy(self._read_out(states[-1]))

    def logits(self, tokens: NDArray[Any]) -> Floats:
        n, logits = self.model.inputs, np.empty(len(tokens))
        each = n * max(self.model.width, n if len(self.model.layers) > 1 else 1)
        step = max(1, self._at_once // each)
        with self.backend.full_precision(float64=True):
            for start in range(0, len(tokens), step):
                *_, states = self._stream(tokens[start : start + step], last_only=True)
                logits[start : start + step] = to_numpy(self._read_out(states))
        return logits

    def _stream(self, tokens: NDArray[Any], last_only: bool) -> Iterator[Array]:
        n, xp = self.model.inputs, self.xp
        places = self.backend.array((tokens.astype(np.int64) * n + np.arange(n)).ravel())

        def look_up(table: Array) -> Array:
            rows = xp.take(xp.reshape(table, (-1, table.shape[-1])), places, axis=0)
            return xp.reshape(rows, (len(tokens), n, -1))

        table = self.backend.array(self._embedding)
        yield (states := look_up(table))
        for index, layer in enumerate(self.model.layers):
            first = n - 1 if last_only and index == len(self.model.layers) - 1 else 0
            if index:
                parts = [self._parts(head, states) for head in layer.heads]
            else:  # Until positions mix, each has only as many states as there are tokens.
                parts = [list(map(look_up, self._parts(head, table))) for head in layer.heads]
            mixed = xp.concat([self._attend(q, k, v, first) for q, k, v in parts], axis=-1)
            yield (states := self._finish(layer, states[:, first:, :], mixed))

    def _array(self, numbers: Matrix | tuple[float, ...]) -> Array:
        """Weights are moved to the device once. The model keeps them alive, so their ids are stable."""
        if id(numbers) not in self._arrays:
            self._arrays[id(numbers)] = self.backend.array(np.array(numbers, dtype=float).T.copy())
        return self._arrays[id(numbers)]

    def _map(self, layer: Affine | Matrix, x: Array) -> Array:
        weight, bias = (
            (layer.weight, self._array(layer.bias)) if isinstance(layer, Affine) else (layer, None)
        )
        flat = matmul(self.xp.reshape(x, (-1, x.shape[-1])), self._array(weight), self.format, bias)
        return self.xp.reshape(flat, (*x.shape[:-1], -1))

    def _view(self, projection: Matrix, states: Array) -> Array:
        xp, fmt, width = self.xp, self.format, len(projection)
        x = xp.reshape(self._map(projection, states), (-1, width))
        ones = xp.ones_like(x[:1, :]).T
        centred = add(x, -matmul(x, ones, fmt, divisor=ones[:1, :] * width), fmt)
        norm = truncate(
            xp.sqrt(matmul(centred[:, None, :], centred[:, :, None], fmt)[:, 0, :]), fmt
        )
        unit = truncate(divide(centred, xp.where(norm > 0, norm, math.inf)), fmt)
        return xp.reshape(unit, (*states.shape[:-1], width))

    def _parts(self, head: Head, states: Array) -> list[Array]:
        view = self._view(head.projection, states)
        return [self._map(part, view) for part in (head.query, head.key, head.value)]

    def _attend(self, queries: Array, keys: Array, values: Array, first: int) -> Array:
        """From the position `first` on, a few queries at a time, since each scores every key."""
        batch, n, _ = keys.shape
        step = max(1, SCORES_A_VALUE * self._at_once // (batch * n))
        blocks = (queries[:, at : min(at + step, n), :] for at in range(first, n, step))
        parts = [self._mix(block, first + i * step, keys, values) for i, block in enumerate(blocks)]
        return self.xp.concat(parts, axis=1)

    def _mix(self, queries: Array, first: int, keys: Array, values: Array) -> Array:
        xp = self.xp
        positions = self.backend.array(np.arange(self.model.inputs))
        scores = matmul(queries, xp.matrix_transpose(keys), self.format)
        if self.model.causal:
            own = positions[first : first + queries.shape[1], None]
            scores = xp.where(positions <= own, scores, -math.inf)
        if self.model.attention == "unique":
            chosen = xp.argmax(scores, axis=-1, keepdims=True) == positions
        else:
            chosen = scores == xp.max(scores, axis=-1, keepdims=True)
        chosen = xp.astype(chosen, xp.float64)
        return matmul(chosen, values, self.format, divisor=xp.sum(chosen, axis=-1, keepdims=True))

    def _finish(self, layer: Layer, states: Array, mixed: Array) -> Array:
        states = add(states, self._map(layer.output, mixed), self.format)
        if block := layer.feedforward:
            hidden = self.xp.maximum(self._map(block.up, self._view(block.projection, states)), 0.0)
            states = add(states, self._map(block.down, hidden), self.format)
        return states

    def _read_out(self, states: Array) -> Array:
        final, readout = states[:, -1, :], self.model.readout
        logit = self.xp.zeros_like(final[:, :1])
        for a, b in zip(readout.weight, readout.bias, strict=True):
            weights = self.backend.array(np.array([1.0, b, *a])[:, None])
            logit = matmul(
                self.xp.concat([logit, self.xp.ones_like(logit), final], axis=1),
                weights,
                self.format,
            )
        return logit[:, 0]
