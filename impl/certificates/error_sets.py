"""For each hypothesis, the points where it errs: packed bits when dense, lists when sparse."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.runtime.arrays import (
    Indices,
    Words,
    count_bits,
    distinct,
    first_of_each_by_hash,
    indices,
    offsets_of,
    pack,
    unpack,
)

BITS_AT_ONCE = 1 << 24
"""How many bits are unpacked into bytes at a time."""


@dataclass(frozen=True, eq=False)
class IndexedErrors:
    """Hypothesis h errs at `points[offsets[h]:offsets[h + 1]]`, which rise and are < `width`."""

    offsets: Indices
    points: Indices
    width: int

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def counts(self) -> Indices:
        """How many errors each hypothesis has."""
        return np.diff(self.offsets)

    def restricted_to(self, points: Indices) -> "IndexedErrors":
        """The same hypotheses, with only their errors at these points."""
        inside = np.flatnonzero(np.isin(self.points, points))
        return IndexedErrors(np.searchsorted(inside, self.offsets), self.points[inside], self.width)

    def select(self, rows: Indices) -> "IndexedErrors":
        """Those hypotheses, in that order."""
        counts = self.offsets[rows + 1] - self.offsets[rows]
        offsets = offsets_of(counts)
        entries = np.arange(offsets[-1]) + np.repeat(self.offsets[rows] - offsets[:-1], counts)
        return IndexedErrors(offsets, self.points[entries], self.width)

    def indexed(self) -> "IndexedErrors":
        """The same sets, as lists of points."""
        return self

    def first_errors(self, rows: Indices) -> Indices:
        """The least point of each of these sets, none of which is empty."""
        return self.points[self.offsets[rows]]

    def first_of_each(self) -> Indices:
        """Where each distinct set first stands. None may be empty."""

        def are_equal(some: Indices, others: Indices) -> bool:
            one, other = self.select(some), self.select(others)
            same_sizes = np.array_equal(one.offsets, other.offsets)
            return same_sizes and np.array_equal(one.points, other.points)

        return first_of_each_by_hash(
            width=self.width,
            hashed=lambda salts: np.add.reduceat(salts[self.points], self.offsets[:-1]),
            are_equal=are_equal,
        )

    def owners(self) -> Indices:
        """The hypothesis of each entry of `points`."""
        return np.repeat(np.arange(len(self)), self.counts())

    def transposed(self) -> tuple[Indices, "IndexedErrors"]:
        """The points that are in any set, and for each of them the hypotheses that err there."""
        order = np.argsort(self.points, kind="stable")
        ordered = self.points[order]
        starts = np.flatnonzero(np.diff(ordered, prepend=-1))
        offsets = np.append(starts, len(ordered))
        return ordered[starts], IndexedErrors(offsets, self.owners()[order], len(self))

    def lists(self) -> list[list[int]]:
        """The points of each set, rising."""
        points = self.points.tolist()
        return [points[start:end] for start, end in pairwise(self.offsets.tolist())]


@dataclass(frozen=True, eq=False)
class PackedErrors:
    """Hypothesis h errs at point p if bit p % 64 of `words[h, p // 64]` is set."""

    words: Words
    width: int

    def __len__(self) -> int:
        return len(self.words)

    def counts(self) -> Indices:
        """How many errors each hypothesis has."""
        return count_bits(self.words)

    def restricted_to(self, points: Indices) -> "PackedErrors":
        """The same hypotheses, with only their errors at these points."""
        mask = np.zeros((1, self.width), dtype=bool)
        mask[0, points] = True
        return PackedErrors(self.words & pack(mask), self.width)

    def select(self, rows: Indices) -> "PackedErrors":
        """Those hypotheses, in that order."""
        return PackedErrors(self.words[rows], self.width)

    def indexed(self) -> IndexedErrors:
        """The same sets, as lists of points."""
        points = np.flatnonzero(unpack(self.words, self.width)) % max(self.width, 1)
        return IndexedErrors(offsets_of(self.counts()), points, self.width)

    def first_errors(self, rows: Indices) -> Indices:
        """The least point of each of these sets, none of which is empty."""
        places = (self.words[rows] != 0).argmax(axis=1)
        words = self.words[rows, places]
        below_the_lowest_bit = ~words & (words - np.uint64(1))
        first: Indices = 64 * places + np.bitwise_count(below_the_lowest_bit)
        return first


ErrorSets = IndexedErrors | PackedErrors


def from_matrix(wrong: NDArray[np.bool_]) -> ErrorSets:
    """From a hypothesis × point matrix, in whichever form is smaller."""
    rows, width = wrong.shape
    if width <= 64 or 64 * np.count_nonzero(wrong) >= wrong.size:
        return PackedErrors(pack(wrong), width)
    return _from_cells(np.flatnonzero(wrong), rows, width)


def from_pairs(hypotheses: Indices, points: Indices, rows: int, width: int) -> ErrorSets:
    """From one (hypothesis, point) pair an error, in any order and with repeats."""
    cells = hypotheses * width + points
    if 64 * len(cells) < rows * width:
        return _from_cells(distinct(cells), rows, width)
    wrong = np.zeros(rows * width, dtype=bool)
    wrong[cells] = True
    return from_matrix(wrong.reshape(rows, width))


def from_lists(sets: Sequence[Collection[int] | Indices], width: int) -> IndexedErrors:
    """From the points of each hypothesis, in any order and with repeats."""
    rows = [distinct(row if isinstance(row, np.ndarray) else indices(row)) for row in sets]
    points = np.concatenate([indices(()), *rows], dtype=np.int64)
    return IndexedErrors(offsets_of(indices(map(len, rows))), points, width)


def _from_cells(cells: Indices, rows: int, width: int) -> IndexedErrors:
    return IndexedErrors(np.searchsorted(cells, np.arange(rows + 1) * width), cells % width, width)


def missed_by(errors: ErrorSets, points: Iterable[int]) -> Indices:
    """The hypotheses that err at none of these points."""
    return np.flatnonzero(errors.restricted_to(indices(points)).counts() == 0)


def in_batches(errors: ErrorSets) -> Iterator[IndexedErrors]:
    """The sets in order, a bounded amount of memory at a time."""
    if isinstance(errors, IndexedErrors):
        yield errors
        return
    step = max(1, BITS_AT_ONCE // max(errors.width, 256))
    for start in range(0, len(errors), step):
        yield PackedErrors(errors.words[start : start + step], errors.width).indexed()


def as_frozensets(errors: ErrorSets) -> Iterator[frozenset[int]]:
    """The sets in the spec's form."""
    return map(frozenset, chain.from_iterable(batch.lists() for batch in in_batches(errors)))
