"""τ_p on arrays, and the operations of D_p, exact in every format up to float32."""

import math

import numpy as np
from array_api_compat import is_array_api_obj

from exactcert.impl.backends import Array, like, namespace, to_numpy
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat

CHUNK = 1 << 13
"""So few values that the temporaries stay in cache, and malloc reuses their memory."""


def truncate(values: Array, fmt: FloatFormat) -> Array:
    """τ_p of each value, in the values' own library and on their device.

    Float64 stays float64, and narrower floats give float32. Infinity saturates, and NaN is refused.
    """
    is_foreign = is_array_api_obj(values) and not isinstance(values, np.ndarray | np.generic)
    x = _as_floats(values if is_foreign else np.asarray(values))
    if not isinstance(x, np.ndarray):
        return _rounded(_without_nan(x), fmt)
    flat, result = x.reshape(-1), np.empty(x.size, dtype=x.dtype)
    for start in range(0, x.size, CHUNK):
        result[start : start + CHUNK] = _rounded(_without_nan(flat[start : start + CHUNK]), fmt)
    return result.reshape(x.shape)


def _without_nan(x: Array) -> Array:
    xp = namespace(x)
    if xp.any(xp.isnan(x)):
        raise InputError("NaN has no place in a float format")
    return x


def _as_floats(x: Array) -> Array:
    xp = namespace(x)
    if x.dtype in (xp.float32, xp.float64):
        return x
    if xp.isdtype(x.dtype, ("bool", "integral")):
        # Keeping a trace of the low bits in the last one kept prevents a second rounding.
        whole = to_numpy(x)
        wide = whole.astype(np.uint64 if whole.dtype.kind == "u" else np.int64)
        sticky = wide >> 12 << 12 | (wide & 0xFFF != 0).astype(wide.dtype) << 11
        floats = np.where(np.abs(wide.astype(float)) < 2.0**53, wide, sticky).astype(float)
        return floats if xp is np else like(floats, x)
    if xp.isdtype(x.dtype, "real floating") and xp.finfo(x.dtype).bits <= 64:
        return xp.astype(x, xp.float32 if xp.finfo(x.dtype).bits < 64 else xp.float64)
    raise InputError(f"expected real numbers of at most 64 bits, not {x.dtype}")


def _reinterpreted(x: Array, dtype: str) -> Array:
    """The same bits as another type: the one step here that the array API standard lacks."""
    return (
        x.view(getattr(namespace(x), dtype))
        if hasattr(x, "view")
        else like(to_numpy(x).view(dtype), x)
    )


def _rounded(x: Array, fmt: FloatFormat) -> Array:
    """Scale each value so that the format's spacing there is 1, round to a whole number, scale back."""
    xp = namespace(x)
    width, fraction, bias = (64, 52, 1023) if x.dtype == xp.float64 else (32, 23, 127)
    clipped = xp.clip(x, -fmt.largest, fmt.largest)
    exponent = _reinterpreted(clipped, f"int{width}") & (2 * bias + 1 << fraction)
    binade = xp.clip(_reinterpreted(exponent, f"float{width}"), 2.0**fmt.least_exponent, math.inf)
    scaled = clipped / binade
    scaled *= 2.0**fmt.mantissa_bits
    whole = xp.trunc(scaled) if fmt.rounding == "toward-zero" else xp.round(scaled)
    if fmt.mantissa_bits == 0:  # With no mantissa, it is the exponent that makes a code even.
        whole = xp.where(
            (xp.abs(scaled) == 1.5) & (exponent >> fraction & 1 == 0), xp.trunc(scaled), whole
        )
    whole *= 2.0**-fmt.mantissa_bits
    whole *= binade
    whole += 0.0  # There is one zero.
    if width == 32 and fmt.exponent_bits == 8:
        bits = _reinterpreted(x, "int32")
        return xp.where(bits & 0x7F800000 == 0, _rounded_subnormals(bits, fmt), whole)
    return whole


def _rounded_subnormals(bits: Array, fmt: FloatFormat) -> Array:
    """Some devices read a subnormal float32 as 0, so these are rounded as integers."""
    xp, dropped = namespace(bits), 23 - fmt.mantissa_bits
    if dropped and fmt.rounding == "nearest-even":
        bits = bits + (bits >> dropped & 1) + ((1 << dropped - 1) - 1)
    bits = bits >> dropped << dropped
    return _reinterpreted(xp.where(bits & 0x7FFFFFFF == 0, 0, bits), "float32")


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
    xp, terms, finest = namespace(a), int(a.shape[-1]), fmt.magnitude(1)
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
    lists = terms.tolist()
    nearest = np.array(list(map(math.fsum, lists)))
    rest = np.array(
        [math.fsum([*row, -near]) for row, near in zip(lists, nearest.tolist(), strict=True)]
    )
    is_even_and_inexact = (rest != 0) & (nearest.view(np.int64) & 1 == 0)
    sums[places] = np.where(
        is_even_and_inexact, np.nextafter(nearest, np.copysign(np.inf, rest)), nearest
    )
    return like(sums, total)
