"""The model counter: simulation, diagrams and SAT take turns, in an order that is plain data."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Protocol

from exactcert.impl.circuits import counting
from exactcert.impl.circuits.counting import ModelCount
from exactcert.impl.circuits.diagrams import FEW_NODES
from exactcert.impl.circuits.graph import FALSE, XorAndGraph
from exactcert.impl.circuits.sat import Search
from exactcert.impl.circuits.simulation import PLACES_IN_A_WORD, Program
from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.impl.runtime.progress import Progress, silent
from exactcert.impl.runtime.threads import last_in_time

WORD_STEPS_A_SECOND = 4e9
"""A rough rate of simulation, used only to choose a method."""

HOPELESS_INPUTS = 100
"""No estimate is needed past this, and a float could not hold every one."""

MANY_NODES = 1 << 23
"""About 300 MB of diagrams."""

UNFINISHED = ModelCount("unfinished search", None, [])


@dataclass(frozen=True, eq=False)
class Question:
    """On how many inputs is each root true? Every root must imply the first."""

    graph: XorAndGraph
    roots: Sequence[int]
    seed: int = 0
    progress: Progress = silent

    @cached_property
    def program(self) -> Program:
        """The roots' straight-line code, which the steps share."""
        return Program(self.graph, self.roots)

    @property
    def simulation_seconds(self) -> float:
        """Roughly how long it would take to run every input."""
        words = 2.0 ** (min(self.graph.inputs, HOPELESS_INPUTS) - PLACES_IN_A_WORD)
        return words * (len(self.program.steps) + self.graph.inputs) / WORD_STEPS_A_SECOND


class Step(Protocol):
    """One attempt at a question, with its budget."""

    can_count: ClassVar[bool]
    """Whether it can count a root that is ever true. If not, it is skipped once there is an example."""

    def run(self, question: Question, deadline: Deadline) -> ModelCount | None:
        """What it found. It gives None, or raises `OutOfTime`, if its budget is too small."""


@dataclass(frozen=True)
class Simulation:
    """Run every input, if that is likely to end within `most_seconds` and before the deadline."""

    most_seconds: float = math.inf
    may_fill_a_time_limit: bool = False
    """Whether a time limit, where there is one, takes the place of `most_seconds`."""
    can_count: ClassVar[bool] = True

    def run(self, question: Question, deadline: Deadline) -> ModelCount | None:
        """The counts, with the first examples."""
        allowed = deadline.seconds_left
        if math.isinf(allowed) or not self.may_fill_a_time_limit:
            allowed = min(allowed, self.most_seconds)
        if question.simulation_seconds > allowed:
            return None
        return counting.by_simulation(question.program, deadline, question.progress)


@dataclass(frozen=True)
class Sampling:
    """Run some random inputs."""

    can_count: ClassVar[bool] = False

    def run(self, question: Question, deadline: Deadline) -> ModelCount:
        """Any examples among them. It is so quick that it runs even with no time left."""
        return counting.by_sampling(question.program, question.seed)


@dataclass(frozen=True)
class DecisionDiagrams:
    """Count with at most so many nodes, in a share of the time that is left."""

    nodes: int = FEW_NODES
    share: float = 1.0
    most_seconds: float = math.inf
    in_child: bool = False
    """In this process only small diagrams are combined."""
    can_count: ClassVar[bool] = True

    def run(self, question: Question, deadline: Deadline) -> ModelCount | None:
        """The counts, with one example."""
        deadline.check()
        question.progress("Counting with decision diagrams", None)
        turn = deadline.share(self.share, self.most_seconds)
        return counting.by_diagrams(question.graph, question.roots, self.nodes, turn, self.in_child)


@dataclass(frozen=True)
class Sat:
    """Search for an example, in a share of the time that is left."""

    share: float = 1.0
    most_seconds: float = math.inf
    in_child: bool = False
    """In this process the search is brief, and only of a small graph."""
    can_count: ClassVar[bool] = False

    def run(self, question: Question, deadline: Deadline) -> ModelCount:
        """One example, or counts of 0."""
        question.progress("Searching with SAT", None)
        search = Search(question.graph, question.roots[0])
        turn = deadline.share(self.share, self.most_seconds)
        return counting.by_sat(search, len(question.roots), turn, self.in_child)


PLAN: tuple[Step, ...] = (
    # What settles an easy question in less time than a child process takes to start.
    Simulation(most_seconds=0.2),
    Sampling(),
    DecisionDiagrams(FEW_NODES, share=0.25),
    Simulation(most_seconds=1),
    Sat(),
    # Each method in turn, on a budget that leaves time for the others.
    DecisionDiagrams(FEW_NODES, share=0.25, most_seconds=2, in_child=True),
    Simulation(most_seconds=30),
    Sat(share=0.5, most_seconds=5, in_child=True),
    DecisionDiagrams(MANY_NODES, share=0.5, most_seconds=30, in_child=True),
    # The last resorts.
    Simulation(most_seconds=600, may_fill_a_time_limit=True),
    Sat(in_child=True),
)


def findings(
    question: Question, deadline: Deadline, plan: Sequence[Step] = PLAN
) -> Iterator[ModelCount]:
    """Each result that has examples or counts, as soon as it is found. One with counts is the last."""
    if question.roots[0] == FALSE:
        yield ModelCount("structure", [0] * len(question.roots), [])
        return
    has_example = False
    for step in plan:
        if has_example and not step.can_count:
            continue
        try:
            found = step.run(question, deadline) or UNFINISHED
        except OutOfTime:
            continue
        if found.counts is not None:
            yield found
            return
        if found.examples:
            has_example = True
            yield found


def count_models(question: Question, deadline: Deadline, plan: Sequence[Step] = PLAN) -> ModelCount:
    """The best that the plan finds before the deadline."""
    return last_in_time(findings(question, deadline, plan), deadline) or UNFINISHED
