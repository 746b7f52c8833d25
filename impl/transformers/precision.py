"""τ_p on arrays, in every format up to float32."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from array_api_compat import is_array_api_obj

from exactcert.impl.runtime.backends import Array, like, namespace, to_numpy
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat

CHUNK = 1 << 15
"""So few values that every pass but the first finds them in the cache."""


def truncate(values: Array, fmt: FloatFormat) -> Array:
    is_foreign = is_array_api_obj(values) and not isinstance(values, np.ndarray | np.generic)
    x = _as_floats(values if is_foreign else np.asarray(values))
    if not isinstance(x, np.ndarray):
        return _rounded(x, fmt)
    flat, result = x.reshape(-1), np.empty(x.size, dtype=x.dtype)
    spare = np.empty(min(x.size, CHUNK), dtype=f"i{x.itemsize}")
    for start in range(0, x.size, CHUNK):
        out = result[start : start + CHUNK]
        out[:] = _rounded(flat[start : start + CHUNK], fmt, out, spare[: len(out)])
    return result.reshape(x.shape)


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


def _into(out: Array | None, function: Callable[..., Array], *arguments: Any) -> Array:
    return function(*arguments) if out is None else function(*arguments, out=out)


def _rounded(
    x: Array, fmt: FloatFormat, out: Array | None = None, spare: Array | None = None
) -> Array:
    """NumPy works in the two buffers that it is given; the other libraries have no `out`."""
    xp = namespace(x)
    width, fraction = (64, 52) if x.dtype == xp.float64 else (32, 23)
    result = _into(out, xp.clip, x, -fmt.largest, fmt.largest)
    if xp.any(xp.isnan(result)):
        raise InputError("NaN has no place in a float format")
    bits, exponent_mask = _reinterpreted(result, f"int{width}"), (1 << width - 1) - (1 << fraction)
    exponent = _into(spare, xp.bitwise_and, bits, exponent_mask)
    binade = _reinterpreted(exponent, f"float{width}")
    binade = _into(
        None if spare is None else binade, xp.clip, binade, 2.0**fmt.least_exponent, math.inf
    )
    if width == 64 and fmt.mantissa_bits and fmt.rounding == "nearest-even":
        # Beside a number whose last bit is the format's spacing, float64's own rounding does it.
        binade *= 1.5 * 2.0 ** (fraction - fmt.mantissa_bits)
        result += binade
        result -= binade
        return result
    result /= binade
    if fmt.mantissa_bits == 0:  # With no mantissa, it is the exponent that makes a code even.
        ties_down = (xp.abs(result) == 1.5) & (exponent >> fraction & 1 == 0)
        result = xp.where(ties_down, xp.trunc(result), result)
    result *= 2.0**fmt.mantissa_bits
    result = _into(out, xp.trunc if fmt.rounding == "toward-zero" else xp.round, result)
    result *= 2.0**-fmt.mantissa_bits
    result *= binade
    result += 0.0  # There is one zero.
    if width == 32 and fmt.exponent_bits == 8:
        bits = _reinterpreted(x, "int32")
        return xp.where(bits & exponent_mask == 0, _rounded_subnormals(bits, fmt), result)
    return result


def _rounded_subnormals(bits: Array, fmt: FloatFormat) -> Array:
    """Some devices read a subnormal float32 as 0, so these are rounded as integers."""
    xp, dropped = namespace(bits), 23 - fmt.mantissa_bits
    if dropped and fmt.rounding == "nearest-even":
        bits = bits + (bits >> dropped & 1) + ((1 << dropped - 1) - 1)
    bits = bits >> dropped << dropped
    return _reinterpreted(xp.where(bits & 0x7FFFFFFF == 0, 0, bits), "float32")
