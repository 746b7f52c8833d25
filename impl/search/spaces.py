"""Where a search may go. Every input has coordinates in a grid, so no move can leave the domain."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.random import Generator

from exactcert.impl.audit.batches import Batch
from exactcert.impl.audit.decisions import Flags
from exactcert.impl.audit.grids import Grid, Rows
from exactcert.impl.runtime.arrays import Floats, Indices, first_of_each
from exactcert.impl.search import edits
from exactcert.impl.search.digits import Digits
from exactcert.impl.search.shrinking import IsWrong, shrink
from exactcert.impl.search.tried import Tried

LINKED_SHARE, MOST_LINKS, WIDEST_LINK = 1 / 3, 64, 4
"""So many mutations reuse one of the latest links, which are sets of up to so many columns."""

STOCK_VALUES = 1 << 12
"""Unusual rows are made in stocks of about so many values."""

POOL_ROWS, POOL_VALUES = 256, 1 << 16
"""A listed row is the best of so many, or of fewer if all pools together would have more values."""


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
        """For each parent, an input like it."""
        return self.uniform(len(parents))

    def note_links(self, parents: Rows, children: Rows) -> None:
        """Hear of mutations that have a rare verdict. Listed inputs have nothing to learn from them."""
        return

    def shrink(self, row: Rows, is_wrong: IsWrong) -> None:
        """Try ever simpler inputs in place of a wrong one. A listed input stays as it is."""
        return


class GridSpace(Space):
    """A product of ranges. Half of the edits are to the columns, and half to their digits."""

    def __init__(self, grid: Grid, generator: Generator) -> None:
        super().__init__(grid, generator)
        self._digits = Digits(self.sizes)
        self._stock = self.uniform(0)
        self._links: Flags = np.zeros((0, grid.width), dtype=bool)

    def batch(self, rows: Rows) -> Batch:
        """The coordinates are the inputs. A model gets a copy, which it may change."""
        return Batch(rows.copy(), self.grid.points_of(rows))

    def unusual(self, count: int) -> Rows:
        """Uniform rows after large edits. They are made many at a time, which is quicker."""
        if len(self._stock) < count:
            half = max(count, STOCK_VALUES // len(self._digits.sizes))
            by_columns = edits.unusual(self.sizes, half, self.generator)
            by_digits = self._digits.rows(edits.unusual(self._digits.sizes, half, self.generator))
            self._stock = self.generator.permutation(np.vstack([by_columns, by_digits]))
        rows, self._stock = self._stock[:count], self._stock[count:]
        return rows

    def near(self, parents: Rows) -> Rows:
        """The parents after small edits, some of them to columns that were seen to go together."""
        children = self._mutated(parents)
        if not len(self._links):
            return children
        links = self.generator.choice(self._links, len(parents))
        linked = np.where(links, edits.another_value(parents, self.sizes, self.generator), parents)
        return np.where(self.generator.random((len(parents), 1)) < LINKED_SHARE, linked, children)

    def note_links(self, parents: Rows, children: Rows) -> None:
        """Columns that kept a rare verdict by changing together, as an operand and its sum do."""
        changes = parents != children
        widths = changes.sum(axis=1)
        links = changes[(widths > 1) & (widths <= WIDEST_LINK)]
        if len(links):
            # Each is kept once, or the first to be found would crowd out the rest.
            links = np.vstack([links, self._links])
            self._links = links[first_of_each(links.astype(np.uint32))[:MOST_LINKS]]

    def _mutated(self, parents: Rows) -> Rows:
        if len(self._digits.sizes) == len(self.sizes) or self.generator.integers(2):
            return edits.mutated(parents, self.sizes, self.generator)
        digits = edits.mutated(self._digits.of(parents), self._digits.sizes, self.generator)
        return self._digits.rows(digits)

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
    """Listed rows of numbers. They cannot be edited, so each proposal is the best of a random few."""

    def unusual(self, count: int) -> Rows:
        """Rows that lie far out, towards the ends of their columns."""
        pools = self._pools(count)
        extents = np.abs(self._scaled(pools) - 0.5).sum(axis=-1)
        return self._untried_of_least(-extents, pools)

    def near(self, parents: Rows) -> Rows:
        """Rows that differ little from their parents."""
        pools = self._pools(len(parents))
        values = self._scaled(np.hstack([parents, pools]))
        distances = np.abs(values[:, 1:] - values[:, :1]).sum(axis=-1)
        return self._untried_of_least(distances, pools)

    def _pools(self, count: int) -> Indices:
        """For each of so many proposals, the numbers of some rows to choose from."""
        affordable = POOL_VALUES // (count * self._width)
        return self.generator.integers(
            self.grid.size, size=(count, max(2, min(affordable, POOL_ROWS)))
        )

    @cached_property
    def _width(self) -> int:
        return int(self._at(np.array([0])).inputs.size)

    def _scaled(self, pools: Indices) -> Floats:
        """The values of those rows, with each column brought to the range from 0 to 1."""
        rows = self.batch(pools.reshape(-1, 1)).inputs
        halves = rows.astype(np.float64) / 2  # So that no span overflows.
        spans = np.ptp(halves, axis=0)
        values = (halves - halves.min(axis=0)) / np.where(spans, spans, 1)
        return np.reshape(values, (*pools.shape, -1))

    def _untried_of_least(self, costs: Floats, pools: Indices) -> Rows:
        is_tried = self.tried.holds(pools.reshape(-1, 1)).reshape(pools.shape)
        best = np.where(is_tried, np.inf, costs).argmin(axis=1, keepdims=True)
        return np.take_along_axis(pools, best, axis=1)
