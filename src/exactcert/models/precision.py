"""Round an array into a number format."""

from exactcert.formats.precision import FormatLike, parse_format
from exactcert.impl.runtime.backends import Array
from exactcert.impl.transformers import precision


def truncate(values: Array, fmt: FormatLike) -> Array:
    """τ_p of each value, in the values' own library and on their device.

    `fmt` is a format, its name or a dtype. Float64 and integers give float64, and narrower floats
    give float32. Infinity saturates, and NaN is refused.
    """
    return precision.truncate(values, parse_format(fmt))
