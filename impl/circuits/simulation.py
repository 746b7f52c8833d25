"""Bit-parallel simulation: 64 inputs a word, with a buffer reused once its signal is dead."""

from array import array
from collections.abc import Callable, MutableSequence, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.circuits.graph import FALSE, TRUE, XOR, XorAndGraph
from exactcert.impl.runtime.arrays import Indices, Words, pack, unpack
from exactcert.impl.runtime.compiled import STEPS_WORTH_COMPILING, Loop, loop_helper
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline
from exactcert.impl.runtime.memory import collector_paused
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.functions import Bits

ONES = np.uint64(2**64 - 1)
MOST_BUFFER_WORDS = 1 << 25
BLOCK_WORDS = 1 << 15
MOST_WORD_STEPS_AT_ONCE = 1 << 30
"""Compiled code cannot be stopped, so one run takes about a tenth of a second."""

WORDS_A_PYTHON_STEP = 2_500
"""NumPy works through so many words in the time that it takes to call it."""

TILE = 64
"""Compiled code runs all the steps on so many words at a time, which stay in the cache."""

PLACES_IN_A_WORD = 6
"""The lowest six bits of an input's index choose among the 64 lanes of a word."""

_WITHIN_A_WORD = [
    np.uint64(sum(1 << lane for lane in range(64) if (lane >> place) & 1))
    for place in range(PLACES_IN_A_WORD)
]

_CACHE_LINE_WORDS = 8

_AND, _XOR, _OR = range(3)
_UFUNCS = np.bitwise_and, np.bitwise_xor, np.bitwise_or
_FIELDS = 4
"""A step is an operation, its two operands and its result."""


class Program:
    """Straight-line code for some literals, over buffers. Buffers 0 and 1 hold the constants."""

    def __init__(self, graph: XorAndGraph, roots: Sequence[int]) -> None:
        self.inputs, self.roots = graph.inputs, len(roots)
        nodes, results = graph.nodes, array("q", roots)
        cone = array("q", graph.cone(roots))
        # At worst, each node and each input is also negated.
        steps = _zeros(_FIELDS * (2 * len(cone) + self.inputs))
        is_held, last_use, buffer_of, free = (_zeros(2 * len(nodes)) for _ in range(4))
        work = 2 * len(cone)
        columns = nodes.operations, nodes.firsts, nodes.seconds
        end = _on_literals.sized_for(work)(*columns, self.inputs, cone, results, is_held, steps)
        del steps[end:]
        allocate = _allocate.sized_for(work)
        self.buffers = allocate(steps, self.inputs, results, last_use, buffer_of, free)
        # Unsigned, so that compiled code need not look for negative indices.
        self.steps = np.array(steps, dtype=np.uint32).reshape(-1, _FIELDS)
        self._results = np.array(results, dtype=np.int64)
        self._python_steps = 0
        """What the runs so far would cost in NumPy, by which it is decided when to compile."""

    @property
    def block_words(self) -> int:
        """A power of two: long enough that threads rarely wait for the GIL, and bounded in memory."""
        in_time = MOST_WORD_STEPS_AT_ONCE // (len(self.steps) + 1)
        affordable = max(1, min(MOST_BUFFER_WORDS // self.buffers, in_time))
        return min(BLOCK_WORDS, 1 << (affordable.bit_length() - 1))

    def bind(
        self, words: int, deadline: Deadline = NO_LIMIT, runs: int = 1
    ) -> Callable[[Words], Words]:
        """A function from a row of words for each input to one for each root, for so many runs."""
        steps_a_run = len(self.steps) * (WORDS_A_PYTHON_STEP + words) // WORDS_A_PYTHON_STEP
        self._python_steps += runs * steps_a_run
        if self._python_steps < 2 * STEPS_WORTH_COMPILING:  # A step here is half the usual one.
            return self._in_numpy(words, deadline)
        return self._in_tiles(words, deadline)

    def _memory(self, words: int) -> Words:
        # Vectors that straddle two lines of the cache are loaded at half the speed.
        size = self.buffers * words
        padded = np.zeros(size + _CACHE_LINE_WORDS, dtype=np.uint64)
        start = -(padded.ctypes.data // padded.itemsize) % _CACHE_LINE_WORDS
        memory = padded[start : start + size].reshape(self.buffers, words)
        memory[TRUE] = ONES
        return memory

    @cached_property
    def _listed_steps(self) -> list[tuple[int, int, int, int]]:
        return list(zip(*self.steps.T.tolist(), strict=True))

    def _in_numpy(self, words: int, deadline: Deadline) -> Callable[[Words], Words]:
        memory = self._memory(words)
        rows = list(memory)

        def run(inputs: Words) -> Words:
            memory[2 : 2 + self.inputs] = inputs
            for operation, a, b, result in deadline.during(self._listed_steps):
                _UFUNCS[operation](rows[a], rows[b], rows[result])
            deadline.check()
            return memory[self._results]

        return run

    def _in_tiles(self, words: int, deadline: Deadline) -> Callable[[Words], Words]:
        memory = self._memory(min(words, TILE))
        run_tiles = _run_tiles.compiled()

        def run(inputs: Words) -> Words:
            deadline.check()
            values = np.empty((self.roots, words), dtype=np.uint64)
            run_tiles(self.steps, self._results, np.ascontiguousarray(inputs), memory, values)
            return values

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


def _zeros(count: int) -> "array[int]":
    return array("q", bytes(8 * count))


@loop_helper
def _emit(steps: MutableSequence[int], at: int, operation: int, a: int, b: int, result: int) -> int:
    steps[at], steps[at + 1], steps[at + 2], steps[at + 3] = operation, a, b, result
    return at + _FIELDS


@loop_helper
def _hold(steps: MutableSequence[int], at: int, is_held: MutableSequence[int], literal: int) -> int:
    if is_held[literal]:
        return at
    is_held[literal] = 1
    return _emit(steps, at, _XOR, literal ^ 1, TRUE, literal)


@Loop
def _on_literals(
    operations: Sequence[int],
    firsts: Sequence[int],
    seconds: Sequence[int],
    inputs: int,
    cone: Sequence[int],
    roots: Sequence[int],
    is_held: MutableSequence[int],
    steps: MutableSequence[int],
) -> int:
    """Fill in the steps, and say where they end.

    Each node is computed in whichever polarity its operands allow, and negated only on demand.
    """
    at = 0
    is_held[TRUE] = 1
    for node in range(inputs + 1):
        is_held[2 * node] = 1
    for node in cone:
        operation, a, b, result = _AND, firsts[node], seconds[node], 2 * node
        if operations[node] == XOR:
            flip_a, flip_b = 1 - is_held[a], 1 - is_held[b]
            operation, a, b, result = _XOR, a ^ flip_a, b ^ flip_b, result ^ flip_a ^ flip_b
        elif not (is_held[a] and is_held[b]):
            if is_held[a ^ 1] and is_held[b ^ 1]:
                operation, a, b, result = _OR, a ^ 1, b ^ 1, result ^ 1
            else:
                at = _hold(steps, at, is_held, a)
                at = _hold(steps, at, is_held, b)
        at = _emit(steps, at, operation, a, b, result)
        is_held[result] = 1
    for root in roots:
        at = _hold(steps, at, is_held, root)
    return at


@Loop
def _allocate(
    steps: MutableSequence[int],
    inputs: int,
    roots: MutableSequence[int],
    last_use: MutableSequence[int],
    buffer_of: MutableSequence[int],
    free: MutableSequence[int],
) -> int:
    """Put buffers in place of the literals of the steps and the roots, and say how many there are."""
    fixed = 2 + inputs  # The constants and the inputs keep their buffers.
    buffer_of[FALSE], buffer_of[TRUE] = FALSE, TRUE
    for node in range(1, inputs + 1):
        buffer_of[2 * node] = node + 1
    for at in range(0, len(steps), _FIELDS):
        last_use[steps[at + 1]] = last_use[steps[at + 2]] = at
    for root in roots:
        last_use[root] = len(steps)
    buffers, free_count = fixed, 0
    for at in range(0, len(steps), _FIELDS):
        # A result never shares a buffer with its operands, or it could not be computed in vectors.
        if free_count:
            free_count -= 1
            buffer = free[free_count]
        else:
            buffer = buffers
            buffers += 1
        buffer_of[steps[at + 3]] = buffer
        steps[at + 3] = buffer
        for field in (at + 1, at + 2):
            operand = steps[field]
            steps[field] = buffer_of[operand]
            if last_use[operand] == at and buffer_of[operand] >= fixed:
                free[free_count] = buffer_of[operand]
                free_count += 1
    for place in range(len(roots)):
        roots[place] = buffer_of[roots[place]]
    return buffers


@Loop
def _run_tiles(
    steps: NDArray[np.uint32], results: Indices, inputs: Words, memory: Words, values: Words
) -> None:
    """Fill in the roots' values, as many words at a time as the memory has columns."""
    words, tile = values.shape[1], memory.shape[1]
    for start in range(0, words, tile):
        width = min(tile, words - start)
        for place in range(len(inputs)):
            for word in range(width):
                memory[2 + place, word] = inputs[place, start + word]
        for at in range(len(steps)):
            a, b, result = steps[at, 1], steps[at, 2], steps[at, 3]
            if steps[at, 0] == _AND:
                for word in range(tile):
                    memory[result, word] = memory[a, word] & memory[b, word]
            elif steps[at, 0] == _OR:
                for word in range(tile):
                    memory[result, word] = memory[a, word] | memory[b, word]
            else:
                for word in range(tile):
                    memory[result, word] = memory[a, word] ^ memory[b, word]
        for place in range(len(results)):
            for word in range(width):
                values[place, start + word] = memory[results[place], word]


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


def where_true(inputs: Words, result: Words, most: int) -> list[Bits]:
    """The first inputs whose lanes are set in the result."""
    if not most:
        return []
    words = np.flatnonzero(result)[:most]
    width = 64 * len(words)
    lanes = np.flatnonzero(unpack(result[None, words], width))[:most]
    rows = unpack(inputs[:, words], width)[:, lanes].T
    return list(map(tuple, rows.astype(int).tolist()))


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
