"""Which rows of a grid have been tried, in bounded memory."""

import numpy as np

from exactcert.impl.audit.decisions import Flags
from exactcert.impl.audit.grids import Grid, Rows
from exactcert.impl.runtime.arrays import Indices, Words

MOST_SLOTS = (1 << 22) - 3
"""32 MB. It is a prime, so that rows which differ only in their first columns do not share a slot."""


class Tried:
    """A table with a slot for each row, or for a larger grid a cache, which may forget a row."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._slots = np.zeros(min(grid.size, MOST_SLOTS), dtype=np.uint64)
        self._swept = 0
        self._weights = _weights(grid)

    def holds(self, rows: Rows) -> Flags:
        """For each row, whether it has been tried."""
        keys = self._keys(rows)
        return np.asarray(self._slots[keys % len(self._slots)] == keys)

    def new_places(self, rows: Rows) -> Indices:
        """Where each untried row first stands, rising."""
        _, firsts = np.unique(self._keys(rows), return_index=True)
        return np.sort(firsts[~self.holds(rows)[firsts]])

    def add(self, rows: Rows) -> None:
        """Note that these are tried."""
        keys = self._keys(rows)
        self._slots[keys % len(self._slots)] = keys

    def first_new(self, count: int) -> Rows:
        """Up to so many of the first untried rows, which must then be tried. None means all have been."""
        rows = np.empty((0, self._grid.width), dtype=np.int64)
        while not len(rows) and self._swept < self._grid.size:
            stop = min(self._swept + count, self._grid.size)
            rows = self._grid.rows_at(np.arange(self._swept, stop))
            rows = rows[~self.holds(rows)]
            self._swept = stop
        return rows

    def _keys(self, rows: Rows) -> Words:
        """From 1 up, since 0 marks an empty slot."""
        return np.asarray(rows.astype(np.uint64) @ self._weights + 1)


def _weights(grid: Grid) -> Words:
    """They give a row's number, so that no two rows are confused; or past 64 bits, a hash."""
    if grid.size < 2**63:
        return np.cumprod([1, *grid.sizes[:0:-1]]).astype(np.uint64)[::-1]
    salts = np.random.default_rng(0).integers(1 << 64, size=grid.width, dtype=np.uint64)
    return np.asarray(salts | 1, dtype=np.uint64)
