"""Survival probabilities and sample sizes in floating point, against exact fractions."""

import math
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from unittest.mock import patch

import mpmath
import numpy as np
from hypothesis import strategies as st

from exactcert.impl.certificates import confidence
from exactcert.impl.certificates import survival as impl
from exactcert.impl.certificates.error_sets import ErrorSets, from_lists
from exactcert.impl.runtime.arrays import Floats, indices
from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import Problem, problems, sampled_problems, urns
from exactcert.spec.certificates import survival as spec

TOLERANCE = 1e-12
LOG_OF_THE_LEAST_FLOAT = -745


def _by_log_gamma(population: int, errors: list[int], samples: list[int]) -> Floats:
    [k], [m] = errors, samples
    if k + m > population:
        return np.array([[-np.inf]])
    counts = population - k, population - m, population - k - m, population
    a, b, c, n = (math.lgamma(count + 1) for count in counts)
    return np.array([[(a - n) + (b - c)]])


@sampled(
    "fast-survival",
    "Section 5",
    urns(),
    broken={"log-gamma in float64": {"log_survival": _by_log_gamma}},
    effort=2,
)
def floats_keep_twelve_digits_on_any_population(
    urn: tuple[int, int, int], log_survival: Callable[..., Floats] = impl.log_survival
) -> None:
    """On populations to 2^200, p has a relative error of at most 1e-12, and so has log p where p
    underflows."""
    population, errors, samples = urn
    # By symmetry, since a binomial is small enough to compute only if its lower index is.
    exact = spec.survival_probability(population, max(errors, samples), min(errors, samples))
    [[logarithm]] = log_survival(population, [errors], [samples])
    if exact == 0:
        assert logarithm == -math.inf
        return
    with mpmath.workprec(128):
        expected = mpmath.log(mpmath.mpf(exact.numerator) / exact.denominator)
        scale = 1 if expected > LOG_OF_THE_LEAST_FLOAT else -expected
        assert abs(logarithm - expected) <= TOLERANCE * scale


def _survivors(population: int, errors: list[int], samples: int) -> float:
    return float(impl.survivors(population, Counter(errors), [samples])[0][0])


@sampled(
    "fast-survivors",
    "Section 5",
    urns(),
    broken={"with replacement": {"survivors": lambda n, ks, m: sum((1 - k / n) ** m for k in ks)}},
)
def the_expected_survivors_keep_twelve_digits(
    urn: tuple[int, int, int], survivors: Callable[..., float] = _survivors
) -> None:
    """The expected survivors have a relative error of at most 1e-12, wherever a float can hold them."""
    population, errors, samples = urn
    counts = [errors, errors, min(errors + 1, population)]
    exact = sum(
        spec.survival_probability(population, max(k, samples), min(k, samples)) for k in counts
    )
    assert math.isclose(
        survivors(population, counts, samples), exact, rel_tol=TOLERANCE, abs_tol=1e-300
    )


@sampled(
    "fast-sampling-set",
    "Appendix D.2.6",
    sampled_problems(),
    broken={
        "hypotheses with no error in Q are left out": {
            "tally_of": lambda counts: Counter(counts[counts > 0].tolist())
        }
    },
)
def curves_on_a_sampling_set_match_the_sum(
    case: tuple[Problem, frozenset[int]], tally_of: Callable[..., impl.Tally] = confidence.tally_of
) -> None:
    """The survivor curve on a sampling set Q is Σ p_h(m), where a hypothesis with no error in Q
    always survives."""
    problem, points = case
    sampling_set = points | {0}
    population = len(sampling_set)
    sizes = range(len(sampling_set) + 1)
    everywhere = from_lists(problem.error_sets, len(problem.target))
    errors = everywhere.restricted_to(indices(sampling_set))
    curve, logarithms = impl.survivors(population, tally_of(errors.counts()), sizes)
    counts = [spec.errors_within(e, sampling_set) for e in problem.error_sets]
    exact = [float(spec.expected_survivors(population, counts, m)) for m in sizes]
    assert np.allclose([curve, np.exp(logarithms)], exact, rtol=TOLERANCE, atol=0)


def _only_the_rarest(errors: ErrorSets) -> tuple[impl.Tally, bool]:
    catchable = [count for count in errors.counts().tolist() if count]
    return ({min(catchable): 1} if catchable else {}), True


@sampled(
    "fast-confidence",
    "Section 5",
    st.tuples(problems(), st.fractions(0, 1, max_denominator=20)),
    broken={"only the rarest hypothesis counts": {"escape_terms": _only_the_rarest}},
)
def the_sample_size_reaches_the_confidence(
    case: tuple[Problem, Fraction],
    escape_terms: Callable[..., tuple[impl.Tally, bool]] = confidence.escape_terms,
) -> None:
    """The samples needed for a confidence are the fewest that reach it, and those from the union
    bound are enough."""
    problem, level = case
    domain = frozenset(problem.target)
    fewest = spec.samples_needed(problem.error_sets, domain, level)
    errors = from_lists(problem.error_sets, len(domain))
    weights, is_exact = escape_terms(errors)
    assert is_exact
    assert confidence.samples_needed(len(domain), weights, level) == fewest
    with patch.object(confidence, "MOST_SETS_EXACTLY", 0):
        union_bound, is_exact = escape_terms(errors)
    assert not (union_bound and is_exact)
    assert fewest <= confidence.samples_needed(len(domain), union_bound, level) <= len(domain)
