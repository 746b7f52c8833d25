"""The finite set D_p of appendix C.2, which the paper leaves open. We give it the layouts in use."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from exactcert.spec.types.errors import InputError

Rounding = Literal["nearest-even", "toward-zero"]
Layout = Literal["ieee", "fnuz", "fnu", "se", "sf", "ue", "uf", "fixed", "ufixed"]
"""IEEE's and OCP's, two of ml_dtypes', the four of P3109, and fixed point with and without a sign."""

P3109_LAYOUTS = ("se", "sf", "ue", "uf")
FIXED_LAYOUTS = ("fixed", "ufixed")


class _Rules(NamedTuple):
    is_signed: bool
    special_codes: int
    """How many of the last codes stand for infinity or NaN. IEEE's layout has its own count."""
    extra_bias: int
    """How far the usual bias lies above IEEE's 2^(e−1) − 1."""


_RULES: dict[Layout, _Rules] = {
    "ieee": _Rules(is_signed=True, special_codes=0, extra_bias=0),
    "fnuz": _Rules(is_signed=True, special_codes=0, extra_bias=1),
    "fnu": _Rules(is_signed=False, special_codes=1, extra_bias=0),
    "se": _Rules(is_signed=True, special_codes=1, extra_bias=1),
    "sf": _Rules(is_signed=True, special_codes=0, extra_bias=1),
    "ue": _Rules(is_signed=False, special_codes=2, extra_bias=1),
    "uf": _Rules(is_signed=False, special_codes=1, extra_bias=1),
    "fixed": _Rules(is_signed=True, special_codes=0, extra_bias=0),
    "ufixed": _Rules(is_signed=False, special_codes=0, extra_bias=0),
}

LEAST_EXPONENT = -127
"""One below float32's, as in P3109's formats with eight exponent bits."""
FLOAT32_FINEST, FLOAT32_LEAST_NORMAL, FLOAT32_BOUND = 2.0**-149, 2.0**-126, 2.0**128


@dataclass(frozen=True)
class FloatFormat:
    """EeMm with subnormals. By default it is IEEE's: a sign, and no use for the top exponent code.

    Fixed point is one exponent bit, since the subnormals and the first normals are evenly spaced.
    """

    exponent_bits: int
    mantissa_bits: int
    rounding: Rounding = "nearest-even"
    uses_top_exponent: bool = False
    """As in OCP's formats: e4m3fn gives up only its last code, and e3m2fn and e2m1fn give up none."""
    layout: Layout = "ieee"
    bias: int | None = None
    """The exponent's bias, where it is not the layout's usual one."""

    def __post_init__(self) -> None:
        if self.rounding not in get_args(Rounding):
            raise InputError(f"`rounding` is nearest-even or toward-zero, not {self.rounding!r}")
        self._require_a_layout()
        if not (1 <= self.exponent_bits <= 8 and 0 <= self.mantissa_bits <= 23):
            raise InputError(f"{self}: a format has 1 to 8 exponent bits and 0 to 23 mantissa bits")
        if self.top_code < 1 or not self._fits_float32():
            raise InputError(f"{self}: a format must hold a positive number, and none past float32")

    def _require_a_layout(self) -> None:
        if self.layout not in _RULES:
            raise InputError(f"`layout` is one of {', '.join(_RULES)}, not {self.layout!r}")
        if self.uses_top_exponent and self.layout != "ieee":
            raise InputError("only the layout ieee takes `uses_top_exponent`")
        if self.layout in P3109_LAYOUTS and self.bias is not None:
            raise InputError("P3109's formats take no other `bias`")
        if self.layout in FIXED_LAYOUTS and self.exponent_bits != 1:
            raise InputError("fixed point has `exponent_bits=1`")

    def _fits_float32(self) -> bool:
        if abs(self.least_exponent) > -LEAST_EXPONENT:
            return False
        is_fine_enough = self.magnitude(1) >= FLOAT32_FINEST
        return is_fine_enough and FLOAT32_LEAST_NORMAL <= self.largest <= self.reach < FLOAT32_BOUND

    def __str__(self) -> str:
        if self.layout in P3109_LAYOUTS:
            return f"binary{self.bits}p{self.mantissa_bits + 1}{self.layout}"
        if self.layout in FIXED_LAYOUTS:
            return f"{self.layout}{self.bits}f{self.mantissa_bits - self.least_exponent}"
        bias = "" if self.bias is None else f"b{self.bias}"
        ending = "fn" if self.uses_top_exponent else self.layout.removeprefix("ieee")
        return f"e{self.exponent_bits}m{self.mantissa_bits}{bias}{ending}"

    def __repr__(self) -> str:
        # Stored audits know a Transformer by this text, so a default layout and bias stay out of it.
        fields = dict(vars(self))
        if self.layout == "ieee" and self.bias is None:
            del fields["layout"], fields["bias"]
        return f"FloatFormat({', '.join(f'{name}={value!r}' for name, value in fields.items())})"

    @property
    def is_signed(self) -> bool:
        """Whether it holds negative numbers."""
        return _RULES[self.layout].is_signed

    @property
    def bits(self) -> int:
        """Those of the sign, the exponent and the mantissa together."""
        return int(self.is_signed) + self.exponent_bits + self.mantissa_bits

    @property
    def least_exponent(self) -> int:
        """That of the smallest normal number."""
        if self.bias is not None:
            return 1 - self.bias
        ieee_bias = (1 << (self.exponent_bits - 1)) - 1
        return 1 - ieee_bias - _RULES[self.layout].extra_bias

    @property
    def top_code(self) -> int:
        """The magnitudes are numbered from 0 to this, rising."""
        last_code = (1 << (self.exponent_bits + self.mantissa_bits)) - 1
        if self.layout != "ieee":
            return last_code - _RULES[self.layout].special_codes
        if not self.uses_top_exponent:
            return last_code - (1 << self.mantissa_bits)
        has_nan = self.bits >= 8
        return last_code - 1 if has_nan else last_code

    @property
    def bottom_code(self) -> int:
        """The negative numbers have the magnitudes up to this. Two's complement has one more."""
        if self.layout == "fixed":
            return self.top_code + 1
        return self.top_code if self.is_signed else 0

    def magnitude(self, code: int) -> float:
        """The value with these exponent and mantissa bits. A float holds it exactly."""
        hidden_bit = 1 << self.mantissa_bits
        exponent, mantissa = divmod(code, hidden_bit)
        significand = hidden_bit + mantissa if exponent else mantissa
        scale = max(exponent - 1, 0) + self.least_exponent - self.mantissa_bits
        return significand * 2.0**scale

    @property
    def largest(self) -> float:
        """F, the paper's F_p^max."""
        return self.magnitude(self.top_code)

    @property
    def lowest(self) -> float:
        """−F, except in two's complement and where there is no sign."""
        return 0.0 - self.magnitude(self.bottom_code)

    @property
    def reach(self) -> float:
        """The greatest magnitude, of either sign."""
        return self.magnitude(max(self.top_code, self.bottom_code))
