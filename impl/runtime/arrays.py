"""Names for NumPy's arrays, and rows of bits packed into words."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Words = NDArray[np.uint64]


def indices(values: Iterable[int]) -> Indices:
    """The values as an array of positions, which may be empty."""
    return np.fromiter(values, dtype=np.int64)


def offsets_of(counts: Indices) -> Indices:
    """Where each run of these lengths starts, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(counts)), dtype=np.int64)


def owners_of(starts: Indices) -> Indices:
    """For each entry of the runs that start at these places, the number of its run."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def runs(starts: Indices, chosen: Indices) -> tuple[Indices, Indices]:
    """Where the chosen runs start once they are put together, and where each of their entries was."""
    lengths = starts[chosen + 1] - starts[chosen]
    new_starts = offsets_of(lengths)
    shifts = np.repeat(starts[chosen] - new_starts[:-1], lengths)
    return new_starts, np.arange(len(shifts)) + shifts


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """The values, rising, each once. `np.unique` hashes integers, which is many times slower."""
    ordered = np.sort(values)
    return np.concatenate((ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]))


def first_of_each(rows: NDArray[np.uint32]) -> Indices:
    """Where each distinct row first stands."""
    return first_of_each_by_hash(
        width=rows.shape[1],
        hashed=lambda salts: np.einsum("ij,j->i", rows, salts),
        are_equal=lambda some, others: np.array_equal(rows[some], rows[others]),
    )


def first_of_each_by_hash(
    width: int, hashed: Callable[[Words], Words], are_equal: Callable[[Indices, Indices], bool]
) -> Indices:
    """Where each distinct row first stands, in any layout that can hash and compare its rows.

    A hash of one salt a column proposes twins. If a comparison denies any, other salts are drawn.
    """
    generator = np.random.default_rng(0)
    while True:
        hashes = hashed(generator.integers(1 << 64, size=width, dtype=np.uint64))
        _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
        twins = first[group]
        repeats = np.flatnonzero(twins != np.arange(len(hashes)))
        if are_equal(repeats, twins[repeats]):
            return np.sort(first)


def pack(bits: NDArray[np.bool_]) -> Words:
    """Rows of bits as rows of words, the first bit lowest."""
    rows, width = bits.shape
    size, words = math.ceil(width / 8), math.ceil(width / 64)
    packed = np.zeros((rows, 8 * words), dtype=np.uint8)
    # Packing a flat array is far faster than packing many short rows.
    axis = 1 if width % 8 else None
    packed[:, :size] = np.packbits(bits, axis=axis, bitorder="little").reshape(rows, size)
    return packed.view("<u8")


def unpack(words: Words, width: int) -> NDArray[np.bool_]:
    """The inverse of `pack`."""
    octets = np.ascontiguousarray(words, dtype="<u8").view(np.uint8)
    return np.unpackbits(octets, axis=1, count=width, bitorder="little").view(bool)


def count_bits(words: Words) -> Indices:
    """How many bits are set in each row."""
    if words.shape[1] == 1:
        return np.bitwise_count(words[:, 0]).astype(np.int64)
    # `sum` is several times slower on short rows.
    counts: Indices = np.einsum("ij->i", np.bitwise_count(words), dtype=np.int64)
    return counts
