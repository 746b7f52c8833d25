"""Bit-parallel simulation: 64 inputs a word, with a buffer reused once its signal is dead."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.arrays import Words, pack, unpack
from exactcert.impl.logic import FALSE, XOR, Logic
from exactcert.spec.types.circuits import Circuit

ONES = np.uint64(2**64 - 1)
MOST_BUFFER_WORDS = 1 << 25
BLOCK_WORDS = 1 << 15

_WITHIN_A_WORD = [
    np.uint64(sum(1 << lane for lane in range(64) if lane >> place & 1)) for place in range(6)
]


class Program:
    """Straight-line code for some literals. It keeps each node in whichever polarity is cheaper."""

    def __init__(self, logic: Logic, roots: Sequence[int]) -> None:
        self.inputs, self.roots = logic.inputs, len(roots)
        steps: list[tuple[np.ufunc, tuple[int, ...], int]] = []
        held = {FALSE, *logic.input_literals()}

        def hold(literal: int) -> None:
            if literal not in held:
                emit(np.invert, (literal ^ 1,), literal)

        def emit(operation: np.ufunc, operands: tuple[int, ...], result: int) -> None:
            steps.append((operation, operands, result))
            held.add(result)

        for node in logic.cone(roots):
            operation, a, b = logic.nodes[node]
            if operation == XOR:
                flip_a, flip_b = a not in held, b not in held
                emit(np.bitwise_xor, (a ^ flip_a, b ^ flip_b), 2 * node ^ flip_a ^ flip_b)
            elif a ^ 1 in held and b ^ 1 in held and not (a in held and b in held):
                emit(np.bitwise_or, (a ^ 1, b ^ 1), 2 * node + 1)
            else:
                hold(a)
                hold(b)
                emit(np.bitwise_and, (a, b), 2 * node)
        for root in roots:
            hold(root)
        self._assign_buffers(steps, roots)

    def _assign_buffers(
        self, steps: list[tuple[np.ufunc, tuple[int, ...], int]], roots: Sequence[int]
    ) -> None:
        last_use = {
            literal: at for at, (_, operands, _) in enumerate(steps) for literal in operands
        }
        last_use.update(dict.fromkeys(roots, len(steps)))
        slot = {2 * node: node for node in range(self.inputs + 1)}
        self.buffers = self.inputs + 1
        self.steps: list[tuple[np.ufunc, list[int]]] = []
        free: list[int] = []
        for at, (operation, operands, result) in enumerate(steps):
            free += [slot[x] for x in operands if last_use[x] == at and slot[x] > self.inputs]
            if not free:
                free.append(self.buffers)
                self.buffers += 1
            slot[result] = free.pop()
            self.steps.append((operation, [slot[literal] for literal in (*operands, result)]))
        self._results = [slot[root] for root in roots]

    @property
    def block_words(self) -> int:
        """A power of two: long enough that threads rarely wait for the GIL, and bounded in memory."""
        return min(BLOCK_WORDS, 1 << max(0, (MOST_BUFFER_WORDS // self.buffers).bit_length() - 1))

    def bind(self, words: int) -> Callable[[Words], Words]:
        """A function from a row of words for each input to one for each root, with its own buffers."""
        memory = np.zeros((self.buffers, words), dtype=np.uint64)
        rows = list(memory)
        calls = [(operation, [rows[slot] for slot in slots]) for operation, slots in self.steps]

        def run(inputs: Words) -> Words:
            memory[1 : self.inputs + 1] = inputs
            for operation, operands in calls:
                operation(*operands)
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


def compiled(circuit: Circuit) -> Program:
    """The program for the circuit's outputs, then for any don't-cares."""
    logic = Logic(circuit.inputs)
    return Program(logic, logic.add(circuit))


def counting_inputs(n: int, first_word: int, words: int) -> Words:
    """Consecutive inputs by rising index, a row for each of x1 … xn. Fewer than 64 repeat."""
    indices = np.arange(first_word, first_word + words, dtype=np.uint64)
    rows = np.empty((n, words), dtype=np.uint64)
    for place, row in enumerate(rows[::-1]):
        row[:] = _WITHIN_A_WORD[place] if place < 6 else (indices >> (place - 6) & 1) * ONES
    return rows


def truth_tables(circuit: Circuit) -> NDArray[np.bool_]:
    """A row for each output, by rising input."""
    n, words = circuit.inputs, max(1, 2**circuit.inputs // 64)
    results = compiled(circuit).bind(words)(counting_inputs(n, 0, words))
    return unpack(results[: len(circuit.outputs)], 2**n)


def negate_input(tables: Words, place: int) -> Words:
    """Packed truth tables with one input negated: the one that is worth 2^place in an index."""
    if place >= 6:
        return tables[:, np.arange(tables.shape[1]) ^ (1 << (place - 6))]
    mask, shift = _WITHIN_A_WORD[place], np.uint64(1 << place)
    return np.asarray((tables & mask) >> shift | (tables & ~mask) << shift, dtype=np.uint64)
