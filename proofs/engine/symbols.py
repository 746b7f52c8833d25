"""Symbolic numbers, on which the spec's own functions run unchanged."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, Protocol

import z3

Term = Any
"""An expression of Z3's."""


class Unknown(Exception):
    """The engine cannot follow the code, or Z3 cannot decide."""


class Decider(Protocol):
    """What a symbol needs of the path that it is on."""

    def apply(self, operation: Callable[..., Term], *operands: Any) -> Any:
        """The operation on the operands' terms, as a symbol or else a plain number."""

    def branch(self, condition: "Symbol") -> bool:
        """Which way the condition goes on this path."""

    def power_of_two(self, exponent: Any) -> Any:
        """2^exponent."""

    def bit_length(self, number: Any) -> Any:
        """The number of binary digits."""


def term_of(value: Any) -> Term:
    """A symbol or a plain number as Z3 writes it. A float stands for its exact value."""
    if isinstance(value, Symbol):
        return value.term
    if isinstance(value, bool):
        return z3.BoolVal(value)
    if isinstance(value, int):
        return z3.IntVal(value)
    return z3.RealVal(str(Fraction(value)))


def plain(term: Term) -> Any:
    """The Python value of a constant term, and any other term as it is."""
    if z3.is_true(term) or z3.is_false(term):
        return z3.is_true(term)
    if z3.is_int_value(term):
        return term.as_long()
    return term.as_fraction() if z3.is_rational_value(term) else term


def truth(term: Term) -> Term:
    """What `bool` makes of a term."""
    return term if z3.is_bool(term) else term != 0


def _number(term: Term) -> Term:
    return z3.If(term, 1, 0) if z3.is_bool(term) else term


def _real(term: Term) -> Term:
    number = _number(term)
    return z3.ToReal(number) if z3.is_int(number) else number


def _product(a: Term, b: Term) -> Term:
    """A product with a bit is a choice, which keeps a weighted sum of bits linear."""
    for bit, other in ((a, b), (b, a)):
        if z3.is_bool(bit):
            return z3.If(bit, _number(other), 0)
    return a * b


def _quotient(a: Term, b: Term) -> Term:
    return _real(a) / _real(b)


def _magnitude(a: Term) -> Term:
    return z3.Abs(_number(a))


def _floor(a: Term) -> Term:
    return z3.ToInt(_real(a))


def _on_numbers(operation: Callable[[Term, Term], Term]) -> Callable[[Term, Term], Term]:
    return lambda a, b: operation(_number(a), _number(b))


def _method(operation: Callable[[Term, Term], Term]) -> Callable[["Symbol", Any], Any]:
    def method(self: "Symbol", other: Any) -> Any:
        if not isinstance(other, Symbol | int | float | Fraction):
            return NotImplemented
        return self.path.apply(operation, self, other)

    return method


class Symbol:
    """An unknown bit, integer or real. A bit is also a truth value, as in Python."""

    def __init__(self, term: Term, path: Decider) -> None:
        self.term = term
        self.path = path
        self.key: int = term.get_id()

    __add__ = __radd__ = _method(_on_numbers(operator.add))
    __sub__ = _method(_on_numbers(operator.sub))
    __rsub__ = _method(_on_numbers(lambda a, b: b - a))
    __mul__ = __rmul__ = _method(_product)
    __lt__ = _method(_on_numbers(operator.lt))
    __le__ = _method(_on_numbers(operator.le))
    __gt__ = _method(_on_numbers(operator.gt))
    __ge__ = _method(_on_numbers(operator.ge))
    __eq__ = _method(_on_numbers(operator.eq))
    __ne__ = _method(_on_numbers(operator.ne))

    def __truediv__(self, divisor: Any) -> Any:
        return self._divided(self, divisor)

    def __rtruediv__(self, dividend: Any) -> Any:
        return self._divided(dividend, self)

    def _divided(self, dividend: Any, divisor: Any) -> Any:
        if not divisor:
            raise ZeroDivisionError("division by zero")
        return self.path.apply(_quotient, dividend, divisor)

    def __floordiv__(self, divisor: Any) -> Any:
        return self.path.apply(_floor, self / divisor)

    def __mod__(self, divisor: Any) -> Any:
        return self - divisor * (self // divisor)

    def __neg__(self) -> Any:
        return 0 - self

    def __invert__(self) -> Any:
        return -1 - self

    def __abs__(self) -> Any:
        return self.path.apply(_magnitude, self)

    def __floor__(self) -> Any:
        return self.path.apply(_floor, self)

    def __rpow__(self, base: int) -> Any:
        if base != 2:
            raise Unknown(f"powers of {base}")
        return self.path.power_of_two(self)

    def bit_length(self) -> Any:
        """As for an `int`."""
        return self.path.bit_length(abs(self))

    def __bool__(self) -> bool:
        condition = self.path.apply(truth, self)
        return self.path.branch(condition) if isinstance(condition, Symbol) else bool(condition)
