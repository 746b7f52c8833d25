"""Small circuit classes with any budget, listed with the solver's help."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.circuits.simulation import negate_input
from exactcert.impl.classes.synthesis import Synthesis
from exactcert.impl.runtime.arrays import Indices, Words, unpack
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline
from exactcert.spec.types.circuits import Budget


@dataclass(frozen=True, eq=False)
class ListedOrbits:
    """A class on at most four inputs, where a truth table is a number below 2^16."""

    inputs: int
    tables: Words
    leaders: Indices
    """The least table in the orbit of each."""
    negations = True

    def sizes(self) -> list[int]:
        """How many tables share each leader."""
        return list(np.unique(self.leaders, return_counts=True)[1].tolist())

    def representatives(self) -> NDArray[np.bool_]:
        """The leaders' truth tables."""
        return unpack(np.unique(self.leaders).astype(np.uint64)[:, None], 2**self.inputs)

    def members(self, deadline: Deadline = NO_LIMIT) -> Words:
        """A copy of the tables, which takes no time."""
        return self.tables.copy()


def listed_class(budget: Budget, deadline: Deadline) -> ListedOrbits:
    """The class, by asking the solver about one function in each orbit of all functions."""
    n = budget.inputs
    tables = np.arange(2 ** (2**n), dtype=np.uint64)[:, None]
    bits = unpack(tables, 2**n)
    leaders = _leaders(_symmetries(n, tables, bits))
    solver = Synthesis(budget)
    inside = [f for f in np.unique(leaders).tolist() if solver.member(bits[f].tolist(), deadline)]
    keep = np.isin(leaders, inside)
    return ListedOrbits(n, tables[keep], leaders[keep])


def _symmetries(n: int, tables: Words, bits: NDArray[np.bool_]) -> list[Indices]:
    """Where each table goes under three moves that generate every symmetry of the cube.

    They negate one input, swap two, and rotate all.
    """
    points = np.arange(2**n)
    last_bit, other_bits = points & 1, points >> 1
    orders = [other_bits | (last_bit << (n - 1))]
    if n > 1:
        last_two_differ = last_bit != (other_bits & 1)
        orders.append(np.where(last_two_differ, points ^ 0b11, points))
    negated = negate_input(tables, 0)[:, 0].astype(np.int64)
    return [negated, *(bits[:, order] @ (1 << points) for order in orders)]


def _leaders(moves: list[Indices]) -> Indices:
    """The least table that the moves can reach from each."""
    leaders = np.arange(len(moves[0]))
    while True:
        lower = np.minimum.reduce([leaders, *(leaders[move] for move in moves)])
        if np.array_equal(lower, leaders):
            return leaders
        leaders = lower
