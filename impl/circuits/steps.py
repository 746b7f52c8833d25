"""A graph as straight-line code over few buffers, and the loop that runs such code when compiled."""

from array import array
from collections.abc import MutableSequence, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.circuits.graph import FALSE, TRUE, XOR, XorAndGraph
from exactcert.impl.runtime.arrays import Indices, Words
from exactcert.impl.runtime.compiled import Loop, loop_helper

_AND, _XOR, _OR = range(3)
UFUNCS = np.bitwise_and, np.bitwise_xor, np.bitwise_or

_FIELDS = 4


class Code(NamedTuple):
    """Buffers 0 and 1 hold the constants, and the inputs follow."""

    steps: NDArray[np.uint32]
    """A row for each: its place in `UFUNCS`, and the buffers of its two operands and its result.
    They are unsigned, so that compiled code need not look for negative indices."""
    results: Indices
    """The buffer of each root."""
    buffers: int


def straight_line(graph: XorAndGraph, roots: Sequence[int]) -> Code:
    """The code for some literals, in which a buffer is reused once its signal is dead."""
    nodes, inputs = graph.nodes, graph.inputs
    cone, results = array("q", graph.cone(roots)), array("q", roots)
    # At worst, each node and each input is also negated.
    most_steps = 2 * len(cone) + inputs
    steps = _zeros(_FIELDS * most_steps)
    is_held, last_use, buffer_of, free = (_zeros(2 * len(nodes)) for _ in range(4))
    columns = nodes.operations, nodes.firsts, nodes.seconds
    end = _on_literals.sized_for(most_steps)(*columns, inputs, cone, results, is_held, steps)
    del steps[end:]
    buffers = _allocate.sized_for(most_steps)(steps, inputs, results, last_use, buffer_of, free)
    rows = np.array(steps, dtype=np.uint32).reshape(-1, _FIELDS)
    return Code(rows, np.array(results, dtype=np.int64), buffers)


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
def run_tiles(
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
