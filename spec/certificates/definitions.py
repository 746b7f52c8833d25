"""Exact and approximate certificates (sections 3 and 4.4), on any finite domain and labels."""

from collections.abc import Callable, Collection, Iterable, Mapping
from fractions import Fraction
from itertools import combinations
from math import floor

from exactcert.spec.types.functions import Label, Point


def errors(target: Mapping[Point, Label], hypothesis: Mapping[Point, Label]) -> frozenset[Point]:
    """E_h = {x : h(x) ≠ f(x)}. Its size is Δ(h)."""
    return frozenset(x for x in target if hypothesis[x] != target[x])


def version_space(
    target: Mapping[Point, Label],
    hypotheses: Iterable[Mapping[Point, Label]],
    sample: Collection[Point],
) -> list[Mapping[Point, Label]]:
    """VS(S) = {h : h(x) = f(x) for every x in S}."""
    return [h for h in hypotheses if all(h[x] == target[x] for x in sample)]


def is_certificate(
    target: Mapping[Point, Label],
    hypotheses: Iterable[Mapping[Point, Label]],
    sample: Collection[Point],
) -> bool:
    """Every hypothesis that agrees with the target on S agrees with it everywhere."""
    return all(h == target for h in version_space(target, hypotheses, sample))


def worst_mistakes(
    target: Mapping[Point, Label],
    hypotheses: Iterable[Mapping[Point, Label]],
    sample: Collection[Point],
) -> int:
    """M_Δ(S) = max Δ(h) over VS(S).

    The paper keeps the target in the class. We do not ask for that, and take max ∅ = 0.
    """
    survivors = version_space(target, hypotheses, sample)
    return max((len(errors(target, h)) for h in survivors), default=0)


def worst_error(
    target: Mapping[Point, Label],
    hypotheses: Iterable[Mapping[Point, Label]],
    sample: Collection[Point],
) -> Fraction:
    """M_err(S) = max Δ(h)/|X| over VS(S)."""
    return Fraction(worst_mistakes(target, hypotheses, sample), len(target))


def fewest(domain: Collection[Point], suffice: Callable[[tuple[Point, ...]], bool]) -> int:
    """min {|S| : S ⊆ X and the points of S suffice}."""
    sizes = range(len(domain) + 1)
    return next(size for size in sizes if any(map(suffice, combinations(domain, size))))


def cert(target: Mapping[Point, Label], hypotheses: Collection[Mapping[Point, Label]]) -> int:
    """cert(f, H): the size of the smallest certificate."""
    return fewest(target, lambda sample: is_certificate(target, hypotheses, sample))


def cert_mistakes(
    target: Mapping[Point, Label], hypotheses: Collection[Mapping[Point, Label]], mistakes: int
) -> int:
    """cert_R(f, H) = min {|S| : M_Δ(S) ≤ R}."""
    return fewest(target, lambda sample: worst_mistakes(target, hypotheses, sample) <= mistakes)


def cert_epsilon(
    target: Mapping[Point, Label], hypotheses: Collection[Mapping[Point, Label]], epsilon: Fraction
) -> int:
    """cert_ε(f, H) = min {|S| : M_err(S) ≤ ε}."""
    return fewest(target, lambda sample: worst_error(target, hypotheses, sample) <= epsilon)


def mistakes_allowed(epsilon: Fraction, domain_size: int) -> int:
    """R = ⌊ε|X|⌋, the absolute tolerance that means the same as ε (section 4.4)."""
    return floor(epsilon * domain_size)
