"""τ_p on arrays, against the spec."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.runtime.backends import NUMPY, Backend, to_numpy
from exactcert.impl.transformers import precision as impl
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.strategies import awkward_floats, formats
from exactcert.properties.transformers.precision import (
    other_layouts,
    probes,
    small_formats,
    unusual_formats,
)
from exactcert.spec.transformers import precision as spec
from exactcert.spec.types.precision import FloatFormat

Truncation = Callable[[Any, FloatFormat], Any]


def assert_rounds(
    xs: list[float], fmt: FloatFormat, kernel: Truncation, backend: Backend, dtype: Any = float
) -> None:
    """The kernel gives what the spec does, on an array of this dtype."""
    with backend.full_precision(float64=dtype is float):
        given = backend.array(np.array(xs, dtype=dtype))
        found = to_numpy(kernel(given, fmt)).tolist()
    assert len(found) == len(xs)
    for x, got in zip(xs, found, strict=True):
        wanted = spec.truncate(Fraction(np.nan_to_num(x) if math.isinf(x) else x), fmt)
        assert got == wanted, f"truncate({x!r}) is {got!r}, and should be {float(wanted)!r}"


def _through_float32(xs: Any, fmt: FloatFormat) -> Any:
    return impl.truncate(np.clip(xs, -fmt.largest, fmt.largest).astype(np.float32), fmt)


def _ties_away(xs: Any, fmt: FloatFormat) -> Any:
    return impl.truncate(np.nextafter(xs, np.copysign(np.inf, xs)), fmt)


def _flushing(xs: Any, fmt: FloatFormat) -> Any:
    return np.where(abs(xs) < 2.0**fmt.least_exponent, 0.0, impl.truncate(xs, fmt))


def _unsaturated(xs: Any, fmt: FloatFormat) -> Any:
    return np.where(abs(xs) > fmt.largest, xs, impl.truncate(xs, fmt))


def _symmetric(xs: Any, fmt: FloatFormat) -> Any:
    return np.copysign(impl.truncate(abs(xs), fmt), xs)


_WRONG_KERNELS = {
    "it rounds through float32": {"fast_truncate": _through_float32},
    "ties go away from zero": {"fast_truncate": _ties_away},
    "subnormals are flushed": {"fast_truncate": _flushing},
    "it does not saturate": {"fast_truncate": _unsaturated},
}


@exhaustive("fast-truncate", "Appendix C.2", small_formats, _WRONG_KERNELS)
def small_formats_round_as_the_spec_does(
    fmt: FloatFormat, fast_truncate: Truncation = impl.truncate, backend: Backend = NUMPY
) -> None:
    """Arrays round as the spec does at every value, midpoint and neighbour (ten formats of up to 8
    bits, in both modes)."""
    assert_rounds(probes(fmt), fmt, fast_truncate, backend)


@sampled(
    "fast-truncate-wide",
    "Appendix C.2",
    formats().flatmap(
        lambda fmt: st.tuples(st.just(fmt), st.lists(awkward_floats(fmt), min_size=1, max_size=4))
    ),
    _WRONG_KERNELS,
    effort=3,
)
def any_format_rounds_as_the_spec_does(
    case: tuple[FloatFormat, list[float]],
    fast_truncate: Truncation = impl.truncate,
    backend: Backend = NUMPY,
) -> None:
    """Arrays round as the spec does in any format up to float32."""
    fmt, xs = case
    assert_rounds(xs, fmt, fast_truncate, backend)


@exhaustive(
    "fast-truncate-unusual",
    "Appendix C.2",
    unusual_formats,
    {"ties go away": {"kernel": _ties_away}},
)
def unusual_formats_and_float32_inputs(
    fmt: FloatFormat, kernel: Truncation = impl.truncate, backend: Backend = NUMPY
) -> None:
    """The same holds with no mantissa, with one exponent bit and in e4m3fn, and from float32 with
    its subnormals (seven formats, in both modes)."""
    assert_rounds(probes(fmt), fmt, kernel, backend)
    assert_rounds(probes(fmt, np.float32), fmt, kernel, backend, np.float32)


@exhaustive(
    "fast-truncate-layouts",
    "Appendix C.2",
    other_layouts,
    {"ties go away": {"kernel": _ties_away}, "it takes D_p for symmetric": {"kernel": _symmetric}},
)
def every_layout_rounds_as_the_spec_does(
    fmt: FloatFormat, kernel: Truncation = impl.truncate, backend: Backend = NUMPY
) -> None:
    """Arrays of float64 and float32 round as the spec does in fnuz, P3109, unsigned and fixed-point
    formats, and with other biases (twelve small formats, in both modes)."""
    assert_rounds(probes(fmt), fmt, kernel, backend)
    assert_rounds(probes(fmt, np.float32), fmt, kernel, backend, np.float32)
