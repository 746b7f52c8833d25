"""Minimum certificates: the fewest points that meet every error set larger than the tolerance."""

import math
from collections.abc import Callable

import numpy as np

from exactcert.impl.certificates.bounds import Bounds, Report
from exactcert.impl.certificates.error_sets import ErrorSets, IndexedErrors, missed_by, total_errors
from exactcert.impl.certificates.packings import tight_packing
from exactcert.impl.certificates.peeling import peeled
from exactcert.impl.certificates.reductions import ReducedProblem, greedy_packing
from exactcert.impl.certificates.solvers import close_gap
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.certificates import Cover

BATCH, POINTS_A_BATCH = 512, 16
"""With more sets than a batch for every so many points, a few small sets usually decide the answer."""

FEW_ERRORS, SECONDS_OF_ROUNDS = 200_000, 0.1
"""Up to so many errors in all, rounds that take longer give way to one search of every set."""

MOST_ERRORS_AT_ONCE = 20_000_000
"""Up to so many, they give way when half of the time is gone."""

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
    at_least: int = 0,
) -> Cover:
    """The smallest cover, or at the deadline the best so far with a true lower bound.

    `at_least` is a bound that the caller knows to be true. The `core` does not account for it.
    """
    deadline = deadline or Deadline()
    problem = peeled(errors, mistakes, few_sets=batch, deadline=deadline.share(0.5))
    forced, lone, rows = problem.forced, problem.lone, problem.rows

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
        problem.rest,
        deadline,
        _shifted(report, len(forced)),
        batch,
        keep=lambda so_far: keep(with_forced(so_far)),
        at_least=max(0, at_least - len(forced)),
    )
    return with_forced(rest)


def _cover_in_rounds(
    errors: ErrorSets, deadline: Deadline, report: Report, batch: int, keep: Keep, at_least: int
) -> Cover:
    """Cover the smallest sets, add some that this misses, and repeat. Usually one round has all."""
    if not len(errors):
        return Cover((), 0, ())
    if len(errors) <= batch * max(1, errors.width // POINTS_A_BATCH):
        return _cover(errors.indexed(), deadline, report, keep, at_least)
    working = _smallest_missed(errors, (), batch)
    best = Cover(_extended(errors, (), batch), lower_bound=at_least)
    patience = _time_for_rounds(errors, deadline)

    def report_part(lower: int, upper: int) -> None:
        is_whole = len(working) == len(errors)
        size = min(upper, len(best.points)) if is_whole else len(best.points)
        report(max(lower, best.lower_bound), size)

    while True:
        keep(best)
        some = errors.select(working).indexed()
        part = _cover(some, patience, report_part, _discard, best.lower_bound)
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
        if patience.expired:
            # A cover of a hard part says little about the whole, however long it is improved.
            working, patience = np.arange(len(errors)), deadline
        else:
            working = np.append(working, _smallest_missed(errors, part.points, len(working)))


def _time_for_rounds(errors: ErrorSets, deadline: Deadline) -> Deadline:
    if len(errors) > MOST_ERRORS_AT_ONCE or (total := total_errors(errors)) > MOST_ERRORS_AT_ONCE:
        return deadline
    return deadline.share(0.5, at_most=SECONDS_OF_ROUNDS if total <= FEW_ERRORS else math.inf)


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


def _cover(
    errors: IndexedErrors, deadline: Deadline, report: Report, keep: Keep, at_least: int
) -> Cover:
    problem = ReducedProblem(errors)
    problem.reduce(deadline.share(0.5))
    sets = problem.remaining()
    packing = greedy_packing(sets)
    lower = max(len(packing), at_least - len(problem.forced))
    bounds = Bounds(problem.greedy_cover(deadline), lower)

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
        disjoint = [sets[row] for row in packing]
        close_gap(sets.values(), disjoint, bounds, deadline, _shifted(report, len(problem.forced)))
    if len(packing) < len(bounds.cover) == bounds.lower:
        keep(so_far())
        packing = tight_packing(sets, bounds.cover) or packing
    return so_far()


def _shifted(report: Report, taken: int) -> Report:
    return lambda lower, upper: report(taken + lower, taken + upper)
