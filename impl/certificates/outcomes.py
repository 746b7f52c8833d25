"""Tell a few hypotheses apart with a few examples, by a search that counts outcomes.

With k examples to go, no more than 2^k hypotheses may still look alike. No solver sees this in the
pairs, and it rules out most examples at each step. A set of hypotheses is a word, with a bit for each.
"""

from collections.abc import Generator
from functools import reduce

import numpy as np

from exactcert.impl.certificates.costs import Incumbent
from exactcert.impl.certificates.needs import Needs
from exactcert.impl.runtime.arrays import Indices, Words
from exactcert.impl.runtime.deadline import Deadline

MOST_HYPOTHESES = 63
"""The last bit of a word is the target's."""

MOST_SPARE_POINTS = 3
"""If the best certificate has more points than this beyond the fewest, counting rules out little."""

MOST_COST = 1 << 40
"""Any sum of such costs fits in a word."""

Steps = Generator[None, None, list[int] | None]
"""A search that pauses at each step, and ends with the columns found, if there are any."""


def counting_helps(needs: Needs, best: Incumbent) -> bool:
    """Whether the question is only one of telling a few things apart, of which the target is one."""
    question = needs.question
    if not question.distinguish or question.times > 1 or len(needs.distinct) > MOST_HYPOTHESES:
        return False
    is_target_apart = bool(needs.demands.all() or not needs.counts.all())
    is_tight = len(best.points) <= needs.fewest_points + len(question.keep) + MOST_SPARE_POINTS
    return is_target_apart and is_tight and best.cost < MOST_COST


class OutcomeSearch:
    """Takes turns between two budgets: just below the best cost, and halfway down to the bound."""

    def __init__(self, needs: Needs, best: Incumbent) -> None:
        self.best, question = best, needs.question
        wrong = needs.distinct[needs.counts[needs.distinct] > 0]
        points, columns = needs.errors.select(wrong).indexed().transposed()
        failing = columns.sums(np.uint64(1) << np.arange(len(wrong), dtype=np.uint64))
        everyone = np.array([(1 << (len(wrong) + 1)) - 1], dtype=np.uint64)
        self.groups = reduce(_split, failing[np.isin(points, list(question.keep))], everyone)
        self.kept, self.paid = tuple(question.keep), needs.costs.total(question.keep)
        by_cost = needs.costs.cheapest_first(points)
        cheapest_of_each = by_cost[np.sort(np.unique(failing[by_cost], return_index=True)[1])]
        self.points: Indices = points[cheapest_of_each]
        self.failing: Words = failing[cheapest_of_each]
        self.costs = np.minimum(needs.costs.of(self.points), MOST_COST).astype(np.int64)
        self.searches: dict[int, Steps] = {}

    def run(self, deadline: Deadline) -> None:
        """Improve the best or its bound until they meet. Another call carries on from there."""
        best, every_column = self.best, np.arange(len(self.points))
        while not best.is_cheapest and not deadline.expired:
            self.searches = {
                budget: self.searches.get(budget)
                or self._within(budget - self.paid, self.groups, every_column)
                for budget in (best.cost - 1, (best.bound + best.cost - 1) // 2)
            }
            for budget, search in self.searches.items():
                try:
                    next(search)
                except StopIteration as end:
                    if end.value is None:
                        best.raise_bound(budget + 1)
                    else:
                        best.offer((*self.kept, *self.points[self._trimmed(end.value)].tolist()))

    def _trimmed(self, columns: list[int]) -> list[int]:
        """The columns without those that later ones made needless, of which the dearest go first."""
        for column in sorted(columns, reverse=True):
            others = [other for other in columns if other != column]
            if not len(reduce(_split, self.failing[others], self.groups)):
                columns = others
        return columns

    def _within(self, budget: int, groups: Words, columns: Indices) -> Steps:
        """Columns of at most that cost that part every group. `columns` rise in cost."""
        if not len(groups):
            return []
        yield
        sizes = np.bitwise_count(groups).astype(np.int16)
        spent = np.cumsum(self.costs[columns[:MOST_HYPOTHESES]])
        most, fewest = int(np.count_nonzero(spent <= budget)), int(sizes.max() - 1).bit_length()
        if most < fewest:
            return None
        failed = np.bitwise_count(self.failing[columns] & groups[:, None]).astype(np.int16)
        passed = sizes[:, None] - failed
        pairs_parted = (failed * passed).sum(axis=0)
        is_even_enough = np.maximum(failed, passed).max(axis=0) <= min(
            1 << (most - 1), MOST_HYPOTHESES
        )
        is_affordable = self.costs[columns] <= budget - (spent[fewest - 2] if fewest > 1 else 0)
        is_open = is_even_enough & is_affordable & (pairs_parted > 0)
        order = np.flatnonzero(is_open)[np.argsort(-pairs_parted[is_open], kind="stable")]
        gains, pairs = pairs_parted[order].tolist(), int((sizes * (sizes - 1)).sum()) // 2
        for rank, at in enumerate(order.tolist()):
            if sum(gains[rank : rank + most]) < pairs:
                break
            is_open[at], column = False, int(columns[at])
            parts = _split(groups, self.failing[column])
            rest = yield from self._within(budget - self.costs[column], parts, columns[is_open])
            if rest is not None:
                return [column, *rest]
        return None


def _split(groups: Words, failing: np.uint64) -> Words:
    """Those of each group who fail an example, and those who pass it, wherever there are two or more."""
    parts: Words = np.concatenate([groups & failing, groups & ~failing])
    return parts[np.bitwise_count(parts) > 1]
