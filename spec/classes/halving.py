"""The halving procedure of Lemma A.1, under the fixed policy of appendix D.3."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

from exactcert.spec.types.functions import Label, Point

Progress = tuple[list[Mapping[Point, Label]], list[Point]]
"""The hypotheses that survive, and the sample so far."""


def halve(
    hypotheses: Sequence[Mapping[Point, Label]], domain: Iterable[Point], labels: Sequence[Label]
) -> tuple[Mapping[Point, Label], list[Point]]:
    """A target of the class and a certificate for it.

    Scan the domain in order. Where the survivors disagree, keep those with the rarest label, and
    on a tie the earliest in `labels`. The paper has two labels; the bound holds for any number.
    Hypotheses with the same table count once.
    """

    def visit(state: Progress[Point, Label], x: Point) -> Progress[Point, Label]:
        survivors, sample = state
        by_label = [[h for h in survivors if h[x] == y] for y in labels]
        sides = [side for side in by_label if side]
        if len(sides) < 2:
            return state
        return smaller(sides), [*sample, x]

    distinct = list({frozenset(h.items()): h for h in hypotheses}.values())
    survivors, sample = reduce(visit, domain, (distinct, list[Point]()))
    return survivors[0], sample


def smaller(sides: list[list[Mapping[Point, Label]]]) -> list[Mapping[Point, Label]]:
    """The side with the fewest hypotheses, and on a tie the first."""
    return min(sides, key=len)


def halving_bound(class_size: int) -> int:
    """⌈log₂|H|⌉."""
    return (class_size - 1).bit_length()
