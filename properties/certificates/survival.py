"""Survival under uniform samples (section 5), and the floating-point code against it."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction

import mpmath
import numpy as np
from hypothesis import strategies as st

from exactcert.impl.certificates import confidence
from exactcert.impl.certificates import survival as impl
from exactcert.impl.certificates.error_sets import from_lists
from exactcert.impl.runtime.arrays import Floats, indices
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.strategies import Problem, problems, sampled_problems, urns
from exactcert.spec.certificates import survival as spec

TOLERANCE = 1e-12


def small_urns() -> Iterator[tuple[int, int, int]]:
    return ((n, k, m) for n in range(1, 9) for k in range(1, n + 1) for m in range(n + 1))


@exhaustive(
    "survival-formula",
    "Section 5",
    small_urns,
    broken={
        "samples are drawn with replacement": {"survival": lambda n, k, m: Fraction(n - k, n) ** m}
    },
)
def the_formula_counts_the_samples_that_miss(
    urn: tuple[int, int, int], survival: Callable[..., Fraction] = spec.survival_probability
) -> None:
    """p(m) is the share of samples that miss every error, and is symmetric in errors and samples
    (populations to 8)."""
    population, errors, samples = urn
    caught = spec.catch_probability(
        [frozenset(range(errors))], frozenset(range(population)), samples
    )
    assert survival(population, errors, samples) == 1 - caught
    assert survival(population, errors, samples) == survival(population, samples, errors)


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
    effort=3,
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
        assert abs(logarithm - expected) <= TOLERANCE * (1 if expected > -745 else -expected)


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
    problem, sampling_set = case[0], case[1] | {0}
    population = len(sampling_set)
    sizes = range(len(sampling_set) + 1)
    errors = from_lists(problem.error_sets, len(problem.target)).restricted_to(
        indices(sampling_set)
    )
    curve, logarithms = impl.survivors(population, tally_of(errors.counts()), sizes)
    counts = [spec.errors_within(e, sampling_set) for e in problem.error_sets]
    exact = [float(spec.expected_survivors(population, counts, m)) for m in sizes]
    assert np.allclose([curve, np.exp(logarithms)], exact, rtol=TOLERANCE, atol=0)


@sampled(
    "fast-confidence",
    "Section 5",
    st.tuples(problems(), st.fractions(0, 1, max_denominator=20)),
    broken={
        "only the rarest hypothesis counts": {
            "escape_terms": lambda errors: (
                dict.fromkeys(sorted(set(errors.counts().tolist()) - {0})[:1], 1),
                True,
            )
        }
    },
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
    weights, is_exact = escape_terms(from_lists(problem.error_sets, len(domain)))
    assert is_exact
    assert confidence.samples_needed(len(domain), weights, level) == fewest
    union_bound = Counter(len(errors) for errors in problem.error_sets if errors)
    assert fewest <= confidence.samples_needed(len(domain), union_bound, level) <= len(domain)
