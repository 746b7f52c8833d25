"""Small circuit classes with any budget, listed with the solver's help."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.circuits.simulation import negate_input
from exactcert.impl.classes.synthesis import Synthesis
from exactcert.impl.runtime.arrays import Indices, Words, unpack
from exactcert.impl.runtime.deadline import Deadline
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
        return list(np.unique(self.leaders, return_counts=True)[1].tolist())

    def representatives(self) -> NDArray[np.bool_]:
        return unpack(np.unique(self.leaders).astype(np.uint64)[:, None], 2**self.inputs)

    def members(self) -> Words:
        return self.tables


def listed_class(budget: Budget, deadline: Deadline) -> ListedOrbits:
    """The class, by asking the solver about one function in each orbit of all functions."""
    n, points = budget.inputs, np.arange(2**budget.inputs)
    tables = np.arange(2**2**n, dtype=np.uint64)[:, None]
    bits = unpack(tables, 2**n)
    # Negating one input, swapping two and rotating all generate every symmetry.
    swap = np.where((points ^ points >> 1) & 1, points ^ 3, points) if n > 1 else points
    rotate = points >> 1 | (points & 1) << (n - 1)
    moves = [negate_input(tables, 0)[:, 0], *(bits[:, p] @ (1 << points) for p in (swap, rotate))]
    leaders = np.arange(len(tables))
    while ((lower := np.minimum.reduce([leaders[move] for move in moves])) < leaders).any():
        leaders = np.minimum(leaders, lower)
    solver = Synthesis(budget)
    inside = [f for f in np.unique(leaders).tolist() if solver.member(bits[f].tolist(), deadline)]
    keep = np.isin(leaders, inside)
    return ListedOrbits(n, tables[keep], leaders[keep])
