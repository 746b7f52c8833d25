"""The cheapest certificate for any question: meet some needs, add some that this fails, and repeat."""

import math
from collections.abc import Callable

import numpy as np

from exactcert.impl.certificates.bounds import Report
from exactcert.impl.certificates.cheapest import solve
from exactcert.impl.certificates.costs import Incumbent
from exactcert.impl.certificates.error_sets import ErrorSets, barred_points
from exactcert.impl.certificates.multicovers import Flags, Multicover, greedy_cover, trimmed
from exactcert.impl.certificates.needs import TARGET, Needs, Pairs
from exactcert.impl.certificates.outcomes import OutcomeSearch, counting_helps
from exactcert.impl.certificates.relaxation import first_weights, raise_bound
from exactcert.impl.certificates.search import BATCH, POINTS_A_BATCH
from exactcert.impl.runtime.arrays import distinct, indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.certificates import Cover, Question

ENTRIES_AT_ONCE = 3_000_000
"""Needs with more examples than this in all are listed only as a sample fails them."""

MOST_DOUBLINGS = 4
"""Of the batch of needs by which a cover is completed."""

FIRST_ROUND_SECONDS = 0.3
"""Each later turn is twice as long."""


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
    """A bound for the needs that are listed holds for all, and a cover of them can be completed."""

    listed: Pairs
    """Those to catch come first."""
    problem: Multicover
    """Of meeting the listed needs."""

    def __init__(
        self, needs: Needs, deadline: Deadline, tell: Callable[[Incumbent], None], batch: int
    ) -> None:
        self.needs, self.question = needs, needs.question
        self.deadline = deadline
        self.kept = tuple(self.question.keep)
        everything = distinct(np.append(needs.errors.used_points(), indices(self.kept)))
        fewest = max(needs.fewest_points, int(needs.demands.max(initial=0)))
        least = needs.costs.least_total(fewest, self.kept)
        self.best = Incumbent(tuple(everything.tolist()), least, needs.costs, tell)
        tell(self.best)
        mean_size = int(needs.counts.sum()) // max(len(needs.counts), 1) + 1
        self.most_at_once = ENTRIES_AT_ONCE // mean_size + 1
        self.batch = min(batch, (self.most_at_once >> MOST_DOUBLINGS) + 1)
        first = min(self.most_at_once, batch * (needs.errors.width // POINTS_A_BATCH + 1))
        self._list(needs.unmet(self.kept, first))
        self.is_whole = len(self.listed) < first and not self.question.distinguish

    def run(self) -> Cover:
        best = self.best
        self._complete(self.kept)
        raise_bound(self.problem, first_weights(self.problem), best)
        counting = OutcomeSearch(self.needs, best) if counting_helps(self.needs, best) else None
        seconds = FIRST_ROUND_SECONDS
        while not best.is_cheapest and not self.deadline.expired:
            if counting is not None:
                counting.run(self.deadline.share(0.6, at_most=2 * seconds))
            is_alone = self.is_whole and counting is None
            limit = self.deadline if is_alone else self.deadline.share(0.9, at_most=seconds)
            if not self._solve_in_rounds(limit):
                break
            seconds *= 2
        if counting is not None:
            self.listed = self.needs.every_pair()  # A proof may need those that it never listed.
        return self._with_its_core()

    def _solve_in_rounds(self, limit: Deadline) -> bool:
        """Whether more time could help: it cannot if the solvers are done, or have given up."""
        while not self.best.is_cheapest:
            listed, part = len(self.listed), self._solve_listed(limit)
            self._complete(part.points)
            if limit.expired:
                if not part.is_cheapest and not self.deadline.expired:
                    self._list_near_misses(part.points)
                return True
            if len(self.listed) == listed:
                return False
        return False

    def _list(self, *needs: Pairs) -> None:
        listed = np.concatenate(needs)
        self.listed = listed[np.argsort(listed[:, 1] != TARGET, kind="stable")]
        self.problem = self.needs.problem(self.listed, self.kept)

    def _list_near_misses(self, points: tuple[int, ...]) -> None:
        """Where a part is hard, a cover of it fails ever other needs. So list many more at once."""
        if self.is_whole:
            return
        if self.question.distinguish and math.comb(len(self.needs.distinct), 2) < self.most_at_once:
            self._list(self.needs.every_pair())
            self.is_whole = True
        elif len(self.listed) < self.most_at_once:
            most_of_them = {*self.kept, *points[: len(points) * 2 // 3]}
            uncaught = self.needs.uncaught(most_of_them, len(self.listed))
            confused = self.needs.confused(most_of_them, len(self.listed))
            self._list(np.unique(np.concatenate([self.listed, uncaught, confused]), axis=0))

    def _complete(self, points: tuple[int, ...]) -> None:
        """Offer a certificate near these points, with no needless one. What that took is listed."""
        points = self.problem.cover_of(greedy_cover(self.problem, self._flags(points)))
        failed: list[Pairs] = []
        while len(more := self.needs.unmet(points, self.batch << min(len(failed), MOST_DOUBLINGS))):
            failed.append(more)
            rest = self.needs.problem(more, taken=points)
            points = rest.cover_of(greedy_cover(rest))
        self.best.offer(points)
        while failed:
            self._list(self.listed, *failed)
            fewer = self.problem.cover_of(trimmed(self.problem, self._flags(points)))
            more = self.needs.unmet(fewer, len(self.listed))
            failed = [more] if len(more) else []
            if not failed:
                self.best.offer(fewer)

    def _flags(self, points: tuple[int, ...]) -> Flags:
        return np.isin(self.problem.points, points)

    def _solve_listed(self, limit: Deadline) -> Incumbent:
        """The cheapest points for the listed needs alone."""
        best, problem, is_whole = self.best, self.problem, self.is_whole

        def pass_on(part: Incumbent) -> None:
            best.raise_bound(part.bound)
            if is_whole and part.cost < best.cost:
                best.offer(problem.cover_of(trimmed(problem, np.isin(problem.points, part.points))))

        part = Incumbent(best.points, best.bound, self.needs.costs, pass_on)
        solve(problem, part, limit)
        return part

    def _with_its_core(self) -> Cover:
        is_to_catch = self.listed[:, 1] == TARGET
        return Cover(
            points=tuple(sorted(self.best.points)),
            lower_bound=self.best.bound,
            core=tuple(self.listed[is_to_catch, 0].tolist()),
            pairs=tuple((one, other) for one, other in self.listed[~is_to_catch].tolist()),
            fewest_points=self.needs.fewest_points,
        )
