"""Two of the reductions, on all of a large problem at once, before any set becomes a Python object.

The last point of a set is taken, and a point is dropped if another lies in all of its sets.
"""

from dataclasses import dataclass

import numpy as np

from exactcert.impl.certificates.error_sets import (
    ErrorSets,
    IndexedErrors,
    errors_among,
    in_parts,
)
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.deadline import Deadline

LEAST_SHARE_PEELED = 1 / 16
"""A round that removes no more than this share of the errors is the last."""

MOST_ERRORS_A_POINT = 16
"""With more, on average, points seldom stand in for one another."""


@dataclass(frozen=True, eq=False)
class Peeled:
    """Points that some smallest cover has, and the problem that they leave."""

    forced: Indices
    lone: Indices
    """For each of them, the set that left no other choice."""
    rest: ErrorSets
    rows: Indices
    """Where the sets of the rest stood."""


def peeled(errors: ErrorSets, mistakes: int, few_sets: int, deadline: Deadline) -> Peeled:
    """Apply the rules in rounds while they pay, and more than a few sets are left."""
    forced, lone, rows = split_off_single_errors(errors, mistakes)
    rest = errors.select(rows)
    while isinstance(rest, IndexedErrors) and len(rest) > few_sets and not deadline.expired:
        size = len(rest.points)
        if size > MOST_ERRORS_A_POINT * rest.width:
            break
        rest = rest.without(dominated_points(rest))
        more_forced, more_lone, left = split_off_single_errors(rest, mistakes=0)
        forced, lone = np.append(forced, more_forced), np.append(lone, rows[more_lone])
        rest, rows = rest.select(left), rows[left]
        if len(rest.points) >= (1 - LEAST_SHARE_PEELED) * size:
            break
    return Peeled(forced, lone, rest, rows)


def split_off_single_errors(errors: ErrorSets, mistakes: int) -> tuple[Indices, Indices, Indices]:
    """The points that are some set's only one, such a set for each, and the sets that they miss.

    This needs no unpacking, and on a class it usually leaves almost nothing.
    """
    narrowest = np.min_scalar_type(errors.width)
    counts = np.concatenate([part.counts().astype(narrowest) for part in in_parts(errors)])
    needed = counts > mistakes
    lone = np.flatnonzero(needed & (counts == 1))
    if not len(lone):
        return lone, lone, np.flatnonzero(needed)
    forced, first = np.unique(errors.select(lone).indexed().points, return_index=True)
    is_missed = errors_among(errors, forced) == 0
    return forced, lone[first], np.flatnonzero(needed & is_missed)


def dominated_points(errors: IndexedErrors) -> Indices:
    """Points whose every set has a better one. Only the best point of its smallest set is tried.

    A point is better if it is in more sets, or in as many and earlier. So some point always stays.
    """
    names, by_point = errors.transposed()
    by_set = by_point.transposed()[1]
    width, rows = len(names), len(by_set)
    # Each key holds a position in its remainder, so that the least key also says whose it is.
    point_keys = np.arange(width) - by_point.counts() * width
    set_keys = np.arange(rows) + by_set.counts() * rows
    best_of_set = np.minimum.reduceat(point_keys[by_set.points], by_set.offsets[:-1]) % width
    smallest_set = np.minimum.reduceat(set_keys[by_point.points], by_point.offsets[:-1]) % rows
    rivals = best_of_set[smallest_set]

    suspects = np.flatnonzero(rivals != np.arange(width))
    theirs = by_point.select(suspects)
    cells = by_point.owners() * rows + by_point.points
    wanted = rivals[suspects][theirs.owners()] * rows + theirs.points
    has_rival = cells.take(np.searchsorted(cells, wanted), mode="clip") == wanted
    dominated: Indices = names[suspects[np.logical_and.reduceat(has_rival, theirs.offsets[:-1])]]
    return dominated
