"""Many small SAT questions about one graph, which may grow between them.

A window is the gates nearest to a question's literals, with whatever they read left free. What is
impossible in a window is impossible in the graph, and most proofs need only a small one.
"""

import math
from collections.abc import Sequence
from enum import Enum

from pysat.solvers import Solver

from exactcert.impl.circuits.graph import FALSE, XorAndGraph
from exactcert.impl.circuits.sat import gate_clauses
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.functions import Trigger

SOLVER = "glucose4"
"""Unlike CaDiCaL it lets other threads run, and starts each of many easy searches quickly."""

WINDOWS = (30, 200, 2_000, math.inf)
CONFLICTS_AT_ONCE = 1_000

MOST_QUESTIONS = 500
MOST_WINDOWS_HELD = 10
"""Past either limit a solver is replaced, since old clauses only slow it down."""


class Answer(Enum):
    """What a solver says when it has no input to show."""

    IMPOSSIBLE = "impossible"
    UNKNOWN = "unknown"


class Window:
    """A solver that takes in so many of the nearest gates for each question."""

    def __init__(self, graph: XorAndGraph, size: float, deadline: Deadline) -> None:
        self._graph, self._size, self._deadline = graph, size, deadline
        self._solver = Solver(name=SOLVER)
        self._variables: dict[int, int] = {}
        self._solver.add_clause([-self._literal(FALSE)])
        self._loaded: set[int] = set()
        self._whole: set[int] = set()
        """The nodes whose cones are loaded all the way to the inputs."""
        self._questions = 0

    @property
    def is_worn(self) -> bool:
        """Whether a fresh solver would be faster."""
        is_crowded = len(self._loaded) > MOST_WINDOWS_HELD * self._size
        return is_crowded or self._questions > MOST_QUESTIONS

    def load(self, literals: Sequence[int]) -> bool:
        """Take in the literals' window, and say whether it is their whole cone."""
        self._questions += 1
        graph, add_clause, literal = self._graph, self._solver.add_clause, self._literal
        operations, firsts, seconds = (
            graph.nodes.operations,
            graph.nodes.firsts,
            graph.nodes.seconds,
        )
        nearest_first = [x >> 1 for x in literals]
        seen, gates = set(nearest_first), 0
        for node in nearest_first:
            if node <= graph.inputs or node in self._whole:
                continue
            gates += 1
            if gates > self._size:
                return False
            a, b = firsts[node], seconds[node]
            if node not in self._loaded:
                for clause in gate_clauses(operations[node], *map(literal, (a, b, 2 * node))):
                    add_clause(clause)
                self._loaded.add(node)
            for operand in (a >> 1, b >> 1):
                if operand not in seen:
                    seen.add(operand)
                    nearest_first.append(operand)
        self._whole |= seen
        return True

    def can_hold(self, literals: Sequence[int], conflicts: int) -> bool | None:
        """Whether the literals can all be true here, or None if so many conflicts do not tell."""
        assumptions = list(map(self._literal, literals))
        for spent in range(0, conflicts, CONFLICTS_AT_ONCE):
            if self._deadline.expired:
                break
            self._solver.conf_budget(min(CONFLICTS_AT_ONCE, conflicts - spent))
            # So asked, PySAT releases the interpreter's lock and leaves Ctrl-C alone.
            answer: bool | None = self._solver.solve_limited(assumptions, expect_interrupt=True)
            if answer is False:
                self._solver.add_clause([-assumption for assumption in assumptions])
            if answer is not None:
                return answer
        return None

    def found_input(self) -> Trigger:
        """The inputs of the last solution. Those that the solver does not know are free."""
        model = self._solver.get_model()
        variables = map(self._variables.get, range(1, self._graph.inputs + 1))
        return tuple(v and int(model[v - 1] > 0) for v in variables)

    def _literal(self, literal: int) -> int:
        variable = self._variables.setdefault(literal >> 1, len(self._variables) + 1)
        return -variable if literal & 1 else variable


class Windows:
    """A solver for each size of window."""

    def __init__(self, graph: XorAndGraph, deadline: Deadline) -> None:
        self._graph, self._deadline = graph, deadline
        self._windows: dict[float, Window] = {}

    def tell_apart(self, x: int, y: int, conflicts: int, most_gates: float) -> Trigger | Answer:
        """An input on which the literals differ, by ever larger windows."""
        cases = [[x, y ^ 1], [x ^ 1, y]]
        for size in WINDOWS:
            if size > most_gates:
                break
            if size not in self._windows or self._windows[size].is_worn:
                self._windows[size] = Window(self._graph, size, self._deadline)
            window = self._windows[size]
            is_whole = window.load([x, y])
            while (can_hold := window.can_hold(cases[0], conflicts)) is False:
                del cases[0]
                if not cases:
                    return Answer.IMPOSSIBLE
            if can_hold is None:
                break
            if is_whole:
                return window.found_input()
        return Answer.UNKNOWN
