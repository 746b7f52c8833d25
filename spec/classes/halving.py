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
    distinct = list({frozenset(h.items()): h for h in hypotheses}.values())
    start: Progress[Point, Label] = distinct, []
    survivors, sample = reduce(lambda progress, x: narrow(progress, x, labels), domain, start)
    return survivors[0], sample


def narrow(
    progress: Progress[Point, Label], x: Point, labels: Sequence[Label]
) -> Progress[Point, Label]:
    """One step of the scan: x joins the sample if the survivors disagree there."""
    survivors, sample = progress
    sides = [side for side in split(survivors, x, labels) if side]
    if len(sides) < 2:
        return progress
    return smaller(sides), [*sample, x]


def split(
    hypotheses: list[Mapping[Point, Label]], x: Point, labels: Sequence[Label]
) -> list[list[Mapping[Point, Label]]]:
    """For each label, the hypotheses that give it to x."""
    return [[h for h in hypotheses if h[x] == y] for y in labels]


def smaller(sides: list[list[Mapping[Point, Label]]]) -> list[Mapping[Point, Label]]:
    """The side with the fewest hypotheses, and on a tie the first."""
    return min(sides, key=len)


def halving_bound(class_size: int) -> int:
    """⌈log₂|H|⌉."""
    return (class_size - 1).bit_length()
