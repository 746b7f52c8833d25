"""How many uniform samples catch every catchable hypothesis with a given probability."""

from collections import Counter
from fractions import Fraction

import mpmath
import numpy as np

from exactcert.impl.certificates.error_sets import ErrorSets
from exactcert.impl.certificates.peeling import split_off_single_errors
from exactcert.impl.certificates.reductions import ReducedProblem
from exactcert.impl.certificates.survival import Tally, log_survival
from exactcert.impl.runtime.arrays import Indices, distinct, indices

MOST_SETS_EXACTLY = 10
"""Inclusion–exclusion has a term for each subfamily."""

FLOAT_DOUBT = 1e-10
SPARE_BITS = 128


def escape_terms(errors: ErrorSets) -> tuple[Tally, bool]:
    """Weights w with P(some catchable hypothesis survives) ≤ Σ w[k]·p(k errors); and if it is =.

    A sample that catches a hypothesis catches all whose errors include its errors, so only the
    minimal sets count. A few are combined by inclusion–exclusion, and more by the union bound.
    """
    _, lone, rest = split_off_single_errors(errors, 0)
    catchable = errors.select(np.append(lone, rest))
    if not len(catchable):
        return {}, True
    problem = ReducedProblem(catchable.indexed())
    rows = indices(problem.minimal_sets())
    minimal = catchable.select(rows).indexed()
    if len(minimal) > MOST_SETS_EXACTLY:
        return tally_of(minimal.counts()), False
    by_point = minimal.transposed()[1]
    patterns = np.add.reduceat(1 << by_point.points, by_point.offsets[:-1])
    points_with = np.bincount(patterns)
    weights: Counter[int] = Counter()
    for family in range(1, 1 << len(minimal)):
        is_in_family = (np.arange(len(points_with)) & family) > 0
        union = int(points_with[is_in_family].sum())
        weights[union] += 1 if family.bit_count() % 2 else -1
    return weights, True


def tally_of(counts: Indices) -> Tally:
    """How many hypotheses have each number of errors."""
    values = distinct(counts)
    copies = np.bincount(np.searchsorted(values, counts))
    return dict(zip(values.tolist(), copies.tolist(), strict=True))


def samples_needed(population: int, weights: Tally, confidence: Fraction) -> int:
    """The least m with Σ w[k]·p(k errors, m samples) ≤ 1 − C. The sum must not grow with m."""
    if not weights or confidence == 0:
        return 0
    too_few, enough = 0, population - min(weights) + 1
    while confidence < 1 and enough - too_few > 1:
        middle = (too_few + enough) // 2
        if _is_enough(population, weights, middle, 1 - confidence):
            enough = middle
        else:
            too_few = middle
    return enough


def _is_enough(population: int, weights: Tally, samples: int, risk: Fraction) -> bool:
    """Decide in float64 where that is safe, and otherwise with enough bits to tell m from m + 1."""
    log_risk = float(mpmath.log(risk.numerator) - mpmath.log(risk.denominator))
    logs = log_survival(population, list(weights), [samples])[:, 0] - log_risk
    signed = np.array(list(weights.values()), dtype=float)
    with np.errstate(over="ignore", invalid="ignore"):
        terms = signed * np.exp(logs)
        total, doubt = terms.sum(), FLOAT_DOUBT * np.abs(terms).sum()
    if abs(total - 1) > doubt:
        return bool(total < 1)
    resolution = population.bit_length() + risk.denominator.bit_length() + SPARE_BITS
    with mpmath.workprec(resolution + population.bit_length() + SPARE_BITS):
        shared = mpmath.loggamma(population - samples + 1) - mpmath.loggamma(population + 1)
        escape = mpmath.fsum(
            weight * mpmath.exp(shared + _log_falling(population - k, samples))
            for (k, weight), log in zip(weights.items(), logs, strict=True)
            if log + weight.bit_length() > -resolution
        )
        # Sums that agree to the resolution are a tie, as at 95 of 100 points with one error.
        allowed = risk.numerator * (1 + mpmath.ldexp(1, -resolution))
        return bool(escape * risk.denominator <= allowed)


def _log_falling(n: int, steps: int) -> mpmath.mpf:
    """log (n! / (n − steps)!)."""
    return mpmath.loggamma(n + 1) - mpmath.loggamma(n - steps + 1)
