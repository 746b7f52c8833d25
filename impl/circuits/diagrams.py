"""Binary decision diagrams, for exact counts and two-level covers on any number of inputs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from oxidd.bcdd import BCDDFunction, BCDDManager
from oxidd.util import DDMemoryError

from exactcert.impl.circuits.graph import XOR, XorAndGraph
from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Trigger

MOST_VARIABLES = 16_384
"""The library recurses once a variable."""

MOST_COVER_INPUTS = 256
MOST_CUBES = 1 << 18
COVER_NODES = 1 << 22


class Diagrams:
    """The diagrams of some literals, with the inputs tested in the given order."""

    def __init__(
        self,
        graph: XorAndGraph,
        roots: Sequence[int],
        order: list[int],
        nodes: int,
        deadline: Deadline,
    ) -> None:
        self.order = order
        self.manager = BCDDManager(nodes, max(nodes // 4, 1024), 1)
        self.manager.add_vars(graph.inputs)
        values = {i + 1: self.manager.var(level) for level, i in enumerate(order)}
        values[0] = self.manager.false()
        cone = graph.cone(roots)
        readers = Counter(x >> 1 for node in cone for x in graph.nodes[node][1:])
        readers.update(root >> 1 for root in roots)

        def take(literal: int) -> BCDDFunction:
            node = literal >> 1
            readers[node] -= 1
            value = values[node] if readers[node] else values.pop(node)
            return ~value if literal & 1 else value

        for node in cone:
            if deadline.expired:
                raise OutOfTime
            operation, a, b = graph.nodes[node]
            values[node] = take(a) ^ take(b) if operation == XOR else take(a) & take(b)
        self.functions = [take(root) for root in roots]

    def in_input_order(self, by_level: Sequence[int | None]) -> Trigger:
        return tuple(bit for _, bit in sorted(zip(self.order, by_level, strict=True)))


def build(
    graph: XorAndGraph, roots: Sequence[int], nodes: int, deadline: Deadline
) -> Diagrams | None:
    """The diagrams under the first of a few variable orders that fits in so many nodes."""
    if graph.inputs <= MOST_VARIABLES:
        for order in _orders(graph, roots):
            try:
                return Diagrams(graph, roots, order, nodes, deadline)
            except DDMemoryError:
                continue
    return None


def _orders(graph: XorAndGraph, roots: Sequence[int]) -> Iterator[list[int]]:
    """Inputs that meet in the circuit stay close, by a walk that takes the deepest path first."""
    depths = [0] * len(graph.nodes)
    for node in graph.cone(roots):
        depths[node] = 1 + max(depths[x >> 1] for x in graph.nodes[node][1:])
    seen: dict[int, None] = {0: None}
    stack = sorted((root >> 1 for root in roots), key=depths.__getitem__)
    while stack:
        if (node := stack.pop()) not in seen:
            seen[node] = None
            stack += sorted((x >> 1 for x in graph.nodes[node][1:]), key=depths.__getitem__)
    seen.update(dict.fromkeys(range(graph.inputs + 1)))
    walk = [node - 1 for node in seen if 1 <= node <= graph.inputs]
    yield from (walk[::-1], walk, sorted(walk))


def two_level_covers(graph: XorAndGraph, roots: Sequence[int]) -> list[list[Trigger]]:
    """For each literal, irredundant blocks whose union is where it is true (Minato–Morreale)."""
    too_large = InputError(
        f"a two-level form is limited to {MOST_COVER_INPUTS} inputs and {MOST_CUBES:,} product "
        "terms an output, and none was found within that; write .blif or .aig instead"
    )
    n = graph.inputs
    diagrams = build(graph, roots, COVER_NODES, Deadline()) if n <= MOST_COVER_INPUTS else None
    if diagrams is None:
        raise too_large
    manager = diagrams.manager

    @cache
    def cover(
        lower: BCDDFunction, upper: BCDDFunction
    ) -> tuple[BCDDFunction, list[dict[int, int]]]:
        """A function between the two, and its product terms."""
        if not lower.satisfiable():
            return lower, []
        if upper.valid():
            return upper, [{}]
        level = min(level for f in (lower, upper) if (level := f.node_level()) is not None)
        lower1, lower0 = _cofactors(lower, level)
        upper1, upper0 = _cofactors(upper, level)
        ones, with1 = cover(lower1 & ~upper0, upper1)
        zeros, with0 = cover(lower0 & ~upper1, upper0)
        rest, without = cover(lower1 & ~ones | lower0 & ~zeros, upper1 & upper0)
        if len(with1) + len(with0) + len(without) > MOST_CUBES:
            raise too_large
        terms = [term | {level: bit} for bit, side in ((1, with1), (0, with0)) for term in side]
        return manager.var(level).ite(ones, zeros) | rest, terms + without

    try:
        covers = [cover(function, function)[1] for function in diagrams.functions]
    except DDMemoryError:
        raise too_large from None
    return [
        [diagrams.in_input_order(list(map(t.get, range(n)))) for t in terms] for terms in covers
    ]


def _cofactors(function: BCDDFunction, level: int) -> tuple[BCDDFunction, BCDDFunction]:
    return (function.node_level() == level and function.cofactors()) or (function, function)
