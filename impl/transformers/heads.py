"""All that a hard-attention head can give at the last position, when each key reads one bit.

The head takes the highest score that any position reaches. Going down the scores, some position
soon reaches one with either bit, and no lower score can win. So a head has few outcomes, and each
has a short condition on the bits, whatever the precision.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, pairwise
from operator import add, sub
from typing import NamedTuple

import numpy as np

from exactcert.impl.circuits.graph import FALSE, TRUE, XorAndGraph
from exactcert.impl.runtime.arrays import Floats
from exactcert.impl.transformers.arithmetic import matmul
from exactcert.impl.transformers.precision import rounded
from exactcert.spec.types.attention import Attention, Vector
from exactcert.spec.types.precision import FloatFormat

MOST_TOTALS = 1 << 15
"""How many different sums the positions that tie on one score may have."""

Total = tuple[int, ...]
"""How many positions are chosen, and then the sum of their values in units of the finest."""


class TooManyCases(Exception):
    """The table would be too large to make."""


class Projections(NamedTuple):
    """A head's vectors, indexed by bit, position and coordinate."""

    queries: Floats
    keys: Floats
    values: Floats


class _Entrant(NamedTuple):
    """A position with one of its bits, and the literal that says that it has that bit."""

    position: int
    literal: int
    value: Vector


def outcomes(
    graph: XorAndGraph, bits: Sequence[int], head: Projections, how: Attention, fmt: FloatFormat
) -> dict[Vector, int]:
    """Each result that the head may have, with the literal that is true when it has."""
    *earlier, last = bits
    if np.array_equal(*head.queries[:, -1]):
        settings = [(0, TRUE, bits)]
    else:
        settings = [(bit, last ^ bit ^ 1, [*earlier, bit]) for bit in (0, 1) if last != 1 - bit]
    conditions = defaultdict[Vector, list[int]](list)
    for bit, applies, known in settings:
        scores = matmul(head.keys, head.queries[bit, -1, :, None], fmt)[:, :, 0]
        nothing_higher = applies
        for tie in _ties(scores, head.values, known, how):
            for result, literal in _means(graph, tie, fmt):
                conditions[result].append(graph.both(nothing_higher, literal))
            anyone = graph.any(entrant.literal for entrant in tie)
            nothing_higher = graph.both(nothing_higher, anyone ^ 1)
    return {result: graph.any(literals) for result, literals in conditions.items()}


def _ties(
    scores: Floats, values: Floats, bits: Sequence[int], how: Attention
) -> Iterator[list[_Entrant]]:
    """Those that would be chosen together, from the best down to the first that cannot be absent."""
    ranked = sorted(
        (-score, position, literal ^ bit ^ 1, bit)
        for bit, row in enumerate(scores.tolist())
        for position, (score, literal) in enumerate(zip(row, bits, strict=True))
        if literal != 1 - bit
    )
    deciding_fields = 1 if how == "average" else 2  # Under unique attention the leftmost wins.
    absent = {FALSE}
    for _, group in groupby(ranked, key=lambda fields: fields[:deciding_fields]):
        tie = [_Entrant(at, x, tuple(values[bit, at].tolist())) for _, at, x, bit in group]
        yield tie
        absent.update(entrant.literal for entrant in tie)
        if any(entrant.literal ^ 1 in absent for entrant in tie):
            return


def _means(
    graph: XorAndGraph, tie: list[_Entrant], fmt: FloatFormat
) -> Iterator[tuple[Vector, int]]:
    """The rounded means of those who are present, each with its condition."""
    if len({entrant.value for entrant in tie}) == 1:
        yield tie[0].value, graph.any(entrant.literal for entrant in tie)
        return
    unit = Fraction(fmt.magnitude(1))
    totals = {total: x for total, x in _totals(graph, tie, unit).items() if total[0]}
    scale, parts = unit.as_integer_ratio()
    means = [[_to_odd(s * scale, count * parts) for s in sums] for count, *sums in totals]
    yield from zip(map(tuple, rounded(np.array(means), fmt).tolist()), totals.values(), strict=True)


def _totals(graph: XorAndGraph, tie: list[_Entrant], unit: Fraction) -> dict[Total, int]:
    """Positions that make the same difference to the total are counted together."""

    def total_of(entrant: _Entrant) -> Total:
        return 1, *(int(Fraction(value) / unit) for value in entrant.value)

    certain = nothing = (0,) * len(total_of(tie[0]))
    by_difference = defaultdict[Total, list[int]](list)
    for _, (first, *other) in groupby(tie, key=lambda entrant: entrant.position):
        otherwise = total_of(other[0]) if other else nothing
        certain = tuple(map(add, certain, otherwise))
        by_difference[tuple(map(sub, total_of(first), otherwise))].append(first.literal)
    totals = {certain: TRUE}
    for difference, literals in by_difference.items():
        counts = _counts(graph, literals)
        if len(totals) * len(counts) > MOST_TOTALS:
            raise TooManyCases
        before, totals = totals, {}
        for count, has_count in counts.items():
            step = [count * part for part in difference]
            for total, literal in before.items():
                after = tuple(map(add, total, step))
                totals[after] = graph.either(
                    totals.get(after, FALSE), graph.both(literal, has_count)
                )
    return totals


def _counts(graph: XorAndGraph, literals: list[int]) -> dict[int, int]:
    """For each number of the literals that may be true, the literal that says that so many are."""
    ones = [1] * len(literals)
    at_least = [graph.at_least(literals, ones, k, in_row=True) for k in range(len(literals) + 2)]
    exactly = (graph.both(enough, more ^ 1) for enough, more in pairwise(at_least))
    return {count: literal for count, literal in enumerate(exactly) if literal != FALSE}


def _to_odd(numerator: int, denominator: int) -> float:
    """The ratio, or else its neighbour with an odd last bit, which is safe to round again."""
    nearest = numerator / denominator
    top, bottom = nearest.as_integer_ratio()
    excess = top * denominator - numerator * bottom
    if excess == 0 or (nearest / math.ulp(nearest)) % 2 == 1:
        return nearest
    return math.nextafter(nearest, -math.inf if excess > 0 else math.inf)
