"""What the model counter is asked, and smaller questions that have the same answer."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from exactcert.impl.circuits.counting import ModelCount
from exactcert.impl.circuits.graph import FALSE, XorAndGraph
from exactcert.impl.circuits.signatures import Signatures
from exactcert.impl.circuits.simulation import PLACES_IN_A_WORD, Program
from exactcert.impl.circuits.sweeping import copy_cone
from exactcert.impl.runtime.progress import Progress, silent
from exactcert.spec.types.functions import Bits, Trigger

WORD_STEPS_A_SECOND = 8e9
"""A rough rate of simulation, used only to choose a method."""

SECONDS_TO_LOAD_NUMBA = 0.4
"""A shorter job runs in NumPy, at about half that rate."""

HOPELESS_INPUTS = 60


@dataclass(frozen=True, eq=False)
class Question:
    """On how many inputs is each root true? Every root must imply the first."""

    graph: XorAndGraph
    roots: Sequence[int]
    seed: int = 0
    progress: Progress = silent
    second_side: int | None = None
    """In a miter, the first node that is not of the first circuit."""
    kept_inputs: Sequence[int] = ()
    """If it was made `within` another question, the places that its inputs have there."""
    lift: Callable[[ModelCount], ModelCount] = lambda found: found
    """What an answer to this question says of the one that was first asked."""

    @cached_property
    def cone(self) -> list[int]:
        """The gates that the roots read."""
        return self.graph.cone(self.roots)

    @cached_property
    def program(self) -> Program:
        """The roots' straight-line code, which the steps share."""
        return Program(self.graph, self.roots)

    @cached_property
    def signatures(self) -> Signatures:
        """The nodes' values on some thousands of inputs."""
        return Signatures(self.graph, self.roots[0], self.seed)

    @property
    def simulation_seconds(self) -> float:
        """Roughly how long it would take to run every input."""
        if self.graph.inputs > HOPELESS_INPUTS:
            return math.inf
        words = 2.0 ** (self.graph.inputs - PLACES_IN_A_WORD)
        running = words * (len(self.cone) + self.graph.inputs) / WORD_STEPS_A_SECOND
        return running + min(running, SECONDS_TO_LOAD_NUMBA)

    def support(self) -> set[int]:
        """The inputs, counted from 0, that the roots read."""
        nodes = self.graph.nodes
        read = {*self.roots, *(literal for node in self.cone for literal in nodes[node][1:])}
        return {(literal >> 1) - 1 for literal in read if 1 <= literal >> 1 <= self.graph.inputs}

    def within(self, block: Trigger, unread: int = 0) -> "Question":
        """The question on a block's free inputs, with no gate that the roots then ignore.

        The first root must be false outside the block. But `unread` of the fixed inputs are only
        fixed because nothing reads them.
        """
        graph = XorAndGraph(block.count(None))
        literals = dict(enumerate([FALSE, *in_block(block, graph.input_literals())]))
        split = bisect_left(self.cone, self.second_side or 0)
        copy_cone(self.graph, self.cone[:split], graph, literals)
        second_side = None if self.second_side is None else len(graph.nodes)
        copy_cone(self.graph, self.cone[split:], graph, literals)
        roots = [literals[root >> 1] ^ (root & 1) for root in self.roots]
        outer_lift = self.lift

        def lift(found: ModelCount) -> ModelCount:
            counts = found.counts and [count << unread for count in found.counts]
            examples = [in_block(block, example) for example in found.examples]
            return outer_lift(ModelCount(found.method, counts, examples))

        kept = [place for place, bit in enumerate(block) if bit is None]
        return Question(graph, roots, self.seed, self.progress, second_side, kept, lift)


def in_block(block: Trigger, values: Iterable[int]) -> Bits:
    """The block's bits, with these bits or literals in its free places."""
    free = iter(values)
    return tuple(next(free) if bit is None else bit for bit in block)
