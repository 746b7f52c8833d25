"""Find a test for each fault, or prove that it has none."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from exactcert.impl.faults.portfolio import Portfolio
from exactcert.impl.faults.simulation import LANES, Simulator, Vectors, in_lanes
from exactcert.impl.faults.solving import Solver, Undecided
from exactcert.impl.runtime.arrays import Indices

FIRST_CONFLICTS, MORE_CONFLICTS = 1_000, 8
"""A fault that is too hard waits until the others have had their turn, and then gets more."""

LEAST_NEW_FAULTS = 4
"""A random vector is worth a place in the set if it catches so many."""

BIASES = (1 / 2, 1 / 8, 7 / 8, 1 / 32, 31 / 32)
"""The chances of a 1 in random vectors. Uneven ones get through wide gates and long carry chains."""

MOST_CUBES = 16
"""Each then has a few lanes of one simulation."""

PREFERENCE_FOR_THE_LATEST = 3
"""The latest vectors caught the rarest faults. So half of all parents are from the last eighth."""

STEPS_A_MUTATION = 50_000
"""What it costs besides its simulation, as `Effort`."""


class _Cube(NamedTuple):
    """A vector that is a test for some faults, whatever becomes of the inputs that are not fixed."""

    vector: Vectors
    is_fixed: Vectors


class Generation:
    """Each fault is caught by one of `vectors`, or is redundant, or is `undecided`."""

    def __init__(self, simulator: Simulator, solver: Solver, faults: Indices) -> None:
        self._simulator, self._solver, self._random = simulator, solver, simulator.random
        self.vectors: list[Vectors] = []
        self.redundant: list[int] = []
        self.undecided = faults
        self.has_tried_each = False

    def steps(self) -> Iterator[None]:
        """Work until no fault is undecided, with a pause after each step.

        After random vectors, three methods share the work in proportion to what they decide for it.
        """
        shape = (LANES, self._simulator.graph.inputs)
        for bias in BIASES:
            while self._take_from(self._random.random(shape) < bias, LEAST_NEW_FAULTS):
                yield
        effort = self._simulator.effort
        methods = Portfolio([self._mutate(), self._screen(), self._solve()])
        while len(self.undecided):
            method, undecided, before = methods.next_up(), len(self.undecided), effort.steps
            try:
                next(method)
                methods.record(method, effort.steps - before, undecided - len(self.undecided))
            except StopIteration:
                methods.remove(method)
            yield
        self.has_tried_each = True

    def _mutate(self) -> Iterator[None]:
        """A vector that caught a rare fault is often near a test for another."""
        while self.vectors:
            ages = len(self.vectors) * self._random.random(LANES) ** PREFERENCE_FOR_THE_LATEST
            parents = np.array([self.vectors[-1 - int(age)] for age in ages])
            self._simulator.effort.steps += STEPS_A_MUTATION + 4 * parents.size
            self._take_from(_mutated(parents, self._random), least=1)
            yield

    def _screen(self) -> Iterator[None]:
        for size in self._solver.surroundings:
            for fault in self._each_undecided():
                if self._solver.is_redundant_nearby(fault, size):
                    self._set_aside(fault)
                yield

    def _solve(self) -> Iterator[None]:
        conflicts = FIRST_CONFLICTS
        while True:
            yield from self._try_each(conflicts)
            self.has_tried_each = True
            conflicts *= MORE_CONFLICTS
            yield

    def _each_undecided(self) -> Iterator[int]:
        for fault in self._random.permutation(self.undecided).tolist():
            place = np.searchsorted(self.undecided, fault)
            if fault in self.undecided[place : place + 1]:
                yield fault

    def _set_aside(self, fault: int) -> None:
        self.redundant.append(fault)
        self.undecided = self.undecided[self.undecided != fault]

    def _try_each(self, conflicts: int) -> Iterator[None]:
        """Tests are gathered until finding them has cost as much as simulating them will."""
        effort, cubes = self._simulator.effort, list[_Cube]()
        simulate_at = 0
        for fault in self._each_undecided():
            with suppress(Undecided):
                self._decide(fault, conflicts, cubes)
            if cubes and (effort.steps >= simulate_at or len(cubes) == MOST_CUBES):
                before = effort.steps
                self._take_from(self._filled(cubes), least=1)
                cubes, simulate_at = [], effort.steps + (effort.steps - before)
            yield
        if cubes:
            self._take_from(self._filled(cubes), least=1)

    def _decide(self, fault: int, conflicts: int, cubes: list[_Cube]) -> None:
        """Prove the fault redundant, or add a test for it to the first cube that agrees with that."""
        tests = self._solver.tests_for([fault], conflicts)
        if tests is None:
            self._set_aside(fault)
            return
        test, needed = tests[0], self._simulator.needed_inputs(tests[0], fault)
        agreeing = (c for c in cubes if not (c.is_fixed & (c.vector != test))[needed].any())
        if (cube := next(agreeing, None)) is None:
            cubes.append(cube := _Cube(test, np.zeros_like(test)))
        cube.vector[needed], cube.is_fixed[needed] = test[needed], True

    def _filled(self, cubes: list[_Cube]) -> Vectors:
        """The cubes in turn, with ever more of their free inputs changed, to catch other faults too."""
        vectors, is_fixed = np.array(cubes)[np.arange(LANES) % len(cubes)].swapaxes(0, 1)
        return np.where(is_fixed, vectors, self._simulator.variations(vectors))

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


def _mutated(parents: Vectors, random: np.random.Generator) -> Vectors:
    """Each with a run of inputs overwritten, as neighbours tend to be one bus, and some bits flipped.

    A run may be of any length, from none to all. Usually about one bit is flipped, and now and then many.
    """
    count, inputs = parents.shape
    lengths = max(inputs, 1) ** random.uniform(-1 / 2, 1, (count, 1))
    middles = random.uniform(0, inputs, (count, 1))
    is_in_run = abs(np.arange(inputs) - middles) < lengths / 2
    # A third of the runs are cleared, a third are set, and a third come from another parent.
    runs = random.permutation(parents)
    runs[0::3], runs[1::3] = False, True
    draws = random.random(parents.shape)
    is_flipped = draws * inputs < random.pareto(1, (count, 1))
    mutated: Vectors = np.where(is_in_run, runs, parents) ^ is_flipped
    return mutated
