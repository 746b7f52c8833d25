"""Find a proof of a lower bound that can be checked without a solver.

This is branch and bound on the linear relaxation. At each leaf the dual solution is a fractional
packing, which is rounded down to whole weights. Nothing found here is trusted: the spec checks it.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from exactcert.impl.certificates.error_sets import IndexedErrors, from_lists
from exactcert.impl.certificates.integer_programs import covering_program
from exactcert.impl.certificates.reductions import ReducedProblem
from exactcert.impl.runtime.arrays import Floats, Indices, indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.certificates import Branch, Name, Packing, Proof

MOST_LEAVES = 10_000
MOST_DEPTH = 100
"""Well within what a JSON parser will nest."""

MOST_ERRORS_NAMED = 5_000_000
"""The checker's work: the errors of each hypothesis, as often as the proof names it."""

MARGIN = 1e-4
"""How far a float must be from a whole number to count as such. HiGHS's tolerance is 1e-7."""


def prove_lower_bound(
    errors: IndexedErrors,
    bound: int,
    hypotheses: Sequence[Name],
    examples: Sequence[Name],
    deadline: Deadline,
) -> Proof | None:
    """A proof, under these names, that the sets need `bound` points. None if it passes a limit."""
    if len(errors.points) > MOST_ERRORS_NAMED:
        return None
    try:
        return _Prover(errors, hypotheses, examples, deadline).prove(bound, depth=0)
    except _NoProof:
        return None


class _NoProof(Exception):
    """The bound is false, or its proof is too large or too slow to find."""


class _Prover:
    """Rows and columns are the sets and the points that the reductions leave or force."""

    def __init__(
        self,
        errors: IndexedErrors,
        hypotheses: Sequence[Name],
        examples: Sequence[Name],
        deadline: Deadline,
    ) -> None:
        problem = ReducedProblem(errors)
        problem.reduce(deadline)
        sets = problem.remaining() | {row: [point] for point, row in problem.forced.items()}
        self.deadline, self.examples = deadline, examples
        self.hypotheses = [hypotheses[row] for row in sets]
        whole = errors.select(indices(sets))
        self.error_counts = whole.counts()
        self.points, self.rows_at_point = whole.transposed()
        _, self.rows_at_column = from_lists(list(sets.values()), len(problem.names)).transposed()
        _, self.columns_in_row = self.rows_at_column.transposed()
        self.width = len(self.rows_at_column)
        self.program: Any = covering_program(self.columns_in_row, most=math.inf)
        self.is_allowed = np.ones(self.width, dtype=np.int64)
        self.times_met = np.zeros(len(sets), dtype=np.int64)
        self.dominated_by = cache(self._dominated_by)
        self.leaves = self.errors_named = 0

    def prove(self, bound: int, depth: int) -> Proof:
        """That `bound` more columns are needed, besides those taken on the way here."""
        is_too_large = self.leaves >= MOST_LEAVES or self.errors_named > MOST_ERRORS_NAMED
        if is_too_large or depth > MOST_DEPTH or self.deadline.expired:
            raise _NoProof
        # HiGHS counts its limit from the start of its first run.
        seconds = self.program.getRunTime() + self.deadline.seconds_left
        self.program.setOptionValue("time_limit", seconds)
        self.program.run()
        solution = self.program.getSolution()
        weights = np.where(self.times_met == 0, solution.row_dual, 0.0)
        excess = weights.sum() - (bound - 1)
        if excess > MARGIN:
            return self._packing(weights, excess)
        column = self._busiest_undecided(np.array(solution.col_value))
        examples = self.dominated_by(column)
        self.errors_named += len(examples)
        some = self._with(column, bound, depth)
        none = self._without(column, bound, depth)
        self.program.changeColBounds(column, 0, math.inf)
        return Branch(examples, some, none)

    def _with(self, column: int, bound: int, depth: int) -> Proof:
        self.program.changeColBounds(column, 1, 1)
        self.times_met[self._rows_at(column)] += 1
        proof = self.prove(bound - 1, depth + 1)
        self.times_met[self._rows_at(column)] -= 1
        return proof

    def _without(self, column: int, bound: int, depth: int) -> Proof:
        self.program.changeColBounds(column, 0, 0)
        self.is_allowed[column] = 0
        proof = self.prove(bound, depth + 1)
        self.is_allowed[column] = 1
        return proof

    def _packing(self, weights: Floats, excess: float) -> Packing:
        """Rounding takes less than 1 from each weight, so this scale loses under half the excess."""
        scale = math.ceil(2 * np.count_nonzero(weights) / excess)
        whole = np.floor(weights * scale + MARGIN).astype(np.int64)
        rows = np.flatnonzero(whole > 0)
        self.leaves += 1
        self.errors_named += int(self.error_counts[rows].sum())
        names = [self.hypotheses[row] for row in rows.tolist()]
        return Packing(tuple(zip(names, whole[rows].tolist(), strict=True)))

    def _busiest_undecided(self, values: Floats) -> int:
        """The fractional column in most unmet rows, where a row with fewer choices counts more."""
        is_fractional = np.abs(values - values.round()) > MARGIN
        if not is_fractional.any():
            raise _NoProof
        rows, columns = self.columns_in_row, self.rows_at_column
        choices = np.add.reduceat(self.is_allowed[rows.points], rows.offsets[:-1])
        urgency = np.where(self.times_met == 0, 1 / choices**2, 0.0)
        scores = np.add.reduceat(urgency[columns.points], columns.offsets[:-1])
        return int(np.where(is_fractional, scores, -1.0).argmax())

    def _dominated_by(self, column: int) -> tuple[Name, ...]:
        """The examples that catch only what the column does. The checker knows of no reductions."""
        is_caught = np.zeros(len(self.hypotheses), dtype=bool)
        is_caught[self._rows_at(column)] = True
        rows = self.rows_at_point
        is_dominated = np.logical_and.reduceat(is_caught[rows.points], rows.offsets[:-1])
        return tuple(self.examples[point] for point in self.points[is_dominated].tolist())

    def _rows_at(self, column: int) -> Indices:
        offsets = self.rows_at_column.offsets
        return self.rows_at_column.points[offsets[column] : offsets[column + 1]]
