"""Each cover solver on its own, and their race, on problems that no reduction has touched."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, combinations, islice, product
from unittest.mock import patch

from exactcert.impl.certificates import core_search as cores
from exactcert.impl.certificates import integer_programs, local_search, packings, solvers
from exactcert.impl.certificates import russian_dolls as dolls
from exactcert.impl.certificates.bounds import Bounds
from exactcert.impl.certificates.reductions import greedy_packing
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
Turns = Callable[..., Iterator[None]]


class Watched(Bounds):
    """Bounds that start from every point, and keep all that they are told, in use or not."""

    def __init__(self, sets: Sets) -> None:
        self.sets = list(map(frozenset, sets))
        self.covers: list[list[int]] = []
        self.lower_bounds: list[int] = []
        # One point too many, so that the solver itself must find even a cover of all the points.
        super().__init__([-1, *frozenset().union(*self.sets)], 0)

    def improve(self, cover: list[int] | None = None, lower: int = 0) -> None:
        """Note both, and take them as usual."""
        self.lower_bounds.append(lower)
        if cover is not None:
            self.covers.append(cover)
        super().improve(cover, lower)

    def assert_closed_by_true_steps(self) -> None:
        """The bounds have met at the minimum, and nothing on the way was false."""
        assert all(certifies(frozenset(cover), self.sets, 0) for cover in self.covers)
        assert self.cover in self.covers
        assert not has_certificate_within(len(self.cover) - 1, self.sets, 0)
        assert max(self.lower_bounds) == self.lower == len(self.cover)
        assert self.finished.is_set()


def _to_the_end(method: Turns, sets: Sets, *arguments: object) -> Watched:
    bounds = Watched(sets)
    solvers.take_turns([solvers.Racer(method(sets, *arguments, bounds))], bounds)
    return bounds


def _calls_greedy_optimal(sets: Sets, bounds: Bounds, *_: object) -> None:
    cover = list({points[0] for points in sets})
    bounds.improve(cover, len(cover))


def _races_no_further(sets: Sets, packing: Sets, bounds: Bounds, *_: object) -> None:
    _calls_greedy_optimal(sets, bounds)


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
    bounds = Watched(sets)
    branch_and_cut(sets, bounds, Deadline())
    bounds.assert_closed_by_true_steps()


class _ForgetsLooserLimits(cores.Cores):
    def take(self, core: list[int]) -> None:
        for literal in core:
            self.assumptions[literal] = None
        super().take(core)


@sampled(
    "fast-core-search",
    "Section 3",
    hypergraphs(),
    broken={
        "a core's limit is never raised": {"relaxing": _ForgetsLooserLimits},
        "all pairs make one clique": {
            "cliques": lambda pairs: [set(chain(*pairs))] if pairs else []
        },
    },
    effort=0.4,
)
def maxsat_alone_finds_the_minimum(
    sets: Sets,
    relaxing: type[cores.Cores] = cores.Cores,
    cliques: Callable[..., object] = cores.disjoint_cliques,
) -> None:
    """The core search on its own finds a minimum certificate, with true bounds on the way, however
    often it is paused."""
    for turn in (5, 100_000):
        with (
            patch.multiple(cores, Cores=relaxing, disjoint_cliques=cliques),
            patch.multiple(cores, PROPAGATIONS_A_TURN=turn, CLAUSES_A_TURN=turn, FEW_POINTS=turn),
        ):
            _to_the_end(cores.core_search, sets).assert_closed_by_true_steps()


@sampled(
    "fast-russian-dolls",
    "Section 3",
    hypergraphs(),
    broken={
        "a set is overlooked": {
            "search": lambda sets, bounds: dolls.russian_dolls(sets[1:], bounds)
        }
    },
    effort=0.4,
)
def russian_dolls_alone_find_the_minimum(sets: Sets, search: Turns = dolls.russian_dolls) -> None:
    """Russian doll search on its own finds a minimum certificate, with true bounds on the way, on
    lists and on arrays, however often it is paused."""
    assert dolls.suits_russian_dolls(sets)
    with patch.multiple(dolls, INTERPRETED_STEPS=5, COMPILED_STEPS=50):
        _to_the_end(search, sets).assert_closed_by_true_steps()


@sampled(
    "fast-tight-cover",
    "Section 4.1",
    hypergraphs(),
    broken={
        "a point of the packing is left out": {
            "search": lambda sets, packing, bounds: packings.tight_cover(
                sets, [points[1:] for points in packing], bounds
            )
        }
    },
    effort=0.4,
)
def a_cover_as_small_as_the_packing_is_found_or_refuted(
    sets: Sets, search: Turns = packings.tight_cover
) -> None:
    """Given disjoint deceivers, the SAT search finds a certificate of as many examples if there is
    one, and otherwise raises the bound by one."""
    packing = _packing_of(sets)
    bounds = _to_the_end(search, sets, packing)
    if has_certificate_within(len(packing), bounds.sets, 0):
        assert certifies(frozenset(bounds.cover), bounds.sets, 0)
        assert len(bounds.cover) == len(packing) >= bounds.lower
    else:
        assert (bounds.covers, bounds.lower) == ([], len(packing) + 1)


def _packing_of(sets: Sets) -> Sets:
    return [sets[row] for row in greedy_packing(dict(enumerate(sets)))]


@sampled(
    "fast-solver-race",
    "Section 3",
    hypergraphs(),
    broken={"the first cover is called minimum": {"close_gap": _races_no_further}},
    effort=0.2,
)
def the_race_ends_at_the_minimum(
    sets: Sets, close_gap: Callable[..., None] = solvers.close_gap
) -> None:
    """Racing on two threads with shared bounds, the solvers end at a minimum certificate."""
    bounds = Watched(sets)
    # With turns of the usual length, so small a problem would be settled before the race began.
    with (
        patch.object(cores, "PROPAGATIONS_A_TURN", 1),
        patch.object(dolls, "INTERPRETED_STEPS", 1),
        _without_numba(),
    ):
        close_gap(sets, _packing_of(sets), bounds, Deadline(), lambda lower, upper: None)
    bounds.assert_closed_by_true_steps()


@contextmanager
def _without_numba() -> Iterator[None]:
    """Turns that are too short to be worth compiling, with the local search there from the start."""
    with (
        patch.object(dolls, "COMPILED_STEPS", 1_000),
        patch.object(local_search, "STEPS_A_TURN", 1_000),
        patch.multiple(solvers, LOCAL_SEARCH_DEBT=0, TURNS_ALONE=1),
    ):
        yield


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
    broken={"the best so far is called minimum": {"close_gap": _races_no_further}},
    trusts=("the known sizes of the largest caps in GF(3)³ and GF(3)⁴, which are 9 and 20",),
)
def stopped_solvers_bracket_the_minimum(
    dimensions: int, close_gap: Callable[..., None] = solvers.close_gap
) -> None:
    """Stopped in the middle of a hard problem, HiGHS, the core search and the race have given only true
    covers and bounds (the Steiner systems on 27 and 81 points)."""
    sets = _lines_of_affine_space(dimensions)
    minimum = 3**dimensions - _LARGEST_CAP[dimensions]
    alone, paused, raced = Watched(sets), Watched(sets), Watched(sets)
    with patch.object(cores, "PROPAGATIONS_A_TURN", 1_000):
        assert len(list(islice(cores.core_search(sets, paused), 3))) == 3
    assert paused.lower > 0
    reports: list[tuple[int, int]] = []
    integer_programs.branch_and_cut(sets, alone, Deadline().share(1, at_most=0.1))
    with patch.object(dolls, "INTERPRETED_STEPS", 100), _without_numba():
        close_gap(
            sets,
            _packing_of(sets),
            raced,
            after_looks(5),
            lambda lower, upper: reports.append((lower, upper)),
        )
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
    sets: Sets, tight_packing: Callable[..., list[int] | None] = packings.tight_packing
) -> None:
    """Given a minimum certificate, the SAT search finds as many disjoint deceivers whenever there
    are so many."""
    bounds = _to_the_end(cores.core_search, sets)
    packing = tight_packing(dict(enumerate(sets)), bounds.cover)
    if packing is None:
        families = combinations(set(bounds.sets), len(bounds.cover))
        assert not any(are_disjoint_deceivers(family, 0) for family in families)
    else:
        assert len(packing) == len(bounds.cover)
        assert are_disjoint_deceivers([bounds.sets[row] for row in packing], 0)
