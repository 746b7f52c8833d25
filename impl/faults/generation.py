"""Find a test for each fault, or prove that it has none."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from exactcert.impl.faults.simulation import LANES, Simulator, Vectors, in_lanes
from exactcert.impl.faults.solving import Solver, Undecided
from exactcert.impl.runtime.arrays import Indices

FIRST_CONFLICTS, MORE_CONFLICTS = 1_000, 8
"""A fault that is too hard waits until the others have had their turn, and then gets more."""

LEAST_NEW_FAULTS = 4
"""A random vector is worth a place in the set if it catches so many."""

BIASES = (1 / 2, 1 / 8, 7 / 8, 1 / 32, 31 / 32)
"""The chances of a 1 in random vectors. Uneven ones get through wide gates and long carry chains."""


class Generation:
    """Each fault is caught by one of `vectors`, or is redundant, or is `undecided`."""

    def __init__(self, simulator: Simulator, solver: Solver, faults: Indices) -> None:
        self._simulator, self._solver = simulator, solver
        self.vectors: list[Vectors] = []
        self.redundant: list[int] = []
        self.undecided = faults
        self.has_tried_each = False

    def steps(self) -> Iterator[None]:
        """Work until no fault is undecided, with a pause after each step."""
        random, shape = self._simulator.random, (LANES, self._simulator.graph.inputs)
        for bias in BIASES:
            while self._take_from(random.random(shape) < bias, LEAST_NEW_FAULTS):
                yield
        conflicts = FIRST_CONFLICTS
        while len(self.undecided):
            for fault in self.undecided.tolist():
                if fault in self.undecided:
                    with suppress(Undecided):
                        self._decide(fault, conflicts)
                    yield
            self.has_tried_each = True
            conflicts *= MORE_CONFLICTS
        self.has_tried_each = True

    def _decide(self, fault: int, conflicts: int) -> None:
        tests = self._solver.tests_for([fault], conflicts)
        if tests is None:
            self.redundant.append(fault)
            self.undecided = self.undecided[self.undecided != fault]
        else:
            self._take_from(self._refilled(tests[0], fault), least=1)

    def _refilled(self, test: Vectors, fault: int) -> Vectors:
        """Tests for the same fault, which may catch others with the inputs that it does not need."""
        needed = self._simulator.needed_inputs(test, fault)
        vectors = self._simulator.variations(test)
        vectors[:, needed] = test[needed]
        return vectors

    def _take_from(self, vectors: Vectors, least: int) -> bool:
        """Keep the best of the vectors for as long as it catches enough. Says whether any did."""
        found = self._simulator.detect(in_lanes(vectors), self.undecided)
        before = len(self.vectors)
        while True:
            caught = found[found != 0]
            catches = self._simulator.weigh(caught, np.ones(len(caught)))
            lane = catches.argmax()
            if catches[lane] < least:
                return len(self.vectors) > before
            is_missed = (found & np.uint64(1 << int(lane))) == 0
            self.vectors.append(vectors[lane].copy())
            self.undecided, found = self.undecided[is_missed], found[is_missed]
