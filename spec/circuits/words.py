"""Outputs read as one number, and how far a model's number lies from its target's.

A word is written with its most significant bit first. The measures take a distance for each input
of the domain, and weigh all inputs alike.
"""

from collections.abc import Sequence
from fractions import Fraction

from exactcert.spec.types.functions import Bits


def place_values(width: int, signed: bool) -> list[int]:
    """What each bit is worth. In two's complement the first counts negatively."""
    values = [2**place for place in reversed(range(width))]
    if signed and values:
        values[0] = -values[0]
    return values


def value(word: Bits, signed: bool) -> int:
    """The number that the bits spell."""
    return sum(
        bit * worth for bit, worth in zip(word, place_values(len(word), signed), strict=True)
    )


def distance(got: Bits, expected: Bits, signed: bool) -> int:
    """|got − expected|, which never wraps around."""
    return abs(value(got, signed) - value(expected, signed))


def worst_error(distances: Sequence[int]) -> int:
    """WCE: the largest distance."""
    return max(distances)


def mean_absolute_error(distances: Sequence[int]) -> Fraction:
    """MAE: the mean distance."""
    return Fraction(sum(distances), len(distances))


def mean_squared_error(distances: Sequence[int]) -> Fraction:
    """MSE: the mean of the distances' squares."""
    return Fraction(sum(d * d for d in distances), len(distances))
