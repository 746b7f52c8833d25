"""Clauses which say that an input is a test for a fault. A circuit enters only as far as it is read."""

import heapq
from collections import deque
from collections.abc import Container
from itertools import pairwise

import numpy as np
from pysat.solvers import Glucose4

from exactcert.impl.circuits.graph import AND, XOR
from exactcert.impl.circuits.sat import gate_clauses
from exactcert.impl.faults.graph import FaultGraph
from exactcert.impl.faults.simulation import Simulator, Vectors
from exactcert.impl.runtime.arrays import Indices

CONFLICTS_AT_ONCE = 1_000
"""The deadline is looked at between slices of this length."""

STEPS_A_VARIABLE, STEPS_A_PROPAGATION, STEPS_A_CONFLICT, STEPS_A_SOLVE = 1_500, 40, 3_000, 10_000
"""What each costs, as `Effort`."""


class Structure:
    """The graph in lists, which Python reads many times faster than arrays."""

    def __init__(self, graph: FaultGraph) -> None:
        self.inputs = graph.inputs
        self.operands: list[list[int]] = graph.operands.tolist()
        self.is_xor: list[bool] = graph.is_xor.tolist()
        self.is_output: list[bool] = graph.is_output.tolist()
        self.levels: list[int] = graph.levels.tolist()
        self.readers = _runs(graph.readers, graph.reader_starts)
        self.stems: list[int] = graph.stems.tolist()
        self.conditions = _runs(graph.conditions, graph.condition_starts)

    def window(self, stem: int, size: int) -> list[int]:
        """The stem and the nodes that it reaches, level by level, up to so many in all."""
        nodes: list[int] = []
        waiting, seen = [(self.levels[stem], stem)], {stem}
        while waiting and len(nodes) < size:
            _, node = heapq.heappop(waiting)
            nodes.append(node)
            for reader in self.readers[node]:
                if reader not in seen:
                    seen.add(reader)
                    heapq.heappush(waiting, (self.levels[reader], reader))
        return nodes

    def surroundings(self, fault: int, window: int, size: int) -> set[int]:
        """The fault's window and conditions, and the nearest of what they read, to about that size."""
        conditions = (literal >> 1 for literal in self.conditions[fault])
        waiting = deque([*conditions, *self.window(self.stems[fault], window)])
        nodes = set(waiting)
        while waiting and len(nodes) < size:
            operands = {literal >> 1 for literal in self.operands[waiting.popleft()]}
            waiting += operands - nodes
            nodes |= operands
        return nodes


def _runs(values: Indices, starts: Indices) -> list[list[int]]:
    listed = values.tolist()
    return [listed[start:end] for start, end in pairwise(starts.tolist())]


class Formula:
    """A solver that keeps what it learns. Glucose suits very many small questions, and unlike
    CaDiCaL it lets other threads run and leaves Ctrl-C alone."""

    def __init__(self, simulator: Simulator) -> None:
        self._solver = Glucose4()
        self._effort, self._deadline = simulator.effort, simulator.deadline
        self._solver_steps = 0
        self.variables = 0
        self.add = self._solver.add_clause

    def variable(self) -> int:
        """A new variable."""
        self._effort.steps += STEPS_A_VARIABLE
        self.variables += 1
        return self.variables

    def gate(self, is_xor: bool, a: int, b: int) -> int:
        """A new variable for a ⊕ b or a ∧ b, by Tseitin's encoding."""
        out = self.variable()
        for clause in gate_clauses(XOR if is_xor else AND, a, b, out):
            self.add(clause)
        return out

    def solve(self, assumed: list[int], conflicts: int) -> bool | None:
        """Whether the clauses can hold, or None if about so many conflicts do not tell."""
        answer: bool | None = None
        while answer is None and conflicts > 0:
            self._deadline.check()
            self._solver.conf_budget(min(conflicts, CONFLICTS_AT_ONCE))
            answer = self._solver.solve_limited(assumed, expect_interrupt=True)
            conflicts -= CONFLICTS_AT_ONCE
        done = self._solver.accum_stats()
        steps = STEPS_A_PROPAGATION * done["propagations"] + STEPS_A_CONFLICT * done["conflicts"]
        self._effort.steps += STEPS_A_SOLVE + steps - self._solver_steps
        self._solver_steps = steps
        return answer

    def model(self) -> list[int]:
        """The literals that the last answer made true, by rising variable."""
        literals: list[int] = self._solver.get_model()
        return literals


class Copy:
    """The circuit on one unknown input, inside a formula.

    A flip is followed through a window of so many nodes, and counts as seen once it leaves that.
    A node outside `within` may take any value. So every test satisfies the clauses, and if both hold
    the whole graph nothing else does.
    """

    def __init__(
        self,
        structure: Structure,
        formula: Formula,
        window: int,
        within: Container[int] | None = None,
    ) -> None:
        self._structure, self.formula, self._window = structure, formula, window
        self._within = range(len(structure.operands)) if within is None else within
        self._good = {0: formula.variable()}
        self._inputs: dict[int, int] = {}
        self._seen: dict[int, int] = {}
        formula.add([-self._good[0]])

    def is_test(self, fault: int) -> list[int]:
        """Literals that together say so."""
        stem = self._structure.stems[fault]
        if stem not in self._seen:
            self._seen[stem] = self._flip_is_seen(stem)
        return [*map(self._literal, self._structure.conditions[fault]), self._seen[stem]]

    def vector(self, model: list[int], otherwise: Vectors) -> Vectors:
        """The input in a model. What no clause reads is taken from another vector."""
        vector = np.array(otherwise)
        for place, variable in self._inputs.items():
            if variable <= len(model):
                vector[place] = model[variable - 1] > 0
        return vector

    def _literal(self, literal: int) -> int:
        if literal >> 1 not in self._good:
            self._add_good(literal >> 1)
        return _signed(self._good, literal)

    def _add_good(self, root: int) -> None:
        structure, good = self._structure, self._good
        missing, waiting = {root}, [root]
        while waiting:
            reader = waiting.pop()
            for literal in structure.operands[reader] if reader in self._within else ():
                node = literal >> 1
                if node not in good and node not in missing:
                    missing.add(node)
                    waiting.append(node)
        for node in sorted(missing):
            if node <= structure.inputs:
                good[node] = self._inputs[node - 1] = self.formula.variable()
            elif node not in self._within:
                good[node] = self.formula.variable()
            else:
                first, second = structure.operands[node]
                a, b = _signed(good, first), _signed(good, second)
                good[node] = self.formula.gate(structure.is_xor[node], a, b)

    def _flip_is_seen(self, stem: int) -> int:
        """A variable that implies a path of changed nodes, from the stem to an output."""
        structure, formula = self._structure, self.formula
        nodes = structure.window(stem, self._window)
        faulty = {stem: -self._literal(2 * stem)}
        is_on_path = {node: formula.variable() for node in nodes}
        for node in nodes[1:]:
            a, b = (
                _signed(faulty, literal) if literal >> 1 in faulty else self._literal(literal)
                for literal in structure.operands[node]
            )
            good = self._literal(2 * node)
            faulty[node] = formula.gate(structure.is_xor[node], a, b)
            formula.add([-is_on_path[node], good, faulty[node]])
            formula.add([-is_on_path[node], -good, -faulty[node]])
        for node in nodes:
            onward = [is_on_path.get(reader) for reader in structure.readers[node]]
            if not structure.is_output[node] and None not in onward:
                formula.add([-is_on_path[node], *onward])
        return is_on_path[stem]


def _signed(variables: dict[int, int], literal: int) -> int:
    variable = variables[literal >> 1]
    return -variable if literal & 1 else variable
