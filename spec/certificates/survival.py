"""Survival under a sample drawn uniformly, without replacement, from a set Q (section 5)."""

from collections.abc import Collection, Iterable
from fractions import Fraction
from itertools import combinations
from math import comb

from exactcert.spec.types.functions import Point


def survival_probability(population: int, errors: int, samples: int) -> Fraction:
    """p(m) = C(|Q| − |E|, m) / C(|Q|, m), for a hypothesis with |E| errors in Q."""
    return Fraction(comb(population - errors, samples), comb(population, samples))


def expected_survivors(population: int, errors: Iterable[int], samples: int) -> Fraction:
    """E_Q(m) = Σ p_h(m). A hypothesis with no error in Q is never caught, and adds 1."""
    return sum((survival_probability(population, k, samples) for k in errors), Fraction(0))


def errors_within(error_set: frozenset[Point], sampling_set: frozenset[Point]) -> int:
    """|E_h^Q|."""
    return len(error_set & sampling_set)


def catch_probability(
    error_sets: Collection[frozenset[Point]], sampling_set: frozenset[Point], samples: int
) -> Fraction:
    """The share of samples that catch every hypothesis with an error in Q."""
    catchable = [e for e in error_sets if errors_within(e, sampling_set)]
    draws = list(combinations(sampling_set, samples))
    catching = [draw for draw in draws if all(e.intersection(draw) for e in catchable)]
    return Fraction(len(catching), len(draws))


def samples_needed(
    error_sets: Collection[frozenset[Point]], sampling_set: frozenset[Point], confidence: Fraction
) -> int:
    """The fewest samples that catch every catchable hypothesis with probability at least C."""
    sizes = range(len(sampling_set) + 1)
    return next(m for m in sizes if catch_probability(error_sets, sampling_set, m) >= confidence)
