"""A test set for all the faults, and a lower bound, each improved until the two meet.

Four searches take turns. Each is a generator that pauses after a short step, and the next turn goes
to the one that is furthest behind its share. Work is counted and not timed, so two runs that are not
cut short give the same vectors.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from exactcert.impl.faults.compaction import Compaction
from exactcert.impl.faults.exhaustion import TooLarge, set_of_size
from exactcert.impl.faults.generation import Generation
from exactcert.impl.faults.graph import FaultGraph
from exactcert.impl.faults.independence import Independence
from exactcert.impl.faults.simulation import UNCAUGHT, Simulator, Vectors
from exactcert.impl.faults.solving import Solver
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline, OutOfTime

SHARES = {"generation": 8, "compaction": 6, "independence": 2, "exhaustion": 1}
"""How the work is divided among searches that are all stuck."""

REFUND = 0.5
"""So much of the work that ends in progress is not counted."""

MOST_STEPS_FOR_A_LATE_WITNESS = 500_000_000

LEAST_STEPS_BETWEEN_RESULTS = 100_000_000
WORK_A_RESULT = 20
"""Each result is simulated afresh, and the search does so many times that work before the next."""


@dataclass(frozen=True, eq=False)
class FaultCover:
    """Vectors, the given ones first, and what is known of the fewest that could follow those."""

    vectors: Vectors
    first_tests: Indices
    """For each fault, the first vector that catches it, or `UNCAUGHT`."""
    undecided: Indices
    """The faults that are not caught, and not proved redundant either."""
    lower_bound: int
    witness: list[int] | None
    """As many faults that pass the given vectors, no two of which share a test."""


def improving_covers(
    graph: FaultGraph, given: Vectors, deadline: Deadline = NO_LIMIT
) -> Iterator[FaultCover]:
    """Ever better results. The last is a minimum, unless the deadline came first."""
    search, checker = _Search(Simulator(graph, deadline), given), Simulator(graph)
    reported, next_at = search.standing(), 0
    with suppress(OutOfTime):
        for _ in search.steps():
            deadline.check()
            if search.effort.steps >= next_at and search.standing() != reported:
                before = checker.effort.steps
                yield search.result(checker)
                pause = WORK_A_RESULT * (checker.effort.steps - before)
                reported = search.standing()
                next_at = search.effort.steps + max(pause, LEAST_STEPS_BETWEEN_RESULTS)
    yield search.result(checker)


@dataclass
class _Task:
    steps: Iterator[None]
    debt: float = 0.0
    work_since_progress: int = 0


class _Search:
    def __init__(self, simulator: Simulator, given: Vectors) -> None:
        self._simulator, self._given, self.effort = simulator, given, simulator.effort
        self._every_fault = np.arange(len(simulator.graph.stems))
        self._solver = Solver(simulator)
        self._generation = Generation(simulator, self._solver, self._every_fault)
        self._independence = Independence(simulator, self._solver)
        self._compaction: Compaction | None = None
        self._compacted = 0
        """How many of the generated vectors have gone into the compaction."""
        self._refuted_size = -1

    def steps(self) -> Iterator[None]:
        generation = self._generation
        first_tests = self._simulator.first_tests(self._given, self._every_fault)
        generation.undecided = self._missed = np.flatnonzero(first_tests == UNCAUGHT)
        tasks = {"generation": _Task(generation.steps())}
        while not generation.has_tried_each:
            yield next(tasks["generation"].steps, None)
        while len(generation.undecided) or self._lower_bound() < self._size():
            if self._compacted < len(generation.vectors):
                tasks |= self._tasks_for_new_vectors()
                tasks["generation"].debt = 0
            name = min(tasks, key=lambda name: tasks[name].debt / SHARES[name])
            if not self._take_turn(tasks[name]):
                del tasks[name]
            yield
        # A witness can be checked again, and the solver's word cannot.
        if last := tasks.get("independence"):
            until = self.effort.steps + min(self.effort.steps, MOST_STEPS_FOR_A_LATE_WITNESS)
            while len(self._independence.best) < self._size() and self.effort.steps < until:
                yield next(last.steps)

    def _take_turn(self, task: _Task) -> bool:
        """Says whether the task has more to do."""
        standing, before = self.standing(), self.effort.steps
        try:
            next(task.steps)
        except StopIteration:
            return False
        task.debt += self.effort.steps - before
        task.work_since_progress += self.effort.steps - before
        if self.standing() != standing:
            task.debt -= REFUND * task.work_since_progress
            task.work_since_progress = 0
        return True

    def _tasks_for_new_vectors(self) -> dict[str, _Task]:
        generation, vectors = self._generation, self._vectors()
        caught = np.setdiff1d(self._missed, [*generation.redundant, *generation.undecided])
        self._compaction = Compaction(self._simulator, self._solver, vectors, caught)
        self._compacted = len(generation.vectors)
        return {
            "compaction": _Task(self._compaction.steps()),
            "independence": _Task(self._independence.steps(vectors, caught)),
            "exhaustion": _Task(self._exhaustion(self._compaction)),
        }

    def _exhaustion(self, compaction: Compaction) -> Iterator[None]:
        """Try the size of the lower bound, and start again whenever that rises."""
        with suppress(TooLarge):
            while (size := self._lower_bound()) < self._size():
                attempt = set_of_size(
                    size,
                    self._simulator,
                    self._solver.structure,
                    compaction.faults,
                    compaction.weights,
                    self._independence.best,
                )
                try:
                    while size == self._lower_bound():
                        yield next(attempt)
                except StopIteration as answer:
                    if answer.value is None:
                        self._refuted_size = size
                    else:
                        compaction.best = answer.value
                    yield

    def _vectors(self) -> Vectors:
        vectors = self._generation.vectors[self._compacted :]
        if self._compaction is not None:
            vectors = [*self._compaction.best, *vectors]
        return np.array(vectors, dtype=bool).reshape(len(vectors), self._simulator.graph.inputs)

    def _size(self) -> int:
        compacted = 0 if self._compaction is None else len(self._compaction.best)
        return compacted + len(self._generation.vectors) - self._compacted

    def _lower_bound(self) -> int:
        return max(len(self._independence.best), self._refuted_size + 1)

    def standing(self) -> tuple[int, int, int]:
        """What changes whenever there is progress."""
        return len(self._generation.undecided), self._size(), self._lower_bound()

    def result(self, checker: Simulator) -> FaultCover:
        """What the vectors catch is simulated here, so that it rests on no search's bookkeeping."""
        vectors = np.concatenate((self._given, self._vectors()))
        first_tests = checker.first_tests(vectors, self._every_fault)
        uncaught = np.flatnonzero(first_tests == UNCAUGHT)
        useful = np.union1d(np.arange(len(self._given)), first_tests[first_tests != UNCAUGHT])
        first_tests = np.searchsorted(useful, first_tests)
        first_tests[uncaught] = UNCAUGHT
        witness = sorted(self._independence.best)
        return FaultCover(
            vectors[useful],
            first_tests,
            undecided=np.setdiff1d(uncaught, self._generation.redundant),
            lower_bound=self._lower_bound(),
            witness=witness if len(witness) == self._lower_bound() else None,
        )
