"""Bit-parallel simulation: 64 inputs a word, with a buffer reused once its signal is dead."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.circuits.graph import TRUE, XorAndGraph
from exactcert.impl.circuits.steps import UFUNCS, run_tiles, straight_line
from exactcert.impl.runtime.arrays import Words, pack, unpack
from exactcert.impl.runtime.compiled import STEPS_WORTH_COMPILING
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


class Program:
    """Straight-line code for some literals, over buffers. Buffers 0 and 1 hold the constants."""

    def __init__(self, graph: XorAndGraph, roots: Sequence[int]) -> None:
        self.inputs, self.roots = graph.inputs, len(roots)
        self.steps, self._results, self.buffers = straight_line(graph, roots)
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
                UFUNCS[operation](rows[a], rows[b], rows[result])
            deadline.check()
            return memory[self._results]

        return run

    def _in_tiles(self, words: int, deadline: Deadline) -> Callable[[Words], Words]:
        memory = self._memory(min(words, TILE))
        in_machine_code = run_tiles.compiled()

        def run(inputs: Words) -> Words:
            deadline.check()
            values = np.empty((self.roots, words), dtype=np.uint64)
            in_machine_code(self.steps, self._results, np.ascontiguousarray(inputs), memory, values)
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
