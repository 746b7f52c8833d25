"""Round an array into a float format."""

from exactcert.formats.precision import parse_format
from exactcert.impl.runtime.backends import Array
from exactcert.impl.transformers import precision
from exactcert.spec.types.precision import FloatFormat


def truncate(values: Array, fmt: FloatFormat | str) -> Array:
    """τ_p of each value, in the values' own library and on their device.

    Float64 stays float64, and narrower floats give float32. Infinity saturates, and NaN is refused.
    """
    return precision.truncate(values, parse_format(fmt))
