"""Ask a solver for one input that is a test for each of some faults."""

import sys
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from exactcert.impl.faults.clauses import CONFLICTS_AT_ONCE, Copy, Formula, Structure
from exactcert.impl.faults.simulation import Simulator, Vectors, in_lanes
from exactcert.impl.runtime.arrays import indices, unpack

WINDOWS = (1, 24, 400)
"""Most questions are settled near the fault, where that is cheap. The whole graph comes last."""

SURROUNDINGS = (40, 250, 1_000, 3_000)
"""Most redundancy is plain to see within so many nodes of the fault."""

NODES_A_WINDOW_NODE = 8

SPARE_VARIABLES = 6_000
"""An answer gives each variable a value, so a formula that has grown by so many is started anew."""


class Undecided(Exception):
    """The solver used up its conflicts."""


class Solver:
    """A test that it gives has been simulated. Only that there is none rests on the clauses."""

    def __init__(self, simulator: Simulator, windows: Sequence[int] = WINDOWS) -> None:
        self._simulator = simulator
        self.structure = Structure(simulator.graph)
        self._nodes = len(self.structure.operands)
        self._windows = [*(size for size in windows if size < self._nodes), self._nodes]
        self.surroundings = [size for size in SURROUNDINGS if size < self._nodes]
        self._copies: dict[int, Copy] = {}

    def tests_for(self, faults: Sequence[int], conflicts: int) -> Vectors | None:
        """One or more vectors, each a test for all these faults, or None if there is no such vector."""
        simulator = self._simulator
        # A fault's surroundings say what narrow windows would, unless it is to meet another fault.
        for window in self._windows if len(faults) > 1 else self._windows[-2:]:
            copy = self._copy(window)
            assumed = [literal for fault in faults for literal in copy.is_test(fault)]
            is_possible = copy.formula.solve(assumed, conflicts)
            if is_possible is None:
                break
            if not is_possible:
                return None
            filling = simulator.random.integers(2, size=simulator.graph.inputs, dtype=bool)
            vectors = simulator.variations(copy.vector(copy.formula.model(), filling))
            found = simulator.detect(in_lanes(vectors), indices(faults))
            if lanes := np.bitwise_and.reduce(found):
                return vectors[np.flatnonzero(unpack(np.array([[lanes]]), len(vectors)))]
        raise Undecided

    def test_for_any(self, faults: Sequence[int]) -> Vectors | None:
        """A test for the first of these faults that has one, however long that takes."""
        return self._first_test(
            [fault]
            for fault in faults
            if not any(self.is_redundant_nearby(fault, size) for size in self.surroundings)
        )

    def test_for_any_two(self, faults: Sequence[int]) -> Vectors | None:
        """A test that two of these faults share, however long that takes."""
        return self._first_test(combinations(faults, 2))

    def _first_test(self, questions: Iterable[Sequence[int]]) -> Vectors | None:
        answers = (self.tests_for(faults, sys.maxsize) for faults in questions)
        return next((tests[0] for tests in answers if tests is not None), None)

    def is_redundant_nearby(self, fault: int, size: int) -> bool:
        """Whether so many nodes around the fault show that. The cost does not grow with the graph."""
        window = size // NODES_A_WINDOW_NODE + 1
        within = self.structure.surroundings(fault, window, size)
        copy = Copy(self.structure, Formula(self._simulator), window, within)
        return copy.formula.solve(copy.is_test(fault), CONFLICTS_AT_ONCE) is False

    def _copy(self, window: int) -> Copy:
        copy = self._copies.get(window)
        if copy is None or copy.formula.variables > self._nodes + SPARE_VARIABLES:
            copy = self._copies[window] = Copy(self.structure, Formula(self._simulator), window)
        return copy
