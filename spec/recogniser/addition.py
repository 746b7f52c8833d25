"""Recognising binary addition (section 5 and appendix D.1).

An input is (a, b, z): two operands of n bits and a proposed sum of n + 1, each with its most
significant bit first.
"""

from exactcert.spec.types.circuits import Circuit, Draft
from exactcert.spec.types.functions import Bits


def number(bits: Bits) -> int:
    return sum(bit * 2**place for place, bit in enumerate(reversed(bits)))


def is_sum(x: Bits) -> bool:
    """f(a, b, z) = 1[z = a + b]."""
    n = len(x) // 3
    return number(x[2 * n :]) == number(x[:n]) + number(x[n : 2 * n])


def recogniser(n: int) -> Circuit:
    """Three threshold gates in two levels: Z − A − B ≥ 0 and A + B − Z ≥ 0."""
    places = [2**place for place in reversed(range(n))]
    surplus = [-place for place in places] * 2 + [2**n, *places]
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
