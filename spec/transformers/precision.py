"""τ_p, the map from exact results back into D_p (appendix C.2)."""

from bisect import bisect_left
from fractions import Fraction

from exactcert.spec.types.precision import FloatFormat


def values(fmt: FloatFormat) -> list[Fraction]:
    """D_p, rising. There is one zero."""
    negatives = [-Fraction(fmt.magnitude(code)) for code in range(fmt.bottom_code, 0, -1)]
    return negatives + [Fraction(fmt.magnitude(code)) for code in range(fmt.top_code + 1)]


def truncate(x: Fraction, fmt: FloatFormat) -> Fraction:
    """τ_p(x): rounded once from the exact value, and saturated at the ends of D_p."""
    if x < 0:
        return -_rounded_root(-x, 1, fmt, fmt.bottom_code)
    return _rounded_root(x, 1, fmt, fmt.top_code)


def truncated_sqrt(x: Fraction, fmt: FloatFormat) -> Fraction:
    """τ_p(√x). The root is irrational, so squares are compared instead."""
    return _rounded_root(x, 2, fmt, fmt.top_code)


def _rounded_root(x: Fraction, degree: int, fmt: FloatFormat, last_code: int) -> Fraction:
    """The neighbour below, or the nearer neighbour. A tie goes to the even code."""
    # A magnitude has 24 bits at most, so a float holds its square exactly.
    codes = range(last_code + 1)
    code = bisect_left(codes, True, key=lambda c: fmt.magnitude(c) ** degree > x) - 1
    below = Fraction(fmt.magnitude(code))
    above = Fraction(fmt.magnitude(code + 1))
    if fmt.rounding == "toward-zero" or code == last_code:
        return below
    midpoint = ((below + above) / 2) ** degree
    if x == midpoint:
        return below if code % 2 == 0 else above
    return below if x < midpoint else above
