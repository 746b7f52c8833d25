"""Which inputs are tests for which faults, 64 inputs at a time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.faults import loops
from exactcert.impl.faults.graph import FaultGraph
from exactcert.impl.runtime.arrays import Floats, Indices, Words, pack, unpack
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline

Vectors = NDArray[np.bool_]
"""An input of the circuit, or a row for each of several."""

LANES = 64
UNCAUGHT = -1
STEPS_A_CALL, STEPS_A_FAULT, STEPS_AN_EVENT = 2_000, 6, 6
"""What each costs, where a step is the simulation of one node in order."""

FAULTS_AT_ONCE = 2_048
"""A compiled loop cannot be stopped, and takes a fraction of a second on so many."""


@dataclass
class Effort:
    """Work done, in steps of about two nanoseconds. Unlike a clock, it is the same in every run."""

    steps: int = 0


class Simulator:
    """Runs the loops as Python until they have done enough to be worth compiling."""

    def __init__(self, graph: FaultGraph, deadline: Deadline = NO_LIMIT) -> None:
        self.graph, self.deadline = graph, deadline
        self.effort = Effort()
        self.random = np.random.default_rng(0)
        self._room = loops.room_for(graph)
        # Any job follows the flips of many stems, each through a share of the graph.
        self._loop_steps = len(graph.operands) * len(graph.stems)

    def detect(self, inputs: Words, faults: Indices) -> Words:
        """For each fault the lanes that are tests for it, given a word for each input."""
        found = np.empty(len(faults), dtype=np.uint64)
        loops.activate.sized_for(self._loop_steps)(self.graph, self._room, inputs, faults, found)
        self._spend(len(self.graph.operands) + STEPS_A_FAULT * len(faults))
        for start in reversed(range(0, len(faults), FAULTS_AT_ONCE)):
            self.deadline.check()
            part = slice(start, start + FAULTS_AT_ONCE)
            propagate = loops.propagate.sized_for(self._loop_steps)
            events = propagate(self.graph, self._room, faults[part], found[part])
            self._spend(STEPS_AN_EVENT * events)
        return found

    def errors(self, vectors: Vectors, faults: Indices) -> Words:
        """A row for each fault, with a bit for each vector that is a test for it."""
        found = np.empty((len(faults), -(-len(vectors) // LANES)), dtype=np.uint64)
        for word in range(found.shape[1]):
            some = vectors[word * LANES : (word + 1) * LANES]
            found[:, word] = self.detect(in_lanes(some), faults) & np.uint64(2 ** len(some) - 1)
        return found

    def first_tests(self, vectors: Vectors, faults: Indices) -> Indices:
        """For each fault the first of the vectors that is a test for it, or `UNCAUGHT`."""
        first = np.full(len(faults), UNCAUGHT)
        for start in range(0, len(vectors), LANES):
            waiting = np.flatnonzero(first == UNCAUGHT)
            found = self.errors(vectors[start : start + LANES], faults[waiting])[:, 0]
            lanes_before = np.bitwise_count(~found & (found - loops.FIRST_LANE)).astype(np.int64)
            first[waiting] = np.where(found, start + lanes_before, UNCAUGHT)
        return first

    def outputs(self, vectors: Vectors) -> Vectors:
        """What the circuit gives for each vector when it has no fault."""
        rows = [np.empty((0, len(self.graph.outputs)), dtype=bool)]
        for start in range(0, len(vectors), LANES):
            some = vectors[start : start + LANES]
            self.detect(in_lanes(some), np.arange(0))
            rows.append(unpack(self._room.values[self.graph.outputs, None], len(some)).T)
        return np.concatenate(rows)

    def weigh(self, found: Words, weights: Floats) -> Floats:
        """For each lane, the weight of the faults for which it is a test."""
        self.effort.steps += STEPS_A_CALL + LANES // 2 * len(found)
        totals: Floats = weights @ unpack(found[:, None], LANES).astype(float)
        return totals

    def needed_inputs(self, test: Vectors, fault: int) -> Indices:
        """Inputs whose values in this test for the fault make a test of any vector."""
        nodes = len(self.graph.operands)
        coins = self.random.integers(2, size=nodes, dtype=bool)
        values, needed = np.zeros((2, 2 * nodes), dtype=bool), np.zeros((2, nodes), dtype=bool)
        loops.justify.sized_for(self._loop_steps)(self.graph, test, fault, coins, values, needed)
        self._spend(6 * nodes)
        return np.flatnonzero(needed[:, 1 : self.graph.inputs + 1].any(axis=0))

    def variations(self, vector: Vectors) -> Vectors:
        """The vector, and 63 others that stray ever further from it. Each lane may have its own."""
        chances = np.linspace(0, 1, LANES)[:, None] ** 2 / 2
        self.effort.steps += STEPS_A_CALL + 2 * LANES * self.graph.inputs
        varied: Vectors = vector ^ (self.random.random((LANES, self.graph.inputs)) < chances)
        return varied

    def _spend(self, steps: int) -> None:
        self._loop_steps += steps
        self.effort.steps += STEPS_A_CALL + steps


def in_lanes(vectors: Vectors) -> Words:
    """A word for each input, from up to 64 vectors. The first fills the lanes that are left."""
    filled = np.empty((vectors.shape[1], LANES), dtype=bool)
    filled[:, : len(vectors)] = vectors.T
    filled[:, len(vectors) :] = vectors[0, :, None]
    return pack(filled)[:, 0]
