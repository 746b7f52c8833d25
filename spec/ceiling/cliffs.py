"""Two summaries of accuracy against length."""

from collections.abc import Mapping
from fractions import Fraction

SLOTS = 16
TRAINED_LENGTHS = range(2, 7)
TESTED_LENGTHS = range(2, SLOTS + 1)


def cliff_position(accuracy: Mapping[int, Fraction], classes: int) -> int:
    """The last length up to which accuracy never falls below halfway from chance to perfect."""
    midpoint = (1 + Fraction(1, classes)) / 2
    failed = [n for n in accuracy if accuracy[n] < midpoint]
    return min(failed) - 1 if failed else max(accuracy)


def tail_mean(accuracy: Mapping[int, Fraction], horizon: int = TRAINED_LENGTHS[-1]) -> Fraction:
    """The mean accuracy past the training horizon."""
    tail = [accuracy[n] for n in accuracy if n > horizon]
    return sum(tail, Fraction(0)) / len(tail)
