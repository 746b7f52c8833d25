"""Sums and products on arrays, against exact rationals."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.runtime.backends import NUMPY, Backend, to_numpy
from exactcert.impl.transformers import arithmetic as impl
from exactcert.impl.transformers.precision import truncate
from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import format_values, formats
from exactcert.spec.transformers import precision as spec
from exactcert.spec.types.precision import FloatFormat


@st.composite
def _sums_of_products(draw: st.DrawFn) -> tuple[FloatFormat, list[float], list[float], int]:
    """Often a tie, tipped by a term so much smaller that float64 loses it."""
    fmt = draw(formats())
    a, b = ([draw(format_values(fmt)) for _ in range(3)] for _ in range(2))
    if draw(st.booleans()):
        # Half the gap between 1 and the next value, or the least value if the format lacks that.
        half_step = max(2.0 ** (-fmt.mantissa_bits - 1), fmt.magnitude(1))
        a = [1.0, draw(st.sampled_from([half_step, 0.0])), math.copysign(fmt.magnitude(1), a[0])]
        b = [1.0, 1.0, abs(b[0])]
    return fmt, a, b, draw(st.sampled_from([1, 1, 3, 7]))


@sampled(
    "fast-arithmetic",
    "Appendix C.2",
    _sums_of_products(),
    broken={
        "sums are left to float64": {
            "matmul": lambda a, b, fmt, bias, divisor: truncate((a @ b + bias) / divisor, fmt)
        },
        "additions are left to float64": {"add": lambda a, b, fmt: truncate(a + b, fmt)},
    },
    effort=2,
)
def array_operations_round_once(
    case: tuple[FloatFormat, list[float], list[float], int],
    matmul: Callable[..., Any] = impl.matmul,
    add: Callable[..., Any] = impl.add,
    backend: Backend = NUMPY,
) -> None:
    """Sums, dot products and means on arrays are the exact result rounded once, in wide formats too."""
    fmt, a, b, count = case
    products = [Fraction(x) * Fraction(y) for x, y in zip(a, b, strict=True)]
    with backend.full_precision(float64=True):
        row, column, divisor = (backend.array(np.array([x], dtype=float)) for x in (a, b, [count]))
        for bias in (0.0, a[2]):
            found = matmul(row, column.T, fmt, backend.array(np.array([bias])), divisor)
            exact = (sum(products) + Fraction(bias)) / count
            assert to_numpy(found).item() == spec.truncate(exact, fmt)
        sums = [spec.truncate(Fraction(x) + Fraction(y), fmt) for x, y in zip(a, b, strict=True)]
        assert to_numpy(add(row, column, fmt)).tolist() == [sums]
