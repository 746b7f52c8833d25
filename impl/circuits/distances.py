"""How far apart two circuits' numbers lie, over all their inputs.

A subtractor gives the bits d_k of the distance. Its total is Σ 2^k·#(d_k), and the total of its
square is Σ 2^(j+k)·#(d_j ∧ d_k), where # counts inputs. The largest distance is found from the top
bit down: keep the inputs that have the bit, if any does. Simulation does this on words of 64
inputs, and decision diagrams on all inputs at once.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import partial, reduce
from itertools import combinations
from operator import or_
from typing import TypeVar

import numpy as np
from oxidd.bcdd import BCDDFunction
from oxidd.util import DDMemoryError

from exactcert.impl.circuits import diagrams, plan
from exactcert.impl.circuits.diagrams import FEW_NODES
from exactcert.impl.circuits.graph import FALSE, XorAndGraph
from exactcert.impl.circuits.questions import Question
from exactcert.impl.circuits.simulation import counting_inputs, where_true
from exactcert.impl.runtime.arrays import Words
from exactcert.impl.runtime.compiled import Loop
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline, OutOfTime
from exactcert.impl.runtime.processes import killable
from exactcert.spec.types.functions import Bits

InputSet = TypeVar("InputSet", Words, BCDDFunction)
"""Some inputs: as a bit for each, or as a diagram."""

PAIRS_WORTH_A_LOOP = 1 << 29
"""NumPy counts the common bits of so many pairs of words in the time that Numba takes to load."""

_EVERY_OTHER_BIT = np.uint64(0x5555_5555_5555_5555)
_EVERY_OTHER_PAIR = np.uint64(0x3333_3333_3333_3333)
_EVERY_OTHER_NIBBLE = np.uint64(0x0F0F_0F0F_0F0F_0F0F)
_EVERY_BYTE = np.uint64(0x0101_0101_0101_0101)


@dataclass(frozen=True)
class Distances:
    """What the distances on some inputs come to."""

    errors: int = 0
    """How many are not 0."""
    total: int = 0
    total_of_squares: int = 0
    worst: int = 0
    worst_at: Bits | None = None
    """An input whose distance is the worst, unless that is 0."""

    def __add__(self, other: "Distances") -> "Distances":
        worse = other if other.worst > self.worst else self
        return Distances(
            errors=self.errors + other.errors,
            total=self.total + other.total,
            total_of_squares=self.total_of_squares + other.total_of_squares,
            worst=worse.worst,
            worst_at=worse.worst_at,
        )


def distance_bits(
    graph: XorAndGraph, got: Sequence[int], expected: Sequence[int], signed: bool
) -> list[int]:
    """The literals of |got − expected|, lowest first, for words that start at their highest bit."""
    pairs = list(zip(got, expected, strict=True))
    if signed and pairs:
        # Negating the sign adds the same to both numbers, and makes them unsigned.
        pairs[0] = got[0] ^ 1, expected[0] ^ 1
    difference, borrow = [], FALSE
    for x, y in reversed(pairs):
        differs = graph.differ(x, y)
        difference.append(graph.differ(differs, borrow))
        borrow = graph.either(graph.both(differs, y), graph.both(differs ^ 1, borrow))
    # The last borrow says that the difference is negative. Negation flips each bit above the lowest 1.
    magnitude, any_lower = [], FALSE
    for bit in difference:
        magnitude.append(graph.differ(bit, graph.both(borrow, any_lower)))
        any_lower = graph.either(any_lower, bit)
    return magnitude


def _tally(
    bits: Sequence[InputSet],
    in_both: Callable[[InputSet, InputSet], int],
    member: Callable[[InputSet], Bits],
) -> Distances:
    """The distances, given for each of their bits the inputs on which it is 1."""
    sizes = {place: count for place, bit in enumerate(bits) if (count := in_both(bit, bit))}
    if not sizes:
        return Distances()
    total = sum(count << place for place, count in sizes.items())
    squares = sum(count << (2 * place) for place, count in sizes.items())
    mixed = sum(in_both(bits[j], bits[k]) << (j + k) for j, k in combinations(sizes, 2))
    wrong = reduce(or_, (bits[place] for place in sizes))
    worst, farthest = 0, wrong
    for place in reversed(sizes):
        if in_both(farthest, bits[place]):
            worst, farthest = worst + 2**place, farthest & bits[place]
    return Distances(in_both(wrong, wrong), total, squares + 2 * mixed, worst, member(farthest))


def by_simulation(question: Question, deadline: Deadline) -> Distances:
    """Run every input, on all cores, or raise `OutOfTime`."""
    program, n = question.program, question.graph.inputs
    words = max(1, 2**n // 64)
    lanes_in_use = np.uint64(2 ** min(2**n, 64) - 1)
    block = min(words, program.block_words)
    workers = min(os.cpu_count() or 1, words // block)
    pairs = words * len(question.roots) ** 2 // 2
    in_both = _in_both if pairs < PAIRS_WORTH_A_LOOP else _in_both_by_loop.sized_for(pairs)

    def sweep(worker: int) -> Distances:
        run = program.bind(block, deadline, runs=words // block)
        found = Distances()
        for first in range(worker * block, words, workers * block):
            inputs = counting_inputs(n, first, block)
            bits = run(inputs)
            bits[:, 0] &= lanes_in_use
            found += _tally(list(bits), in_both, partial(_first_input, inputs))
            if worker == 0:
                question.progress("Measuring the error on every input", first / words)
        return found

    with ThreadPoolExecutor(workers) as pool:
        return sum(pool.map(sweep, range(workers)), Distances())


def _in_both(a: Words, b: Words) -> int:
    return int(np.bitwise_count(a & b).sum(dtype=np.uint32))


@Loop
def _in_both_by_loop(a: Words, b: Words) -> int:
    """The compiler knows this way of counting bits, and makes one instruction of it."""
    total = np.uint64(0)
    for at in range(len(a)):
        word = a[at] & b[at]
        twos = word - ((word >> np.uint64(1)) & _EVERY_OTHER_BIT)
        fours = (twos & _EVERY_OTHER_PAIR) + ((twos >> np.uint64(2)) & _EVERY_OTHER_PAIR)
        eights = (fours + (fours >> np.uint64(4))) & _EVERY_OTHER_NIBBLE
        total += (eights * _EVERY_BYTE) >> np.uint64(56)
    return int(total)


def _first_input(inputs: Words, lanes: Words) -> Bits:
    [first] = where_true(inputs, lanes, most=1)
    return first


def by_diagrams(graph: XorAndGraph, bits: Sequence[int], nodes: int) -> Distances | None:
    """None if the diagrams need more nodes. Nothing but a kill can stop it."""
    built = diagrams.build(graph, bits, nodes, is_cautious=False, deadline=NO_LIMIT)
    if built is None:
        return None

    def member(function: BCDDFunction) -> Bits:
        return tuple(int(bit or 0) for bit in built.in_input_order(function.pick_cube() or ()))

    with suppress(DDMemoryError):
        return _tally(built.functions, lambda a, b: (a & b).sat_count(graph.inputs), member)
    return None


def _by_diagrams_as_json(content: bytes, bits: list[int], nodes: int) -> object:
    found = by_diagrams(XorAndGraph.from_bytes(content), bits, nodes)
    if found is None:
        return None
    *numbers, worst_at = astuple(found)
    # Python limits the length of decimal numbers, and not of hexadecimal ones.
    return list(map(hex, numbers)), worst_at


@dataclass(frozen=True)
class Simulation:
    """Run every input, if that is likely to end within the budget."""

    budget: plan.Simulation
    name = "simulation"

    def run(self, question: Question, deadline: Deadline) -> Distances | None:
        """The distances, or None if they would take too long."""
        return by_simulation(question, deadline) if self.budget.fits(question, deadline) else None


@dataclass(frozen=True)
class DecisionDiagrams:
    """Build diagrams in a child process, in at most half of the time that is left."""

    nodes: int
    most_seconds: float
    name = "bdd"

    def run(self, question: Question, deadline: Deadline) -> Distances | None:
        """The distances, or None if the diagrams do not fit."""
        question.progress("Measuring the error with decision diagrams", None)
        turn = deadline.share(0.5, self.most_seconds)
        graph, bits = question.graph.to_bytes(), list(question.roots)
        answer = killable(_by_diagrams_as_json, graph, turn, bits=bits, nodes=self.nodes)
        if answer is None:
            return None
        numbers, worst_at = answer
        errors, total, squares, worst = (int(number, 16) for number in numbers)
        return Distances(errors, total, squares, worst, worst_at and tuple(worst_at))


Step = Simulation | DecisionDiagrams

PLAN: tuple[Step, ...] = (
    Simulation(plan.Simulation(most_seconds=1)),
    DecisionDiagrams(FEW_NODES, most_seconds=2),
    Simulation(plan.Simulation(most_seconds=120)),
    DecisionDiagrams(plan.MANY_NODES, most_seconds=60),
    Simulation(plan.Simulation(most_seconds=600, may_fill_a_time_limit=True)),
)


def measure(
    question: Question, deadline: Deadline, steps: Sequence[Step] = PLAN
) -> tuple[str, Distances] | None:
    """The first method that ends in time, and what it finds. The roots are `distance_bits`."""
    for step in steps:
        with suppress(OutOfTime):
            if (found := step.run(question, deadline)) is not None:
                return step.name, found
    return None
