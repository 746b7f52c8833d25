"""Binary decision diagrams, for exact counts on any number of inputs.

One operation of the library cannot be stopped, and once its cache overflows it can run for ever,
even on few nodes. So this process combines only small diagrams, and a child does the rest.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from exactcert.impl.circuits.graph import XOR, XorAndGraph
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline
from exactcert.impl.runtime.processes import killable
from exactcert.impl.runtime.threads import stoppable
from exactcert.spec.types.functions import Bits, Trigger

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDFunction

MOST_VARIABLES = 16_384
"""The library recurses once a variable."""

FEW_NODES = 1 << 17
"""Diagrams of this size are built, or found not to fit, in a fraction of a second."""

NODES_PER_CACHE_ENTRY = 4
LEAST_CACHE_ENTRIES = 1 << 10

MOST_SAFE_PAIRS = 1 << 20
"""An operation visits pairs of its operands' nodes, but only those that meet on one level. Out of
so many pairs, those fit the cache of `FEW_NODES`, or the levels are too few for it to matter."""


class Diagrams:
    """The diagrams of some literals, with the inputs tested in the given order."""

    def __init__(self, graph: XorAndGraph, order: list[int], nodes: int) -> None:
        from oxidd.bcdd import BCDDManager  # A pair that sweeping decides never needs it.

        self.order = order
        self.functions: list[BCDDFunction] = []
        cache_entries = max(nodes // NODES_PER_CACHE_ENTRY, LEAST_CACHE_ENTRIES)
        self.manager = BCDDManager(nodes, cache_entries, 1)
        self.manager.add_vars(graph.inputs)
        self._graph = graph

    def add(self, roots: Sequence[int], is_cautious: bool, deadline: Deadline) -> None:
        """Set `functions` to the roots' diagrams, or raise `DDMemoryError`.

        A cautious build also gives up before any operation that might not end.
        """
        from oxidd.util import DDMemoryError

        graph = self._graph
        values = {i + 1: self.manager.var(level) for level, i in enumerate(self.order)}
        values[0] = self.manager.false()
        spans = {i + 1: (level, level) for level, i in enumerate(self.order)}
        cone = graph.cone(roots)
        readers = Counter(x >> 1 for node in cone for x in graph.nodes[node][1:])
        readers.update(root >> 1 for root in roots)

        def take(literal: int) -> "BCDDFunction":
            """The literal's diagram, which is let go once its last reader has had it."""
            node = literal >> 1
            readers[node] -= 1
            value = values[node] if readers[node] else values.pop(node)
            return ~value if literal & 1 else value

        for node in cone:
            deadline.check()
            operation, first, second = graph.nodes[node]
            a, b = take(first), take(second)
            upper, lower = sorted((spans[first >> 1], spans[second >> 1]))
            spans[node] = upper[0], max(upper[1], lower[1])
            # If one tests only levels above the other's, each of its nodes is visited just once.
            share_levels = upper[1] >= lower[0]
            if is_cautious and share_levels and not _is_safe_to_combine(a, b):
                raise DDMemoryError
            values[node] = a ^ b if operation == XOR else a & b
        self.functions = [take(root) for root in roots]

    def in_input_order(self, by_level: Sequence[int | None]) -> Trigger:
        """A value for each input, from a value for each level."""
        return tuple(bit for _, bit in sorted(zip(self.order, by_level, strict=True)))


def build(
    graph: XorAndGraph, roots: Sequence[int], nodes: int, is_cautious: bool, deadline: Deadline
) -> Diagrams | None:
    """The diagrams under the first of a few variable orders that fits in so many nodes."""
    from oxidd.util import DDMemoryError

    if graph.inputs > MOST_VARIABLES:
        return None
    for order in _orders(graph, roots):
        with suppress(DDMemoryError):
            diagrams = Diagrams(graph, order, nodes)
            diagrams.add(roots, is_cautious, deadline)
            return diagrams
    return None


class Solutions(NamedTuple):
    """On how many inputs each root is true, and one on which the first is."""

    counts: list[int]
    example: Bits | None


def count_here(
    graph: XorAndGraph, roots: Sequence[int], nodes: int, deadline: Deadline
) -> Solutions | None:
    """Count in this process. None if the diagrams are too large to combine safely."""
    return stoppable(lambda: _count(graph, roots, nodes, True, deadline), deadline)


def count_in_child(
    graph: XorAndGraph, roots: Sequence[int], nodes: int, deadline: Deadline
) -> Solutions | None:
    """Count until the deadline. None if the diagrams need more nodes."""
    if graph.inputs > MOST_VARIABLES:
        return None
    answer = killable(_count_as_json, graph.to_bytes(), deadline, roots=list(roots), nodes=nodes)
    if answer is None:
        return None
    counts, example = answer
    return Solutions(
        [int(count, 16) for count in counts], None if example is None else tuple(example)
    )


def _count_as_json(content: bytes, roots: list[int], nodes: int) -> object:
    found = _count(XorAndGraph.from_bytes(content), roots, nodes, False, NO_LIMIT)
    if found is None:
        return None
    # Python limits the length of decimal numbers, and not of hexadecimal ones.
    return list(map(hex, found.counts)), found.example


def _count(
    graph: XorAndGraph, roots: Sequence[int], nodes: int, is_cautious: bool, deadline: Deadline
) -> Solutions | None:
    diagrams = build(graph, roots, nodes, is_cautious, deadline)
    if diagrams is None:
        return None
    counts = [function.sat_count(graph.inputs) for function in diagrams.functions]
    block = diagrams.functions[0].pick_cube()
    if block is None:
        return Solutions(counts, None)
    return Solutions(counts, tuple(int(bit or 0) for bit in diagrams.in_input_order(block)))


def _is_safe_to_combine(a: "BCDDFunction", b: "BCDDFunction") -> bool:
    if a in (b, ~b):  # The library answers at once. It is how equal outputs meet in a miter.
        return True
    return a.node_count() * b.node_count() <= MOST_SAFE_PAIRS


def _orders(graph: XorAndGraph, roots: Sequence[int]) -> Iterator[list[int]]:
    """Inputs that meet in the circuit stay close, by a walk that takes the deepest path first."""
    depths = [0] * len(graph.nodes)
    for node in graph.cone(roots):
        depths[node] = 1 + max(depths[x >> 1] for x in graph.nodes[node][1:])
    seen: dict[int, None] = {0: None}
    stack = sorted((root >> 1 for root in roots), key=depths.__getitem__)
    while stack:
        node = stack.pop()
        if node not in seen:
            seen[node] = None
            stack += sorted((x >> 1 for x in graph.nodes[node][1:]), key=depths.__getitem__)
    seen.update(dict.fromkeys(range(graph.inputs + 1)))
    walk = [node - 1 for node in seen if 1 <= node <= graph.inputs]
    yield from (walk[::-1], walk, sorted(walk))
