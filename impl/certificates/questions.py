"""The cheapest certificate for any question: meet some needs, add some that this fails, and repeat."""

import math
from collections.abc import Callable

import numpy as np

from exactcert.impl.certificates.bounds import Report
from exactcert.impl.certificates.cheapest import solve
from exactcert.impl.certificates.error_sets import ErrorSets, barred_points
from exactcert.impl.certificates.multicovers import Incumbent, Multicover, greedy_cover, trimmed
from exactcert.impl.certificates.needs import TARGET, Needs, Pairs, pairs_of
from exactcert.impl.runtime.arrays import indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.certificates import Cover, Question

BATCH = 512
ENTRIES_AT_ONCE = 2_000_000
"""Hypotheses with so many errors in all are listed from the start, unless their domain is tiny."""

SETS_A_POINT = 32
FIRST_ROUND_SECONDS = 0.5


def cheapest_cover(
    errors: ErrorSets,
    question: Question,
    deadline: Deadline,
    report: Report = lambda lower, upper: None,
    keep: Callable[[Cover], None] = lambda cover: None,
    batch: int = BATCH,
) -> Cover:
    """The cheapest certificate, or at the deadline the best so far, with a true bound on the cost.

    `keep` is given each better one, in case the search is abandoned.
    """
    needs = Needs(errors, question, barred_points(errors, question))

    def tell(best: Incumbent) -> None:
        keep(Cover(tuple(sorted(best.points)), best.bound, fewest_points=needs.fewest_points))
        report(best.bound, best.cost)

    return _Rounds(needs, deadline, tell, batch).run()


class _Rounds:
    def __init__(
        self, needs: Needs, deadline: Deadline, tell: Callable[[Incumbent], None], batch: int
    ) -> None:
        self.needs, self.question = needs, needs.question
        self.deadline, self.tell, self.batch = deadline, tell, batch
        self.listed: Pairs = pairs_of(indices(()))
        self.problem: Multicover = needs.problem(self.listed)

    def run(self) -> Cover:
        kept = tuple(self.question.keep)
        everything = tuple({*kept, *self.needs.errors.used_points().tolist()})
        best = Incumbent(everything, self._least_cost(), self.question.cost_of, self.tell)
        self.tell(best)
        self._list(self.needs.unmet(kept, self._first_batch()))
        best.offer(self._completed(kept))
        seconds = FIRST_ROUND_SECONDS if self._leaves_needs_out() else math.inf
        while not best.is_cheapest and not self.deadline.expired:
            listed, limit = len(self.listed), self.deadline.share(0.9, at_most=seconds)
            part = self._solve_listed(best, limit if seconds < math.inf else self.deadline)
            best.offer(self._completed(part.points))
            if limit.expired:
                seconds *= 2
            elif len(self.listed) == listed and not part.is_cheapest:
                break  # The solvers gave up before their time was over.
        return self._with_its_core(best)

    def _first_batch(self) -> int:
        errors = self.needs.errors
        mean_size = int(self.needs.counts.sum()) // max(len(errors), 1) + 1
        sets = min(ENTRIES_AT_ONCE // mean_size, SETS_A_POINT * errors.width)
        return self.batch * max(1, sets // BATCH) if self.batch == BATCH else self.batch

    def _leaves_needs_out(self) -> bool:
        return self.question.distinguish or len(self.listed) >= self._first_batch()

    def _least_cost(self) -> int:
        """Of those kept, and of the cheapest others that make enough outcomes."""
        keep, costs = self.question.keep, self.question.costs
        more = max(self.needs.fewest_points - len(keep), 0)
        if costs is None:
            return len(keep) + more
        others = sorted(cost for point, cost in costs.items() if point not in keep)
        return sum(costs[point] for point in keep) + sum(others[:more])

    def _list(self, more: Pairs) -> None:
        listed = np.concatenate([self.listed, more])
        self.listed = listed[np.argsort(listed[:, 1] != TARGET, kind="stable")]
        self.problem = self.needs.problem(self.listed)

    def _completed(self, points: tuple[int, ...]) -> tuple[int, ...]:
        """A certificate near these points, with no needless one. The needs that it took are listed."""
        while True:
            start = np.isin(self.problem.points, points)
            points = self.problem.cover_of(greedy_cover(self.problem, start, self.problem.prices))
            more = self.needs.unmet(points, max(self.batch, len(self.listed)))
            if not len(more):
                return points
            self._list(more)

    def _solve_listed(self, best: Incumbent, limit: Deadline) -> Incumbent:
        """The cheapest points for the listed needs alone. A bound for those holds for all."""
        is_whole = not self._leaves_needs_out()
        problem = self.problem

        def pass_on(part: Incumbent) -> None:
            best.raise_bound(part.bound)
            if is_whole and part.cost < best.cost:
                best.offer(problem.cover_of(trimmed(problem, np.isin(problem.points, part.points))))

        part = Incumbent(best.points, best.bound, self.question.cost_of, pass_on)
        solve(problem, part, limit)
        return part

    def _with_its_core(self, best: Incumbent) -> Cover:
        points, fewest = tuple(sorted(best.points)), self.needs.fewest_points
        is_to_catch = self.listed[:, 1] == TARGET
        core = tuple(self.listed[is_to_catch, 0].tolist())
        pairs = tuple((one, other) for one, other in self.listed[~is_to_catch].tolist())
        return Cover(points, best.bound, core=core, pairs=pairs, fewest_points=fewest)
