"""A column with a long range is also a row of digits, which have ends and repeats of their own."""

import numpy as np

from exactcert.impl.audit.grids import Rows
from exactcert.impl.runtime.arrays import Indices

LONGEST_DIGIT = 16
"""A range of up to so many values is not split."""

MOST_DIGITS = 1 << 12
"""In a row. Wider rows are left whole."""


class Digits:
    """The rows of a grid, written out: in decimal where a range is a power of 10, else in binary."""

    def __init__(self, sizes: Indices) -> None:
        self._tops = sizes - 1
        bases = list(map(_bases, sizes[: MOST_DIGITS + 1].tolist()))
        if sum(map(len, bases)) > MOST_DIGITS:
            bases = [(size,) for size in sizes.tolist()]
        lengths = list(map(len, bases))
        self.sizes: Indices = np.array(
            [base for column in bases for base in column], dtype=np.int64
        )
        self._columns = np.repeat(np.arange(len(sizes)), lengths)
        ends = np.cumsum(lengths)
        self._starts = ends - lengths
        digits_after = ends[self._columns] - 1 - np.arange(len(self.sizes))
        self._place_values = self.sizes**digits_after

    def of(self, rows: Rows) -> Rows:
        """The digits of each row, most significant first."""
        return np.asarray(rows[:, self._columns] // self._place_values % self.sizes)

    def rows(self, digits: Rows) -> Rows:
        """The rows that the digits spell. A number past the end of its range is taken for that end."""
        numbers = np.add.reduceat(digits * self._place_values, self._starts, axis=1)
        return np.asarray(np.minimum(numbers, self._tops))


def _bases(size: int) -> tuple[int, ...]:
    if size <= LONGEST_DIGIT:
        return (size,)
    decimals = len(str(size - 1))
    return (10,) * decimals if size == 10**decimals else (2,) * (size - 1).bit_length()
