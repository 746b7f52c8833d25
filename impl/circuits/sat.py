"""Ask CaDiCaL for an input on which a literal is true."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from pysat.solvers import Solver

from exactcert.impl.circuits.graph import TRUE, XOR, XorAndGraph
from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.spec.types.functions import Bits

CONFLICTS_AT_ONCE = 2_000
"""CaDiCaL cannot be interrupted, so it runs in slices and keeps what it has learned."""


class Search:
    """Node i of the logic is variable i + 1."""

    def __init__(self, graph: XorAndGraph, root: int) -> None:
        self._graph, self._root = graph, root
        self._solver = Solver(name="cadical300")
        self._is_encoded = False

    def _clauses(self) -> Iterator[list[int]]:
        yield from ([_variable(TRUE)], [_variable(self._root)])
        for node in self._graph.cone([self._root]):
            operation, *operands = self._graph.nodes[node]
            (a, b), out = map(_variable, operands), node + 1
            if operation == XOR:
                yield from ([-a, -b, -out], [a, b, -out], [a, -b, out], [-a, b, out])
            else:
                yield from ([a, -out], [b, -out], [-a, -b, out])

    def find(self, deadline: Deadline) -> Bits | None:
        """An input, or None if there is none. Another call carries on from where this one ran out of time."""
        if not self._is_encoded:
            self._solver.append_formula(self._clauses())
            self._is_encoded = True
        # On the main thread PySAT takes over Ctrl-C, and jumps out of a solver that it leaves broken.
        with ThreadPoolExecutor(1) as other_thread:
            while not deadline.expired:
                self._solver.conf_budget(CONFLICTS_AT_ONCE)
                answer = other_thread.submit(self._solver.solve_limited).result()
                if answer is not None:
                    return self._example() if answer else None
        raise OutOfTime

    def _example(self) -> Bits:
        """The input that was found. An input that nothing reads is 0."""
        true = set(self._solver.get_model())
        return tuple(int(_variable(literal) in true) for literal in self._graph.input_literals())


def _variable(literal: int) -> int:
    return -(literal >> 1) - 1 if literal & 1 else (literal >> 1) + 1
