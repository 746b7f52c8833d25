"""Float formats and their hard values."""

import math
from typing import get_args

from hypothesis import strategies as st

from exactcert.spec.types.precision import FloatFormat, Rounding


def formats() -> st.SearchStrategy[FloatFormat]:
    """Formats of the IEEE layout with a mantissa, from 4 bits to float32, in both rounding modes."""
    usual = st.sampled_from([(4, 3), (3, 2), (2, 2), (5, 10), (8, 7), (8, 23)])
    sizes = usual | st.tuples(st.integers(2, 8), st.integers(1, 23))
    return st.builds(
        lambda size, rounding: FloatFormat(size[0], size[1], rounding), sizes, roundings()
    )


def roundings() -> st.SearchStrategy[Rounding]:
    """Either rounding mode."""
    return st.sampled_from(get_args(Rounding))


def format_values(fmt: FloatFormat) -> st.SearchStrategy[float]:
    """Members of D_p: often near 1, where sums tie, and often at either end of the range."""
    one = min((1 - fmt.least_exponent) << fmt.mantissa_bits, fmt.top_code)
    unit = 1 << fmt.mantissa_bits
    near_one = st.integers(max(0, one - 3 * unit), min(fmt.top_code, one + unit))
    codes = st.sampled_from([0, one, 1, fmt.top_code]) | near_one | st.integers(0, fmt.top_code)
    return st.builds(
        lambda code, sign: sign * fmt.magnitude(code) + 0.0, codes, st.sampled_from([1, -1])
    )


def awkward_floats(fmt: FloatFormat) -> st.SearchStrategy[float]:
    """Members of D_p, the midpoints between them, the floats beside those, and any others."""

    def near(code: int, share: float, step: int, sign: int) -> float:
        x = (1 - share) * fmt.magnitude(code) + share * fmt.magnitude(code + 1)
        if step:
            x = math.nextafter(x, step * math.inf)
        return sign * x

    codes = (
        st.integers(0, fmt.top_code) | st.integers(0, min(fmt.top_code, 9)) | st.just(fmt.top_code)
    )
    choices = st.sampled_from([0.5, 0.0]), st.sampled_from([0, 1, -1]), st.sampled_from([1, -1])
    return st.builds(near, codes, *choices) | st.floats(allow_nan=False, allow_infinity=False)
