"""The names of float formats."""

import re

from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat, Rounding

_ALIASES = {"float16": "e5m10", "bfloat16": "e8m7", "float32": "e8m23"}


def parse_format(name: str | FloatFormat, rounding: Rounding = "nearest-even") -> FloatFormat:
    if isinstance(name, FloatFormat):
        return name
    text = name.strip().lower()
    if not (parts := re.fullmatch(r"e([0-9]{1,2})m([0-9]{1,2})(fn)?", _ALIASES.get(text, text))):
        raise InputError(
            f"expected a format such as e4m3, e4m3fn, float16 or bfloat16, not {name!r}"
        )
    return FloatFormat(int(parts[1]), int(parts[2]), rounding, uses_top_exponent=bool(parts[3]))
