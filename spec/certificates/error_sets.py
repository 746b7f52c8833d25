"""Certificates in terms of error sets alone (appendix A.1). `verify` judges by this module."""

from collections.abc import Collection, Iterable
from itertools import combinations

from exactcert.spec.types.functions import Point


def slips_past(error_set: frozenset[Point], sample: frozenset[Point], mistakes: int) -> bool:
    """The hypothesis makes more than R mistakes, and the sample shows none of them."""
    return len(error_set) > mistakes and error_set.isdisjoint(sample)


def certifies(
    sample: frozenset[Point], error_sets: Iterable[frozenset[Point]], mistakes: int
) -> bool:
    """No hypothesis slips past the sample."""
    return not any(slips_past(error_set, sample, mistakes) for error_set in error_sets)


def are_disjoint_deceivers(error_sets: Collection[frozenset[Point]], mistakes: int) -> bool:
    """The premise of Proposition 4.1: each set has more than R points, and no two share one."""
    disjoint = sum(map(len, error_sets)) == len(frozenset().union(*error_sets))
    return disjoint and all(len(error_set) > mistakes for error_set in error_sets)


def has_certificate_within(
    size: int, error_sets: Collection[frozenset[Point]], mistakes: int
) -> bool:
    """Some sample of at most `size` points certifies. Only a point in error can help."""
    useful = frozenset().union(*error_sets)
    samples = combinations(useful, min(size, len(useful)))
    return any(certifies(frozenset(sample), error_sets, mistakes) for sample in samples)
