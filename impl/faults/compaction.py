"""Make a test set smaller: drop a vector, and change the others until they catch what it caught.

A fault gains weight for as long as it is missed, so that in the end it pushes easier ones aside. A move
picks a vector, its host, and climbs by bit flips from that or from a test for a missed fault.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from exactcert.impl.faults.loops import EVERY_LANE, FIRST_LANE, NO_LANE
from exactcert.impl.faults.portfolio import Portfolio
from exactcert.impl.faults.simulation import LANES, Simulator, Vectors, in_lanes
from exactcert.impl.faults.solving import Solver, Undecided
from exactcert.impl.runtime.arrays import Floats, Indices, Words, pack, unpack

ENOUGH_CATCHERS = 3
"""A fault that so many vectors catch is safe for now, and is not simulated on any other."""

PATTERNS = 64
MOST_SINGLE_FLIPS = 48
UNCHANGED = LANES - 1
"""So many patterns of flips are drawn, once. Each has a lane that flips nothing."""

PATIENCE = 3
"""A climb ends after so many rounds of flips that gain nothing."""

HOSTS_FOR_THE_SOLVER, FAULTS_FOR_THE_SOLVER, CONFLICTS = 16, 4, 200
"""The solver is asked small questions, and the climb then wins back what its answer loses."""

STEPS_A_MOVE = 30_000
"""What it costs besides its simulations, as `Effort`."""


class Compaction:
    """`best` catches every one of the faults at all times."""

    def __init__(
        self, simulator: Simulator, solver: Solver, vectors: Vectors, faults: Indices
    ) -> None:
        self._simulator, self._solver, self._random = simulator, solver, simulator.random
        self.best, self.faults = vectors, faults
        self.weights = np.ones(len(faults))
        self._vectors = vectors.copy()
        self._is_in_use = np.ones(len(vectors), dtype=bool)
        self._caught: list[Indices] = []
        """For each vector, the places in `faults` of some that it catches."""
        self._catchers = np.zeros(len(faults), dtype=np.int64)
        self._catcher_sums = np.zeros(len(faults), dtype=np.int64)
        """The sum of their numbers, which names the catcher where there is only one."""
        self._last_tests: dict[int, Vectors] = {}
        self._flips = [self._flip_pattern() for _ in range(PATTERNS)]
        self._ways_to_start = Portfolio([self._any_vector, self._graft, self._solved])

    def steps(self) -> Iterator[None]:
        """Work for as long as a vector could be saved, with a pause after each step."""
        for start in range(0, len(self._vectors), LANES):
            self._enter(self._vectors[start : start + LANES])
            yield
        while self._is_in_use.sum() > 1:
            self._drop_the_least_needed()
            while len(missed := np.flatnonzero(self._catchers == 0)):
                chosen = int(missed[self._random.integers(len(missed))])
                self.weights[chosen] += 1
                self._move(chosen)
                yield
            self.best = min(self.best, self._vectors[self._is_in_use], key=len)
            yield

    def _enter(self, vectors: Vectors) -> None:
        unsafe = np.flatnonzero(self._catchers < ENOUGH_CATCHERS)
        found = self._simulator.errors(vectors, self.faults[unsafe])
        for is_caught in unpack(found, len(vectors)).T:
            self._caught.append(unsafe[is_caught])
            self._count(len(self._caught) - 1, +1)

    def _count(self, host: int, sign: int) -> None:
        self._catchers[self._caught[host]] += sign
        self._catcher_sums[self._caught[host]] += sign * host

    def _drop_the_least_needed(self) -> None:
        essential = np.flatnonzero(self._catchers == 1)
        owners = self._catcher_sums[essential]
        needs = np.bincount(owners, self.weights[essential], minlength=len(self._vectors))
        host = int(np.where(self._is_in_use, needs, np.inf).argmin())
        self._withdraw(host)
        self._is_in_use[host] = False

    def _withdraw(self, host: int) -> None:
        """Stop counting on a vector, and remember it as a test for the faults that this leaves."""
        self._count(host, -1)
        caught = self._caught[host]
        left = caught[self._catchers[caught] == 0]
        self._last_tests.update(dict.fromkeys(left.tolist(), self._vectors[host].copy()))

    def _move(self, missed: int) -> None:
        """Change one vector, unless the faults that only it catches would then weigh less."""
        effort, way_to_start = self._simulator.effort, self._ways_to_start.next_up()
        before = effort.steps
        host, start = way_to_start(missed, np.flatnonzero(self._is_in_use))
        is_own = (self._catchers == 1) & (self._catcher_sums == host)
        targets = np.flatnonzero(is_own | (self._catchers == 0))
        vector, weight = self._climb(start, self.faults[targets], self.weights[targets])
        gain = weight - self.weights[is_own].sum()
        if gain >= 0 and (vector != self._vectors[host]).any():
            self._replace(host, vector)
        effort.steps += STEPS_A_MOVE + 2 * len(self.faults)
        self._ways_to_start.record(way_to_start, effort.steps - before, max(gain, 0))

    def _any_vector(self, missed: int, hosts: Indices) -> tuple[int, Vectors]:
        host = int(hosts[self._random.integers(len(hosts))])
        return host, self._vectors[host]

    def _graft(self, missed: int, hosts: Indices) -> tuple[int, Vectors]:
        """A vector with the inputs that the fault needs copied in: of the nearest, the least harmed."""
        test = self._last_tests[missed]
        needed = self._simulator.needed_inputs(test, int(self.faults[missed]))
        if len(hosts) > LANES:
            distances = (self._vectors[np.ix_(hosts, needed)] != test[needed]).sum(axis=1)
            hosts = hosts[np.argsort(distances + self._random.random(len(hosts)))[:LANES]]
        grafted = self._vectors[hosts]
        grafted[:, needed] = test[needed]
        lane_of = np.full(len(self._vectors), -1)
        lane_of[hosts] = np.arange(len(hosts))
        essential = np.flatnonzero(self._catchers == 1)
        essential = essential[lane_of[self._catcher_sums[essential]] >= 0]
        lanes = lane_of[self._catcher_sums[essential]]
        found = self._simulator.detect(in_lanes(grafted), self.faults[essential])
        is_lost = ((found >> lanes.astype(np.uint64)) & FIRST_LANE) == 0
        harm = np.bincount(lanes, self.weights[essential] * is_lost, minlength=len(hosts))
        lane = (harm * self._random.uniform(1, 2, len(hosts))).argmin()
        return int(hosts[lane]), grafted[lane]

    def _solved(self, missed: int, hosts: Indices) -> tuple[int, Vectors]:
        """A test that the solver builds, for the fault and for the heaviest that need some vector."""
        essential = np.flatnonzero(self._catchers == 1)
        essential = essential[np.argsort(-self.weights[essential], kind="stable")]
        owners = self._catcher_sums[essential]
        for host in self._random.permutation(hosts)[:HOSTS_FOR_THE_SOLVER].tolist():
            wanted = self.faults[[missed, *essential[owners == host][:FAULTS_FOR_THE_SOLVER]]]
            with suppress(Undecided):
                if (tests := self._solver.tests_for(wanted.tolist(), CONFLICTS)) is not None:
                    return host, tests[0]
        return self._any_vector(missed, hosts)

    def _climb(self, start: Vectors, faults: Indices, weights: Floats) -> tuple[Vectors, float]:
        """Take the best of 64 near vectors again and again. A tie goes to the one that changes more."""
        inputs = np.where(start, EVERY_LANE, NO_LANE)
        weight, patience, lane = -1.0, PATIENCE, 0
        while patience and lane != UNCHANGED:
            flips = self._flips[self._random.integers(PATTERNS)]
            totals = self._simulator.weigh(self._simulator.detect(inputs ^ flips, faults), weights)
            lane = int(totals.argmax())
            is_flipped = (flips & np.uint64(1 << lane)) != NO_LANE
            inputs[is_flipped] ^= EVERY_LANE
            patience = PATIENCE if totals[lane] > weight >= 0 else patience - 1
            weight = totals[lane]
        return inputs != NO_LANE, weight

    def _flip_pattern(self) -> Words:
        """For each input the lanes that flip it. They flip ever fewer, then one each, and last none."""
        inputs = self._simulator.graph.inputs
        flips = np.zeros((LANES, inputs), dtype=bool)
        singles = self._random.permutation(inputs)[:MOST_SINGLE_FLIPS]
        several = UNCHANGED - len(singles)
        flips[several + np.arange(len(singles)), singles] = True
        width = max(inputs, 8)
        chances = np.geomspace(1 / 4, 2 / width, several)
        flips[:several] = self._random.random((several, inputs)) < chances[:, None]
        return pack(flips.T)[:, 0]

    def _replace(self, host: int, vector: Vectors) -> None:
        self._withdraw(host)
        self._vectors[host] = vector
        unsafe = np.flatnonzero(self._catchers < ENOUGH_CATCHERS)
        found = self._simulator.detect(np.where(vector, EVERY_LANE, NO_LANE), self.faults[unsafe])
        self._caught[host] = unsafe[found != NO_LANE]
        self._count(host, +1)
