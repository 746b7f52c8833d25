"""Ask CaDiCaL whether some literals can all be true."""

from collections.abc import Iterable, Sequence

import pysolvers
from pysat.solvers import Solver

from exactcert.impl.deadline import Deadline, OutOfTime
from exactcert.impl.logic import TRUE, XOR, Logic

CONFLICTS_AT_ONCE = 2_000
"""CaDiCaL cannot be interrupted, so it runs in slices and keeps what it has learned."""


class Search:
    """An incremental solver over a `Logic`, which may still grow. Node i is variable i + 1."""

    def __init__(self, logic: Logic) -> None:
        self._logic = logic
        self._solver = Solver(name="cadical300")
        self._encoded: set[int] = set()
        self._model: list[int] = []
        self._solver.add_clause([_variable(TRUE)])

    def encode(self, roots: Iterable[int]) -> None:
        """Tell the solver what these literals mean, so that they can be asked for and read."""
        new = [root for root in roots if root >> 1 > self._logic.inputs]
        if self._encoded.issuperset(root >> 1 for root in new):
            return
        for node in self._logic.cone(new):
            if node not in self._encoded:
                self._encoded.add(node)
                operation, *operands = self._logic.nodes[node]
                (a, b), out = map(_variable, operands), node + 1
                if operation == XOR:
                    clauses = [[-a, -b, -out], [a, b, -out], [a, -b, out], [-a, b, out]]
                else:
                    clauses = [[a, -out], [b, -out], [-a, -b, out]]
                self._solver.append_formula(clauses)

    def require(self, literal: int) -> None:
        self.encode([literal])
        self._solver.add_clause([_variable(literal)])

    def can_hold(self, literals: Sequence[int], deadline: Deadline) -> bool:
        self.encode(literals)
        while not deadline.expired:
            self._solver.conf_budget(CONFLICTS_AT_ONCE)
            try:
                answer = self._solver.solve_limited(list(map(_variable, literals)))
            except pysolvers.error:  # PySAT catches Ctrl-C itself while the solver runs.
                deadline.interrupted.set()
                break
            if answer is not None:
                self._model = self._solver.get_model() or []
                return bool(answer)
        raise OutOfTime

    def value(self, literal: int) -> int:
        """The literal's value in the last solution. An input that nothing reads is 0."""
        node = literal >> 1
        return int(node < len(self._model) and self._model[node] > 0) ^ literal & 1


def _variable(literal: int) -> int:
    return -(literal >> 1) - 1 if literal & 1 else (literal >> 1) + 1
