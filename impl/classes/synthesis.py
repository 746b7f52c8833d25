"""Ask Z3 for a circuit within a budget that behaves as required.

The circuit's wiring and weights are the unknowns. Its output on each input is a formula in them.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import z3

from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.spec.types.circuits import Budget, Circuit, Gate, Wire

Bit: TypeAlias = z3.BoolRef | bool


class _ThresholdGate:
    def __init__(self, signals: range, budget: Budget) -> None:
        self.weights = [z3.FreshInt() for _ in signals]
        self.threshold = z3.FreshInt()
        self.limits = [
            z3.And(-budget.max_weight <= w, w <= budget.max_weight) for w in self.weights
        ]

    def reads(self, signal: Wire) -> Bit:
        return signal < len(self.weights) and self.weights[signal] != 0

    def fires(self, values: Sequence[Bit]) -> Bit:
        live = [(z, w) for z, w in zip(values, self.weights, strict=False) if z is not False]
        return z3.Sum([w if z is True else z3.If(z, w, 0) for z, w in live]) >= self.threshold

    def decoded(self, model: z3.ModelRef) -> Gate:
        *weights, threshold = (
            model.eval(v, True).as_long() for v in (*self.weights, self.threshold)
        )
        wires = tuple(signal for signal, weight in enumerate(weights) if weight)
        return Gate("threshold", wires, tuple(filter(None, weights)), threshold)


class _AndOrGate:
    def __init__(self, signals: range, budget: Budget) -> None:
        self.is_and = z3.FreshBool()
        self.wires = {wire: z3.FreshBool() for wire in range(-budget.inputs, len(signals))}
        self.limits: list[Bit] = []

    def reads(self, signal: Wire) -> Bit:
        return self.wires.get(signal, False)

    def fires(self, values: Sequence[Bit]) -> Bit:
        read = [(used, values[w] if w >= 0 else not values[~w]) for w, used in self.wires.items()]
        some_true = z3.Or(
            [used if z is True else z3.And(used, z) for used, z in read if z is not False]
        )
        some_false = z3.Or(
            [used if z is False else z3.And(used, z3.Not(z)) for used, z in read if z is not True]
        )
        return z3.If(self.is_and, z3.Not(some_false), some_true)

    def decoded(self, model: z3.ModelRef) -> Gate:
        wires = tuple(wire for wire, used in self.wires.items() if model.eval(used, True))
        return Gate("and" if model.eval(self.is_and, True) else "or", wires)


class Synthesis:
    def __init__(self, budget: Budget) -> None:
        self.budget, n = budget, budget.inputs
        kind = _ThresholdGate if budget.family == "tc0" else _AndOrGate
        self._gates: list[_ThresholdGate | _AndOrGate] = []
        for index in range(budget.gates):
            # In two levels only the last gate can read others.
            reads_gates = budget.depth > (1 if index == budget.gates - 1 else 2)
            self._gates.append(kind(range(n + index * reads_gates), budget))
        self._solver = z3.SimpleSolver()
        self._solver.add(z3.Not(self._is_too_deep()), *(x for g in self._gates for x in g.limits))
        self._outputs = [z3.FreshBool() for _ in range(2**n)]
        self._defined = 0

    def _define_outputs(self, deadline: Deadline) -> None:
        """With many gates this alone takes minutes, so it too stops at the deadline."""
        for x in range(self._defined, len(self._outputs)):
            if deadline.expired:
                raise OutOfTime
            places = reversed(range(self.budget.inputs))
            values: list[Bit] = [x >> place & 1 == 1 for place in places]
            for gate in self._gates:
                values.append(gate.fires(values))
            self._solver.add(self._outputs[x] == values[-1])
            self._defined += 1

    def _is_too_deep(self) -> Bit:
        if self.budget.depth >= len(self._gates):
            return False
        deeper: list[Bit] = [True] * len(self._gates)
        for _ in range(self.budget.depth):
            earlier = list(enumerate(deeper, self.budget.inputs))
            deeper = [z3.Or([z3.And(g.reads(s), deep) for s, deep in earlier]) for g in self._gates]
        return deeper[-1]

    def _find(self, conditions: Iterable[Bit], deadline: Deadline) -> z3.ModelRef | None:
        self._define_outputs(deadline)
        if deadline.expired:
            raise OutOfTime
        self._solver.set(timeout=int(min(1000 * deadline.seconds_left + 1, 2**32 - 1)))
        verdict = self._solver.check(*conditions)
        if verdict == z3.unknown:  # Z3 catches Ctrl-C itself, and reports it so.
            raise OutOfTime
        return self._solver.model() if verdict == z3.sat else None

    def _circuit(self, model: z3.ModelRef) -> Circuit:
        gates = tuple(gate.decoded(model) for gate in self._gates)
        return Circuit(self.budget.inputs, gates, (self.budget.inputs + len(gates) - 1,))

    def _agreement(self, table: Sequence[int]) -> list[Bit]:
        return [y if label else z3.Not(y) for y, label in zip(self._outputs, table, strict=True)]

    def member(self, table: Sequence[int], deadline: Deadline) -> Circuit | None:
        """A circuit with this truth table."""
        model = self._find(self._agreement(table), deadline)
        return None if model is None else self._circuit(model)

    def deceiver(
        self, table: Sequence[int], passes: Iterable[int], mistakes: int, deadline: Deadline
    ) -> Circuit | None:
        """A circuit that agrees on `passes` and errs more than R times, on a minimal set."""
        if mistakes >= len(table):
            return None
        agrees = self._agreement(table)
        deceives = z3.AtMost(*agrees, len(table) - mistakes - 1)
        model = self._find([deceives, *(agrees[x] for x in passes)], deadline)
        while model is not None:
            is_right = [bool(model.eval(agreement, True)) for agreement in agrees]
            right = [a for a, holds in zip(agrees, is_right, strict=True) if holds]
            wrong = [a for a, holds in zip(agrees, is_right, strict=True) if not holds]
            closer = len(wrong) > mistakes + 1 and self._find(
                [deceives, *right, z3.Or(wrong)], deadline
            )
            if closer is None or closer is False:
                return self._circuit(model)
            model = closer
        return None
