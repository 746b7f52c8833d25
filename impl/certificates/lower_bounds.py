"""Find a proof of a lower bound that can be checked without a solver.

Nothing found here is trusted: the spec checks it.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import count

import numpy as np

from exactcert.impl.certificates.branching import BranchAndBound, GaveUp
from exactcert.impl.certificates.dominance import (
    reduced,
    without_dominated_columns,
    without_dominated_rows,
)
from exactcert.impl.certificates.multicovers import Multicover
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.certificates import Branch, Name, Packing, Proof, Subject

MOST_LEAVES = 10_000
MOST_DEPTH = 100
"""Well within what a JSON parser will nest."""

MOST_ERRORS_NAMED = 5_000_000
"""The checker's work: the errors of each hypothesis, as often as the proof names it."""


def prove_lower_bound(
    problem: Multicover,
    bound: int,
    subjects: Sequence[Subject],
    examples: Sequence[Name],
    deadline: Deadline,
) -> Proof | None:
    """A proof, under these names, that every cover costs `bound`. None if it passes a limit."""
    if bound <= problem.paid:
        return Packing(())
    if not len(problem.rows) or len(problem.rows.points) > MOST_ERRORS_NAMED:
        return None
    rules = [without_dominated_rows]
    if problem.demands_one_each:
        rules.append(without_dominated_columns)
    core = reduced(problem, deadline, rules)
    cases = count(1)

    def give_up(_: object) -> None:
        raise GaveUp  # A cheaper cover: the bound is false.

    def may_go_on(depth: int) -> bool:
        return depth <= MOST_DEPTH and next(cases) < 2 * MOST_LEAVES

    try:
        proof = BranchAndBound(core, bound, give_up, may_go_on, deadline).proof()
        return _Namer(problem, core, subjects, examples).named(proof)
    except GaveUp:
        return None


class _Namer:
    """Puts a proof about the reduced problem into terms of the whole, as the checker knows no rules."""

    def __init__(
        self,
        whole: Multicover,
        core: Multicover,
        subjects: Sequence[Subject],
        examples: Sequence[Name],
    ) -> None:
        self.core, self.examples = core, examples
        self.subjects = [subjects[at] for at in core.sets.tolist()]
        self.unreduced = whole.with_only(rows=np.isin(whole.sets, core.sets))
        self.sizes = self.unreduced.rows.counts().tolist()
        self.alike: Callable[[int], tuple[Name, ...]] = cache(self._alike)
        self.errors_named = 0

    def named(self, proof: Proof) -> Proof:
        if self.errors_named > MOST_ERRORS_NAMED:
            raise GaveUp
        if isinstance(proof, Branch):
            examples = self.alike(int(proof.examples[0]))
            self.errors_named += len(examples)
            return Branch(examples, self.named(proof.some), self.named(proof.none))
        rows = [(row, weight) for row, weight in proof.weights if isinstance(row, int)]
        self.errors_named += sum(self.sizes[row] for row, _ in rows)
        return Packing(tuple((self.subjects[row], weight) for row, weight in rows), proof.scale)

    def _alike(self, column: int) -> tuple[Name, ...]:
        """The column's example, and where one is enough, those that meet no more and cost no less."""
        core, whole = self.core, self.unreduced
        if not core.demands_one_each:
            return (self.examples[core.points[column]],)
        is_other_row = np.ones(len(core.rows), dtype=np.int64)
        is_other_row[core.rows_in(column)] = 0
        is_alike = (whole.columns.sums(is_other_row) == 0) & (whole.costs >= core.costs[column])
        return tuple(self.examples[point] for point in whole.points[is_alike].tolist())
