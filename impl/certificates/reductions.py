"""Shrink a covering problem, and bound it, before any solver sees it.

Three rules keep both the smallest cover and the largest disjoint family unchanged:
a set that contains another is dropped; a point is dropped if another lies in all of its sets;
the last point of a set is taken.
"""

import heapq
from array import array
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from pyroaring import BitMap

from exactcert.impl.certificates.error_sets import IndexedErrors
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.deadline import Deadline

WORD_BITS = 64
MOST_POINTS_UNSIEVED = 64
"""On so few, `reduce` is quicker than the bulk sieves, and drops the same points."""

LEAST_SHARE_DROPPED = 1 / 8
"""A round of the bulk sieve that drops no more than this share of the rest is its last."""


class ReducedProblem:
    """What is left of a problem. Points are renumbered: `names` has their original positions."""

    def __init__(self, errors: IndexedErrors) -> None:
        names, by_point = errors.transposed()
        sieves = IndexedErrors.first_of_each, _outside_the_longest
        for sieve in sieves if len(names) > MOST_POINTS_UNSIEVED else ():
            kept = sieve(by_point)
            names, by_point = names[kept], by_point.select(kept)
        self.names = names
        self.sets_of = bitmaps(by_point)
        self.points_of = bitmaps(by_point.transposed()[1])
        self.sets = BitMap(range(len(self.points_of)))
        self.points = BitMap(range(len(self.sets_of)))
        self.forced: dict[int, int] = {}
        """Each point taken, with the set that left no other choice."""

    def reduce(self, deadline: Deadline) -> None:
        """Apply the rules until none applies, looking again only at what has shrunk."""
        shrunk_sets, shrunk_points = self.sets.copy(), self.points.copy()
        while (shrunk_sets or shrunk_points) and not deadline.expired:
            shrunk_sets |= self._drop_points(shrunk_points & self.points, deadline)
            shrunk_points = self._drop_sets(shrunk_sets & self.sets, deadline)
            shrunk_sets = BitMap()

    def _drop_points(self, candidates: BitMap, deadline: Deadline) -> BitMap:
        shrunk_sets = BitMap()
        # Backwards, so that of two equally good examples the user's earlier one stays.
        for point in deadline.during(reversed(list(candidates))):
            self.sets_of[point] &= self.sets
            sets = self.sets_of[point]
            if not sets or len(common(self.points_of, sets, self.points)) > 1:
                self.points.remove(point)
                shrunk_sets |= sets
        return shrunk_sets

    def _drop_sets(self, candidates: BitMap, deadline: Deadline) -> BitMap:
        """Drop the supersets of the candidates, and return the points that lost a set."""
        shrunk_points = BitMap()
        for row in deadline.during(candidates):
            if row not in self.sets:
                continue
            self.points_of[row] &= self.points
            points = self.points_of[row]
            supersets = common(self.sets_of, points, self.sets)
            if len(points) == 1:
                self.forced[points.min()] = row
            else:
                supersets.remove(row)
            self.sets -= supersets
            for dropped in supersets:
                shrunk_points |= self.points_of[dropped]
        return shrunk_points

    def minimal_sets(self) -> list[int]:
        """The sets that contain no other, and of equal sets the first."""
        minimal = self.sets.copy()
        for row in sorted(self.sets, key=lambda row: len(self.points_of[row])):
            if row in minimal:
                minimal -= common(self.sets_of, self.points_of[row], minimal)
                minimal.add(row)
        return list(minimal)

    def remaining(self) -> dict[int, list[int]]:
        """The points left in each set that is left."""
        return {row: list(self.points_of[row] & self.points) for row in self.sets}

    def greedy_cover(self, deadline: Deadline) -> list[int]:
        """Keep taking the point that meets most sets, then give back any that became needless."""
        unmet, taken = self.sets.copy(), []
        heap = [(-len(self.sets_of[point]), point) for point in self.points]
        heapq.heapify(heap)
        while unmet and not deadline.expired:
            promised, point = heapq.heappop(heap)
            gain = self.sets_of[point].intersection_cardinality(unmet)
            if gain == -promised:
                taken.append(point)
                unmet -= self.sets_of[point]
            elif gain:
                heapq.heappush(heap, (-gain, point))
        # Out of time, any point of each unmet set will do.
        cover = BitMap(taken)
        cover.update((self.points_of[row] & self.points).min() for row in unmet)
        for point in deadline.during(reversed(taken)):
            rows = self.sets_of[point] & self.sets
            if all(self.points_of[row].intersection_cardinality(cover) > 1 for row in rows):
                cover.remove(point)
        return list(cover)


def greedy_packing(sets: dict[int, list[int]]) -> list[int]:
    """Pairwise disjoint sets, smallest first. Their number is a lower bound (Proposition 4.1)."""
    used: set[int] = set()
    packing = []
    for row in sorted(sets, key=lambda row: len(sets[row])):
        if used.isdisjoint(sets[row]):
            used.update(sets[row])
            packing.append(row)
    return packing


def common(members: list[BitMap], chosen: Iterable[int], alive: BitMap) -> BitMap:
    """The living members of every chosen bitmap. One is known to be there, so stop at one."""
    shared = alive
    for index in chosen:
        shared = shared & members[index]
        if len(shared) == 1:
            break
    return shared


def bitmaps(lists: IndexedErrors) -> list[BitMap]:
    """A bitmap for each list."""
    members = array("I", lists.points.astype(np.uintc).tobytes())
    bounds = pairwise(lists.offsets.tolist())
    return [BitMap(members[start:end], optimize=False) for start, end in bounds]


def _outside_the_longest(lists: IndexedErrors) -> Indices:
    """Distinct rows, less those inside a longer one. It stops once a word of long rows drops few."""
    kept, waiting = [], np.argsort(-lists.counts())
    while True:
        longest, others = lists.select(waiting[:WORD_BITS]), lists.select(waiting[WORD_BITS:])
        holders = np.zeros(lists.width, dtype=np.uint64)
        np.bitwise_or.at(holders, longest.points, 1 << longest.owners().astype(np.uint64))
        is_inside = np.bitwise_and.reduceat(holders[others.points], others.offsets[:-1]) > 0
        kept.append(waiting[:WORD_BITS])
        waiting = waiting[WORD_BITS:][~is_inside]
        if is_inside.sum() <= LEAST_SHARE_DROPPED * len(is_inside):
            return np.sort(np.concatenate([*kept, waiting]))
