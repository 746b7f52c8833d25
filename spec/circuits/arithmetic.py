"""Circuits for a + b and a·b. An input is a and then b, and every word starts at its highest bit."""

from collections import deque
from itertools import product

from exactcert.spec.circuits.words import place_values
from exactcert.spec.types.circuits import Circuit, Draft, Wire

Term = tuple[Wire, int]
"""A bit and its worth, which is a power of two or the negative of one."""


def adder(n: int, signed: bool = False) -> Circuit:
    """a + b in n + 1 bits, which always hold it."""
    draft = Draft(2 * n)
    a, b = _operands(n, signed)
    return draft.circuit(*total(draft, a + b, width=n + 1))


def multiplier(n: int, signed: bool = False) -> Circuit:
    """a·b in 2n bits, as the total of all products of a bit of a and a bit of b."""
    draft = Draft(2 * n)
    pairs = product(*_operands(n, signed))
    terms = [(draft.add("and", [x, y]), u * v) for (x, u), (y, v) in pairs]
    return draft.circuit(*total(draft, terms, width=2 * n))


def _operands(n: int, signed: bool) -> tuple[list[Term], list[Term]]:
    terms = list(enumerate(2 * place_values(n, signed)))
    return terms[:n], terms[n:]


def total(draft: Draft, terms: list[Term], width: int) -> list[Wire]:
    """The terms' sum modulo 2^width, by adding up each column and carrying into the next."""
    columns = [*_columns(draft, terms, width), deque[Wire]()]  # The last takes what is lost.
    word = []
    for place in range(width):
        column = columns[place]
        while len(column) > 1:
            bits = [column.popleft() for _ in range(min(3, len(column)))]
            bit, carry = _added(draft, *bits)
            column.append(bit)
            columns[place + 1].append(carry)
        word.append(column[0] if column else draft.add("or", []))
    return word[::-1]


def _columns(draft: Draft, terms: list[Term], width: int) -> list[deque[Wire]]:
    """The bits of each worth, lowest first. A negative term −w·x is w·¬x plus the constant −w."""
    columns = [deque[Wire]() for _ in range(width)]
    for wire, worth in terms:
        place = abs(worth).bit_length() - 1
        columns[place].append(wire if worth > 0 else ~wire)
    constant = sum(worth for _, worth in terms if worth < 0) % 2**width
    for place, column in enumerate(columns):
        if (constant >> place) & 1:
            column.append(draft.add("and", []))
    return columns


def _added(draft: Draft, a: Wire, b: Wire, c: Wire | None = None) -> tuple[Wire, Wire]:
    """A half adder or a full one: the bit that stays, and the carry."""
    bit, carry = draft.add("xor", [a, b]), draft.add("and", [a, b])
    if c is None:
        return bit, carry
    bit, second_carry = _added(draft, bit, c)
    return bit, draft.add("or", [carry, second_carry])
