"""The finite set D_p of appendix C.2, which the paper leaves open. We give it the IEEE layout."""

from dataclasses import dataclass
from typing import Literal, get_args

from exactcert.spec.types.errors import InputError

Rounding = Literal["nearest-even", "toward-zero"]


@dataclass(frozen=True)
class FloatFormat:
    """EeMm: a sign, bias 2^(e−1) − 1, subnormals, and no use for the top exponent code."""

    exponent_bits: int
    mantissa_bits: int
    rounding: Rounding = "nearest-even"
    uses_top_exponent: bool = False
    """As in OCP's formats: e4m3fn gives up only its last code, and e3m2fn and e2m1fn give up none."""

    def __post_init__(self) -> None:
        if not (1 <= self.exponent_bits <= 8 and 0 <= self.mantissa_bits <= 23):
            raise InputError(f"{self}: a format has 1 to 8 exponent bits and 0 to 23 mantissa bits")
        if self.top_code < 1 or (self.uses_top_exponent and self.exponent_bits == 8):
            raise InputError(f"{self}: a format must hold a positive number, and none past float32")
        if self.rounding not in get_args(Rounding):
            raise InputError(f"rounding is nearest-even or toward-zero, not {self.rounding!r}")

    def __str__(self) -> str:
        return f"e{self.exponent_bits}m{self.mantissa_bits}{'fn' * self.uses_top_exponent}"

    @property
    def least_exponent(self) -> int:
        """That of the smallest normal number."""
        return 2 - (1 << self.exponent_bits - 1)

    @property
    def top_code(self) -> int:
        """The magnitudes are numbered from 0 to this, rising."""
        bits = self.exponent_bits + self.mantissa_bits
        unused = int(bits >= 7) if self.uses_top_exponent else 1 << self.mantissa_bits
        return (1 << bits) - 1 - unused

    def magnitude(self, code: int) -> float:
        """The value with these exponent and mantissa bits. A float holds it exactly."""
        exponent, mantissa = divmod(code, 1 << self.mantissa_bits)
        significand = mantissa + (1 << self.mantissa_bits if exponent else 0)
        scale = max(exponent - 1, 0) + self.least_exponent - self.mantissa_bits
        return significand * 2.0**scale

    @property
    def largest(self) -> float:
        """F, the paper's F_p^max."""
        return self.magnitude(self.top_code)
