"""The inner loops of fault simulation. A word holds 64 inputs, one in each of its lanes.

`values` has a word for each literal, so that no loop has to negate an operand.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.faults.graph import FaultGraph
from exactcert.impl.runtime.arrays import Indices, Words
from exactcert.impl.runtime.compiled import Loop, loop_helper

NO_LANE, FIRST_LANE, EVERY_LANE = np.uint64(0), np.uint64(1), ~np.uint64(0)
LAST, IDLE = -1, -2
"""In a queue: the node has none after it, or is not waiting at all."""

GOOD, FAULTY = 0, 1


class Room(NamedTuple):
    """Working memory, which is kept between calls."""

    values: Words
    wanted: Words
    """For each stem, the lanes in which a fault flips it."""
    known: Words
    """Those in which the flip has been followed."""
    observed: Words
    """Those in which it changes an output."""
    first_waiting: Indices
    """With `next_waiting`, a queue of nodes for each level."""
    next_waiting: Indices
    flipped_nodes: Indices
    flipped_lanes: Words


def room_for(graph: FaultGraph) -> Room:
    """Working memory with empty queues."""
    nodes = len(graph.operands)
    return Room(
        values=np.zeros(2 * nodes, dtype=np.uint64),
        wanted=np.zeros(nodes, dtype=np.uint64),
        known=np.zeros(nodes, dtype=np.uint64),
        observed=np.zeros(nodes, dtype=np.uint64),
        first_waiting=np.full(nodes, LAST),
        next_waiting=np.full(nodes, IDLE),
        flipped_nodes=np.zeros(nodes, dtype=np.int64),
        flipped_lanes=np.zeros(nodes, dtype=np.uint64),
    )


@Loop
def activate(graph: FaultGraph, room: Room, inputs: Words, faults: Indices, found: Words) -> None:
    """Simulate the good circuit, and set `found` to the lanes in which each fault flips its stem."""
    operands, values = graph.operands, room.values
    values[0], values[1] = NO_LANE, EVERY_LANE
    for node in range(1, len(operands)):
        if node <= graph.inputs:
            value = inputs[node - 1]
        else:
            value = _gate(graph.is_xor[node], values[operands[node, 0]], values[operands[node, 1]])
        values[2 * node], values[2 * node + 1] = value, ~value
        room.wanted[node] = room.known[node] = NO_LANE
    for place in range(len(faults)):
        fault, lanes = faults[place], EVERY_LANE
        for at in range(graph.condition_starts[fault], graph.condition_starts[fault + 1]):
            lanes &= values[graph.conditions[at]]
        found[place] = lanes
        room.wanted[graph.stems[fault]] |= lanes


@Loop
def propagate(graph: FaultGraph, room: Room, faults: Indices, found: Words) -> int:
    """Keep in `found` the lanes in which the flip reaches an output. Returns the events that took.

    A flip is followed level by level, through just the nodes that it changes. Faults near the outputs
    go first, since a flip that has narrowed to one stem can end there if that stem is known.
    """
    operands, is_xor, levels = graph.operands, graph.is_xor, graph.levels
    values, wanted, known, observed, first_waiting, next_waiting, flipped, flipped_lanes = room
    events = 0
    for place in range(len(faults) - 1, -1, -1):
        stem = graph.stems[faults[place]]
        if known[stem] != wanted[stem]:
            node, level, change, shown = stem, levels[stem], wanted[stem], NO_LANE
            waiting = flips = 0
            while True:
                if waiting == 0:
                    shown |= change & known[node] & observed[node]
                    change &= ~known[node]
                if graph.is_output[node]:
                    shown |= change
                elif change:
                    values[2 * node] ^= change
                    values[2 * node + 1] ^= change
                    flipped[flips], flipped_lanes[flips] = node, change
                    flips += 1
                    for at in range(graph.reader_starts[node], graph.reader_starts[node + 1]):
                        reader = graph.readers[at]
                        if next_waiting[reader] == IDLE:
                            next_waiting[reader] = first_waiting[levels[reader]]
                            first_waiting[levels[reader]] = reader
                            waiting += 1
                if waiting == 0:
                    break
                while first_waiting[level] == LAST:
                    level += 1
                node = first_waiting[level]
                first_waiting[level], next_waiting[node] = next_waiting[node], IDLE
                waiting -= 1
                events += 1
                value = _gate(is_xor[node], values[operands[node, 0]], values[operands[node, 1]])
                change = (value ^ values[2 * node]) & ~shown
            for flip in range(flips):
                values[2 * flipped[flip]] ^= flipped_lanes[flip]
                values[2 * flipped[flip] + 1] ^= flipped_lanes[flip]
            observed[stem], known[stem] = shown, wanted[stem]
        found[place] &= observed[stem]
    return events


@loop_helper
def _gate(is_xor: bool, first: np.uint64, second: np.uint64) -> np.uint64:
    return first ^ second if is_xor else first & second


@Loop
def justify(
    graph: FaultGraph,
    test: NDArray[np.bool_],
    fault: int,
    coins: NDArray[np.bool_],
    values: NDArray[np.bool_],
    needed: NDArray[np.bool_],
) -> None:
    """Mark in `needed` the nodes whose values make this a test, whatever the other inputs are.

    That and `values` come empty, with a row for the good circuit and one for the faulty. Where either
    operand of an AND would do, the node's coin chooses.
    """
    operands, stem, seen_at = graph.operands, graph.stems[fault], 0
    for side in (GOOD, FAULTY):
        values[side, 1] = True
        for node in range(1, len(operands)):
            first, second = values[side, operands[node, 0]], values[side, operands[node, 1]]
            value = first != second if graph.is_xor[node] else first and second
            if node <= graph.inputs:
                value = test[node - 1]
            if side == FAULTY and node == stem:
                value = not value
            values[side, 2 * node], values[side, 2 * node + 1] = value, not value
            differs = side == FAULTY and value != values[GOOD, 2 * node]
            if differs and graph.is_output[node] and (seen_at == 0 or coins[node]):
                seen_at = node
    needed[GOOD, seen_at] = needed[FAULTY, seen_at] = True
    for at in range(graph.condition_starts[fault], graph.condition_starts[fault + 1]):
        needed[GOOD, graph.conditions[at] >> 1] = True
    for node in range(len(operands) - 1, graph.inputs, -1):
        for side in (GOOD, FAULTY):
            if not needed[side, node]:
                continue
            first, second = operands[node, 0], operands[node, 1]
            if graph.is_xor[node] or (values[side, first] and values[side, second]):
                needed[side, first >> 1] = needed[side, second >> 1] = True
            elif values[side, first] or values[side, second]:
                needed[side, (second if values[side, first] else first) >> 1] = True
            elif not needed[side, first >> 1] and not needed[side, second >> 1]:
                needed[side, (first if coins[node] else second) >> 1] = True
