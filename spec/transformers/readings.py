"""Other ways to read the paper's arithmetic. Under each, some step of Theorem C.2 fails."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from exactcert.spec.transformers.precision import truncate
from exactcert.spec.types.precision import FloatFormat


def stepwise_sum(xs: Sequence[Fraction], fmt: FloatFormat) -> Fraction:
    """Rounded after every addition, from the left."""
    return reduce(lambda total, x: truncate(total + x, fmt), xs, Fraction(0))


def pairwise_sum(xs: Sequence[Fraction], fmt: FloatFormat) -> Fraction:
    """Each half summed, then the two added and rounded."""
    if len(xs) == 1:
        return xs[0]
    half = len(xs) // 2
    return truncate(pairwise_sum(xs[:half], fmt) + pairwise_sum(xs[half:], fmt), fmt)


def single_sum(xs: Sequence[Fraction], fmt: FloatFormat) -> Fraction:
    """Exact, then rounded once: our reading of a sum that stands alone."""
    return truncate(sum(xs, Fraction(0)), fmt)


def mean_of_stepwise_sum(xs: Sequence[Fraction], fmt: FloatFormat) -> Fraction:
    """The mean, if attention rounds after every addition."""
    return truncate(stepwise_sum(xs, fmt) / len(xs), fmt)


def mean_of_rounded_sum(xs: Sequence[Fraction], fmt: FloatFormat) -> Fraction:
    """The mean, if attention rounds its sum before it divides."""
    return truncate(single_sum(xs, fmt) / len(xs), fmt)


def sum_of_rounded_squares(xs: Sequence[Fraction], fmt: FloatFormat) -> Fraction:
    """‖x‖², if layer norm rounds each square."""
    return single_sum([truncate(x * x, fmt) for x in xs], fmt)
