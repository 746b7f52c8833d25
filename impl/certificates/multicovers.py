"""Covering with costs and demands: the cheapest points, of which each set has as many as it demands."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.certificates.costs import Costs, Integers
from exactcert.impl.certificates.error_sets import IndexedErrors
from exactcert.impl.runtime.arrays import Floats, Indices, indices, offsets_of, runs

Flags = NDArray[np.bool_]

HIGHEST_PRICE = 1 << 20
"""Costs are scaled down to this before they become floats, as HiGHS's tolerances are absolute."""

LEAST_PRICE = 1e-12
"""Added to each price, so that of two free columns the one that meets more rows comes first."""

LEADERS = 1024
"""The greedy search compares only about so many columns at each step."""


@dataclass(frozen=True, eq=False)
class Multicover:
    """What is left of a problem. Columns rise in cost, and no row or column is empty."""

    rows: IndexedErrors
    """The columns in each row."""
    demands: Indices
    costs: Integers
    sets: Indices
    """Where each row stood at first."""
    points: Indices
    """The point of each column."""
    taken: tuple[int, ...] = ()
    """Points that are already in the cover."""
    paid: int = 0

    @cached_property
    def columns(self) -> IndexedErrors:
        """The rows in each column."""
        return self.rows.transposed()[1]

    @cached_property
    def price_unit(self) -> int:
        """The cost that a price of 1 stands for."""
        return int(self.costs.max(initial=0)) // HIGHEST_PRICE + 1

    @cached_property
    def prices(self) -> Floats:
        """The costs as floats. They guide a search, and no exact bound rests on them."""
        return np.array(self.costs / self.price_unit, dtype=np.float64)

    @property
    def demands_one_each(self) -> bool:
        """Whether one column is enough for any row."""
        return bool((self.demands == 1).all())

    def rows_in(self, column: int) -> Indices:
        """The rows that have the column."""
        offsets = self.columns.offsets
        return self.columns.points[offsets[column] : offsets[column + 1]]

    def times_met(self, is_chosen: Flags) -> Indices:
        """How many of these columns each row has."""
        return self.rows.sums(is_chosen.astype(np.int64))

    def is_met_by(self, is_chosen: Flags) -> bool:
        """Whether these columns meet every demand."""
        return bool((self.times_met(is_chosen) >= self.demands).all())

    def overloads(self, weights: Integers, scale: int) -> Integers:
        """By how much the weight of each column's rows passes its scaled cost, if it does."""
        excess: Integers = np.maximum(self.columns.sums(weights) - scale * self.costs, 0)
        return excess

    def cover_of(self, is_chosen: Flags) -> tuple[int, ...]:
        """The points of these columns, and those that are already taken."""
        return (*self.taken, *self.points[is_chosen].tolist())

    def taking(self, is_taken: Flags) -> "Multicover":
        """What is left once these columns are in the cover."""
        demands = self.demands - self.times_met(is_taken)
        paid = self.paid + sum(self.costs[is_taken])
        taken = self.cover_of(is_taken)
        whole = Multicover(self.rows, demands, self.costs, self.sets, self.points, taken, paid)
        return whole.with_only(demands > 0, ~is_taken)

    def with_only(self, rows: Flags | None = None, columns: Flags | None = None) -> "Multicover":
        """The part on those rows and columns. Each of the rows must keep as many as it demands."""
        kept = np.arange(len(self.rows)) if rows is None else np.flatnonzero(rows)
        lists = self.rows.select(kept)
        if columns is not None:
            lists = lists.restricted_to(np.flatnonzero(columns))
        is_used = np.bincount(lists.points, minlength=lists.width) > 0
        if len(kept) == len(self.rows) and is_used.all():
            return self
        renumbered = (np.cumsum(is_used) - 1)[lists.points]
        return Multicover(
            rows=IndexedErrors(lists.offsets, renumbered, int(is_used.sum())),
            demands=self.demands[kept],
            costs=self.costs[is_used],
            sets=self.sets[kept],
            points=self.points[is_used],
            taken=self.taken,
            paid=self.paid,
        )


def multicover(
    sets: IndexedErrors, demands: Indices, costs: Costs, keep: Collection[int]
) -> Multicover:
    """The problem of meeting the demands, once the points to `keep` are taken."""
    others = sets.without(indices(keep))
    demands = demands - (sets.counts() - others.counts())
    unmet = np.flatnonzero(demands > 0)
    points, columns = others.select(unmet).transposed()
    order = costs.cheapest_first(points)
    return Multicover(
        rows=columns.select(order).transposed()[1],
        demands=demands[unmet],
        costs=costs.of(points[order]),
        sets=unmet,
        points=points[order],
        taken=tuple(keep),
        paid=costs.total(keep),
    )


def rounded_down(values: Floats) -> Integers:
    """The floor of each, however large."""
    return np.array(list(map(math.floor, values.tolist())), dtype=object)


def joined(first: IndexedErrors, second: IndexedErrors) -> IndexedErrors:
    """The sets of both."""
    offsets = offsets_of(np.append(first.counts(), second.counts()))
    return IndexedErrors(offsets, np.append(first.points, second.points), first.width)


def greedy_cover(
    problem: Multicover, start: Flags | None = None, prices: Floats | None = None
) -> Flags:
    """To `start`, keep adding the column of the lowest price for each unmet row. Then trim."""
    is_chosen = np.zeros(len(problem.points), dtype=bool) if start is None else start.copy()
    prices = (problem.prices if prices is None else prices) + LEAST_PRICE
    lacking = problem.demands - problem.times_met(is_chosen)
    gains = np.where(is_chosen, 0, problem.columns.sums((lacking > 0).astype(np.int64)))
    offsets = problem.rows.offsets
    while len(useful := np.flatnonzero(gains > 0)):
        # Gains only fall, so no other column can overtake the leaders while one is as good as this.
        worth = gains[useful] / prices[useful]
        threshold = np.partition(worth, -min(len(worth), LEADERS))[-min(len(worth), LEADERS)]
        leaders = useful[worth >= threshold]
        their_prices = prices[leaders]
        while (worth := gains[leaders] / their_prices)[at := worth.argmax()] >= threshold:
            column = leaders[at]
            is_chosen[column], gains[column] = True, 0
            rows = problem.rows_in(column)
            lacking[rows] -= 1
            met = rows[lacking[rows] == 0]
            np.subtract.at(gains, problem.rows.points[runs(offsets, met)[1]], 1)
    return trimmed(problem, is_chosen)


def trimmed(problem: Multicover, is_chosen: Flags) -> Flags:
    """The cover without the columns that it does not need, of which the dearest go first."""
    is_left = is_chosen.copy()
    spare = problem.times_met(is_chosen) - problem.demands
    is_needed = problem.columns.sums((spare == 0).astype(np.int64)) > 0
    for column in np.flatnonzero(is_chosen & ~is_needed)[::-1].tolist():
        rows = problem.rows_in(column)
        if spare[rows].all():
            spare[rows] -= 1
            is_left[column] = False
    return is_left
