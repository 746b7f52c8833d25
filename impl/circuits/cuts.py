"""Prove two nearby literals equal by their truth tables over a cut.

A cut is a set of leaves through which every path from the inputs to the two passes. If they agree
whatever the leaves carry, they are equal. If not, nothing follows, as the leaves may be related.
"""

from functools import cache
from heapq import heappop, heappush

from exactcert.impl.circuits.graph import XOR, XorAndGraph

MOST_LEAVES = 12
SPARE_LEAVES = 6
"""A cut may grow this far past the limit, since it shrinks again where paths meet."""

MOST_INNER_NODES = 60
FURTHER_NODES = 4
"""How many shared nodes are opened too, in case the two rely on how their leaves are related."""

_FIRST, _SECOND, _BOTH = 1, 2, 3


def are_equal_on_a_cut(graph: XorAndGraph, x: int, y: int) -> bool:
    """True only if the two literals are equal on every input."""
    firsts, seconds = graph.nodes.firsts, graph.nodes.seconds
    inner = set(_unshared_nodes(graph, x >> 1, y >> 1))
    if not inner:
        return False
    leaves = {x >> 1, y >> 1, *[firsts[n] >> 1 for n in inner], *[seconds[n] >> 1 for n in inner]}
    leaves -= inner
    if _agree(graph, inner, leaves, x, y):
        return True

    def new_leaves(node: int) -> set[int]:
        return {firsts[node] >> 1, seconds[node] >> 1} - leaves - inner

    for _ in range(FURTHER_NODES):
        gates = sorted([leaf for leaf in leaves if leaf > graph.inputs], reverse=True)
        cheapest = min(gates, key=lambda gate: len(new_leaves(gate)), default=None)
        if cheapest is None or len(leaves) + len(new_leaves(cheapest)) - 1 > MOST_LEAVES:
            break
        leaves |= new_leaves(cheapest)
        leaves.remove(cheapest)
        inner.add(cheapest)
    return _agree(graph, inner, leaves, x, y)


def _unshared_nodes(graph: XorAndGraph, x: int, y: int) -> list[int]:
    """The latest gates that only one of the two nodes reads, as far as their leaves are few."""
    firsts, seconds = graph.nodes.firsts, graph.nodes.seconds
    readers = {x: _FIRST, y: _SECOND}
    latest_first = sorted([-x, -y])
    inner: list[int] = []
    fitting = 0
    while latest_first and len(inner) < MOST_INNER_NODES:
        node = -heappop(latest_first)
        if node <= graph.inputs:
            break
        reader = readers[node]
        if reader == _BOTH:
            continue
        inner.append(node)
        for operand in (firsts[node] >> 1, seconds[node] >> 1):
            if operand in readers:
                readers[operand] |= reader
            else:
                readers[operand] = reader
                heappush(latest_first, -operand)
        leaves = len(readers) - len(inner)
        if leaves <= MOST_LEAVES:
            fitting = len(inner)
        elif leaves > MOST_LEAVES + SPARE_LEAVES:
            break
    return inner[:fitting]


def _agree(graph: XorAndGraph, inner: set[int], leaves: set[int], x: int, y: int) -> bool:
    operations, firsts, seconds = graph.nodes.operations, graph.nodes.firsts, graph.nodes.seconds
    ones, variables = _variable_tables(len(leaves))
    tables = dict(zip(leaves, variables, strict=True))
    tables[0] = 0
    for node in sorted(inner):
        first, second = firsts[node], seconds[node]
        a = tables[first >> 1] ^ ones if first & 1 else tables[first >> 1]
        b = tables[second >> 1] ^ ones if second & 1 else tables[second >> 1]
        tables[node] = a ^ b if operations[node] == XOR else a & b
    are_opposite = (x ^ y) & 1
    return tables[x >> 1] ^ tables[y >> 1] == ones * are_opposite


@cache
def _variable_tables(count: int) -> tuple[int, list[int]]:
    """On so many variables, the truth table of the constant 1, and that of each variable."""
    ones = 2 ** (2**count) - 1
    # Dividing by 2^r + 1 leaves runs of r ones and r zeros.
    return ones, [ones // (2 ** (2**place) + 1) for place in range(count)]
