"""The halving procedure of Lemma A.1."""

from itertools import combinations, product
from typing import Any

from exactcert.proofs.engine.declaration import exhaustive, lemma
from exactcert.proofs.engine.edits import Edit
from exactcert.proofs.engine.paths import Path
from exactcert.proofs.engine.stand_ins import AnyCollection
from exactcert.spec.certificates.definitions import is_certificate
from exactcert.spec.classes.halving import halve, halving_bound, smaller


@lemma(
    "halving-bound",
    about=[smaller, halving_bound],
    broken={"the larger side is kept": Edit(smaller, "min(", "max(")},
    trusts=["that `halve` takes an example only where it keeps the smaller of two disjoint sides"],
)
def each_example_halves_the_class(path: Path) -> None:
    """For a class of any size, keeping the smaller of two sides keeps survivors · 2^examples ≤ |H|,
    and that bounds the examples by ⌈log₂|H|⌉."""
    size, survivors, examples = path.integers("H survivors examples")
    sides: list[Any] = [AnyCollection(count) for count in path.integers("zeros ones")]
    path.assume(examples >= 0, survivors >= 1)
    path.assume(survivors * 2**examples <= size)
    assert examples <= halving_bound(size)
    path.assume(*(side.size >= 1 for side in sides), sum(side.size for side in sides) <= survivors)
    kept: Any = smaller(sides)
    assert kept.size * 2 ** (examples + 1) <= size


@exhaustive(
    "halving-bound",
    about=[halve, smaller, halving_bound],
    broken={"no example is recorded": Edit(halve, "[*sample, x]", "sample")},
)
def halving_certifies_a_member_of_every_small_class(path: Path) -> None:
    """Halving returns a member of the class, and a certificate for it of at most ⌈log₂|H|⌉ examples
    (every class of Boolean functions on 3 points)."""
    tables = [dict(enumerate(labels)) for labels in product((0, 1), repeat=3)]
    hypotheses = path.choice(combinations(tables, path.choice(range(len(tables))) + 1))
    target, sample = halve(hypotheses, range(3), (0, 1))
    assert target in hypotheses
    assert is_certificate(target, hypotheses, sample)
    assert len(sample) <= halving_bound(len(hypotheses))
