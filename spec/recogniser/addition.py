"""Recognising binary addition (section 5 and appendix D.1).

An input is (a, b, z): two operands of n bits and a proposed sum of n + 1, each with its most
significant bit first.
"""

from functools import reduce
from typing import NamedTuple

from exactcert.spec.types.circuits import Circuit, Draft
from exactcert.spec.types.functions import Bits


class Numeral(NamedTuple):
    """A binary number, read from its least significant bit."""

    value: int = 0
    place: int = 1
    """What the next bit is worth."""


def with_next_bit(numeral: Numeral, bit: int) -> Numeral:
    """The numeral with one more bit on its left."""
    return Numeral(numeral.value + bit * numeral.place, 2 * numeral.place)


def number(bits: Bits) -> int:
    """The value of bits that are written with the most significant first."""
    return reduce(with_next_bit, reversed(bits), Numeral()).value


def is_sum(x: Bits) -> bool:
    """f(a, b, z) = 1[z = a + b]."""
    n = len(x) // 3
    a, b, z = x[:n], x[n : 2 * n], x[2 * n :]
    return number(z) == number(a) + number(b)


def recogniser(n: int) -> Circuit:
    """Three threshold gates in two levels: Z − A − B ≥ 0 and A + B − Z ≥ 0."""
    places = [2**place for place in reversed(range(n))]
    operand = [-place for place in places]
    surplus = [*operand, *operand, 2**n, *places]
    draft = Draft(3 * n + 1)
    at_least = draft.threshold(range(draft.inputs), surplus, 0)
    at_most = draft.threshold(range(draft.inputs), [-weight for weight in surplus], 0)
    return draft.circuit(draft.threshold([at_least, at_most], [1, 1], 2))


def deceiver_errors(operands: int) -> int:
    """e_n = 2^n (2^(n+1) − 1), given 2^n: accepting all of a = π is wrong for each b on all z but one."""
    return operands * (2 * operands - 1)


def column(a: int, b: int, carry: int) -> tuple[int, int, int, int]:
    """(s_k, u_k, z_k, c_(k+1)): the states of one column, which training supervises (appendix D.2.3)."""
    total = a + b + carry
    return a + b, total, total % 2, total // 2


def add_column(state: tuple[Numeral, int], bits: tuple[int, int]) -> tuple[Numeral, int]:
    """The sum so far and the carry, after one more column of a and b."""
    low_sum, carry = state
    *_, sum_bit, next_carry = column(*bits, carry)
    return with_next_bit(low_sum, sum_bit), next_carry


def column_sum(a: Bits, b: Bits) -> int:
    """The number that the columns' bits z_k spell, with the last carry on top."""
    columns = zip(reversed(a), reversed(b), strict=True)
    low_sum, carry = reduce(add_column, columns, (Numeral(), 0))
    return with_next_bit(low_sum, carry).value
