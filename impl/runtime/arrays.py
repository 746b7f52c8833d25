"""Names for NumPy's arrays, and rows of bits packed into words."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Words = NDArray[np.uint64]


def indices(values: Iterable[int]) -> Indices:
    return np.fromiter(values, dtype=np.int64)


def offsets_of(counts: Indices) -> Indices:
    return np.concatenate(([0], np.cumsum(counts)), dtype=np.int64)


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """The values, rising, each once. `np.unique` hashes integers, which is many times slower."""
    ordered = np.sort(values)
    return np.concatenate((ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]))


def first_of_each(rows: NDArray[np.uint32]) -> Indices:
    """Where each distinct row first stands. Rows are sorted by a hash, and another if two collide."""
    generator = np.random.default_rng(0)
    while True:
        salts = generator.integers(1 << 64, size=rows.shape[1], dtype=np.uint64)
        hashes = np.einsum("ij,j->i", rows, salts)
        _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
        repeats = np.flatnonzero(first[group] != np.arange(len(rows)))
        if np.array_equal(rows[repeats], rows[first[group[repeats]]]):
            return np.sort(first)


def pack(bits: NDArray[np.bool_]) -> Words:
    """Rows of bits as rows of words, the first bit lowest."""
    rows, width = bits.shape
    size = -(-width // 8)
    packed = np.zeros((rows, -(-width // 64) * 8), dtype=np.uint8)
    # Packing a flat array is far faster than packing many short rows.
    axis = 1 if width % 8 else None
    packed[:, :size] = np.packbits(bits, axis=axis, bitorder="little").reshape(rows, size)
    return packed.view("<u8")


def unpack(words: Words, width: int) -> NDArray[np.bool_]:
    octets = np.ascontiguousarray(words, dtype="<u8").view(np.uint8)
    return np.unpackbits(octets, axis=1, count=width, bitorder="little").view(bool)


def count_bits(words: Words) -> Indices:
    # `sum` is several times slower on short rows.
    counts: Indices = np.einsum("ij->i", np.bitwise_count(words), dtype=np.int64)
    return counts
