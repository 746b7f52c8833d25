"""The addition recogniser on arrays: its tokens, its data, and the sums that it predicts."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.recogniser.encoder import Weights, encoded, projected
from exactcert.impl.runtime.arrays import Floats, Indices
from exactcert.impl.runtime.backends import Array, Backend, namespace, rows_on_the_host, to_numpy
from exactcert.spec.types import recogniser as types
from exactcert.spec.types.recogniser import Recogniser

NEAR_ZERO = 2e-3
"""Logits this small are decided again in float64. Float32 moves a trained model's by under 1e-4."""

PAIRS_ON_A_CORE, PAIRS_ON_A_DEVICE = 64, 1 << 14
"""The first fits a processor's cache, and the second fills a GPU."""


def encode(weights: Weights, operands: Array) -> Array:
    """The predictions of the scratchpad, (batch, n + 1, 9), from the bits of a and b, (batch, 2n)."""
    xp, n = namespace(operands), operands.shape[1] // 2
    # A position holds one of two tokens, so the first projection is looked up, not computed.
    table = xp.stack([_embedded(weights, n, bit) for bit in (types.ZERO, types.ONE)])
    marker = xp.zeros_like(operands[:, :1])
    scratchpad = [marker] * (n + 1)
    a, b = operands[:, :n], operands[:, n:]
    is_one = xp.concat([marker, a, marker, b, marker, *scratchpad], axis=1)

    def look_up(rows: Array) -> Array:
        return xp.where(is_one[:, :, None], rows[1, ...], rows[0, ...])

    return encoded(weights, look_up(table), look_up(projected(weights, 0, table)), outputs=n + 1)


def _embedded(weights: Weights, n: int, bit: int) -> Array:
    """The input whose operands are this token throughout."""
    operand, scratchpad = [bit] * n, [types.SCRATCH] * (n + 1)
    tokens = [types.CLS, *operand, types.SEP_B, *operand, types.SEP_Z, *scratchpad]
    vectors = [weights["tokens"][token, :] for token in tokens]
    return namespace(vectors[0]).stack(vectors) + weights["positions"]


def bits_of(numbers: Array, width: int) -> Array:
    """A row of bits for each number, most significant first."""
    digits = [(numbers >> place) & 1 for place in reversed(range(width))]
    return namespace(numbers).stack(digits, axis=-1) == 1


def operands_of(pairs: Array, n: int) -> tuple[Array, Array]:
    """A pair is the number whose bits are a, then b."""
    return pairs >> n, pairs & (2**n - 1)


def true_sums(pairs: Array, n: int) -> Array:
    """a + b for each pair."""
    a, b = operands_of(pairs, n)
    return a + b


class Split(NamedTuple):
    """The pairs of operands, as 70%, 5% and 25%."""

    training: Indices
    validation: Indices
    held_out: Indices


def split_pairs(n: int) -> Split:
    """The same for every model. Its order is a fixed hash's, so NumPy's generators cannot change it."""
    pairs = 4**n
    held_out, validation = pairs // 4, max(1, round(pairs / 20))
    order = np.argsort(_splitmix64(pairs))
    return Split(
        held_out=order[:held_out],
        validation=order[held_out : held_out + validation],
        training=order[held_out + validation :],
    )


def _splitmix64(count: int) -> NDArray[np.uint64]:
    """The first outputs of the generator SplitMix64 from the seed 0. The constants are its own."""
    keys = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> 27)) * np.uint64(0x94D049BB133111EB)
    keys ^= keys >> 31
    return keys


class Adder:
    """A recogniser on a backend. One pass of the encoder gives the one sum that it accepts."""

    def __init__(self, model: Recogniser, backend: Backend) -> None:
        self.n = model.bits
        self.backend = backend
        self.batch = min(4**self.n, PAIRS_ON_A_CORE if backend.is_cpu else PAIRS_ON_A_DEVICE)
        self._precise = {name: array.astype(np.float64) for name, array in model.weights.items()}
        self._weights_by_dtype: dict[type[Any], Weights] = {}
        self._predict = backend.compile(sum_logits)

    def logits(self, pairs: Indices) -> Floats:
        """The logit of each bit of each pair's sum."""
        _, logits = self._on_device(pairs)
        return self._settled(pairs, to_numpy(logits)[: len(pairs)])

    def suspects(self, pairs: Indices) -> tuple[Indices, Floats]:
        """The pairs that may be wrong, and the least certain of the others, with their logits."""
        xp = self.backend.xp
        whole_batches, logits = self._on_device(pairs)
        is_one = bits_of(true_sums(whole_batches, self.n), self.n + 1)
        agreement = xp.min(xp.where(is_one, logits, -logits), axis=1)
        least_certain = xp.min(xp.where(agreement > NEAR_ZERO, agreement, math.inf))
        # A comparison with NaN is false, so NaN is a suspect too.
        is_cleared = agreement > least_certain + NEAR_ZERO
        rows = np.flatnonzero(~to_numpy(is_cleared)[: len(pairs)])
        return pairs[rows], self._settled(pairs[rows], rows_on_the_host(logits, rows))

    def precise_logits(self, pairs: Indices) -> Floats:
        """In float64 and a pair at a time, so that neither the device nor the batch can matter."""
        rows = [sum_logits(self._precise, pair)[0] for pair in pairs[:, None]]
        return np.reshape(rows, (len(pairs), self.n + 1))

    def _weights(self) -> Weights:
        # NEAR_ZERO allows for float32's errors, and not for those of a shorter product.
        dtype = np.float64 if self.backend.shortens_float32 else np.float32
        if dtype not in self._weights_by_dtype:
            self._weights_by_dtype[dtype] = {
                name: self.backend.array(array.astype(dtype))
                for name, array in self._precise.items()
            }
        return self._weights_by_dtype[dtype]

    def _on_device(self, pairs: Indices) -> tuple[Array, Array]:
        """The pairs and their rough logits. Batches have one size, so one compilation serves."""
        length = math.ceil(len(pairs) / self.batch) * self.batch
        whole_batches = self.backend.array(np.resize(pairs, length).astype(np.int32))
        batches = [whole_batches[at : at + self.batch] for at in range(0, length, self.batch)]
        parts = self.backend.map(partial(self._predict, self._weights()), batches)
        return whole_batches, self.backend.xp.concat(parts)

    def _settled(self, pairs: Indices, rough: NDArray[Any]) -> Floats:
        logits = rough.astype(np.float64)
        is_clear = np.isfinite(logits) & (np.abs(logits) > NEAR_ZERO)
        is_doubtful = ~is_clear.all(axis=1)
        logits[is_doubtful] = self.precise_logits(pairs[is_doubtful])
        return logits


def sum_logits(weights: Weights, pairs: Array) -> Array:
    """The encoder's logit for each bit of each pair's sum."""
    # The positions are two operands of n bits, a scratchpad of n + 1, and three markers.
    n = (weights["positions"].shape[0] - 4) // 3
    return encode(weights, bits_of(pairs, 2 * n))[:, :, types.SUM_BIT]


def sums_of(logits: Floats) -> Indices:
    """The number that each row of logits spells, most significant bit first."""
    place_values = 1 << np.arange(logits.shape[1])[::-1]
    return np.asarray((logits >= 0) @ place_values)
