"""τ_p on arrays, in every format up to float32.

A value's binade is the power of two at or below it, or the format's least normal number if that is
greater. Within a binade the format is evenly spaced, so rounding is rounding to a whole number.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from array_api_compat import is_array_api_obj
from numpy.typing import NDArray

from exactcert.impl.runtime.backends import (
    FLOAT64_INTEGERS,
    Array,
    clipped,
    is_narrowed,
    like,
    namespace,
    to_numpy,
)
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FLOAT32_LEAST_NORMAL, FloatFormat

CHUNK = 1 << 15
"""So few values that every pass but the first finds them in the cache."""

_NAN_REFUSAL = "NaN has no place in a float format"


class _Float(NamedTuple):
    """How an array's own type lays out its bits."""

    name: str
    integers: str
    fraction_bits: int
    bias: int

    @property
    def exponent_mask(self) -> int:
        return (2 * self.bias + 1) << self.fraction_bits


_FLOAT32 = _Float("float32", "int32", fraction_bits=23, bias=127)
_FLOAT64 = _Float("float64", "int64", fraction_bits=52, bias=1023)


def truncate(values: Array, fmt: FloatFormat) -> Array:
    """τ_p of any real numbers, in their own library and on their device."""
    if isinstance(values, np.ndarray | np.generic) or not is_array_api_obj(values):
        return rounded(_as_floats(to_numpy(values)), fmt)
    xp = namespace(values)
    if not xp.isdtype(values.dtype, "real floating") or is_narrowed(values.dtype, xp):
        # A device may lack float64, and its own way to float32 would be a first rounding.
        return like(truncate(to_numpy(values), fmt), values)
    floats = values if values.dtype == xp.float64 else xp.astype(values, xp.float32, copy=False)
    if xp.any(xp.isnan(floats)):
        raise InputError(_NAN_REFUSAL)
    return rounded(floats, fmt)


def rounded(floats: Array, fmt: FloatFormat) -> Array:
    """τ_p of float32 or float64 values that are not NaN. It never waits for a device."""
    if isinstance(floats, np.ndarray):
        return _rounded_in_chunks(floats.reshape(-1), fmt).reshape(floats.shape)
    return _rounded(floats, clipped(floats, fmt.lowest, fmt.largest), fmt)


def _as_floats(values: NDArray[Any]) -> NDArray[Any]:
    """Float32 or float64 values that round as the given ones do."""
    if values.dtype.kind in "biu":
        return _integers_as_floats(values)
    if values.dtype.kind != "f" or values.itemsize > 8:
        raise InputError(f"expected real numbers of at most 64 bits, not {values.dtype}")
    return values.astype(np.float64 if values.itemsize == 8 else np.float32, copy=False)


def _integers_as_floats(integers: NDArray[Any]) -> NDArray[np.float64]:
    """Those too long for float64 are rounded to odd, which makes a second rounding harmless."""
    floats = integers.astype(np.float64)
    is_long = np.abs(floats) >= FLOAT64_INTEGERS
    if is_long.any():
        spare_bits = 64 - (_FLOAT64.fraction_bits + 1)
        high, low = np.divmod(integers[is_long], 1 << spare_bits)
        floats[is_long] = np.where(low == 0, high, high | 1) * 2.0**spare_bits
    return floats


def _rounded_in_chunks(flat: NDArray[Any], fmt: FloatFormat) -> NDArray[Any]:
    result = np.empty_like(flat)
    lowest, largest = fmt.lowest, fmt.largest
    for start in range(0, flat.size, CHUNK):
        chunk = slice(start, start + CHUNK)
        saturated = flat[chunk].clip(lowest, largest, out=result[chunk])
        if np.isnan(saturated.max()):
            raise InputError(_NAN_REFUSAL)
        result[chunk] = _rounded(flat[chunk], saturated, fmt)
    return result


def _rounded(given: Array, saturated: Array, fmt: FloatFormat) -> Array:
    """The given values rounded. `saturated` has them within the format's ends, and is used up."""
    xp = namespace(given)
    if given.dtype == xp.float32:
        result = _by_scaling(saturated, _FLOAT32, fmt)
        if fmt.magnitude(1) > FLOAT32_LEAST_NORMAL:
            return result
        bits = _reinterpreted(given, _FLOAT32.integers)
        is_subnormal = (bits & _FLOAT32.exponent_mask) == 0
        return xp.where(is_subnormal, _rounded_subnormals(bits, fmt), result)
    if fmt.mantissa_bits and fmt.rounding == "nearest-even":
        return _by_adding(saturated, fmt)
    return _by_scaling(saturated, _FLOAT64, fmt)


def _binades(values: Array, own: _Float, fmt: FloatFormat) -> Array:
    exponents = _reinterpreted(values, own.integers) & own.exponent_mask
    powers = _reinterpreted(exponents, own.name)
    least = 2.0 ** max(fmt.least_exponent, 1 - own.bias)
    if isinstance(powers, np.ndarray):
        # With a second temporary, the allocator returns both to the system after every chunk.
        return powers.clip(least, math.inf, out=powers)
    return clipped(powers, least, math.inf)


def _by_adding(values: Array, fmt: FloatFormat) -> Array:
    """Beside a number whose last bit is the format's spacing, float64's own rounding does the work."""
    large = _binades(values, _FLOAT64, fmt)
    # Halfway up its own binade, it stays there whichever sign the value has.
    large *= 1.5 * 2.0 ** (_FLOAT64.fraction_bits - fmt.mantissa_bits)
    values += large
    values -= large
    return values


def _by_scaling(values: Array, own: _Float, fmt: FloatFormat) -> Array:
    """Measure each value in the format's spacing, and round that to a whole number."""
    xp = namespace(values)
    binades = _binades(values, own, fmt)
    values /= binades
    values *= 2.0**fmt.mantissa_bits
    if fmt.rounding == "toward-zero":
        steps = xp.trunc(values)
    elif fmt.mantissa_bits:
        steps = xp.round(values)
    else:
        # With no mantissa, it is the exponent that makes a code even.
        exponents = (_reinterpreted(binades, own.integers) >> own.fraction_bits) - own.bias
        codes = exponents - fmt.least_exponent + 1
        ties_down = (xp.abs(values) == 1.5) & ((codes & 1) == 0)
        steps = xp.where(ties_down, xp.trunc(values), xp.round(values))
    steps *= 2.0**-fmt.mantissa_bits
    steps *= binades
    steps += 0.0  # There is one zero.
    return steps


def _rounded_subnormals(bits: Array, fmt: FloatFormat) -> Array:
    """Some devices read a subnormal float32 as 0, so these are rounded as integers."""
    finest_exponent = 1 - _FLOAT32.bias - _FLOAT32.fraction_bits
    dropped = fmt.least_exponent - fmt.mantissa_bits - finest_exponent
    if dropped and fmt.rounding == "nearest-even":
        just_under_half = (1 << (dropped - 1)) - 1
        is_odd = (bits >> dropped) & 1
        bits = bits + just_under_half + is_odd
    bits = (bits >> dropped) << dropped
    # Shifting out the sign makes −0 zero too.
    is_zero = (bits << 1) == 0 if fmt.is_signed else bits < 0
    return _reinterpreted(namespace(bits).where(is_zero, 0, bits), _FLOAT32.name)


def _reinterpreted(values: Array, dtype: str) -> Array:
    """The same bits as another type: the one step here that the array API standard lacks."""
    if hasattr(values, "view"):
        return values.view(getattr(namespace(values), dtype))
    return like(to_numpy(values).view(dtype), values)
