"""Minimum certificates: the fewest points that meet every error set larger than the tolerance."""

import numpy as np

from exactcert.impl.certificates.error_sets import ErrorSets, IndexedErrors
from exactcert.impl.certificates.reductions import ReducedProblem, greedy_packing
from exactcert.impl.certificates.solvers import Bounds, Report, close_gap, tight_packing
from exactcert.impl.runtime.arrays import Indices, indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.certificates import Cover

BATCH = 512
"""With more sets than this for every 16 points, a few small sets usually decide the answer."""


def minimum_cover(
    errors: ErrorSets,
    mistakes: int = 0,
    deadline: Deadline | None = None,
    report: Report = lambda lower, upper: None,
    batch: int = BATCH,
) -> Cover:
    """The smallest cover, or at the deadline the best so far with a true lower bound."""
    forced, lone, rows = split_off_single_errors(errors, mistakes)
    report_rest = _shifted(report, len(forced))
    rest = _cover_in_rounds(errors.select(rows), deadline or Deadline(), report_rest, batch)
    witness = None
    if rest.witness is not None:
        witness = tuple(sorted(lone.tolist() + rows[list(rest.witness)].tolist()))
    points = tuple(sorted([*forced.tolist(), *rest.points]))
    return Cover(points, len(forced) + rest.lower_bound, witness)


def split_off_single_errors(errors: ErrorSets, mistakes: int) -> tuple[Indices, Indices, Indices]:
    """The points that are some set's only one, such a set for each, and the sets that they miss.

    This needs no unpacking, and on a class it usually leaves almost nothing.
    """
    counts = errors.counts()
    needed = counts > mistakes
    lone = np.flatnonzero(needed & (counts == 1))
    forced, first = np.unique(errors.select(lone).indexed().points, return_index=True)
    return (
        forced,
        lone[first],
        np.flatnonzero(needed & (errors.restricted_to(forced).counts() == 0)),
    )


def _cover_in_rounds(errors: ErrorSets, deadline: Deadline, report: Report, batch: int) -> Cover:
    """Cover the smallest sets, add some that this misses, and repeat. Usually one round has all."""
    if not len(errors):
        return Cover((), 0, ())
    if len(errors) <= batch * max(1, errors.width // 16):
        return _cover(errors.indexed(), deadline, report)
    working = _smallest_missed(errors, (), batch)
    best, lower_bound = _extended(errors, (), batch), 0

    def report_part(lower: int, _: int) -> None:
        report(max(lower, lower_bound), len(best))

    while True:
        part = _cover(errors.select(working).indexed(), deadline, report_part)
        best = min(best, _extended(errors, part.points, batch), key=len)
        lower_bound = max(lower_bound, part.lower_bound)
        if part.witness is not None and len(part.witness) == len(best):
            return Cover(best, lower_bound, tuple(working[list(part.witness)].tolist()))
        if len(best) == lower_bound or deadline.expired:
            return Cover(best, lower_bound)
        working = np.append(working, _smallest_missed(errors, part.points, len(working)))


def _smallest_missed(errors: ErrorSets, points: tuple[int, ...], most: int) -> Indices:
    missed = np.flatnonzero(errors.restricted_to(indices(points)).counts() == 0)
    counts = errors.select(missed).counts()
    # The narrowest type lets NumPy use a radix sort.
    order = np.argsort(counts.astype(np.min_scalar_type(errors.width)), kind="stable")
    return missed[order[:most]]


def _extended(errors: ErrorSets, points: tuple[int, ...], batch: int) -> tuple[int, ...]:
    """The points, and greedily chosen others, so that every set is met."""
    while len(missed := _smallest_missed(errors, points, batch)):
        problem = ReducedProblem(errors.select(missed).indexed())
        points += tuple(problem.names[problem.greedy_cover(Deadline())].tolist())
    return points


def _cover(errors: IndexedErrors, deadline: Deadline, report: Report) -> Cover:
    problem = ReducedProblem(errors)
    problem.reduce(deadline.share(0.5))
    sets = problem.remaining()
    packing = greedy_packing(sets)
    bounds = Bounds(problem.greedy_cover(deadline), len(packing))
    close_gap(sets.values(), bounds, deadline, _shifted(report, len(problem.forced)))
    cover, lower_bound = bounds.cover, bounds.lower
    if len(packing) < len(cover) == lower_bound:
        packing = tight_packing(sets, cover) or packing
    return Cover(
        points=tuple(problem.names[[*problem.forced, *cover]].tolist()),
        lower_bound=len(problem.forced) + lower_bound,
        witness=(*problem.forced.values(), *packing) if len(packing) == len(cover) else None,
    )


def _shifted(report: Report, taken: int) -> Report:
    return lambda lower, upper: report(taken + lower, taken + upper)
