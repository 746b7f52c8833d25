"""Each cover solver on its own, and their race, on problems that no reduction has touched."""

from collections.abc import Callable
from itertools import combinations, product
from unittest.mock import patch

from exactcert.impl.certificates import integer_programs, solvers
from exactcert.impl.certificates.bounds import Bounds
from exactcert.impl.certificates.solvers import CoreSearch
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.runtime.countdown import after_looks
from exactcert.properties.strategies import hypergraphs
from exactcert.spec.certificates.error_sets import (
    are_disjoint_deceivers,
    certifies,
    has_certificate_within,
)

Sets = list[list[int]]


class _Watched(Bounds):
    """Bounds that start from every point, and keep all that they are told, in use or not."""

    def __init__(self, sets: Sets) -> None:
        self.sets = list(map(frozenset, sets))
        self.covers: list[list[int]] = []
        self.lower_bounds: list[int] = []
        # One point too many, so that the solver itself must find even a cover of all the points.
        super().__init__([-1, *frozenset().union(*self.sets)], 0)

    def improve(self, cover: list[int] | None = None, lower: int = 0) -> None:
        self.lower_bounds.append(lower)
        if cover is not None:
            self.covers.append(cover)
        super().improve(cover, lower)

    def assert_closed_by_true_steps(self) -> None:
        assert all(certifies(frozenset(cover), self.sets, 0) for cover in self.covers)
        assert self.cover in self.covers
        assert not has_certificate_within(len(self.cover) - 1, self.sets, 0)
        assert max(self.lower_bounds) == self.lower == len(self.cover)
        assert self.finished.is_set()


def _calls_greedy_optimal(sets: Sets, bounds: Bounds, *_: object) -> None:
    cover = list({points[0] for points in sets})
    bounds.improve(cover, len(cover))


def _overstates(sets: Sets, bounds: Bounds, deadline: Deadline) -> None:
    integer_programs.branch_and_cut(sets, bounds, deadline)
    bounds.improve(lower=bounds.lower + 1)


@sampled(
    "fast-branch-and-cut",
    "Section 3",
    hypergraphs(),
    broken={
        "the bound is one too high": {"branch_and_cut": _overstates},
        "the first cover is called minimum": {"branch_and_cut": _calls_greedy_optimal},
    },
    effort=0.4,
)
def highs_alone_finds_the_minimum(
    sets: Sets, branch_and_cut: Callable[..., None] = integer_programs.branch_and_cut
) -> None:
    """HiGHS on its own finds a minimum certificate, and each cover and bound on the way is true."""
    bounds = _Watched(sets)
    branch_and_cut(sets, bounds, Deadline())
    bounds.assert_closed_by_true_steps()


class _CountsACoreAgain(CoreSearch):
    def cover(self, propagations: int = -1) -> list[int] | None:
        self.cost += 1
        return super().cover(propagations)


@sampled(
    "fast-core-search",
    "Section 3",
    hypergraphs(),
    broken={"a pause counts as a core": {"core_search": _CountsACoreAgain}},
    effort=0.4,
)
def maxsat_alone_finds_the_minimum(sets: Sets, core_search: type[CoreSearch] = CoreSearch) -> None:
    """RC2 on its own finds a minimum certificate, with true bounds on the way, however often it is
    paused."""
    for pauses in ([], [1, 1, 20]):
        bounds = _Watched(sets)
        search = core_search(sets, bounds)
        for propagations in pauses:
            if not bounds.finished.is_set():
                bounds.improve(search.cover(propagations))
        if not bounds.finished.is_set():
            bounds.improve(search.cover())
        bounds.assert_closed_by_true_steps()


@sampled(
    "fast-solver-race",
    "Section 3",
    hypergraphs(),
    broken={"the first cover is called minimum": {"close_gap": _calls_greedy_optimal}},
    effort=0.2,
)
def the_race_ends_at_the_minimum(
    sets: Sets, close_gap: Callable[..., None] = solvers.close_gap
) -> None:
    """Racing on two threads with shared bounds, the solvers end at a minimum certificate."""
    bounds = _Watched(sets)
    # With its usual head start, RC2 would settle so small a problem before the race began.
    with patch.object(solvers, "HEAD_START_PROPAGATIONS", 1):
        close_gap(sets, bounds, Deadline(), lambda lower, upper: None)
    bounds.assert_closed_by_true_steps()


def _lines_of_affine_space(dimensions: int) -> Sets:
    """The Steiner system whose points are those of GF(3)^d: three are a line if they sum to 0."""
    points = list(product(range(3), repeat=dimensions))
    triples = combinations(range(len(points)), 3)
    return [
        list(triple)
        for triple in triples
        if all(sum(axis) % 3 == 0 for axis in zip(*(points[at] for at in triple), strict=True))
    ]


_LARGEST_CAP = {3: 9, 4: 20}
"""The most points of GF(3)^d with no line among them. The others are a minimum certificate."""


@exhaustive(
    "fast-stopped-solvers",
    "Section 3",
    lambda: _LARGEST_CAP,
    broken={"the best so far is called minimum": {"close_gap": _calls_greedy_optimal}},
    trusts=("the known sizes of the largest caps in GF(3)³ and GF(3)⁴, which are 9 and 20",),
)
def stopped_solvers_bracket_the_minimum(
    dimensions: int, close_gap: Callable[..., None] = solvers.close_gap
) -> None:
    """Stopped in the middle of a hard problem, HiGHS, RC2 and the race have given only true covers and
    bounds (the Steiner systems on 27 and 81 points)."""
    sets = _lines_of_affine_space(dimensions)
    minimum = 3**dimensions - _LARGEST_CAP[dimensions]
    alone, paused, raced = _Watched(sets), _Watched(sets), _Watched(sets)
    search = CoreSearch(sets, paused)
    assert [search.cover(propagations) for propagations in (0, 1, 2_000)] == [None] * 3
    assert paused.lower > 0
    reports: list[tuple[int, int]] = []
    integer_programs.branch_and_cut(sets, alone, Deadline().share(1, at_most=0.1))
    with patch.object(solvers, "HEAD_START_PROPAGATIONS", 1):
        close_gap(sets, raced, after_looks(5), lambda lower, upper: reports.append((lower, upper)))
    assert raced.finished.is_set(), "the solvers must be told to stop"
    assert all(lower <= minimum <= upper for lower, upper in reports)
    for bounds in (alone, paused, raced):
        assert all(certifies(frozenset(cover), bounds.sets, 0) for cover in bounds.covers)
        assert max(bounds.lower_bounds) <= minimum


@sampled(
    "fast-tight-packing",
    "Section 4.1",
    hypergraphs(max_points=8),
    broken={"none is ever found": {"tight_packing": lambda sets, cover: None}},
    effort=0.4,
)
def a_packing_as_large_as_the_cover_is_found(
    sets: Sets, tight_packing: Callable[..., list[int] | None] = solvers.tight_packing
) -> None:
    """Given a minimum certificate, the SAT search finds as many disjoint deceivers whenever there
    are so many."""
    bounds = _Watched(sets)
    bounds.improve(CoreSearch(sets, bounds).cover())
    packing = tight_packing(dict(enumerate(sets)), bounds.cover)
    if packing is None:
        families = combinations(set(bounds.sets), len(bounds.cover))
        assert not any(are_disjoint_deceivers(family, 0) for family in families)
    else:
        assert len(packing) == len(bounds.cover)
        assert are_disjoint_deceivers([bounds.sets[row] for row in packing], 0)
