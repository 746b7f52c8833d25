"""The names of number formats, as the array libraries, P3109 and we ourselves spell them."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, cast

from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat, Layout, Rounding

FormatLike = FloatFormat | str | Any
"""A format, its name, or a dtype of NumPy, ml_dtypes, JAX or PyTorch."""

_ALIASES = {
    **dict.fromkeys(["float16", "fp16", "half", "binary16"], "e5m10"),
    **dict.fromkeys(["bfloat16", "bf16"], "e8m7"),
    **dict.fromkeys(["float32", "fp32", "single", "binary32"], "e8m23"),
    "tf32": "e8m10",
    "float4_e2m1fn_x2": "e2m1fn",
}
_LIBRARY = re.compile(r"^([a-z_]+\.)+")
_MOST_FIXED_BITS = 24
"""Beside the sign. Float32 holds no longer whole number."""


def parse_format(name: FormatLike, rounding: Rounding = "nearest-even") -> FloatFormat:
    """The format with this name or dtype. A `FloatFormat` keeps its own rounding."""
    if isinstance(name, FloatFormat):
        return name
    return _format_named(_name_of(name), rounding)


@lru_cache
def _format_named(name: str, rounding: Rounding) -> FloatFormat:
    text = _LIBRARY.sub("", name.strip().lower())
    text = _ALIASES.get(text, text)
    for pattern, read in _SPELLINGS.items():
        if parts := re.fullmatch(pattern, text, re.ASCII):
            return read(parts, rounding)
    raise InputError(
        "expected a format within float32, such as e4m3, float8_e4m3fn, bfloat16, binary8p3se, "
        f"int8 or fixed8f4, not {name!r}"
    )


def _name_of(dtype: Any) -> str:
    """A scalar type has a `__name__`, NumPy's dtype a `name`, and PyTorch's only its text."""
    return str(getattr(dtype, "__name__", getattr(dtype, "name", dtype)))


def _floating(parts: re.Match[str], rounding: Rounding) -> FloatFormat:
    if parts["ending"] == "fnu" and int(parts["mantissa"]) == 0:
        raise InputError(f"{parts[0]} is a scale, with no zero, and a format must hold zero")
    fmt = FloatFormat(
        int(parts["exponent"]),
        int(parts["mantissa"]),
        rounding,
        uses_top_exponent=parts["ending"] == "fn",
        layout=cast(Layout, parts["ending"] if parts["ending"] in ("fnuz", "fnu") else "ieee"),
        bias=None if parts["bias"] is None else int(parts["bias"]),
    )
    if parts["bits"] is not None and int(parts["bits"]) != fmt.bits:
        raise InputError(f"{parts[0]}: {fmt} has {fmt.bits} bits, not {parts['bits']}")
    return fmt


def _p3109(parts: re.Match[str], rounding: Rounding) -> FloatFormat:
    layout = cast(Layout, parts["layout"] or "se")
    sign_bits = 1 if layout.startswith("s") else 0
    mantissa_bits = int(parts["precision"]) - 1
    exponent_bits = int(parts["bits"]) - sign_bits - mantissa_bits
    return FloatFormat(exponent_bits, mantissa_bits, rounding, layout=layout)


def _fixed(parts: re.Match[str], rounding: Rounding) -> FloatFormat:
    layout: Layout = "ufixed" if parts["unsigned"] else "fixed"
    magnitude_bits = int(parts["bits"]) - (0 if parts["unsigned"] else 1)
    if not 1 <= magnitude_bits <= _MOST_FIXED_BITS:
        raise InputError(f"{parts[0]}: fixed point has 1 to {_MOST_FIXED_BITS} bits beside a sign")
    fraction_bits = int(parts.groupdict().get("fraction", 0))
    # The top bit serves as the exponent, and the spacing is 2^(1 − bias − mantissa bits).
    mantissa_bits = magnitude_bits - 1
    bias = 1 - mantissa_bits + fraction_bits
    return FloatFormat(1, mantissa_bits, rounding, layout=layout, bias=bias)


def _q_notation(parts: re.Match[str], _: Rounding) -> FloatFormat:
    fraction_bits = int(parts["fraction"])
    bits = int(parts["whole"]) + fraction_bits
    raise InputError(
        f"{parts[0]} has two readings: write fixed{bits}f{fraction_bits} if {parts['whole']} "
        f"counts the sign bit, and fixed{bits + 1}f{fraction_bits} if it does not"
    )


_SPELLINGS: dict[str, Callable[[re.Match[str], Rounding], FloatFormat]] = {
    r"(?:(?:float|fp)(?P<bits>\d{1,2})_?)?e(?P<exponent>\d{1,2})m(?P<mantissa>\d{1,2})"
    r"(?:b(?P<bias>-?\d{1,3}))?(?P<ending>fn|fnuz|fnu)?": _floating,
    r"(?:binary|p3109_k)(?P<bits>\d{1,2})p(?P<precision>\d{1,2})(?P<layout>[su][ef])?": _p3109,
    r"(?P<unsigned>u)?fixed(?P<bits>\d{1,2})f(?P<fraction>-?\d{1,3})": _fixed,
    r"(?P<unsigned>u)?int(?P<bits>\d{1,2})": _fixed,
    r"q(?P<whole>\d{1,2})\.(?P<fraction>\d{1,2})": _q_notation,
}
