"""τ_p (appendix C.2): its laws in the spec, and the array kernels against it."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product
from typing import Any, get_args

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.runtime.backends import NUMPY, Backend, to_numpy
from exactcert.impl.transformers import precision as impl
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.strategies import awkward_floats, formats
from exactcert.spec.transformers import precision as spec
from exactcert.spec.types.precision import FloatFormat, Rounding

Kernel = Callable[[Any, FloatFormat], Any]


def both_roundings(*fmts: FloatFormat) -> list[FloatFormat]:
    return [replace(fmt, rounding=rounding) for fmt in fmts for rounding in get_args(Rounding)]


def small_formats() -> list[FloatFormat]:
    return both_roundings(*(FloatFormat(e, m) for e, m in [*product((2, 3, 4), (1, 2, 3)), (5, 2)]))


def unusual_formats() -> list[FloatFormat]:
    sizes = [(1, 1), (1, 3), (2, 0), (3, 0), (8, 0), (8, 1)]
    return both_roundings(
        *(FloatFormat(*size) for size in sizes), FloatFormat(4, 3, uses_top_exponent=True)
    )


def probes(fmt: FloatFormat, dtype: type[np.floating[Any]] = np.float64) -> list[float]:
    """Every value and midpoint, the floats on either side of each, and some far beyond F."""
    magnitudes = [fmt.magnitude(code) for code in range(fmt.top_code + 1)]
    marks = np.array(
        [*magnitudes, *((a + b) / 2 for a, b in pairwise(magnitudes)), np.finfo(dtype).max / 2],
        dtype,
    )
    marks = np.sort(
        np.concatenate([marks, np.nextafter(marks, dtype(0)), np.nextafter(marks, dtype(np.inf))])
    )
    return [sign * x for x in (*marks.tolist(), math.inf) for sign in (1, -1)]


def assert_rounds(
    xs: list[float], fmt: FloatFormat, kernel: Kernel, backend: Backend, dtype: Any = float
) -> None:
    with backend.full_precision(float64=dtype is float):
        found = to_numpy(kernel(backend.array(np.array(xs, dtype=dtype)), fmt)).tolist()
    assert len(found) == len(xs)
    for x, got in zip(xs, found, strict=True):
        wanted = spec.truncate(Fraction(max(-1e300, min(x, 1e300))), fmt)
        assert got == wanted, f"truncate({x!r}) is {got!r}, and should be {float(wanted)!r}"


def _through_float32(xs: Any, fmt: FloatFormat) -> Any:
    return impl.truncate(np.clip(xs, -fmt.largest, fmt.largest).astype(np.float32), fmt)


def _ties_away(xs: Any, fmt: FloatFormat) -> Any:
    return impl.truncate(np.nextafter(xs, np.copysign(np.inf, xs)), fmt)


_WRONG_KERNELS = {
    "it rounds through float32": {"fast_truncate": _through_float32},
    "ties go away from zero": {"fast_truncate": _ties_away},
    "subnormals are flushed": {
        "fast_truncate": lambda xs, f: impl.truncate(xs, f) * (abs(xs) >= 2.0**f.least_exponent)
    },
    "it does not saturate": {
        "fast_truncate": lambda xs, f: np.where(abs(xs) > f.largest, xs, impl.truncate(xs, f))
    },
}


@exhaustive("fast-truncate", "Appendix C.2", small_formats, _WRONG_KERNELS)
def small_formats_round_as_the_spec_does(
    fmt: FloatFormat, fast_truncate: Kernel = impl.truncate, backend: Backend = NUMPY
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
    fast_truncate: Kernel = impl.truncate,
    backend: Backend = NUMPY,
) -> None:
    """Arrays round as the spec does in any format up to float32."""
    assert_rounds(case[1], case[0], fast_truncate, backend)


@exhaustive(
    "fast-truncate-unusual",
    "Appendix C.2",
    unusual_formats,
    {"ties go away": {"kernel": _ties_away}},
)
def unusual_formats_and_float32_inputs(
    fmt: FloatFormat, kernel: Kernel = impl.truncate, backend: Backend = NUMPY
) -> None:
    """The same holds with no mantissa, with one exponent bit and in e4m3fn, and from float32 with
    its subnormals (seven formats, in both modes)."""
    assert_rounds(probes(fmt), fmt, kernel, backend)
    assert_rounds(probes(fmt, np.float32), fmt, kernel, backend, np.float32)


@exhaustive(
    "truncation-laws",
    "Appendix C.2",
    lambda: small_formats()[:10] + unusual_formats()[:8],
    broken={
        "overflow gives 0": {"truncate": lambda x, f: spec.truncate(x, f) * (abs(x) <= f.largest)},
        "negatives round toward zero": {
            "truncate": lambda x, f: spec.truncate(
                x, replace(f, rounding="toward-zero") if x < 0 else f
            )
        },
    },
)
def truncation_is_idempotent_monotone_odd_and_saturating(
    fmt: FloatFormat, truncate: Callable[..., Fraction] = spec.truncate
) -> None:
    """τ_p maps onto D_p, and is idempotent, monotone, odd and saturating (nine small formats)."""
    xs = sorted(Fraction(x) for x in probes(fmt) if math.isfinite(x))
    ys, levels = [truncate(x, fmt) for x in xs], spec.values(fmt)
    assert sorted(set(ys)) == levels == [truncate(y, fmt) for y in levels]
    assert ys == sorted(ys) == [-y for y in reversed(ys)]
    assert ys[-1] == fmt.largest


@exhaustive(
    "addition-is-not-associative",
    "Appendix C.2",
    small_formats,
    broken={"nothing is rounded": {"truncate": lambda x, _: x}},
)
def the_order_of_a_sum_matters(
    fmt: FloatFormat, truncate: Callable[..., Fraction] = spec.truncate
) -> None:
    """(F + F) − F is 0 and F + (F − F) is F (ten small formats)."""
    largest = Fraction(fmt.largest)
    assert truncate(truncate(largest + largest, fmt) - largest, fmt) == 0
    assert truncate(largest + truncate(largest - largest, fmt), fmt) == largest
