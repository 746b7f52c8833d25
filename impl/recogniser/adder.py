"""The addition recogniser on arrays: its tokens, its data, and the sums that it predicts."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.recogniser.encoder import Weights, encoded, projected
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.backends import Array, Backend, namespace, to_numpy
from exactcert.spec.types import recogniser as types
from exactcert.spec.types.recogniser import Recogniser

NEAR_ZERO = 2e-3
"""Logits this small are decided again in float64. Float32 moves a trained model's by under 1e-4."""


def encode(weights: Weights, operands: Array) -> Array:
    """The predictions of the scratchpad, (batch, n + 1, 9), from the bits of a and b, (batch, 2n)."""
    xp, n = namespace(operands), operands.shape[1] // 2
    # A position holds one of two tokens, so the first projection is looked up, not computed.
    table = xp.stack([_embedded(weights, n, bit) for bit in (types.ZERO, types.ONE)])
    fixed = xp.zeros_like(operands[:, :1])
    is_one = xp.concat([fixed, operands[:, :n], fixed, operands[:, n:], *[fixed] * (n + 2)], axis=1)

    def look_up(rows: Array) -> Array:
        return xp.where(is_one[:, :, None], rows[1, ...], rows[0, ...])

    return encoded(weights, look_up(table), look_up(projected(weights, 0, table)), outputs=n + 1)


def _embedded(weights: Weights, n: int, bit: int) -> Array:
    tokens = [
        types.CLS,
        *[bit] * n,
        types.SEP_B,
        *[bit] * n,
        types.SEP_Z,
        *[types.SCRATCH] * (n + 1),
    ]
    vectors = [weights["tokens"][token, :] for token in tokens]
    return namespace(vectors[0]).stack(vectors) + weights["positions"]


def bits_of(numbers: Array, width: int) -> Array:
    """A row of bits for each number, most significant first."""
    xp = namespace(numbers)
    return xp.stack([numbers >> place & 1 for place in reversed(range(width))], axis=-1) == 1


def true_sums(pairs: Array, n: int) -> Array:
    """A pair is the number whose bits are a, then b."""
    return (pairs >> n) + (pairs & (2**n - 1))


def split_pairs(n: int) -> tuple[Indices, Indices, Indices]:
    """Training, validation and held-out pairs: 70%, 5% and 25%, the same for every model.

    The order is that of a fixed hash (SplitMix64), so it does not depend on NumPy's generators.
    """
    keys = (np.arange(4**n, dtype=np.uint64) + 1) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ keys >> shift) * np.uint64(factor)
    held_out, validation = 4**n // 4, max(1, round(4**n / 20))
    order = np.argsort(keys ^ keys >> 31)
    return order[held_out + validation :], order[held_out : held_out + validation], order[:held_out]


class Adder:
    """A recogniser on a backend. One pass of the encoder gives the one sum that it accepts."""

    def __init__(self, model: Recogniser, backend: Backend) -> None:
        self.n, self.backend = model.bits, backend
        self.batch = min(4**self.n, 64 if backend.is_cpu else 1 << 14)
        self._weights = {name: backend.array(array) for name, array in model.weights.items()}
        self._precise = {name: array.astype(np.float64) for name, array in model.weights.items()}
        self._predict = backend.compile(sum_logits)

    def _on_device(self, pairs: Indices) -> tuple[Array, Array]:
        """The pairs and their float32 logits. Batches have one size, so one compilation serves."""
        padded = self.backend.array(
            np.resize(pairs, -(-len(pairs) // self.batch) * self.batch).astype(np.int32)
        )
        batches = [padded[at : at + self.batch] for at in range(0, padded.shape[0], self.batch)]
        parts = self.backend.map(partial(self._predict, self._weights), batches)
        return padded, self.backend.xp.concat(parts)

    def logits(self, pairs: Indices) -> NDArray[np.float64]:
        """The logit of each bit of each pair's sum."""
        return self._settled(pairs, to_numpy(self._on_device(pairs)[1])[: len(pairs)])

    def suspects(self, pairs: Indices) -> tuple[Indices, NDArray[np.float64]]:
        """The pairs that may be wrong, and the least certain of the others, with their logits."""
        xp, (padded, logits) = self.backend.xp, self._on_device(pairs)
        is_one = bits_of(true_sums(padded, self.n), self.n + 1)
        agreement = xp.min(xp.where(is_one, logits, -logits), axis=1)
        least = xp.min(xp.where(agreement > NEAR_ZERO, agreement, math.inf))
        # Only these leave the device. Written as "not above", so that NaN is a suspect too.
        rows = np.flatnonzero(to_numpy(~(agreement > least + NEAR_ZERO))[: len(pairs)])
        # A power of two, since JAX compiles anew for each length.
        taken = self.backend.array(np.resize(rows, 1 << len(rows).bit_length()).astype(np.int32))
        return pairs[rows], self._settled(
            pairs[rows], to_numpy(xp.take(logits, taken, axis=0))[: len(rows)]
        )

    def _settled(self, pairs: Indices, rough: NDArray[np.float32]) -> NDArray[np.float64]:
        logits = rough.astype(np.float64)
        is_doubtful = ~(np.isfinite(logits) & (np.abs(logits) > NEAR_ZERO)).all(axis=1)
        logits[is_doubtful] = self.precise_logits(pairs[is_doubtful])
        return logits

    def precise_logits(self, pairs: Indices) -> NDArray[np.float64]:
        """In float64 and a pair at a time, so that neither the device nor the batch can matter."""
        rows = [sum_logits(self._precise, pair)[0] for pair in pairs[:, None]]
        return np.reshape(rows, (len(pairs), self.n + 1))


def sum_logits(weights: Weights, pairs: Array) -> Array:
    n = (weights["positions"].shape[0] - 4) // 3
    return encode(weights, bits_of(pairs, 2 * n))[:, :, types.SUM_BIT]


def sums_of(logits: NDArray[np.float64]) -> Indices:
    return np.asarray((logits >= 0) @ (1 << np.arange(logits.shape[1])[::-1]))
