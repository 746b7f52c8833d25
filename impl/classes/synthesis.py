"""Ask Z3 for a circuit within a budget that behaves as required.

The circuit's wiring and weights are the unknowns. Its output on each input is a formula in them.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

import z3

from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.impl.runtime.threads import abandonable
from exactcert.spec.types.circuits import Budget, Circuit, Gate, Wire

Bit: TypeAlias = z3.BoolRef | bool

MOST_MILLISECONDS = 2**32 - 1
"""Z3's timeout has 32 bits, and this value stands for none."""


class _ThresholdGate:
    def __init__(self, signals: range, budget: Budget, context: z3.Context) -> None:
        self.weights = [z3.FreshInt(ctx=context) for _ in signals]
        self.threshold = z3.FreshInt(ctx=context)
        self.limits = [
            z3.And(-budget.max_weight <= w, w <= budget.max_weight) for w in self.weights
        ]

    def reads(self, signal: Wire) -> Bit:
        return signal < len(self.weights) and self.weights[signal] != 0

    def fires(self, values: Sequence[Bit]) -> Bit:
        live = [(z, w) for z, w in zip(values, self.weights, strict=False) if z is not False]
        return z3.Sum([w if z is True else z3.If(z, w, 0) for z, w in live]) >= self.threshold

    def decoded(self, model: z3.ModelRef) -> Gate:
        weights = [model.eval(w, model_completion=True).as_long() for w in self.weights]
        threshold = model.eval(self.threshold, model_completion=True).as_long()
        wires = tuple(signal for signal, weight in enumerate(weights) if weight)
        return Gate("threshold", wires, tuple(weights[wire] for wire in wires), threshold)


class _AndOrGate:
    def __init__(self, signals: range, budget: Budget, context: z3.Context) -> None:
        self.is_and = z3.FreshBool(ctx=context)
        wires = range(-budget.inputs, len(signals))
        self.wires = {wire: z3.FreshBool(ctx=context) for wire in wires}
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
        wires = tuple(wire for wire, used in self.wires.items() if _holds(used, model))
        return Gate("and" if _holds(self.is_and, model) else "or", wires)


class Synthesis:
    """Questions about the circuits of one budget. Each raises `OutOfTime` at its deadline."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        # A context serves one thread at a time, and a question may be left behind on its thread.
        self._context = z3.Context()
        self._lock = threading.Lock()
        self._solver = z3.SimpleSolver(ctx=self._context)
        self._solver.set(ctrl_c=False)  # The deadline hears of it, and so does all other work.
        self._gates: list[_ThresholdGate | _AndOrGate] = []
        self._outputs: list[z3.BoolRef] = []
        self._encoding = self._encode()

    def member(self, table: Sequence[int], deadline: Deadline) -> Circuit | None:
        """A circuit with this truth table."""

        def search() -> z3.ModelRef | None:
            return self._find(self._agreement(table), deadline)

        return self._answer(search, deadline)

    def deceiver(
        self, table: Sequence[int], passes: Iterable[int], mistakes: int, deadline: Deadline
    ) -> Circuit | None:
        """A circuit that agrees on `passes` and errs more than R times, on a minimal set."""
        if mistakes >= len(table):
            return None
        return self._answer(lambda: self._deceive(table, passes, mistakes, deadline), deadline)

    def _deceive(
        self, table: Sequence[int], passes: Iterable[int], mistakes: int, deadline: Deadline
    ) -> z3.ModelRef | None:
        agrees = self._agreement(table)
        deceives = z3.AtMost(*agrees, len(table) - mistakes - 1)
        model = self._find([deceives, *(agrees[x] for x in passes)], deadline)
        while model is not None:
            is_right = [_holds(agreement, model) for agreement in agrees]
            right = [a for a, holds in zip(agrees, is_right, strict=True) if holds]
            wrong = [a for a, holds in zip(agrees, is_right, strict=True) if not holds]
            if len(wrong) == mistakes + 1:
                break
            closer = self._find([deceives, *right, z3.Or(wrong)], deadline)
            if closer is None:
                break
            model = closer
        return model

    def _answer(
        self, search: Callable[[], z3.ModelRef | None], deadline: Deadline
    ) -> Circuit | None:
        """Search on another thread, since Z3 can be slow to notice that it should stop."""

        def work() -> Circuit | None:
            with self._lock:
                for _ in self._encoding:
                    deadline.check()
                model = search()
                return None if model is None else self._circuit(model)

        deadline.check()
        return abandonable(work, deadline, stop=self._solver.interrupt)

    def _encode(self) -> Iterator[None]:
        """Tell the solver what a circuit is. That can take minutes, so it pauses at each gate."""
        budget, n = self.budget, self.budget.inputs
        kind = _ThresholdGate if budget.family == "tc0" else _AndOrGate
        for index in range(budget.gates):
            # In two levels only the last gate can read others.
            is_last = index == budget.gates - 1
            reads_gates = budget.depth > (1 if is_last else 2)
            signals = n + index if reads_gates else n
            self._gates.append(kind(range(signals), budget, self._context))
            self._solver.add(self._gates[-1].limits)
            yield
        yield from self._limit_depth()
        for x in range(2**n):
            values: list[Bit] = [bool((x >> place) & 1) for place in reversed(range(n))]
            for gate in self._gates:
                values.append(gate.fires(values))
                yield
            output = z3.FreshBool(ctx=self._context)
            self._solver.add(output == values[-1])
            self._outputs.append(output)

    def _limit_depth(self) -> Iterator[None]:
        if self.budget.depth >= len(self._gates):
            return
        # After k rounds, each entry says that its gate lies more than k levels deep.
        is_deeper: list[Bit] = [z3.BoolVal(True, self._context)] * len(self._gates)
        for _ in range(self.budget.depth):
            earlier = list(enumerate(is_deeper, self.budget.inputs))
            is_deeper = []
            for gate in self._gates:
                is_deeper.append(z3.Or([z3.And(gate.reads(s), deep) for s, deep in earlier]))
                yield
        self._solver.add(z3.Not(is_deeper[-1]))

    def _find(self, conditions: Iterable[Bit], deadline: Deadline) -> z3.ModelRef | None:
        deadline.check()
        self._solver.set(timeout=int(min(1000 * deadline.seconds_left + 1, MOST_MILLISECONDS)))
        verdict = self._solver.check(*conditions)
        if verdict == z3.unknown:
            raise OutOfTime
        return self._solver.model() if verdict == z3.sat else None

    def _circuit(self, model: z3.ModelRef) -> Circuit:
        gates = tuple(gate.decoded(model) for gate in self._gates)
        return Circuit(self.budget.inputs, gates, (self.budget.inputs + len(gates) - 1,))

    def _agreement(self, table: Sequence[int]) -> list[Bit]:
        return [y if label else z3.Not(y) for y, label in zip(self._outputs, table, strict=True)]


def _holds(formula: Bit, model: z3.ModelRef) -> bool:
    return bool(model.eval(formula, model_completion=True))
