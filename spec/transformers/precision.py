"""τ_p, the map from exact results back into D_p (appendix C.2)."""

from bisect import bisect_left
from fractions import Fraction

from exactcert.spec.types.precision import FloatFormat


def values(fmt: FloatFormat) -> list[Fraction]:
    """D_p, rising. There is one zero."""
    magnitudes = [Fraction(fmt.magnitude(code)) for code in range(fmt.top_code + 1)]
    return [-magnitude for magnitude in magnitudes[:0:-1]] + magnitudes


def truncate(x: Fraction, fmt: FloatFormat) -> Fraction:
    """τ_p(x): rounded once from the exact value, and saturated at ±F."""
    magnitude = _rounded_root(abs(x), 1, fmt)
    return magnitude if x >= 0 else -magnitude


def truncated_sqrt(x: Fraction, fmt: FloatFormat) -> Fraction:
    """τ_p(√x). The root is irrational, so squares are compared instead."""
    return _rounded_root(x, 2, fmt)


def _rounded_root(x: Fraction, degree: int, fmt: FloatFormat) -> Fraction:
    """The neighbour below, or the nearer neighbour. A tie goes to the even code."""
    # A magnitude has 24 bits at most, so a float holds its square exactly.
    codes = range(fmt.top_code + 1)
    code = bisect_left(codes, True, key=lambda c: fmt.magnitude(c) ** degree > x) - 1
    below = Fraction(fmt.magnitude(code))
    above = Fraction(fmt.magnitude(code + 1))
    if fmt.rounding == "toward-zero" or code == fmt.top_code:
        return below
    midpoint = ((below + above) / 2) ** degree
    return above if x > midpoint or (x == midpoint and code % 2 == 1) else below
