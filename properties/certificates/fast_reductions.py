"""The reductions and the greedy bounds that run before any solver."""

from collections.abc import Callable
from itertools import permutations
from unittest.mock import patch

from exactcert.impl.certificates import reductions
from exactcert.impl.certificates.error_sets import from_lists
from exactcert.impl.certificates.reductions import ReducedProblem, greedy_packing
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import Problem, problems
from exactcert.spec.certificates.definitions import cert
from exactcert.spec.certificates.error_sets import (
    are_disjoint_deceivers,
    certifies,
    has_certificate_within,
)


def _reduced(problem: Problem) -> tuple[ReducedProblem, list[frozenset[int]]]:
    sets = list(filter(None, problem.error_sets))
    # These limits let so small a problem through the bulk sieves too.
    with patch.multiple(reductions, MOST_POINTS_UNSIEVED=4, WORD_BITS=2):
        return ReducedProblem(from_lists(sets, len(problem.target))), sets


@sampled(
    "reductions",
    "Section 3",
    problems(9, 12),
    broken={"nothing is reduced": {"reduce": lambda problem, deadline: None}},
)
def reducing_keeps_the_minimum_and_leaves_no_rule_to_apply(
    problem: Problem, reduce: Callable[[ReducedProblem, Deadline], None] = ReducedProblem.reduce
) -> None:
    """The forced points and the minimum of what is left add up to cert. In what is left no set has
    one point or contains another, and no point lies in all the sets of another."""
    reduced, _ = _reduced(problem)
    reduce(reduced, Deadline())
    left = list(map(frozenset, reduced.remaining().values()))
    rest = cert(problem.target, problem.hypotheses) - len(reduced.forced)
    assert has_certificate_within(rest, left, 0)
    assert rest == 0 or not has_certificate_within(rest - 1, left, 0)
    holders = [frozenset(e for e in left if point in e) for point in reduced.points]
    assert all(len(errors) > 1 for errors in left)
    assert all(holders)
    assert not any(a <= b for family in (left, holders) for a, b in permutations(family, 2))


@sampled(
    "greedy-bounds",
    "Section 4.1",
    problems(9, 12),
    broken={"one set is a packing": {"packing": lambda sets: greedy_packing(sets)[:1]}},
)
def the_greedy_cover_and_packing_cannot_be_improved_by_one_step(
    problem: Problem, packing: Callable[..., list[int]] = greedy_packing
) -> None:
    """The greedy cover is a certificate with no needless point, and the greedy packing a family of
    disjoint deceivers to which none can be added."""
    reduced, sets = _reduced(problem)
    cover = frozenset(reduced.names[reduced.greedy_cover(Deadline())].tolist())
    assert certifies(cover, sets, 0)
    assert not any(certifies(cover - {point}, sets, 0) for point in cover)
    family = [sets[row] for row in packing(reduced.remaining())]
    assert are_disjoint_deceivers(family, 0)
    assert not any(are_disjoint_deceivers([*family, errors], 0) for errors in sets)
