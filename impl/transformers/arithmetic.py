"""The operations of D_p on arrays: each is exact and then rounded once, in any format to float32."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.runtime.arrays import Floats, Indices
from exactcert.impl.runtime.backends import (
    FLOAT64_INTEGERS,
    Array,
    like,
    namespace,
    padded,
    rows_on_the_host,
    to_numpy,
)
from exactcert.impl.transformers.precision import rounded
from exactcert.spec.types.precision import FloatFormat

EPSILON = 2.0**-52
"""Twice the greatest relative error of one operation in float64."""

JUST_UNDER_ONE = 1 - 2.0**-40
"""Float64 tells it from 1, and no format has a value between the two."""


def add(a: Array, b: Array, fmt: FloatFormat) -> Array:
    """τ_p(a + b), for float64 arrays of values in D_p."""
    total = a + b
    if fmt.rounding == "toward-zero":
        # 1 − 2^−100 is 1 in float64, yet must round down.
        lost_a_term = (total == a) | (total == b)
        is_too_large = lost_a_term & (a * b < 0)
        total = namespace(a).where(is_too_large, total * JUST_UNDER_ONE, total)
    return rounded(total, fmt)


def divide(a: Array, b: Array) -> Array:
    """a / b, correctly rounded in float64."""
    xp = namespace(a)
    # XLA would multiply by the reciprocal of a divisor that it has to broadcast.
    divisor = b if xp is np else xp.broadcast_to(b, a.shape)
    return a / divisor


def matmul(
    a: Array, b: Array, fmt: FloatFormat, bias: Array | None = None, divisor: Array | None = None
) -> Array:
    """τ_p((a @ b + bias) / divisor), rounded once. The divisors are counts below 2^26."""
    xp = namespace(a)

    def finished(total: Array) -> Array:
        return rounded(total if divisor is None else divide(total, divisor), fmt)

    total = a @ b
    if bias is not None:
        total += bias
    if _sums_are_exact(a, b, bias, fmt):
        return finished(total)
    scale = xp.abs(a) @ xp.abs(b)
    if bias is not None:
        scale += xp.abs(bias)
    # One rounding for each term, and one each for the bias, the scale and the slack itself.
    roundings = a.shape[-1] + 3
    slack = scale * (roundings * EPSILON)
    lower = finished(total - slack)
    is_doubtful = lower != finished(total + slack)
    if not xp.any(is_doubtful):
        return lower
    return finished(_resummed(a, b, bias, total, is_doubtful))


def _sums_are_exact(a: Array, b: Array, bias: Array | None, fmt: FloatFormat) -> bool:
    """Every partial sum is a multiple of some grain, and less than 2^53 grains."""
    terms = int(a.shape[-1])
    # A factor is a value of the format, or else the 1 of a plain sum.
    finest = min(fmt.magnitude(1), 1)
    greatest = max(fmt.reach, 1)
    if (terms + 1) * greatest**2 < FLOAT64_INTEGERS * finest**2:
        return True
    greatest_of, least_of = _extents([a, b] if bias is None else [a, b, bias])
    grain_of = np.maximum(finest, least_of * 2.0 ** -(fmt.mantissa_bits + 1))
    bound = terms * greatest_of[0] * greatest_of[1]
    grain = grain_of[0] * grain_of[1]
    if bias is not None:
        bound += greatest_of[2]
        grain = min(grain, grain_of[2])
    # Half the range, since the bound itself is rounded.
    return bool(bound < FLOAT64_INTEGERS / 2 * grain)


def _extents(arrays: list[Array]) -> tuple[Floats, Floats]:
    """Each array's greatest magnitude, and its least but for 0, in one transfer from the device."""
    xp = namespace(arrays[0])
    ends = []
    for sizes in map(xp.abs, arrays):
        ends += [xp.max(sizes), xp.min(xp.where(sizes > 0, sizes, math.inf))]
    on_host = to_numpy(xp.stack(ends))
    return on_host[0::2], on_host[1::2]


def _resummed(a: Array, b: Array, bias: Array | None, total: Array, is_doubtful: Array) -> Array:
    """The totals, with the doubtful ones summed again on the host. Only their terms go there."""
    xp = namespace(total)
    places = np.nonzero(to_numpy(is_doubtful))
    *batch, rows, columns = places
    left = _vectors_at(a, total.shape[:-2], (*batch, rows))
    right = _vectors_at(xp.matrix_transpose(b), total.shape[:-2], (*batch, columns))
    # A product of two values of 24 bits is exact in float64.
    terms = left * right
    if bias is not None:
        biases = np.broadcast_to(to_numpy(bias), total.shape)[places]
        terms = np.column_stack([terms, biases])
    sums = like(padded(_sums_rounded_to_odd(terms)), total)
    # The standard cannot assign by index, so each total looks up the latest sum before it.
    so_far = xp.cumulative_sum(xp.astype(xp.reshape(is_doubtful, (-1,)), xp.int64))
    latest = xp.take(sums, xp.where(so_far > 0, so_far - 1, so_far), axis=0)
    return xp.where(is_doubtful, xp.reshape(latest, total.shape), total)


def _vectors_at(
    matrices: Array, batch_shape: tuple[int, ...], places: tuple[Indices, ...]
) -> NDArray[Any]:
    """Some rows of a stack of matrices, as it is broadcast to the batch."""
    *stack_shape, height, width = matrices.shape
    numbers = np.arange(math.prod(stack_shape) * height).reshape(*stack_shape, height)
    wanted = np.broadcast_to(numbers, (*batch_shape, height))[places]
    return rows_on_the_host(namespace(matrices).reshape(matrices, (-1, width)), wanted)


def _sums_rounded_to_odd(terms: Floats) -> Floats:
    """Each row's exact sum, or else its neighbour with an odd last bit, which is safe to round again."""
    nearest = np.array(list(map(math.fsum, terms.tolist())))
    rest = np.array(list(map(math.fsum, np.column_stack([terms, -nearest]).tolist())))
    is_even = (nearest.view(np.int64) & 1) == 0
    neighbour = np.nextafter(nearest, np.copysign(np.inf, rest))
    return np.where(is_even & (rest != 0), neighbour, nearest)
