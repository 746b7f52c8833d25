"""Symbolic values on which the spec's own functions run unchanged.

When the code branches on a symbol, Z3 says which ways are possible. One is taken, and the code is
run again for each other, until every path has been followed.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import z3

TIMEOUT_MILLISECONDS = 20_000


class Impossible(Exception):
    """The premises cannot hold on this path."""


class Unknown(Exception):
    """Z3 could not decide."""


class Path:
    """One run through a proof: the premises and the branches taken so far."""

    def __init__(self, choices: list[bool]) -> None:
        self.solver = z3.Solver()
        # Z3 would catch Ctrl-C and answer "unknown", which reads as a failed proof.
        self.solver.set(timeout=TIMEOUT_MILLISECONDS, ctrl_c=False)
        self.alternatives: list[list[bool]] = []
        self._planned, self._taken = choices, list[bool]()
        self._powers: list[tuple[Any, Any]] = [(z3.IntVal(0), z3.IntVal(1))]

    def integers(self, names: str) -> list[Any]:
        return [Symbol(term, self) for term in z3.Ints(names)]

    def reals(self, names: str) -> list[Any]:
        return [Symbol(term, self) for term in z3.Reals(names)]

    def bits(self, names: str) -> list[Any]:
        bits = self.integers(names)
        self.assume(*(bit >= 0 for bit in bits), *(bit <= 1 for bit in bits))
        return bits

    def assume(self, *premises: Any) -> None:
        self.solver.add(*map(term_of, premises))
        if not self._is_possible(z3.BoolVal(True)):
            raise Impossible

    def _is_possible(self, condition: Any) -> bool:
        verdict = self.solver.check(condition)
        if verdict == z3.unknown:
            raise Unknown(self.solver.reason_unknown())
        return bool(verdict == z3.sat)

    def branch(self, condition: Any) -> bool:
        if len(self._taken) < len(self._planned):
            choice = self._planned[len(self._taken)]
        elif (choice := self._is_possible(condition)) and self._is_possible(z3.Not(condition)):
            self.alternatives.append([*self._taken, False])
        self._taken.append(choice)
        self.solver.add(condition if choice else z3.Not(condition))
        return choice

    def power_of_two(self, exponent: Any) -> Any:
        """2^exponent, known only to be 1 at 0 and to double with each step."""
        power = z3.FreshInt("power")
        self.solver.add(z3.Implies(exponent >= 0, power >= 1))
        for other in self._powers:
            for (i, p), (j, q) in (other, (exponent, power)), ((exponent, power), other):
                facts = [
                    z3.Implies(i == j, p == q),
                    z3.Implies(i + 1 == j, 2 * p == q),
                    z3.Implies(i < j, 2 * p <= q),
                ]
                self.solver.add(z3.Implies(i >= 0, z3.And(facts)))
        self._powers.append((exponent, power))
        return power


def term_of(value: Any) -> Any:
    if isinstance(value, Symbol):
        return value.term
    if isinstance(value, float | Fraction):
        return z3.RealVal(str(Fraction(value)))
    if isinstance(value, bool):
        return z3.BoolVal(value)
    return z3.IntVal(value) if isinstance(value, int) else value


def _number(value: Any) -> Any:
    term = term_of(value)
    return z3.If(term, 1, 0) if z3.is_bool(term) else term


def _real(term: Any) -> Any:
    return z3.ToReal(term) if z3.is_int(term) else term


def _lifted(operation: Callable[[Any, Any], Any]) -> Callable[["Symbol", Any], Any]:
    return lambda self, other: Symbol(operation(_number(self), _number(other)), self.path)


class Symbol:
    """An integer, a real or a truth value. `//` and `%` agree with Python's for a positive divisor."""

    def __init__(self, term: Any, path: Path) -> None:
        self.term, self.path = term, path

    __add__ = __radd__ = _lifted(operator.add)
    __mul__ = __rmul__ = _lifted(operator.mul)
    __sub__ = _lifted(operator.sub)
    __rsub__ = _lifted(lambda a, b: b - a)
    __floordiv__ = _lifted(operator.truediv)
    __mod__ = _lifted(operator.mod)
    __truediv__ = _lifted(lambda a, b: _real(a) / _real(b))
    __lt__, __le__ = _lifted(operator.lt), _lifted(operator.le)
    __gt__, __ge__ = _lifted(operator.gt), _lifted(operator.ge)
    __eq__, __ne__ = _lifted(operator.eq), _lifted(operator.ne)

    def __neg__(self) -> Any:
        return 0 - self

    def __abs__(self) -> "Symbol":
        return Symbol(z3.If(self.term >= 0, self.term, -self.term), self.path)

    def __floor__(self) -> "Symbol":
        return Symbol(z3.ToInt(self.term), self.path)

    def __rpow__(self, base: int) -> "Symbol":
        if base != 2:
            raise Unknown(f"powers of {base}")
        return Symbol(self.path.power_of_two(self.term), self.path)

    def bit_length(self) -> "Symbol":
        """Of a number that is not negative."""
        length = Symbol(z3.FreshInt("length"), self.path)
        above = self.path.power_of_two(length.term)
        self.path.assume(
            length >= 0, self.term < above, z3.Or(length.term == 0, above <= 2 * self.term)
        )
        return length

    def __bool__(self) -> bool:
        return self.path.branch(self.term if z3.is_bool(self.term) else self.term != 0)

    def __int__(self) -> int:
        if not z3.is_bool(self.term):
            raise Unknown("int() of a symbolic number")
        return int(bool(self))
