"""Finite domains whose points are numbered, so that any range of them can be made on demand."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exactcert.impl.recogniser.adder import bits_of, split_pairs, true_sums
from exactcert.impl.runtime.arrays import Indices, distinct
from exactcert.spec.types.errors import InputError

Rows = NDArray[Any]
Sampler = Callable[[np.random.Generator, int], ArrayLike]

PERIOD = 1 << 10
MOST_BATCH_ROWS, MOST_BATCH_CELLS = 1 << 12, 1 << 20


@dataclass(frozen=True)
class Grid:
    """A product of ranges, in dictionary order."""

    sizes: tuple[int, ...]

    @cached_property
    def size(self) -> int:
        return math.prod(size**times for size, times in Counter(self.sizes).items())

    @property
    def width(self) -> int:
        return len(self.sizes)

    @property
    def alphabet(self) -> int:
        return max(self.sizes, default=2)

    def at(self, points: Indices) -> Rows:
        rows = np.empty((len(points), self.width), dtype=np.int64)
        for column in reversed(range(self.width)):
            points, rows[:, column] = np.divmod(points, self.sizes[column])
        return rows

    @cached_property
    def _first_period(self) -> Rows:
        """The rows over which only the last few columns change."""
        periods = (
            math.prod(self.sizes[k:]) for k in range(max(0, self.width - 16), self.width + 1)
        )
        return self.at(np.arange(next(period for period in periods if period <= PERIOD)))

    def rows(self, start: int, stop: int) -> Rows:
        period = len(self._first_period)
        corners = self.at(np.arange(start - start % period, stop, period))
        rows = (corners[:, None, :] + self._first_period).reshape(len(corners) * period, self.width)
        return rows[start % period :][: stop - start]


@dataclass(frozen=True, eq=False)
class GivenRows:
    table: Rows

    @property
    def size(self) -> int:
        return len(self.table)

    @property
    def width(self) -> int:
        return int(self.table.shape[1])

    @cached_property
    def alphabet(self) -> int | None:
        """The least k with every entry in range(k), if there is one."""
        is_whole = self.table.dtype.kind != "f" or not (self.table % 1).any()
        return int(self.table.max()) + 1 if is_whole and self.table.min() >= 0 else None

    def at(self, points: Indices) -> Rows:
        return as_rows(self.table[points])

    def rows(self, start: int, stop: int) -> Rows:
        return as_rows(self.table[start:stop])


@dataclass(frozen=True)
class HeldOut:
    """For each held-out pair of operands, the true sum and one-bit flips of it (appendix D.2.1)."""

    bits: int
    targeted: bool = False
    """Only the three highest bits are flipped: Q_tgt."""
    alphabet = 2

    @cached_property
    def pairs(self) -> Indices:
        return np.sort(split_pairs(self.bits)[2])

    @cached_property
    def flips(self) -> Indices:
        places = np.arange(self.bits + 1)
        return np.append(0, 1 << (places[-3:] if self.targeted else places))

    @property
    def size(self) -> int:
        return len(self.pairs) * len(self.flips)

    @property
    def width(self) -> int:
        return 3 * self.bits + 1

    def points(self, chosen: Indices | None = None) -> Indices:
        """Where the chosen examples, or all of them, stand in the whole domain."""
        places, flips = np.divmod(
            np.arange(self.size) if chosen is None else chosen, len(self.flips)
        )
        pairs = self.pairs[places]
        return np.asarray(pairs << self.bits + 1 | true_sums(pairs, self.bits) ^ self.flips[flips])

    def at(self, points: Indices) -> Rows:
        return as_rows(bits_of(self.points(points), self.width))

    def rows(self, start: int, stop: int) -> Rows:
        return self.at(np.arange(start, stop))


Domain = Grid | GivenRows | HeldOut


@dataclass(frozen=True)
class Sample:
    """Independent draws: uniform from a domain, or from a user's sampler."""

    domain: Domain
    size: int
    seed: int
    sampler: Sampler | None = None

    @property
    def block_size(self) -> int:
        return default_batch_size(self.domain.width)

    def rows(self, start: int, stop: int) -> Rows:
        # Drawn in fixed blocks, so that the sample does not depend on how it is cut up.
        blocks = range(start // self.block_size, -(-stop // self.block_size))
        drawn = list(map(self._block, blocks))
        return np.concatenate(drawn)[start % self.block_size :][: stop - start]

    def at(self, points: Indices) -> Rows:
        """The draws at these rising positions."""
        blocks, places = np.divmod(points, self.block_size)
        parts = np.split(places, np.flatnonzero(np.diff(blocks)) + 1)
        drawn = map(self._block, distinct(blocks).tolist() or [0])
        return np.concatenate([rows[part] for rows, part in zip(drawn, parts, strict=True)])

    def _block(self, block: int) -> Rows:
        generator = np.random.default_rng([self.seed, block])
        shape = self.block_size, self.domain.width
        if self.sampler is not None:
            rows = as_rows(np.asarray(self.sampler(generator, self.block_size)))
            if rows.shape != shape:
                raise InputError(f"the sampler gave shape {rows.shape} when asked for {shape}")
            if (
                isinstance(self.domain, Grid)
                and not ((rows >= 0) & (rows < self.domain.sizes)).all()
            ):
                raise InputError("the sampler gave a row outside the domain")
            return rows
        if isinstance(self.domain, Grid):
            return generator.integers(self.domain.sizes, size=shape)
        return self.domain.at(generator.integers(self.domain.size, size=self.block_size))


def as_rows(array: Rows) -> Rows:
    """Integers are widened, so that a model's own arithmetic does not wrap around."""
    return array.astype(np.int64) if np.can_cast(array.dtype, np.int64) else array


def default_batch_size(width: int) -> int:
    return min(MOST_BATCH_ROWS, max(1, MOST_BATCH_CELLS // max(width, 1)))
