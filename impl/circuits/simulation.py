"""Bit-parallel simulation: 64 inputs a word, with a buffer reused once its signal is dead."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.circuits.graph import FALSE, TRUE, XOR, XorAndGraph
from exactcert.impl.runtime.arrays import Words, pack, unpack
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline
from exactcert.impl.runtime.memory import collector_paused
from exactcert.spec.types.circuits import Circuit

ONES = np.uint64(2**64 - 1)
MOST_BUFFER_WORDS = 1 << 25
BLOCK_WORDS = 1 << 15
PLACES_IN_A_WORD = 6
"""The lowest six bits of an input's index choose among the 64 lanes of a word."""

_WITHIN_A_WORD = [
    np.uint64(sum(1 << lane for lane in range(64) if (lane >> place) & 1))
    for place in range(PLACES_IN_A_WORD)
]


Step = tuple[np.ufunc, int, int, int]
"""An operation, its two operands and its result."""


class Program:
    """Straight-line code for some literals, over buffers. Buffers 0 and 1 hold the constants."""

    def __init__(self, graph: XorAndGraph, roots: Sequence[int]) -> None:
        self.inputs, self.roots = graph.inputs, len(roots)
        self.steps = _steps_on_literals(graph, roots)
        fixed = 2 + graph.inputs  # The constants and the inputs keep their buffers.
        self.buffers = fixed
        buffer_of = [FALSE, TRUE] * len(graph.nodes)
        for buffer, literal in enumerate(graph.input_literals(), 2):
            buffer_of[literal] = buffer
        last_use = [0] * len(buffer_of)
        for at, (_, a, b, _) in enumerate(self.steps):
            last_use[a] = last_use[b] = at
        for root in roots:
            last_use[root] = len(self.steps)
        free: list[int] = []
        for at, (operation, a, b, result) in enumerate(self.steps):
            for operand in (a, b):
                if last_use[operand] == at and buffer_of[operand] >= fixed:
                    free.append(buffer_of[operand])
            if not free:
                free.append(self.buffers)
                self.buffers += 1
            buffer_of[result] = free.pop()
            self.steps[at] = operation, buffer_of[a], buffer_of[b], buffer_of[result]
        self._results = [buffer_of[root] for root in roots]

    @property
    def block_words(self) -> int:
        """A power of two: long enough that threads rarely wait for the GIL, and bounded in memory."""
        affordable = max(1, MOST_BUFFER_WORDS // self.buffers)
        return min(BLOCK_WORDS, 1 << (affordable.bit_length() - 1))

    def bind(self, words: int, deadline: Deadline = NO_LIMIT) -> Callable[[Words], Words]:
        """A function from a row of words for each input to one for each root, with its own buffers."""
        memory = np.zeros((self.buffers, words), dtype=np.uint64)
        memory[TRUE] = ONES
        rows = list(memory)

        def run(inputs: Words) -> Words:
            memory[2 : 2 + self.inputs] = inputs
            for operation, a, b, result in deadline.during(self.steps):
                operation(rows[a], rows[b], rows[result])
            deadline.check()
            return memory[self._results]

        return run

    def evaluate(self, rows: NDArray[np.integer] | NDArray[np.bool_]) -> NDArray[np.bool_]:
        """A row of the roots' values for each row of input bits."""
        step = 64 * self.block_words
        results = np.empty((len(rows), self.roots), dtype=bool)
        for start in range(0, len(rows), step):
            part = rows[start : start + step]
            words = pack(np.ascontiguousarray(part.astype(bool).T))
            results[start : start + step] = unpack(self.bind(words.shape[1])(words), len(part)).T
        return results


def _steps_on_literals(graph: XorAndGraph, roots: Sequence[int]) -> list[Step]:
    """Each node is computed in whichever polarity its operands allow, and negated only on demand."""
    steps: list[Step] = []
    is_held = [False] * (2 * len(graph.nodes))
    for literal in (FALSE, TRUE, *graph.input_literals()):
        is_held[literal] = True

    def emit(operation: np.ufunc, a: int, b: int, result: int) -> None:
        steps.append((operation, a, b, result))
        is_held[result] = True

    def hold(literal: int) -> None:
        if not is_held[literal]:
            emit(np.bitwise_xor, literal ^ 1, TRUE, literal)

    for node in graph.cone(roots):
        operation, a, b = graph.nodes[node]
        if operation == XOR:
            flip_a, flip_b = not is_held[a], not is_held[b]
            emit(np.bitwise_xor, a ^ flip_a, b ^ flip_b, (2 * node) ^ flip_a ^ flip_b)
        elif is_held[a ^ 1] and is_held[b ^ 1] and not (is_held[a] and is_held[b]):
            emit(np.bitwise_or, a ^ 1, b ^ 1, 2 * node + 1)
        else:
            hold(a)
            hold(b)
            emit(np.bitwise_and, a, b, 2 * node)
    for root in roots:
        hold(root)
    return steps


@collector_paused()
def compiled(circuit: Circuit) -> Program:
    """The program for the circuit's outputs, then for any don't-cares."""
    graph = XorAndGraph(circuit.inputs)
    return Program(graph, graph.add(circuit))


def counting_inputs(n: int, first_word: int, words: int) -> Words:
    """Consecutive inputs by rising index, a row for each of x1 … xn. Fewer than 64 repeat."""
    indices = np.arange(first_word, first_word + words, dtype=np.uint64)
    rows = np.empty((n, words), dtype=np.uint64)
    for place, row in enumerate(rows[::-1]):
        if place < PLACES_IN_A_WORD:
            row[:] = _WITHIN_A_WORD[place]
        else:
            bits = (indices >> (place - PLACES_IN_A_WORD)) & 1
            row[:] = bits * ONES
    return rows


def truth_tables(circuit: Circuit) -> NDArray[np.bool_]:
    """A row for each output, by rising input."""
    n, words = circuit.inputs, max(1, 2**circuit.inputs // 64)
    results = compiled(circuit).bind(words)(counting_inputs(n, 0, words))
    return unpack(results[: len(circuit.outputs)], 2**n)


def negate_input(tables: Words, place: int) -> Words:
    """Packed truth tables with one input negated: the one that is worth 2^place in an index."""
    if place >= PLACES_IN_A_WORD:
        distance = 1 << (place - PLACES_IN_A_WORD)
        return tables[:, np.arange(tables.shape[1]) ^ distance]
    mask, shift = _WITHIN_A_WORD[place], np.uint64(1 << place)
    moved_down = (tables & mask) >> shift
    moved_up = (tables & ~mask) << shift
    return np.asarray(moved_down | moved_up, dtype=np.uint64)
