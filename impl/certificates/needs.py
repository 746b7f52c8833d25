"""What a question asks of a certificate, as needs that are listed only when a sample fails them.

A need is a pair of hypotheses to be told apart. One that is to be caught is paired with `TARGET`.
"""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from exactcert.impl.certificates.costs import Costs
from exactcert.impl.certificates.error_sets import ErrorSets, errors_among
from exactcert.impl.certificates.multicovers import Multicover, joined, multicover
from exactcert.impl.runtime.arrays import Indices, Words, indices
from exactcert.spec.types.certificates import Question

TARGET = -1
PAIRS_WEIGHED_FOR_EACH = 2
"""Of so many pairs that a sample confuses, the one that is hardest to tell apart is listed."""

Pairs = Indices
"""A row of two hypotheses for each need."""


def pairs_of(some: Indices, others: Indices | int = TARGET) -> Pairs:
    """The needs to tell each from its other, or else to catch each."""
    return np.stack(np.broadcast_arrays(some, others), axis=1)


class Needs:
    """Every need of a question about these errors, which the `barred` points do not meet."""

    def __init__(self, errors: ErrorSets, question: Question, barred: Indices) -> None:
        self.question, self.costs = question, Costs(question.costs)
        self._generator = np.random.default_rng(0)
        is_deceiver = errors.counts() > question.mistakes
        self.errors = errors.without(barred) if len(barred) else errors
        self.counts = self.errors.counts()
        self.demands = np.minimum(self.counts, min(question.times, errors.width)) * is_deceiver

    @cached_property
    def distinct(self) -> Indices:
        """The first hypothesis with each set of errors, fewest errors first."""
        rows: dict[bytes, int] = {}
        for row, key in enumerate(self.errors.as_bytes()):
            rows.setdefault(key, row)
        first = indices(rows.values())
        return first[np.argsort(self.counts[first], kind="stable")]

    @cached_property
    def fewest_points(self) -> int:
        """So many have enough outcomes for the hypotheses, and for the target if all are caught."""
        if not self.question.distinguish:
            return 0
        outcomes = len(self.distinct) + bool(self.demands.all())
        return (outcomes - 1).bit_length()

    def unmet(self, points: Collection[int], most: int) -> Pairs:
        """Up to `most` needs that the points fail, of those that fewest examples meet."""
        uncaught = self.uncaught(points, most)
        return uncaught if len(uncaught) else self.confused(points, most)

    def uncaught(self, points: Collection[int], most: int) -> Pairs:
        """The same, of the needs to catch a hypothesis."""
        rows = np.flatnonzero(errors_among(self.errors, points) < self.demands)
        return pairs_of(_least(rows, self.counts[rows], most))

    def confused(self, points: Collection[int], most: int) -> Pairs:
        """The same, of the needs to tell two apart."""
        if not self.question.distinguish:
            return pairs_of(indices(()))
        # Unequal hashes prove a difference. Equal ones may list a need that is met, but only once.
        hashes = self.errors.hashes_on(indices(sorted(points)), self._generator)
        pairs = self._alike(hashes[self.distinct], PAIRS_WEIGHED_FOR_EACH * most)
        if len(pairs) <= most:
            return pairs
        return _least(pairs, self.errors.differences(*pairs.T).counts(), most)

    def every_pair(self) -> Pairs:
        """Every need, for when the hypotheses are few."""
        some, others = np.triu_indices(len(self.distinct), k=1)
        apart = pairs_of(self.distinct[some], self.distinct[others])
        return np.concatenate([pairs_of(np.flatnonzero(self.demands)), apart])

    def _alike(self, groups: Words, most: int) -> Pairs:
        """Among hypotheses that show the same errors: neighbours, then next neighbours, and so on."""
        order = np.argsort(groups, kind="stable")
        groups, members = groups[order], self.distinct[order]
        found = [pairs_of(indices(()))]
        for distance in range(1, len(members)):
            at = np.flatnonzero(groups[:-distance] == groups[distance:])
            found.append(pairs_of(members[at], members[at + distance]))
            most -= len(at)
            if not len(at) or most <= 0:
                break
        return np.concatenate(found)

    def problem(self, pairs: Pairs, taken: Collection[int]) -> Multicover:
        """What is left of these needs once some points are taken. Those to catch come first."""
        is_to_catch = pairs[:, 1] == TARGET
        caught, apart = pairs[is_to_catch, 0], pairs[~is_to_catch]
        sets = joined(self.errors.select(caught).indexed(), self.errors.differences(*apart.T))
        demands = np.append(self.demands[caught], np.ones(len(apart), dtype=np.int64))
        return multicover(sets, demands, self.costs, taken)


def _least(items: Indices, sizes: Indices, most: int) -> Indices:
    if len(items) <= most:
        return items
    return items[np.sort(np.argpartition(sizes, most)[:most])]
