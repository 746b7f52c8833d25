"""Circuits for a + b and a·b. An input is a and then b, and every word starts at its highest bit."""

from collections import deque
from itertools import combinations, product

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
    columns = _columns(draft, terms, width)
    word = []
    for place in range(width):
        column = columns[place]
        while len(column) > 1:
            bits = [column.popleft() for _ in range(min(3, len(column)))]
            column.append(draft.add("xor", bits))
            if place + 1 < width:
                columns[place + 1].append(_carry(draft, bits))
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


def _carry(draft: Draft, bits: list[Wire]) -> Wire:
    """At least two of the bits are 1."""
    pairs = [draft.add("and", pair) for pair in combinations(bits, 2)]
    return pairs[0] if len(pairs) == 1 else draft.add("or", pairs)
