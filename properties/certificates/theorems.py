"""Certificates: the theorems of sections 3, 4.1 and 4.4."""

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations
from math import ceil

from hypothesis import strategies as st

from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import (
    Problem,
    problems,
    sampled_problems,
    tolerances,
)
from exactcert.spec.certificates import definitions as spec
from exactcert.spec.certificates import error_sets


@sampled(
    "disjoint-deceivers",
    "Proposition 4.1",
    problems(max_hypotheses=6),
    broken={
        "the sets may overlap": {"premise": lambda sets, _: all(sets)},
        "a set may be empty": {"premise": lambda s, _: error_sets.are_disjoint_deceivers(s, -1)},
    },
)
def disjoint_deceivers_need_an_example_each(
    problem: Problem, premise: Callable[..., bool] = error_sets.are_disjoint_deceivers
) -> None:
    """If T hypotheses have nonempty, pairwise disjoint error sets, then cert ≥ T."""
    size = spec.cert(problem.target, problem.hypotheses)
    assert not any(premise(family, 0) for family in combinations(problem.error_sets, size + 1))


@sampled(
    "error-sets-suffice",
    "Section 3",
    st.tuples(sampled_problems(), st.integers(0, 3)),
    broken={
        "R mistakes are too many": {
            "certifies": lambda sample, sets, r: error_sets.certifies(sample, sets, max(r - 1, 0))
        }
    },
)
def certificates_depend_on_error_sets_alone(
    case: tuple[tuple[Problem, frozenset[int]], int],
    certifies: Callable[..., bool] = error_sets.certifies,
) -> None:
    """A sample leaves at most R mistakes in the version space exactly when it meets every error
    set of more than R points."""
    (problem, sample), mistakes = case
    target, hypotheses, sets = problem.target, problem.hypotheses, problem.error_sets
    worst = spec.worst_mistakes(target, hypotheses, sample)
    assert certifies(sample, sets, mistakes) == (worst <= mistakes)
    assert certifies(sample, sets, 0) == spec.is_certificate(target, hypotheses, sample)
    size = spec.cert_mistakes(target, hypotheses, mistakes)
    assert error_sets.has_certificate_within(len(sample), sets, mistakes) == (size <= len(sample))


@sampled(
    "tolerance-correspondence",
    "Section 4.4",
    st.tuples(problems(), tolerances()),
    broken={"R is rounded up": {"mistakes_allowed": lambda epsilon, size: ceil(epsilon * size)}},
)
def relative_and_absolute_tolerances_agree(
    case: tuple[Problem, Fraction], mistakes_allowed: Callable[..., int] = spec.mistakes_allowed
) -> None:
    """cert_ε = cert_R for R = ⌊ε|X|⌋, and both are cert at zero."""
    problem, epsilon = case
    given = problem.target, problem.hypotheses
    mistakes = mistakes_allowed(epsilon, len(problem.target))
    assert spec.cert_epsilon(*given, epsilon) == spec.cert_mistakes(*given, mistakes)
    assert spec.cert_epsilon(*given, Fraction(0)) == spec.cert(*given)


@sampled(
    "monotone-in-class",
    "Section 3",
    st.tuples(problems(), st.integers(0, 2)),
    broken={
        "early hypotheses are forgotten": {
            "cert_mistakes": lambda f, hypotheses, r: spec.cert_mistakes(f, hypotheses[-2:], r)
        }
    },
)
def a_larger_class_needs_no_fewer_examples(
    case: tuple[Problem, int], cert_mistakes: Callable[..., int] = spec.cert_mistakes
) -> None:
    """Adding a hypothesis never lowers cert_R, and raises it by at most 1."""
    problem, mistakes = case
    smaller = cert_mistakes(problem.target, problem.hypotheses[:-1], mistakes)
    assert smaller <= cert_mistakes(problem.target, problem.hypotheses, mistakes) <= smaller + 1


@sampled(
    "monotone-in-tolerance",
    "Section 4.4",
    st.tuples(problems(), st.integers(0, 3)),
    broken={
        "only hypotheses with R + 1 errors must be caught": {
            "cert_mistakes": lambda f, hypotheses, r: spec.cert(
                f, [h for h in hypotheses if len(spec.errors(f, h)) == r + 1]
            )
        }
    },
)
def a_looser_tolerance_needs_no_more_examples(
    case: tuple[Problem, int], cert_mistakes: Callable[..., int] = spec.cert_mistakes
) -> None:
    """cert_R never grows with R, and is 0 at R = |X|."""
    problem, mistakes = case
    given = problem.target, problem.hypotheses
    assert cert_mistakes(*given, mistakes + 1) <= cert_mistakes(*given, mistakes)
    assert cert_mistakes(*given, len(problem.target)) == 0
