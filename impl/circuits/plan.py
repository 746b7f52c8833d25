"""The model counter: its methods take turns, in an order that is plain data."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from exactcert.impl.circuits import counting
from exactcert.impl.circuits.backbone import enclosing_block
from exactcert.impl.circuits.counting import ModelCount
from exactcert.impl.circuits.diagrams import FEW_NODES
from exactcert.impl.circuits.graph import FALSE
from exactcert.impl.circuits.questions import Question as Question
from exactcert.impl.circuits.sat import Search
from exactcert.impl.circuits.sweeping import Effort, Sweep
from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.impl.runtime.threads import last_in_time
from exactcert.spec.types.functions import Bits

MANY_NODES = 1 << 23
"""About 300 MB of diagrams."""

SWEPT_NODES_A_SECOND = 20_000
"""A rough rate, used only to choose between sweeping and simulation."""

UNFINISHED = ModelCount("unfinished search", None, [])

Outcomes = Iterator[ModelCount | Question]
"""What a step finds, and perhaps last a smaller question for the steps that follow."""


class Step(Protocol):
    """One attempt at a question, with its budget."""

    def run(self, question: Question, examples: list[Bits], deadline: Deadline) -> Outcomes:
        """It is told the examples so far. If its budget is too small, it may raise `OutOfTime`."""


@dataclass(frozen=True)
class Simulation:
    """Run every input, if that is likely to end within `most_seconds` and before the deadline."""

    most_seconds: float = math.inf
    may_fill_a_time_limit: bool = False
    """Whether a time limit, where there is one, takes the place of `most_seconds`."""
    fewest_gates: int = 0
    """A smaller graph is left to a later step."""

    def fits(self, question: Question, deadline: Deadline) -> bool:
        """Whether the estimate is within the budget."""
        allowed = deadline.seconds_left
        if math.isinf(allowed) or not self.may_fill_a_time_limit:
            allowed = min(allowed, self.most_seconds)
        return question.simulation_seconds < allowed

    def run(self, question: Question, examples: list[Bits], deadline: Deadline) -> Outcomes:
        """The counts, with the first examples."""
        if len(question.graph.nodes) >= self.fewest_gates and self.fits(question, deadline):
            yield counting.by_simulation(question.program, deadline, question.progress)


@dataclass(frozen=True)
class Sampling:
    """Run some thousands of random inputs."""

    def run(self, question: Question, examples: list[Bits], deadline: Deadline) -> Outcomes:
        """Any examples among them. It is so quick that it runs even with no time left."""
        if not examples:
            yield ModelCount("sampling", None, question.signatures.examples)


@dataclass(frozen=True)
class Sweeping:
    """Merge the equal nodes of a miter, in a share of the time that is left."""

    effort: Effort
    share: float = 1.0
    most_seconds: float = math.inf
    helps_to_count: bool = False
    """Whether it is still worth its time once there is an example."""

    def run(self, question: Question, examples: list[Bits], deadline: Deadline) -> Outcomes:
        """An example as soon as it is found; then counts of 0, or else a smaller question."""
        graph, second_side = question.graph, question.second_side
        if second_side is None or (examples and not self.helps_to_count):
            return
        if question.simulation_seconds < len(graph.nodes) / SWEPT_NODES_A_SECOND:
            return
        deadline.check()
        question.progress("Merging equal nodes by SAT sweeping", None)
        turn = deadline.share(self.share, min(self.most_seconds, question.simulation_seconds))
        sweep = Sweep(graph, second_side, question.signatures, self.effort, turn)
        if question.signatures.examples and not examples:
            yield ModelCount("sampling", None, question.signatures.examples)
        for found in sweep.run():
            yield ModelCount("sweeping", None, found)
        roots = [sweep.literals[root >> 1] ^ (root & 1) for root in question.roots]
        if roots[0] == FALSE:
            yield ModelCount("sweeping", [0] * len(roots), [])
            return
        second_side = 1 + (max(sweep.literals[:second_side]) >> 1)
        swept = replace(question, graph=sweep.copy, roots=roots, second_side=second_side)
        yield swept.within((None,) * graph.inputs)


@dataclass(frozen=True)
class Narrowing:
    """Leave out the inputs on which all examples must agree, and those that nothing reads."""

    share: float = 1.0
    most_seconds: float = math.inf

    def run(self, question: Question, examples: list[Bits], deadline: Deadline) -> Outcomes:
        """A question on fewer inputs, if there is an example to start from."""
        if not examples:
            return
        deadline.check()
        turn = deadline.share(self.share, self.most_seconds)
        block = enclosing_block(question.graph, question.roots[0], examples, turn)
        support = question.support()
        block = tuple(bit if place in support else 0 for place, bit in enumerate(block))
        if block.count(None) < len(block):
            yield question.within(block, unread=len(block) - len(support))


@dataclass(frozen=True)
class DecisionDiagrams:
    """Count with at most so many nodes, in a share of the time that is left."""

    nodes: int = FEW_NODES
    share: float = 1.0
    most_seconds: float = math.inf
    in_child: bool = False
    """In this process only small diagrams are combined."""

    def run(self, question: Question, examples: list[Bits], deadline: Deadline) -> Outcomes:
        """The counts, with one example."""
        deadline.check()
        question.progress("Counting with decision diagrams", None)
        turn = deadline.share(self.share, self.most_seconds)
        graph, roots = question.graph, question.roots
        if found := counting.by_diagrams(graph, roots, self.nodes, turn, self.in_child):
            yield found


@dataclass(frozen=True)
class Sat:
    """Search for an example, in a share of the time that is left."""

    share: float = 1.0
    most_seconds: float = math.inf
    in_child: bool = False
    """In this process the search is brief, and only of a small graph."""

    def run(self, question: Question, examples: list[Bits], deadline: Deadline) -> Outcomes:
        """One example, or counts of 0."""
        if examples:
            return
        question.progress("Searching with SAT", None)
        search = Search(question.graph, question.roots[0])
        turn = deadline.share(self.share, self.most_seconds)
        yield counting.by_sat(search, len(question.roots), turn, self.in_child)


PLAN: tuple[Step, ...] = (
    # What settles an easy question, with no child process.
    Simulation(most_seconds=0.3),
    Sampling(),
    Sweeping(Effort(300, rare_window=200, least_second_share=0.2), share=0.75, helps_to_count=True),
    Sweeping(Effort(3_000), share=0.75, most_seconds=10),
    Narrowing(share=0.25, most_seconds=2),
    Simulation(most_seconds=0.3),
    Simulation(most_seconds=3, fewest_gates=5_000),  # Diagrams of so many seldom fit.
    DecisionDiagrams(FEW_NODES, share=0.25, most_seconds=1),
    Simulation(most_seconds=3),
    Sat(),
    # Each method in turn, on a budget that leaves time for the others.
    Sweeping(Effort(30_000), share=0.9, most_seconds=30),
    Narrowing(share=0.25, most_seconds=2),
    DecisionDiagrams(8 * FEW_NODES, share=0.25, most_seconds=2, in_child=True),
    Simulation(most_seconds=30),
    Sweeping(Effort(300_000), share=0.6, most_seconds=30),
    Sat(share=0.5, most_seconds=5, in_child=True),
    Narrowing(share=0.25, most_seconds=2),
    DecisionDiagrams(MANY_NODES, share=0.5, most_seconds=30, in_child=True),
    # The last resorts.
    Simulation(most_seconds=600, may_fill_a_time_limit=True),
    Sweeping(Effort(3_000_000), share=0.5, most_seconds=600),
    Sat(in_child=True),
)


def findings(
    question: Question, deadline: Deadline, plan: Sequence[Step] = PLAN
) -> Iterator[ModelCount]:
    """Each result that has examples or counts, as soon as it is found. One with counts is the last."""
    if question.roots[0] == FALSE:
        yield ModelCount("structure", [0] * len(question.roots), [])
        return
    examples: list[Bits] = []
    for step in plan:
        with suppress(OutOfTime):
            for outcome in step.run(question, examples, deadline):
                if isinstance(outcome, Question):
                    question = outcome
                    examples = [tuple(x[at] for at in question.kept_inputs) for x in examples]
                elif outcome.counts is not None:
                    yield question.lift(outcome)
                    return
                elif outcome.examples:
                    examples = outcome.examples
                    yield question.lift(outcome)


def count_models(question: Question, deadline: Deadline, plan: Sequence[Step] = PLAN) -> ModelCount:
    """The best that the plan finds before the deadline."""
    return last_in_time(findings(question, deadline, plan), deadline) or UNFINISHED
