"""What a question asks of a certificate, as needs that are listed only when a sample fails them.

A need is a pair of hypotheses to be told apart. One that is to be caught is paired with `TARGET`.
"""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from exactcert.impl.certificates.error_sets import ErrorSets
from exactcert.impl.certificates.multicovers import Multicover, joined, multicover
from exactcert.impl.runtime.arrays import Indices, indices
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
        self.question = question
        is_deceiver = errors.counts() > question.mistakes
        self.errors = errors.without(barred) if len(barred) else errors
        self.counts = self.errors.counts()
        self.demands = np.minimum(self.counts, min(question.times, errors.width)) * is_deceiver

    @cached_property
    def distinct(self) -> Indices:
        """The first hypothesis with each set of errors, fewest errors first."""
        first = np.unique(_groups(self.errors), return_index=True)[1]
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
        shown = self.errors.restricted_to(indices(points))
        uncaught = np.flatnonzero(shown.counts() < self.demands)
        if len(uncaught) or not self.question.distinguish:
            return pairs_of(_least(uncaught, self.counts[uncaught], most))
        pairs = self._confused(shown, PAIRS_WEIGHED_FOR_EACH * most)
        return _least(pairs, self.errors.differences(*pairs.T).counts(), most)

    def _confused(self, shown: ErrorSets, most: int) -> Pairs:
        """Among hypotheses that show the same errors: neighbours, then next neighbours, and so on."""
        groups = _groups(shown.select(self.distinct))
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

    def problem(self, pairs: Pairs) -> Multicover:
        """The problem of meeting these needs. Its sets are first those to catch, then the others."""
        is_to_catch = pairs[:, 1] == TARGET
        caught, apart = pairs[is_to_catch, 0], pairs[~is_to_catch]
        sets = joined(self.errors.select(caught).indexed(), self.errors.differences(*apart.T))
        demands = np.append(self.demands[caught], np.ones(len(apart), dtype=np.int64))
        return multicover(sets, demands, self.question.cost_of, self.question.keep)


def _groups(errors: ErrorSets) -> Indices:
    """A number for each hypothesis, which two share exactly when their errors are the same."""
    numbers: dict[bytes, int] = {}
    return indices(numbers.setdefault(key, len(numbers)) for key in errors.as_bytes())


def _least(items: Indices, sizes: Indices, most: int) -> Indices:
    if len(items) <= most:
        return items
    return items[np.sort(np.argpartition(sizes, most)[:most])]
