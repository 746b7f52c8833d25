"""The operations of D_p on arrays: each is exact and then rounded once, in any format to float32."""

import math

import numpy as np

from exactcert.impl.runtime.backends import Array, like, namespace, to_numpy
from exactcert.impl.transformers.precision import truncate
from exactcert.spec.types.precision import FloatFormat


def add(a: Array, b: Array, fmt: FloatFormat) -> Array:
    """τ_p(a + b), for float64 arrays of values in D_p."""
    total = a + b
    if fmt.rounding == "toward-zero":
        # 1 − 2^−100 is 1 in float64, yet must round down.
        is_short = ((total == a) | (total == b)) & (a * b < 0)
        total = namespace(a).where(is_short, total * (1 - 2.0**-40), total)
    return truncate(total, fmt)


def divide(a: Array, b: Array) -> Array:
    # XLA would multiply by the reciprocal of a divisor that it has to broadcast.
    xp = namespace(a)
    return a / (b if xp is np else xp.broadcast_to(b, a.shape))


def matmul(
    a: Array, b: Array, fmt: FloatFormat, bias: Array | None = None, divisor: Array | None = None
) -> Array:
    """τ_p((a @ b + bias) / divisor), rounded once. The divisors are counts below 2^26."""
    xp = namespace(a)

    def finished(total: Array) -> Array:
        return truncate(total if divisor is None else divide(total, divisor), fmt)

    total = a @ b
    if bias is not None:
        total += bias
    if _sums_are_exact(a, b, bias, fmt):
        return finished(total)
    scale = xp.abs(a) @ xp.abs(b) + (0.0 if bias is None else xp.abs(bias))
    slack = scale * ((a.shape[-1] + 3) * 2.0**-52)
    lower = finished(total - slack)
    is_doubtful = lower != finished(total + slack)
    return finished(_resummed(a, b, bias, total, is_doubtful)) if xp.any(is_doubtful) else lower


def _sums_are_exact(a: Array, b: Array, bias: Array | None, fmt: FloatFormat) -> bool:
    """Every partial sum is a multiple of some grain, and less than 2^53 grains."""
    xp = namespace(a)
    terms = int(a.shape[-1])
    finest = fmt.magnitude(1)
    if (terms + 1) * max(fmt.largest, 1) ** 2 < 2**53 * finest**2:
        return True

    def extent(x: Array) -> tuple[float, float]:
        sizes = xp.abs(x)
        least = float(xp.min(xp.where(sizes > 0, sizes, math.inf)))
        return float(xp.max(sizes)), max(finest, least * 2.0 ** -(fmt.mantissa_bits + 1))

    (most_a, grain_a), (most_b, grain_b) = extent(a), extent(b)
    most_bias, grain_bias = (0.0, math.inf) if bias is None else extent(bias)
    return terms * most_a * most_b + most_bias < 2**52 * min(grain_a * grain_b, grain_bias)


def _resummed(a: Array, b: Array, bias: Array | None, total: Array, is_doubtful: Array) -> Array:
    """The totals, with each doubtful one exact or else rounded to odd, which is safe to round again."""
    sums = np.array(to_numpy(total))
    *batch, rows, columns = places = np.nonzero(to_numpy(is_doubtful))
    left, right = (
        np.broadcast_to(x, (*sums.shape[:-2], *x.shape[-2:])) for x in (to_numpy(a), to_numpy(b).mT)
    )
    # A product of two values of 24 bits is exact in float64.
    terms = left[*batch, rows] * right[*batch, columns]
    if bias is not None:
        terms = np.column_stack([terms, np.broadcast_to(to_numpy(bias), sums.shape)[places]])
    nearest = np.array(list(map(math.fsum, terms.tolist())))
    rest = np.array(list(map(math.fsum, np.column_stack([terms, -nearest]).tolist())))
    is_even_and_inexact = (rest != 0) & (nearest.view(np.int64) & 1 == 0)
    sums[places] = np.where(
        is_even_and_inexact, np.nextafter(nearest, np.copysign(np.inf, rest)), nearest
    )
    return like(sums, total)
