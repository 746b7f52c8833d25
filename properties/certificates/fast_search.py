"""The search for a minimum certificate, against the definition."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from unittest.mock import patch

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.certificates import peeling
from exactcert.impl.certificates.error_sets import ErrorSets, IndexedErrors, from_lists
from exactcert.impl.certificates.search import BATCH, minimum_cover
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import (
    Problem,
    problems,
)
from exactcert.spec.certificates import definitions as spec
from exactcert.spec.certificates import error_sets
from exactcert.spec.types.certificates import Cover

_COVERS = st.tuples(problems(8, 20), st.sampled_from([0, 0, 1, 2]), st.sampled_from([BATCH, 2]))
"""A problem, a tolerance and a batch. A small batch makes the search take several rounds."""


def _stopped_at_once(errors: ErrorSets, mistakes: int, batch: int) -> Cover:
    cover = minimum_cover(errors, mistakes, Deadline(end=0), batch=batch)
    return replace(cover, lower_bound=len(cover.points))


def _with_first_errors_only(errors: ErrorSets, mistakes: int, batch: int) -> Cover:
    def all_but_the_first(sets: IndexedErrors) -> Indices:
        return np.setdiff1d(sets.points, sets.first_errors(np.arange(len(sets))))

    with patch.object(peeling, "dominated_points", all_but_the_first):
        return minimum_cover(errors, mistakes, batch=batch)


@sampled(
    "fast-certificates",
    "Section 3",
    _COVERS,
    broken={
        "an unfinished search is called minimum": {"solve": _stopped_at_once},
        "a point is dropped that none stands in for": {"solve": _with_first_errors_only},
    },
)
def the_solver_finds_a_minimum_certificate(
    case: tuple[Problem, int, int], solve: Callable[..., Cover] = minimum_cover
) -> None:
    """The reductions and solvers give a certificate of size cert_R."""
    problem, mistakes, batch = case
    sets = problem.error_sets
    cover = solve(from_lists(sets, len(problem.target)), mistakes, batch=batch)
    size = spec.cert_mistakes(problem.target, problem.hypotheses, mistakes)
    assert spec.worst_mistakes(problem.target, problem.hypotheses, cover.points) <= mistakes
    assert len(cover.points) == cover.lower_bound == size


@sampled(
    "fast-witness",
    "Section 4.1",
    _COVERS,
    broken={
        "no witness is given": {
            "search": lambda *given, batch: replace(minimum_cover(*given), witness=None)
        }
    },
)
def a_tight_family_is_found(
    case: tuple[Problem, int, int], search: Callable[..., Cover] = minimum_cover
) -> None:
    """A witness is a family of as many disjoint deceivers as there are examples, and a small problem
    gets one whenever there is one."""
    problem, mistakes, batch = case
    sets = problem.error_sets
    cover = search(from_lists(sets, len(problem.target)), mistakes, batch=batch)
    if cover.witness is not None:
        assert len(cover.witness) == len(cover.points)
        assert error_sets.are_disjoint_deceivers([sets[h] for h in cover.witness], mistakes)
    elif batch == BATCH:
        families = combinations({e for e in sets if len(e) > mistakes}, len(cover.points))
        assert not any(error_sets.are_disjoint_deceivers(f, mistakes) for f in families)


@sampled(
    "honest-bounds",
    "Section 3",
    _COVERS,
    broken={
        "the bound is taken from the set": {
            "search": lambda errors, r, deadline, batch: _stopped_at_once(errors, r, batch)
        }
    },
)
def a_stopped_search_brackets_the_minimum(
    case: tuple[Problem, int, int], search: Callable[..., Cover] = minimum_cover
) -> None:
    """With no time at all, the search still gives a certificate and a true lower bound."""
    problem, mistakes, batch = case
    errors = from_lists(problem.error_sets, len(problem.target))
    cover = search(errors, mistakes, deadline=Deadline(end=0), batch=batch)
    assert spec.worst_mistakes(problem.target, problem.hypotheses, cover.points) <= mistakes
    assert cover.lower_bound <= spec.cert_mistakes(problem.target, problem.hypotheses, mistakes)
