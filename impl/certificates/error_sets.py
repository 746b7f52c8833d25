"""For each hypothesis, the points where it errs: packed bits when dense, lists when sparse."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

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
    owners_of,
    pack,
    runs,
    unpack,
)
from exactcert.spec.types.certificates import Question

BITS_AT_ONCE = 1 << 24
"""How many bits are unpacked into bytes at a time."""

WORDS_AT_ONCE = 1 << 15
"""So few that a part stays in the cache."""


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
        return self._with_entries(np.isin(self.points, points))

    def without(self, points: Indices) -> "IndexedErrors":
        """The same hypotheses, with only their errors at other points."""
        return self._with_entries(~np.isin(self.points, points))

    def _with_entries(self, is_kept: NDArray[np.bool_]) -> "IndexedErrors":
        inside = np.flatnonzero(is_kept)
        return IndexedErrors(np.searchsorted(inside, self.offsets), self.points[inside], self.width)

    def select(self, rows: Indices) -> "IndexedErrors":
        """Those hypotheses, in that order."""
        offsets, entries = runs(self.offsets, rows)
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
        return owners_of(self.offsets)

    def transposed(self) -> tuple[Indices, "IndexedErrors"]:
        """The points that are in any set, and for each of them the hypotheses that err there."""
        # To sort one number for each entry is several times faster than to find their order.
        shift = len(self).bit_length()
        cells = np.sort((self.points << shift) | self.owners())
        ordered, owners = cells >> shift, cells & ((1 << shift) - 1)
        is_first = np.ones(len(ordered), dtype=bool)
        is_first[1:] = ordered[1:] != ordered[:-1]
        starts = np.flatnonzero(is_first)
        offsets = np.append(starts, len(ordered))
        return ordered[starts], IndexedErrors(offsets, owners, len(self))

    def sums(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each set, none of which is empty, the total of its points' values."""
        return np.add.reduceat(values[self.points], self.offsets[:-1])

    def differences(self, some: Indices, others: Indices) -> "IndexedErrors":
        """For each pair of hypotheses, the points at which just one of the two errs."""
        sides = self.select(some), self.select(others)
        first, second = (side.owners() * self.width + side.points for side in sides)
        return _from_cells(np.setxor1d(first, second, assume_unique=True), len(some), self.width)

    def used_points(self) -> Indices:
        """The points that are in any set, rising."""
        return distinct(self.points)

    def as_bytes(self) -> list[bytes]:
        """Each set as bytes, which are equal exactly when the sets are."""
        content, offsets = self.points.tobytes(), self.offsets * self.points.itemsize
        return [content[start:end] for start, end in pairwise(offsets.tolist())]

    def hashes_on(self, points: Indices, generator: np.random.Generator) -> Words:
        """A word for each hypothesis, which is the same for those alike on these rising points."""
        shown = self.restricted_to(points)
        salts = generator.integers(1 << 64, size=len(points), dtype=np.uint64)
        if self.width <= len(self.points):  # A table is quicker than a search, where it fits.
            table = np.zeros(self.width, dtype=np.uint64)
            table[points] = salts
            salted = table[shown.points]
        else:
            salted = salts[np.searchsorted(points, shown.points)]
        totals = np.cumsum(np.append(np.uint64(0), salted))
        return np.diff(totals[shown.offsets])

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
        return PackedErrors(self.words & self._mask(points), self.width)

    def without(self, points: Indices) -> "PackedErrors":
        """The same hypotheses, with only their errors at other points."""
        return PackedErrors(self.words & ~self._mask(points), self.width)

    def _mask(self, points: Indices) -> Words:
        mask = np.zeros((1, self.width), dtype=bool)
        mask[0, points] = True
        return pack(mask)

    def differences(self, some: Indices, others: Indices) -> IndexedErrors:
        """For each pair of hypotheses, the points at which just one of the two errs."""
        return PackedErrors(self.words[some] ^ self.words[others], self.width).indexed()

    def used_points(self) -> Indices:
        """The points that are in any set, rising."""
        union = np.bitwise_or.reduce(self.words, axis=0, keepdims=True)
        return np.flatnonzero(unpack(union, self.width))

    def as_bytes(self) -> list[bytes]:
        """Each set as bytes, which are equal exactly when the sets are."""
        return [row.tobytes() for row in self.words]

    def hashes_on(self, points: Indices, generator: np.random.Generator) -> Words:
        """A word for each hypothesis, which is the same for those alike on these rising points."""
        halves = self.restricted_to(points).words.view(np.uint32)
        salts = generator.integers(1 << 64, size=halves.shape[1], dtype=np.uint64)
        hashes: Words = np.einsum("ij,j->i", halves, salts)
        return hashes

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
    return np.flatnonzero(errors_among(errors, points) == 0)


def errors_among(errors: ErrorSets, points: Iterable[int]) -> NDArray[np.unsignedinteger]:
    """At how many of these points each hypothesis errs, in the narrowest type that holds that."""
    sample = indices(points)
    counts = (part.restricted_to(sample).counts() for part in in_parts(errors))
    return np.concatenate([some.astype(np.min_scalar_type(len(sample))) for some in counts])


def total_errors(errors: ErrorSets) -> int:
    """How many errors the hypotheses have in all."""
    return sum(int(part.counts().sum()) for part in in_parts(errors))


def in_parts(errors: ErrorSets) -> list[ErrorSets]:
    """Views of the hypotheses, since a copy of a large class takes half a gigabyte."""
    if isinstance(errors, IndexedErrors):
        return [errors]
    parts = np.array_split(errors.words, errors.words.size // WORDS_AT_ONCE + 1)
    return [PackedErrors(words, errors.width) for words in parts]


def common_points(errors: ErrorSets) -> Indices:
    """The points at which every hypothesis errs. Usually the first few leave none."""
    common = errors.select(np.arange(min(len(errors), 1))).used_points()
    start = 1
    while start < len(errors) and len(common):
        some = errors.select(np.arange(start, min(2 * start, len(errors))))
        entries = np.searchsorted(common, some.restricted_to(common).indexed().points)
        common = common[np.bincount(entries, minlength=len(common)) == len(some)]
        start *= 2
    return common


def barred_points(errors: ErrorSets, question: Question) -> Indices:
    """The points that the question does not let a certificate use."""
    return common_points(errors) if question.contested else indices(())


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
