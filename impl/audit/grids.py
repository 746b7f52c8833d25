"""Products of ranges, whose rows are numbered, so that any of them can be made on demand."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.runtime.arrays import Indices

Rows = NDArray[Any]

LONGEST_PERIOD = 1 << 10
MOST_PERIOD_COLUMNS = 16


@dataclass(frozen=True)
class Grid:
    """A product of ranges, in dictionary order."""

    sizes: tuple[int, ...]

    @cached_property
    def size(self) -> int:
        """How many rows there are."""
        return math.prod(size**times for size, times in Counter(self.sizes).items())

    @property
    def width(self) -> int:
        """How many columns there are."""
        return len(self.sizes)

    def rows_at(self, points: Indices) -> Rows:
        """The rows with those numbers."""
        rows = np.empty((len(points), self.width), dtype=np.int64)
        for column in reversed(range(self.width)):
            points, rows[:, column] = np.divmod(points, self.sizes[column])
        return rows

    def points_of(self, rows: Rows) -> Indices | None:
        """The numbers of the rows, if 64 bits can hold them."""
        if self.size >= 2**63:
            return None
        points = np.zeros(len(rows), dtype=np.int64)
        for column, size in zip(rows.T, self.sizes, strict=True):
            points = points * size + column.astype(np.int64)
        return points

    def rows(self, start: int, stop: int) -> Rows:
        """Consecutive rows, made by adding the first few to each of some others."""
        period = len(self._first_period)
        skipped = start % period
        corners = self.rows_at(np.arange(start - skipped, stop, period))
        rows = corners[:, None, :] + self._first_period
        return rows.reshape(len(corners) * period, self.width)[skipped : skipped + stop - start]

    @cached_property
    def _first_period(self) -> Rows:
        """The rows over which only the last few columns change."""
        period = 1
        for size in reversed(self.sizes[-MOST_PERIOD_COLUMNS:]):
            if period * size > LONGEST_PERIOD:
                break
            period *= size
        return self.rows_at(np.arange(period))
