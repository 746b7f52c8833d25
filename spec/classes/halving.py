"""The halving procedure of Lemma A.1, under the fixed policy of appendix D.3."""

from collections.abc import Iterable, Mapping, Sequence

from exactcert.spec.types.functions import Label, Point


def halve(
    hypotheses: Sequence[Mapping[Point, Label]], domain: Iterable[Point], labels: Sequence[Label]
) -> tuple[Mapping[Point, Label], list[Point]]:
    """A target of the class and a certificate for it.

    Scan the domain in order. Where the survivors disagree, keep those with the rarest label, and
    on a tie the earliest in `labels`. The paper has two labels; the bound holds for any number.
    Hypotheses with the same table count once.
    """
    survivors = list({frozenset(h.items()): h for h in hypotheses}.values())
    sample = []
    for x in domain:
        sides = [side for y in labels if (side := [h for h in survivors if h[x] == y])]
        if len(sides) > 1:
            survivors = smaller(sides)
            sample.append(x)
    return survivors[0], sample


def smaller(sides: list[list[Mapping[Point, Label]]]) -> list[Mapping[Point, Label]]:
    return min(sides, key=len)


def halving_bound(class_size: int) -> int:
    """⌈log₂|H|⌉."""
    return (class_size - 1).bit_length()
