"""Branch and bound on the linear relaxation, in which no bound rests on a float.

HiGHS only proposes weights for the rows. A case is closed when those weights, as whole numbers,
show that it holds no cheaper cover. So the tree of cases is a proof, and costs may have any precision.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from exactcert.impl.certificates.costs import Integers
from exactcert.impl.certificates.integer_programs import covering_program
from exactcert.impl.certificates.multicovers import Flags, Multicover, rounded_down
from exactcert.impl.runtime.arrays import Floats, Indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.certificates import Branch, Packing, Proof

MARGIN = 1e-4
"""How far a float must be from a whole number to count as such. HiGHS's tolerance is 1e-7."""

BITS_A_REFINEMENT = 30
"""How many more bits of the weights are right after each solve with the basis, at the least."""


class GaveUp(Exception):
    """The tree is too large, too deep or too slow to finish."""


class BranchAndBound:
    """A search for covers that cost less than `bound`. Each lowers it, until there is a proof of none."""

    def __init__(
        self,
        problem: Multicover,
        bound: int,
        on_cheaper: Callable[[Flags], None],
        may_go_on: Callable[[int], bool],
        deadline: Deadline,
    ) -> None:
        """`may_go_on` is asked at each case, with its depth."""
        self.problem, self.bound, self.on_cheaper = problem, bound, on_cheaper
        self.may_go_on, self.deadline = may_go_on, deadline
        self.is_simple = problem.demands_one_each
        self.most = math.inf if self.is_simple else 1.0
        self.program: Any = covering_program(
            problem.rows, self.most, problem.prices, problem.demands
        )
        self.is_free = np.ones(len(problem.points), dtype=bool)
        self.is_taken = np.zeros(len(problem.points), dtype=bool)
        self.lacking = problem.demands.copy()
        self.paid = problem.paid

    def proof(self, depth: int = 0) -> Proof:
        """That the present case has no cheaper cover, by the positions of rows and columns."""
        if self.deadline.expired or not self.may_go_on(depth):
            raise GaveUp
        if (self.lacking <= 0).all():
            self._offer(self.is_taken)
        if self.paid >= self.bound:
            return Packing(())
        choices = self.problem.times_met(self.is_free)
        if len(starved := np.flatnonzero(choices < self.lacking)):
            return Packing(((int(starved[0]), 1),), scale=0)
        # HiGHS counts its limit from the start of its first run.
        seconds = self.program.getRunTime() + self.deadline.seconds_left
        self.program.setOptionValue("time_limit", seconds)
        self.program.run()
        solution = self.program.getSolution()
        values = np.array(solution.col_value)
        is_fractional = (values > MARGIN) & (values < 1 - MARGIN)
        if not is_fractional.any():
            self._offer(values > 0.5)
        if packing := self._packing(np.array(solution.row_dual)):
            return packing
        # Where floats cannot tell two covers apart, even a whole solution has to be split.
        candidates = is_fractional if is_fractional.any() else values > 0.5
        column = int(np.where(self.is_free, self._urgency(choices) * candidates, -1.0).argmax())
        self.is_free[column] = False
        some, none = self._with(column, depth), self._without(column, depth)
        self.is_free[column] = True
        self.program.changeColBounds(column, 0, self.most)
        return Branch((column,), some, none)

    def _offer(self, is_chosen: Flags) -> None:
        cost = self.problem.paid + sum(self.problem.costs[is_chosen])
        if cost < self.bound and self.problem.is_met_by(is_chosen):
            self.bound = cost
            self.on_cheaper(is_chosen)

    def _with(self, column: int, depth: int) -> Proof:
        rows, cost = self.problem.rows_in(column), self.problem.costs[column]
        self.program.changeColBounds(column, 1, 1)
        self.is_taken[column] = True
        self.lacking[rows] -= 1
        self.paid += cost
        proof = self.proof(depth + 1)
        self.paid -= cost
        self.lacking[rows] += 1
        self.is_taken[column] = False
        return proof

    def _without(self, column: int, depth: int) -> Proof:
        self.program.changeColBounds(column, 0, 0)
        return self.proof(depth + 1)

    def _urgency(self, choices: Indices) -> Floats:
        """The unmet rows of each column, where a row with fewer choices counts more, by its price."""
        urgency = np.where(self.lacking > 0, 1 / np.maximum(choices, 1) ** 2, 0.0)
        scores: Floats = self.problem.columns.sums(urgency) * (self.problem.prices + MARGIN)
        return scores

    def _packing(self, duals: Floats) -> Packing | None:
        """Whole weights that close the case, if the relaxation has any."""
        unit = self.problem.price_unit
        excess = self.program.getObjectiveValue() - (self.bound - 1 - self.problem.paid) / unit
        demanded = int(self.lacking[(self.lacking > 0) & (duals > 0)].sum()) + 1
        if excess > MARGIN:
            # Rounding takes less than 1 from each weight, so this scale loses under half the excess.
            scale = math.ceil(2 * demanded / (excess * unit))
            weights = rounded_down(duals * float(scale * unit))
        elif excess > -MARGIN and unit > 1:
            scale = 4 * demanded * (len(self.lacking) + 1)
            weights = self._refined(rounded_down(duals * float(scale * unit)), scale)
        else:
            return None
        weights = np.where((self.lacking > 0) & (weights > 0), weights, 0)
        if self.is_simple:
            weights = self._without_overload(weights, scale)
        borne = (weights * self.lacking).sum() - self._overloads(weights, scale).sum()
        if borne <= scale * (self.bound - 1 - self.paid):
            return None
        rows = np.flatnonzero(weights)
        return Packing(tuple(zip(rows.tolist(), weights[rows].tolist(), strict=True)), scale)

    def _refined(self, weights: Integers, scale: int) -> Integers:
        """The duals of HiGHS's basis to more digits than a float has, by iterative refinement."""
        _, basis = self.program.getBasicVariables()
        is_column = basis >= 0
        for _ in range((scale * self.problem.price_unit).bit_length() // BITS_A_REFINEMENT + 1):
            slack = scale * self.problem.costs - self.problem.columns.sums(weights)
            residual = np.where(is_column, slack[np.maximum(basis, 0)], 0).astype(np.float64)
            size = max(np.abs(residual).max(), 1.0)
            _, correction = self.program.getBasisTransposeSolve(residual / size)
            weights = weights + rounded_down(correction * size)
        return weights

    def _overloads(self, weights: Integers, scale: int) -> Integers:
        return np.where(self.is_free, self.problem.overloads(weights, scale), 0)

    def _without_overload(self, weights: Integers, scale: int) -> Integers:
        """A checker would count an overload again for each example that the column stands for."""
        overloads, rows = self._overloads(weights, scale), self.problem.rows
        if not overloads.any():
            return weights
        relief = np.maximum.reduceat(overloads[rows.points], rows.offsets[:-1])
        lowered: Integers = np.maximum(weights - relief, 0)
        return lowered
