"""The costs of many points at a time, and the cheapest cover that has been found."""

import threading
from collections.abc import Callable, Collection, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.runtime.arrays import Indices, indices

Integers = NDArray[np.object_]
"""Python's own, which are exact at any size."""


class Costs:
    """Whole costs by point. With none given, each point costs 1."""

    def __init__(self, costs: Mapping[int, int] | None) -> None:
        self._are_given = costs is not None
        points = sorted(costs or {})
        values = [costs[point] for point in points] if costs else []
        self._points, self._values = indices(points), np.array(values, dtype=object)
        self._ranks = np.argsort(indices(sorted(range(len(values)), key=values.__getitem__)))

    def of(self, points: Indices) -> Integers:
        """The cost of each."""
        if not self._are_given:
            return np.ones(len(points), dtype=object)
        return self._values[np.searchsorted(self._points, points)]

    def total(self, points: Iterable[int]) -> int:
        """The cost of all."""
        return int(self.of(indices(points)).sum())

    def cheapest_first(self, points: Indices) -> Indices:
        """An order of these rising points, in which the earlier of two with one cost stays first."""
        if not self._are_given:
            return np.arange(len(points))
        return np.argsort(self._ranks[np.searchsorted(self._points, points)])

    def least_total(self, size: int, taken: Collection[int]) -> int:
        """The cost of those taken, and of the cheapest others that make so many points."""
        more = max(size - len(taken), 0)
        if not self._are_given:
            return len(taken) + more
        others = np.setdiff1d(self._points, indices(taken), assume_unique=True)
        return self.total([*taken, *others[self.cheapest_first(others)[:more]]])


class Incumbent:
    """The cheapest cover and the highest bound so far, which any thread may improve."""

    def __init__(
        self,
        points: tuple[int, ...],
        bound: int,
        costs: Costs,
        on_change: Callable[["Incumbent"], None],
    ) -> None:
        self.points, self.bound, self.cost = points, bound, costs.total(points)
        self._costs, self._on_change = costs, on_change
        self._lock = threading.Lock()

    @property
    def is_cheapest(self) -> bool:
        """Whether the cost has met the bound."""
        return self.cost <= self.bound

    def offer(self, points: Iterable[int]) -> None:
        """Take this cover if it is cheaper, or as cheap and smaller."""
        cover = tuple(points)
        cost = self._costs.total(cover)
        with self._lock:
            if (cost, len(cover)) < (self.cost, len(self.points)):
                self.points, self.cost = cover, cost
                self._on_change(self)

    def raise_bound(self, bound: int) -> None:
        """Take a bound that holds for every cover that is cheaper than ours."""
        with self._lock:
            if min(bound, self.cost) > self.bound:
                self.bound = min(bound, self.cost)
                self._on_change(self)
