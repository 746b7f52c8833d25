"""Where a search may go. Every input has coordinates in a grid, so no move can leave the domain."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.random import Generator

from exactcert.impl.audit.batches import Batch
from exactcert.impl.audit.grids import Grid, Rows
from exactcert.impl.runtime.arrays import Floats, Indices
from exactcert.impl.search import edits
from exactcert.impl.search.digits import Digits
from exactcert.impl.search.shrinking import IsWrong, shrink
from exactcert.impl.search.tried import Tried

POOL_ROWS, POOL_VALUES = 1 << 12, 1 << 17
"""Listed rows are chosen from a random pool of about this size, since all would take too long."""

MOST_PARENTS = 4
"""Of listed rows: each costs a distance to the whole pool."""


class Space(ABC):
    """Proposes coordinates, and turns them into inputs."""

    def __init__(self, grid: Grid, generator: Generator) -> None:
        self.grid, self.generator = grid, generator
        self.sizes: Indices = np.array(grid.sizes, dtype=np.int64)
        self.tried = Tried(grid)

    @abstractmethod
    def batch(self, rows: Rows) -> Batch:
        """The inputs at those coordinates."""

    def uniform(self, count: int) -> Rows:
        """Independent draws."""
        return self.generator.integers(self.sizes, size=(count, len(self.sizes)))

    def corners(self) -> Rows:
        """What to try before all else."""
        return edits.corners(self.sizes)

    def unusual(self, count: int) -> Rows:
        """Inputs with values at the ends of their ranges, or repeated."""
        return self.uniform(count)

    def near(self, parents: Rows) -> Rows:
        """About as many inputs, each like one of the parents."""
        return self.uniform(len(parents))

    def shrink(self, row: Rows, is_wrong: IsWrong) -> None:
        """Try ever simpler inputs in place of a wrong one. A listed input stays as it is."""
        return


class GridSpace(Space):
    """A product of ranges. Half of the edits are to the columns, and half to their digits."""

    def __init__(self, grid: Grid, generator: Generator) -> None:
        super().__init__(grid, generator)
        self._digits = Digits(self.sizes)

    def batch(self, rows: Rows) -> Batch:
        """The coordinates are the inputs. A model gets a copy, which it may change."""
        return Batch(rows.copy(), self.grid.points_of(rows))

    def unusual(self, count: int) -> Rows:
        """Uniform rows after large edits."""
        by_columns = edits.unusual(self.sizes, count // 2, self.generator)
        by_digits = edits.unusual(self._digits.sizes, count - count // 2, self.generator)
        return self.generator.permutation(np.vstack([by_columns, self._digits.rows(by_digits)]))

    def near(self, parents: Rows) -> Rows:
        """The parents after small edits."""
        first, second = np.array_split(parents, 2)
        by_columns = edits.mutated(first, self.sizes, self.generator)
        by_digits = edits.mutated(self._digits.of(second), self._digits.sizes, self.generator)
        return self.generator.permutation(np.vstack([by_columns, self._digits.rows(by_digits)]))

    def shrink(self, row: Rows, is_wrong: IsWrong) -> None:
        """Towards the row of zeros."""
        shrink(row, self._digits, is_wrong)


class ListSpace(Space):
    """Inputs of any kind, whose one coordinate is their number. They are tried in a random order."""

    def __init__(self, size: int, at: Callable[[Indices], Batch], generator: Generator) -> None:
        super().__init__(Grid((size,)), generator)
        self._at = at

    def batch(self, rows: Rows) -> Batch:
        """A domain is asked for its inputs by rising number."""
        points, places = np.unique(rows[:, 0], return_inverse=True)
        return self._at(points).take(places)


class TableSpace(ListSpace):
    """Listed rows of numbers. They cannot be edited, so the most fitting of a pool are picked."""

    def unusual(self, count: int) -> Rows:
        """Those that lie furthest out, which have the most values at the ends of their columns."""
        pool = self._pool(count)
        extents = np.abs(self._scaled(pool) - 0.5).sum(axis=1)
        return self.tried.new_among(pool[np.argsort(-extents, kind="stable")])[:count]

    def near(self, parents: Rows) -> Rows:
        """Those that are nearest to one of the first few parents."""
        pool = self._pool(len(parents))
        values, centres = np.split(
            self._scaled(np.vstack([pool, parents[:MOST_PARENTS]])), [len(pool)]
        )
        distances = np.min([np.abs(values - centre).sum(axis=1) for centre in centres], axis=0)
        return self.tried.new_among(pool[np.argsort(distances, kind="stable")])[: len(parents)]

    def _pool(self, count: int) -> Rows:
        return self.uniform(max(2 * count, min(POOL_ROWS, POOL_VALUES // self._width)))

    @cached_property
    def _width(self) -> int:
        return int(self._at(np.array([0])).inputs.size)

    def _scaled(self, rows: Rows) -> Floats:
        """The values at those coordinates, with each column brought to the range from 0 to 1."""
        halves = self.batch(rows).inputs.astype(np.float64) / 2  # So that no span overflows.
        spans = np.ptp(halves, axis=0)
        return np.asarray((halves - halves.min(axis=0)) / np.where(spans, spans, 1))
