"""Ask CaDiCaL for an input on which a literal is true.

CaDiCaL cannot be interrupted, and holds the interpreter's lock. So only a short search of a small
graph runs in this process, and any other in a child.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from exactcert.impl.circuits.graph import TRUE, XOR, XorAndGraph
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline, OutOfTime
from exactcert.impl.runtime.processes import killable
from exactcert.impl.runtime.threads import abandonable
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.functions import Bits

if TYPE_CHECKING:
    from pysat.solvers import Solver

SOLVER = "cadical300"
BRIEF_CONFLICTS = 1_000
MOST_BRIEF_NODES = 10_000
"""So many conflicts on so many nodes take about a tenth of a second, as does starting a child."""

CONFLICTS_AT_ONCE = 2_000
"""Between slices of this length, a child can notice that its parent has gone."""


class Search:
    """A search for an input on which the root is true. It gives None if there is no such input."""

    def __init__(self, graph: XorAndGraph, root: int) -> None:
        self._graph, self._root = graph, root

    def find_briefly(self, deadline: Deadline) -> Bits | None:
        """Search in this process. `OutOfTime` also means that the question is too hard for that."""
        deadline.check()
        if len(self._graph.cone([self._root])) > MOST_BRIEF_NODES:
            raise OutOfTime
        # On the main thread PySAT takes over Ctrl-C, and jumps out of a solver that it leaves broken.
        return abandonable(self._solve_briefly, deadline)

    def _solve_briefly(self) -> Bits | None:
        solver = _solver_for(self._graph, self._root)
        return _solve(solver, self._graph, BRIEF_CONFLICTS)

    def find_in_child(self, deadline: Deadline) -> Bits | None:
        """Search until the deadline."""
        deadline.check()
        example = killable(_solve_to_the_end, self._graph.to_bytes(), deadline, root=self._root)
        return None if example is None else tuple(example)


def accepted_input(circuit: Circuit, deadline: Deadline = NO_LIMIT) -> Bits | None:
    """An input on which some output of the circuit is 1, or None if there is none."""
    graph = XorAndGraph(circuit.inputs)
    outputs = graph.add(circuit)[: len(circuit.outputs)]
    search = Search(graph, graph.any(outputs))
    with suppress(OutOfTime):
        return search.find_briefly(deadline)
    return search.find_in_child(deadline)


def _solve_to_the_end(content: bytes, root: int) -> Bits | None:
    graph = XorAndGraph.from_bytes(content)
    solver = _solver_for(graph, root)
    while True:
        with suppress(OutOfTime):
            return _solve(solver, graph, CONFLICTS_AT_ONCE)


def _solver_for(graph: XorAndGraph, root: int) -> "Solver":
    from pysat.solvers import Solver  # Readers import this file, and seldom need a solver.

    solver = Solver(name=SOLVER)
    solver.append_formula(_clauses(graph, root))
    return solver


def _solve(solver: "Solver", graph: XorAndGraph, conflicts: int) -> Bits | None:
    """The input that the solver finds within so many conflicts. An input that nothing reads is 0."""
    solver.conf_budget(conflicts)
    is_satisfiable = solver.solve_limited()
    if is_satisfiable is None:
        raise OutOfTime
    if not is_satisfiable:
        return None
    true = set(solver.get_model())
    return tuple(int(_variable(literal) in true) for literal in graph.input_literals())


def _clauses(graph: XorAndGraph, root: int) -> Iterator[list[int]]:
    """Tseitin's encoding of "the root is true"."""
    yield [_variable(TRUE)]
    yield [_variable(root)]
    for node in graph.cone([root]):
        operation, first, second = graph.nodes[node]
        yield from gate_clauses(operation, _variable(first), _variable(second), _variable(2 * node))


def gate_clauses(operation: int, a: int, b: int, out: int) -> tuple[list[int], ...]:
    """What holds of a node's two operands and its value, as the solver's literals."""
    if operation == XOR:
        return [-a, -b, -out], [a, b, -out], [a, -b, out], [-a, b, out]
    return [a, -out], [b, -out], [-a, -b, out]


def _variable(literal: int) -> int:
    """The solver counts variables from 1, and negates them by their sign."""
    variable = (literal >> 1) + 1
    return -variable if literal & 1 else variable
