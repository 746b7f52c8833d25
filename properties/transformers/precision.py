"""τ_p (appendix C.2): its laws in the spec, and the formats on which they are checked."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product
from typing import Any, get_args

import numpy as np

from exactcert.properties.declaration import exhaustive
from exactcert.spec.transformers import precision as spec
from exactcert.spec.types.precision import FloatFormat, Rounding


def both_roundings(*fmts: FloatFormat) -> list[FloatFormat]:
    """Each format to nearest-even, and then toward zero."""
    return [replace(fmt, rounding=rounding) for fmt in fmts for rounding in get_args(Rounding)]


def small_formats() -> list[FloatFormat]:
    """Ten of IEEE's layout with up to 8 bits, smallest first, in both modes."""
    sizes = [*product((2, 3, 4), (1, 2, 3)), (5, 2)]
    return both_roundings(*(FloatFormat(*size) for size in sizes))


def unusual_formats() -> list[FloatFormat]:
    """Those with one exponent bit, no mantissa or float32's range, and e4m3fn, in both modes."""
    sizes = [(1, 1), (1, 3), (2, 0), (3, 0), (8, 0), (8, 1)]
    e4m3fn = FloatFormat(4, 3, uses_top_exponent=True)
    return both_roundings(*(FloatFormat(*size) for size in sizes), e4m3fn)


def other_layouts() -> list[FloatFormat]:
    """A small format of each layout but IEEE's, and biases at both ends, in both modes."""
    return both_roundings(
        FloatFormat(3, 1, layout="fnuz"),
        FloatFormat(2, 2, layout="fnu"),
        FloatFormat(3, 0, layout="se"),
        FloatFormat(2, 1, layout="sf"),
        FloatFormat(2, 2, layout="ue"),
        FloatFormat(3, 0, layout="uf"),
        FloatFormat(1, 2, layout="fixed", bias=1),
        FloatFormat(1, 0, layout="fixed", bias=1),
        FloatFormat(1, 2, layout="ufixed", bias=-3),
        FloatFormat(2, 0, bias=128),
        FloatFormat(2, 2, layout="fnu", bias=128),
        FloatFormat(2, 1, bias=-125),
    )


def probes(fmt: FloatFormat, dtype: type[np.floating[Any]] = np.float64) -> list[float]:
    """Every value and midpoint, the floats on either side of each, and some far beyond F."""
    magnitudes = [fmt.magnitude(code) for code in range(max(fmt.top_code, fmt.bottom_code) + 1)]
    midpoints = [(below + above) / 2 for below, above in pairwise(magnitudes)]
    marks = np.array([*magnitudes, *midpoints, np.finfo(dtype).max / 2], dtype)
    neighbours = [np.nextafter(marks, dtype(toward)) for toward in (0, np.inf)]
    positives = np.sort(np.concatenate([marks, *neighbours])).tolist()
    return [sign * x for x in (*positives, math.inf) for sign in (1, -1)]


def _overflowing_to_zero(x: Fraction, fmt: FloatFormat) -> Fraction:
    return spec.truncate(x, fmt) if abs(x) <= fmt.largest else Fraction(0)


def _negatives_toward_zero(x: Fraction, fmt: FloatFormat) -> Fraction:
    return spec.truncate(x, replace(fmt, rounding="toward-zero") if x < 0 else fmt)


@exhaustive(
    "truncation-laws",
    "Appendix C.2",
    lambda: small_formats()[:10] + unusual_formats()[:8] + other_layouts()[:18],
    broken={
        "overflow gives 0": {"truncate": _overflowing_to_zero},
        "negatives round toward zero": {"truncate": _negatives_toward_zero},
    },
)
def truncation_is_idempotent_monotone_odd_and_saturating(
    fmt: FloatFormat, truncate: Callable[..., Fraction] = spec.truncate
) -> None:
    """τ_p maps onto D_p, and is idempotent, monotone and saturating. It is odd as far as D_p
    reaches on both sides of 0 (18 small formats, of every layout)."""
    xs = sorted(Fraction(x) for x in probes(fmt) if math.isfinite(x))
    ys = [truncate(x, fmt) for x in xs]
    levels = spec.values(fmt)
    assert sorted(set(ys)) == levels
    assert [truncate(level, fmt) for level in levels] == levels
    assert ys == sorted(ys)
    assert (ys[0], ys[-1]) == (Fraction(fmt.lowest), Fraction(fmt.largest))
    both_sides = min(fmt.largest, -fmt.lowest)
    shared = [y for x, y in zip(xs, ys, strict=True) if abs(x) <= both_sides]
    assert shared == [-y for y in reversed(shared)]


@exhaustive(
    "addition-is-not-associative",
    "Appendix C.2",
    small_formats,
    broken={"nothing is rounded": {"truncate": lambda x, _: x}},
)
def the_order_of_a_sum_matters(
    fmt: FloatFormat, truncate: Callable[..., Fraction] = spec.truncate
) -> None:
    """(F + F) − F is 0 and F + (F − F) is F (ten small formats)."""
    largest = Fraction(fmt.largest)
    assert truncate(truncate(largest + largest, fmt) - largest, fmt) == 0
    assert truncate(largest + truncate(largest - largest, fmt), fmt) == largest
