"""What a given sample catches, and what it would take to catch the rest."""

from collections.abc import Collection, Mapping

from exactcert.spec.certificates.definitions import fewest
from exactcert.spec.certificates.error_sets import certifies, slips_past
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.functions import Point


def caught(error_sets: Mapping[Name, frozenset[Point]], sample: frozenset[Point]) -> list[Name]:
    """The hypotheses that err on some point of the sample."""
    return [name for name, errors in error_sets.items() if not errors.isdisjoint(sample)]


def survivors(error_sets: Mapping[Name, frozenset[Point]], sample: frozenset[Point]) -> list[Name]:
    """The hypotheses that err somewhere, but nowhere in the sample."""
    return [name for name, errors in error_sets.items() if slips_past(errors, sample, mistakes=0)]


def indistinguishable(error_sets: Mapping[Name, frozenset[Point]]) -> list[Name]:
    """The hypotheses that err nowhere, so that no sample catches them."""
    return [name for name, errors in error_sets.items() if not errors]


def fewest_additions(error_sets: Collection[frozenset[Point]], sample: frozenset[Point]) -> int:
    """min {|A| : S ∪ A is a certificate}. Only a point in error can help."""
    useful = frozenset().union(*error_sets)
    return fewest(useful, lambda more: certifies(sample.union(more), error_sets, mistakes=0))
