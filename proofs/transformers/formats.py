"""An unknown D_p, so that one proof covers every format and way of rounding."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from math import isqrt
from typing import Any
from unittest.mock import patch

import z3

from exactcert.proofs.engine.paths import Path
from exactcert.proofs.engine.symbols import Symbol, Term
from exactcert.spec.transformers import attention, overrides

ROUNDING = "that τ_p is monotone and maps onto D_p, fixing it, as `truncation-laws` checks"

TAU = z3.Function("tau", z3.RealSort(), z3.RealSort())


class AnyFormat:
    """A D_p that is symmetric, ends at some F, and holds 0 and the constants of Theorem C.2."""

    is_signed = True

    def __init__(self, path: Path) -> None:
        self._path = path
        self._constants = {Fraction(0), *overrides.CONSTANTS}
        self._rounded: dict[object, tuple[Any, Any]] = {}
        [self.largest] = path.reals("F")
        path.assume(self.largest >= max(self._constants))

    def member(self, name: str) -> Any:
        """Any number of D_p."""
        [x] = self._path.reals(name)
        self._path.assume(-self.largest <= x, x <= self.largest)
        self._rounded[_key(x)] = x, x
        return x

    def truncate(self, x: Any) -> Any:
        """τ_p(x): the same for the same x, and on x's side of each of −F, 0, 1 and F."""
        if not isinstance(x, Symbol) and abs(x) in self._constants:
            return x
        if _key(x) not in self._rounded:
            y = self.member("rounded")
            self._rounded[_key(x)] = x, y
            self._path.assume(self._path.apply(_rounds_to, x, y, self.largest))
        _, y = self._rounded[_key(x)]
        return y

    def truncated_sqrt(self, x: Any) -> Any:
        """τ_p(√x): the same for the same x, and otherwise unknown unless the root is rational."""
        if not isinstance(x, Symbol):
            root = Fraction(isqrt(x.numerator), isqrt(x.denominator))
            if root * root == x:
                return self.truncate(root)
        if ("root", _key(x)) not in self._rounded:
            self._rounded["root", _key(x)] = x, self.member("root")
        _, y = self._rounded["root", _key(x)]
        return y


@contextmanager
def any_format(path: Path) -> Iterator[Any]:
    """An `AnyFormat`, which the spec's Transformers round to for as long as the block runs."""

    def truncate(x: Any, fmt: AnyFormat) -> Any:
        return fmt.truncate(x)

    def truncated_sqrt(x: Any, fmt: AnyFormat) -> Any:
        return fmt.truncated_sqrt(x)

    with (
        patch.multiple(attention, truncate=truncate, truncated_sqrt=truncated_sqrt),
        patch.multiple(overrides, truncate=truncate),
    ):
        yield AnyFormat(path)


def _key(x: Any) -> object:
    return ("symbol", x.key) if isinstance(x, Symbol) else x


def _rounds_to(x: Term, y: Term, largest: Term) -> Term:
    # To say less of τ_p is always sound, and here it spares Z3 the products.
    if _multiplies_unknowns(x):
        return z3.BoolVal(True)
    fixed_points = (-largest, 0, 1, largest)
    below = [z3.Implies(x <= point, y <= point) for point in fixed_points]
    above = [z3.Implies(x >= point, y >= point) for point in fixed_points]
    return z3.And(y == TAU(x), *below, *above)


def _multiplies_unknowns(term: Term) -> bool:
    """Two unknown reals meet in a product or a quotient. An integer, such as a count, is not one."""
    parts = term.children()
    unknown = [part for part in parts if not (z3.is_rational_value(part) or z3.is_to_real(part))]
    if (z3.is_mul(term) or z3.is_div(term)) and len(unknown) > 1:
        return True
    return any(map(_multiplies_unknowns, parts))
