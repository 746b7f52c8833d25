"""SAT sweeping: copy a graph from the inputs up, and merge each node into an earlier equal one.

Simulation proposes the pairs, and only a proof merges them: by truth tables on a cut, or by a
solver. Once what lies below two nodes is merged, their proof is small. An input that tells a pair
apart is simulated, and tells many others apart too.
"""

import math
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from exactcert.impl.circuits.cuts import are_equal_on_a_cut
from exactcert.impl.circuits.graph import AND, XOR, XorAndGraph
from exactcert.impl.circuits.signatures import Signatures
from exactcert.impl.circuits.windows import Answer, Windows
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.functions import Bits

NEAREST_CANDIDATES = 2
FEW_CANDIDATES = 16
"""Among more, NumPy is faster than a loop."""

THRIFT = 4
"""A budget is divided by this for a rare node, and for each pair below that was left open."""

FEWEST_CONFLICTS = 10


@dataclass(frozen=True)
class Effort:
    """How hard a sweep tries."""

    conflicts: int
    """For each pair."""
    rare_window: float = math.inf
    """The most gates that a solver is shown for a node that is seldom true, or seldom false."""
    least_second_share: float = 0.0
    """If the second circuit adds less than this share of the nodes, the two are mostly one already,
    and the nodes of the first are not compared with each other."""


class Sweep:
    """One pass over a graph, whose nodes from `second_side` on belong to a second circuit."""

    def __init__(
        self,
        graph: XorAndGraph,
        second_side: int,
        signatures: Signatures,
        effort: Effort,
        deadline: Deadline,
    ) -> None:
        self.copy = XorAndGraph(graph.inputs)
        self.literals = list(range(0, 2 * graph.inputs + 2, 2))
        """For each node so far, the literal of the copy that equals it."""
        self._graph, self._second_side = graph, second_side
        self._signatures, self._effort, self._deadline = signatures, effort, deadline
        second_share = 1 - second_side / len(graph.nodes)
        self._sweeps_first_side = second_share >= effort.least_second_share
        self._windows = Windows(self.copy, deadline)
        self._keys = np.frombuffer(signatures.keys, dtype=np.int64)
        self._first_keys = self._keys.tolist()
        self._unmerged = defaultdict[int, "array[int]"](partial(array, "q"))
        """The nodes that stand for themselves, by the key that they had at first."""
        for node in range(graph.inputs + 1):
            self._unmerged[self._first_keys[node]].append(node)
        # For each node of the copy: the literal that it was merged into, or else its own; the last
        # node of the first circuit that it reads; and how many open pairs lie on a path below it.
        self._merged = self.literals[:]
        self._anchors = list(range(graph.inputs + 1))
        self._doubts = [0] * (graph.inputs + 1)

    def run(self) -> Iterator[list[Bits]]:
        """Copy the graph, and pause with the root's examples when the first ones turn up.

        After the deadline the rest is copied with no more proofs.
        """
        nodes, literals, merged = self._graph.nodes, self.literals, self._merged
        signatures, has_example = self._signatures, bool(self._signatures.examples)
        start = len(literals)
        columns = nodes.operations[start:], nodes.firsts[start:], nodes.seconds[start:]
        for node, (operation, first, second) in enumerate(zip(*columns, strict=True), start):
            a = literals[first >> 1] ^ (first & 1)
            b = literals[second >> 1] ^ (second & 1)
            literal = _gate(self.copy, operation, a, b)
            if literal >> 1 == len(merged):
                self._settle(node, literal, a >> 1, b >> 1)
                if signatures.examples and not has_example:
                    has_example = True
                    yield signatures.examples
            literals.append(merged[literal >> 1] ^ (literal & 1))

    def _settle(self, node: int, literal: int, a: int, b: int) -> None:
        """Merge the copy's new node, which reads a and b, or let it stand for itself."""
        is_second = node >= self._second_side
        self._anchors.append(max(self._anchors[a], self._anchors[b]) if is_second else node)
        self._doubts.append(max(self._doubts[a], self._doubts[b]))
        others = self._unmerged[self._first_keys[node]]
        is_wanted = others and (is_second or self._sweeps_first_side)
        equal = self._equal_literal(node, literal, others) if is_wanted else None
        if equal is None:
            others.append(node)
            equal = literal
        self._merged.append(equal ^ (literal & 1))

    def _equal_literal(self, node: int, literal: int, others: Sequence[int]) -> int | None:
        is_rare = self._signatures.is_rare[node]
        conflicts = self._effort.conflicts // THRIFT ** self._doubts[-1]
        is_hopeless = conflicts < FEWEST_CONFLICTS
        if is_rare:
            conflicts = math.ceil(conflicts / THRIFT)
        window = self._effort.rare_window if is_rare else math.inf
        while not self._deadline.expired and (candidates := self._candidates(node, others)):
            for candidate in candidates[:1] if is_hopeless else candidates:
                if are_equal_on_a_cut(self.copy, literal, candidate):
                    return candidate
            if is_hopeless:
                return None
            for candidate in dict.fromkeys([candidates[0], candidates[-1]]):
                answer = self._windows.tell_apart(literal, candidate, conflicts, window)
                if answer is Answer.IMPOSSIBLE:
                    return candidate
                if answer is not Answer.UNKNOWN:
                    break
            if isinstance(answer, Answer):
                # The two are most likely equal, so proofs above them will be at least as hard.
                self._doubts[-1] += not is_rare
                return None
            self._signatures.try_near(answer)
            if candidate in self._candidates(node, others):  # Their hashes collide.
                return None
        return None

    def _candidates(self, node: int, others: Sequence[int]) -> list[int]:
        """Literals that may equal the node: those nearest to what it reads, and the earliest."""
        keys, phases, anchor = self._signatures.keys, self._signatures.phases, self._anchors[-1]
        alike: Sequence[int] | Indices
        if len(others) <= FEW_CANDIDATES:
            alike = [other for other in others if keys[other] == keys[node]]
        else:
            many = np.array(others)
            alike = many[self._keys[many] == keys[node]]
        if len(alike) > 1:
            place = bisect_left(alike, anchor)
            around = alike[max(0, place - NEAREST_CANDIDATES) : place + NEAREST_CANDIDATES]
            nearest = sorted(around, key=lambda other: abs(other - anchor))[:NEAREST_CANDIDATES]
            alike = list(dict.fromkeys([*nearest, alike[0]]))
        return [self.literals[other] ^ phases[other] ^ phases[node] for other in alike]


def _gate(graph: XorAndGraph, operation: int, a: int, b: int) -> int:
    """The operation's literal. An XOR that was written as three ANDs becomes one node."""
    if operation == XOR:
        return graph.differ(a, b)
    left, right, nodes = a >> 1, b >> 1, graph.nodes
    if a & b & 1 and left > graph.inputs and right > graph.inputs:
        p, q = nodes.firsts[left], nodes.seconds[left]
        are_opposite = nodes.firsts[right] == p ^ 1 and nodes.seconds[right] == q ^ 1
        if are_opposite and nodes.operations[left] == nodes.operations[right] == AND:
            return graph.differ(p, q)
    return graph.both(a, b)


def copy_cone(
    graph: XorAndGraph, cone: Sequence[int], into: XorAndGraph, literals: dict[int, int]
) -> None:
    """Copy some gates, and add them to `literals`, which holds a literal for each node they read."""
    for node in cone:
        operation, first, second = graph.nodes[node]
        a, b = literals[first >> 1] ^ (first & 1), literals[second >> 1] ^ (second & 1)
        literals[node] = _gate(into, operation, a, b)
