"""Minimum certificates: the fewest points that meet every error set larger than the tolerance."""

from collections.abc import Callable

import numpy as np

from exactcert.impl.certificates.bounds import Bounds, Report
from exactcert.impl.certificates.error_sets import ErrorSets, IndexedErrors, missed_by
from exactcert.impl.certificates.reductions import ReducedProblem, greedy_packing
from exactcert.impl.certificates.solvers import close_gap, tight_packing
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.certificates import Cover

BATCH, POINTS_A_BATCH = 512, 16
"""With more sets than a batch for every so many points, a few small sets usually decide the answer."""

Keep = Callable[[Cover], None]
"""Given the best cover so far before each step that may not stop in time."""


def _discard(cover: Cover) -> None:
    """Keep nothing."""


def minimum_cover(
    errors: ErrorSets,
    mistakes: int = 0,
    deadline: Deadline | None = None,
    report: Report = lambda lower, upper: None,
    batch: int = BATCH,
    keep: Keep = _discard,
) -> Cover:
    """The smallest cover, or at the deadline the best so far with a true lower bound."""
    forced, lone, rows = split_off_single_errors(errors, mistakes)

    def with_lone(others: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(lone.tolist() + rows[list(others)].tolist()))

    def with_forced(rest: Cover) -> Cover:
        points = tuple(sorted([*forced.tolist(), *rest.points]))
        lower_bound = len(forced) + rest.lower_bound
        if rest.witness is None:
            return Cover(points, lower_bound, core=with_lone(rest.core))
        witness = with_lone(rest.witness)
        return Cover(points, lower_bound, witness, core=witness)

    rest = _cover_in_rounds(
        errors.select(rows),
        deadline or Deadline(),
        _shifted(report, len(forced)),
        batch,
        keep=lambda so_far: keep(with_forced(so_far)),
    )
    return with_forced(rest)


def split_off_single_errors(errors: ErrorSets, mistakes: int) -> tuple[Indices, Indices, Indices]:
    """The points that are some set's only one, such a set for each, and the sets that they miss.

    This needs no unpacking, and on a class it usually leaves almost nothing.
    """
    counts = errors.counts()
    needed = counts > mistakes
    lone = np.flatnonzero(needed & (counts == 1))
    forced, first = np.unique(errors.select(lone).indexed().points, return_index=True)
    is_missed = errors.restricted_to(forced).counts() == 0
    return forced, lone[first], np.flatnonzero(needed & is_missed)


def _cover_in_rounds(
    errors: ErrorSets, deadline: Deadline, report: Report, batch: int, keep: Keep
) -> Cover:
    """Cover the smallest sets, add some that this misses, and repeat. Usually one round has all."""
    if not len(errors):
        return Cover((), 0, ())
    if len(errors) <= batch * max(1, errors.width // POINTS_A_BATCH):
        return _cover(errors.indexed(), deadline, report, keep)
    working = _smallest_missed(errors, (), batch)
    best = Cover(_extended(errors, (), batch), lower_bound=0)

    def report_part(lower: int, _: int) -> None:
        report(max(lower, best.lower_bound), len(best.points))

    while True:
        keep(best)
        part = _cover(errors.select(working).indexed(), deadline, report_part, _discard)
        if part.lower_bound > best.lower_bound:
            core = tuple(working[list(part.core)].tolist())
            best = Cover(best.points, part.lower_bound, core=core)
            keep(best)
        points = min(best.points, _extended(errors, part.points, batch), key=len)
        if part.witness is not None and len(part.witness) == len(points):
            return Cover(points, best.lower_bound, tuple(working[list(part.witness)].tolist()))
        best = Cover(points, best.lower_bound, core=best.core)
        if best.optimal or deadline.expired:
            return best
        working = np.append(working, _smallest_missed(errors, part.points, len(working)))


def _smallest_missed(errors: ErrorSets, points: tuple[int, ...], most: int) -> Indices:
    missed = missed_by(errors, points)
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


def _cover(errors: IndexedErrors, deadline: Deadline, report: Report, keep: Keep) -> Cover:
    problem = ReducedProblem(errors)
    problem.reduce(deadline.share(0.5))
    sets = problem.remaining()
    packing = greedy_packing(sets)
    bounds = Bounds(problem.greedy_cover(deadline), len(packing))

    def so_far() -> Cover:
        is_tight = len(packing) == len(bounds.cover)
        return Cover(
            points=tuple(problem.names[[*problem.forced, *bounds.cover]].tolist()),
            lower_bound=len(problem.forced) + bounds.lower,
            witness=(*problem.forced.values(), *packing) if is_tight else None,
            core=(*problem.forced.values(), *sets),
        )

    if len(packing) < len(bounds.cover):
        keep(so_far())
        close_gap(sets.values(), bounds, deadline, _shifted(report, len(problem.forced)))
    if len(packing) < len(bounds.cover) == bounds.lower:
        keep(so_far())
        packing = tight_packing(sets, bounds.cover) or packing
    return so_far()


def _shifted(report: Report, taken: int) -> Report:
    return lambda lower, upper: report(taken + lower, taken + upper)
