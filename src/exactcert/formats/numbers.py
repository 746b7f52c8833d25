"""Exact numbers, as people type them: 1_000, 1e6, 2^31, 1/8, 0.95, 95%."""

import re
from fractions import Fraction
from typing import SupportsFloat

from exactcert.spec.types.errors import InputError

Number = str | SupportsFloat

_POWER = re.compile(r"(\d{1,4})(?:\^|\*\*)(-?\d{1,4})")
_HUGE_EXPONENT = re.compile(r"e[-+]?[\d_]{5}", re.IGNORECASE)


def exact_number(value: Number, what: str) -> Fraction:
    """A float means the decimal that it prints as, so 0.1 is one tenth."""
    if isinstance(value, int | Fraction):
        return Fraction(value)
    text = str(value).strip()
    try:
        if power := _POWER.fullmatch(text):
            return Fraction(power[1]) ** int(power[2])
        if not _HUGE_EXPONENT.search(text):
            return Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)
    except (ValueError, ZeroDivisionError):
        pass
    raise InputError(f"{what} must be a number such as 1000, 1e6, 2^31 or 0.95, not {text!r}")


def whole_number(value: Number, what: str) -> int:
    """An exact count. `what` names the argument in a refusal."""
    if isinstance(value, int) and value >= 0:
        return value
    is_whole_float = isinstance(value, float) and value.is_integer()
    number = Fraction(float(value)) if is_whole_float else exact_number(value, what)
    if number < 0 or number.denominator != 1:
        raise InputError(f"{what} must be a whole number, 0 or more, not {value}")
    return int(number)


def probability(value: Number, what: str) -> Fraction:
    """An exact share from 0 to 1. `what` names the argument in a refusal."""
    number = exact_number(value, what)
    if not 0 <= number <= 1:
        raise InputError(f"{what} must lie between 0 and 1, as 0.95 or 95% does, not {value}")
    return number
