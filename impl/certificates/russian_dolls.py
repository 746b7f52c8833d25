"""A minimum cover of a few points by Russian doll search (Östergård and Vaskelainen, 2011).

The points outside a cover are *free*: they hold no whole set. The search finds the most free points
among the last point, the last two, and so on, and each answer prunes the searches after it. It wins
on dense problems with few points, where the linear relaxation says little.
"""

from collections import Counter
from collections.abc import Collection, Iterator, MutableSequence
from itertools import accumulate, chain
from typing import Any

import numpy as np

from exactcert.impl.certificates.bounds import Bounds
from exactcert.impl.runtime.compiled import Loop

MOST_POINTS = 62
"""Any choice of them is one signed word."""

MOST_SETS, MOST_POINTS_A_SET = 5_000, 4
"""Larger sets, on average, rule out points too late to prune the search."""

INTERPRETED_STEPS, INTERPRETED_TURNS = 100_000, 8
COMPILED_STEPS = 5_000_000
"""A turn takes about 10 ms in either form."""

# The places in `counters`.
FIRST, DEPTH, MOST_FREE, BEST_FREE = range(4)

Numbers = MutableSequence[int]


def suits_russian_dolls(sets: Collection[list[int]], most_points: int = MOST_POINTS) -> bool:
    """Whether the sets are small, and have so few points among them."""
    if len(sets) > MOST_SETS or sum(map(len, sets)) > MOST_POINTS_A_SET * len(sets):
        return False
    return len(set(chain(*sets))) <= most_points and min(map(len, sets)) > 1


def russian_dolls(sets: Collection[list[int]], bounds: Bounds) -> Iterator[None]:
    """Improve `bounds` a turn at a time, until they meet. The sets must suit this search."""
    points = _densest_last(sets)
    width = len(points)
    place_of = {point: place for place, point in enumerate(points)}
    # Points are freed in order, so a set rules out its last point when the one before is freed.
    closed_by: list[list[int]] = [[] for _ in points]
    for members in sets:
        places = sorted(map(place_of.__getitem__, members))
        closed_by[places[-2]].append(sum(1 << place for place in places))
    starts = list(accumulate(map(len, closed_by), initial=0))
    counters = [width - 1, 0, 0, 0]
    state: list[Any] = [counters, starts, list(chain(*closed_by))]
    state += [[0] * (width + 1) for _ in ("most", "free", "candidates", "cursors")]
    steps, turns = INTERPRETED_STEPS, 0
    while counters[FIRST] >= 0:
        # Python is faster on lists, and Numba needs arrays.
        if turns == INTERPRETED_TURNS:
            steps, state = COMPILED_STEPS, list(map(np.array, state))
            counters = state[0]
        _search.sized_for(steps)(steps, *state)
        turns += 1
        settled = width - 1 - int(counters[FIRST])
        cover = [point for at, point in enumerate(points) if not counters[BEST_FREE] >> at & 1]
        bounds.improve(cover, lower=settled - int(counters[MOST_FREE]))
        yield


def _densest_last(sets: Collection[list[int]]) -> list[int]:
    """An order whose every tail holds many sets, so that few of its points are free."""
    left, points = list(sets), []
    while left:
        degrees = Counter(chain(*left))
        sparsest = min(degrees, key=degrees.__getitem__)
        left = [members for members in left if sparsest not in members]
        points.append(sparsest)
    return list(dict.fromkeys(chain(points, *sets)))


@Loop
def _search(
    steps: int,
    counters: Numbers,
    starts: Numbers,
    closed: Numbers,
    most: Numbers,
    free: Numbers,
    candidates: Numbers,
    cursors: Numbers,
) -> None:
    """`most[p]` points are free from p on. The other three are the stack of a depth-first search."""
    width = len(most) - 1
    first, depth, record = counters[FIRST], counters[DEPTH], counters[MOST_FREE]
    while steps > 0 and first >= 0:
        if depth == 0:
            point = first
            candidates[0] = (1 << width) - 1
        else:
            point = cursors[depth]
            while point < width and not candidates[depth] >> point & 1:
                point += 1
        if depth == 0 or depth + most[point] > record:
            cursors[depth] = cursors[depth + 1] = point + 1
            freed, allowed = free[depth] | 1 << point, candidates[depth]
            for entry in range(starts[point], starts[point + 1]):
                rest = closed[entry] & ~freed
                if rest & (rest - 1) == 0:
                    allowed &= ~rest
            steps -= 2 + starts[point + 1] - starts[point]
            depth += 1
            free[depth], candidates[depth] = freed, allowed
        else:
            depth -= 1
        # One more point can raise the record only by one, so that ends this doll's search too.
        if depth > record:
            record, counters[BEST_FREE], depth = depth, free[depth], 0
        if depth == 0:
            most[first] = record
            first -= 1
    counters[FIRST], counters[DEPTH], counters[MOST_FREE] = first, depth, record
