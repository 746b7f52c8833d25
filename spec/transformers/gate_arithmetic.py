"""Arithmetic in D_p as threshold gates, each operation in a depth that does not depend on its size.

A number is an affine form in some wires, so exact sums and multiples cost no gate. Rounding is a row
of threshold gates, one for each level of D_p that the number can reach.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise, product
from math import ceil, floor, lcm

from exactcert.spec.transformers.precision import truncate, values
from exactcert.spec.types.circuits import Draft, Gate, Wire
from exactcert.spec.types.precision import FloatFormat

FEW_WIRES = 4
"""On this many wires a number's values are listed, rather than bounded."""


@dataclass(frozen=True)
class Number:
    """constant + Σ coefficient · wire."""

    constant: Fraction = Fraction(0)
    terms: Mapping[Wire, Fraction] = field(default_factory=dict)

    def at(self, bits: Mapping[Wire, int]) -> Fraction:
        """The value when each wire carries its bit."""
        return self.constant + sum(c for wire, c in self.terms.items() if bits[wire])

    @property
    def lowest(self) -> Fraction:
        """A lower bound: every wire with a negative coefficient is on."""
        return self.constant + sum(c for c in self.terms.values() if c < 0)

    @property
    def highest(self) -> Fraction:
        """An upper bound: every wire with a positive coefficient is on."""
        return self.constant + sum(c for c in self.terms.values() if c > 0)


ONE = Number(Fraction(1))


def combination(parts: Iterable[tuple[Fraction | float, Number]]) -> Number:
    """Σ factor · number, exactly."""
    constant = Fraction(0)
    terms = defaultdict[Wire, Fraction](Fraction)
    nonzero = ((Fraction(factor), number) for factor, number in parts if factor)
    for factor, number in nonzero:
        constant += factor * number.constant
        for wire, coefficient in number.terms.items():
            terms[wire] += factor * coefficient
    return Number(constant, {wire: c for wire, c in terms.items() if c})


class GateArithmetic:
    """Adds to a draft the gates of each operation. A gate that is asked for twice is made once."""

    def __init__(self, draft: Draft, fmt: FloatFormat) -> None:
        self.draft = draft
        self.format = fmt
        self.levels = values(fmt)
        self._made: dict[Gate, Wire] = {}

    def _gate(self, wires: Iterable[Wire], weights: Iterable[int], threshold: int) -> Number:
        gate = Gate("threshold", tuple(wires), tuple(weights), threshold)
        if gate not in self._made:
            self._made[gate] = self.draft.put(gate)
        return Number(Fraction(0), {self._made[gate]: Fraction(1)})

    def above(self, x: Number, bounds: Sequence[tuple[Fraction, bool]]) -> list[Number]:
        """For each bound b, 1[x ≥ b] if it is inclusive and 1[x > b] if not. One gate each at most."""
        scale = lcm(*(c.denominator for c in x.terms.values()))
        weights = [int(c * scale) for c in x.terms.values()]
        least = sum(w for w in weights if w < 0)
        most = sum(w for w in weights if w > 0)
        results = []
        for bound, inclusive in bounds:
            gap = (bound - x.constant) * scale
            threshold = ceil(gap) if inclusive else floor(gap) + 1
            if threshold <= least:
                results.append(ONE)
            elif threshold > most:
                results.append(Number())
            else:
                results.append(self._gate(x.terms, weights, threshold))
        return results

    def at_least(self, x: Number, bound: int = 0) -> Number:
        """1[x ≥ bound]."""
        return self.above(x, [(Fraction(bound), True)])[0]

    def times(self, x: Number, y: Number) -> Number:
        """x · y exactly, with an AND for each pair of wires."""
        parts = [(x.constant, y), (y.constant, Number(Fraction(0), x.terms))]
        for (a, c), (b, d) in product(x.terms.items(), y.terms.items()):
            parts.append((c * d, self._both(a, b)))
        return combination(parts)

    def _both(self, a: Wire, b: Wire) -> Number:
        if a == b:
            return Number(terms={a: Fraction(1)})
        return self._gate(sorted((a, b)), weights=(1, 1), threshold=2)

    def rounded(self, x: Number, then: Callable[[Fraction], Fraction] = Fraction) -> Number:
        """then(τ_p(x)). Any function of one rounded number is only a choice of coefficients."""
        if len(x.terms) <= 1:
            return _on_one_wire(lambda value: then(truncate(value, self.format)), x)
        lowest = truncate(x.lowest, self.format)
        highest = truncate(x.highest, self.format)
        levels = [level for level in self.levels if lowest <= level <= highest]
        if len(x.terms) <= FEW_WIRES:
            settings = product(*([Fraction(), c] for c in x.terms.values()))
            levels = sorted({truncate(x.constant + sum(terms), self.format) for terms in settings})
        steps = self.above(x, [self._boundary(level) for level in levels[1:]])
        return self._compact(list(map(then, levels)), steps)

    def quotient(self, x: Number, y: Number) -> Number:
        """τ_p(x / y) for y > 0. x/y ≥ b is x − b·y ≥ 0."""
        if not y.terms:
            return self.rounded(combination([(1 / y.constant, x)]))
        if len({*x.terms, *y.terms}) == 1:
            return _on_one_wire(lambda a, b: truncate(a / b, self.format), x, y)
        steps: list[Number] = []
        for bound, inclusive in map(self._boundary, self.levels[1:]):
            steps += self.above(combination([(1, x), (-bound, y)]), [(Fraction(0), inclusive)])
        return self._compact(self.levels, steps)

    def _boundary(self, level: Fraction) -> tuple[Fraction, bool]:
        """The b for which τ_p(x) ≥ level means x ≥ b, or x > b if not inclusive."""
        below = self.levels[bisect_left(self.levels, level) - 1]
        if self.format.rounding == "toward-zero":
            return (level, True) if level > 0 else (below, False)
        midpoint = (below + level) / 2
        return midpoint, truncate(midpoint, self.format) == level

    def _compact(self, levels: list[Fraction], steps: list[Number]) -> Number:
        """The number that is levels[k] when k steps are on, on one wire for each of its binary digits."""

        def staircase(heights: Sequence[Fraction]) -> Number:
            rises = (b - a for a, b in pairwise(heights))
            return combination([(heights[0], ONE), *zip(rises, steps, strict=True)])

        scale = lcm(*(level.denominator for level in levels))
        lowest = min(levels)
        counts = [int((level - lowest) * scale) for level in levels]
        digits = []
        for place in range(max(counts).bit_length()):
            is_set = staircase([Fraction((count >> place) & 1) for count in counts])
            digits.append((Fraction(1 << place, scale), self.at_least(is_set, 1)))
        return combination([(lowest, ONE), *digits])


def _on_one_wire(function: Callable[..., Fraction], *operands: Number) -> Number:
    """Any function of numbers that depend on one wire is affine in that wire."""
    wires = {wire for operand in operands for wire in operand.terms}
    off, on = (function(*(x.at(dict.fromkeys(wires, bit)) for x in operands)) for bit in (0, 1))
    return Number(off, dict.fromkeys(wires, on - off) if on != off else {})
