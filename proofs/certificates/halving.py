"""The halving procedure of Lemma A.1."""

from itertools import combinations, product
from typing import Any
from unittest.mock import patch

from exactcert.proofs.engine.declaration import exhaustive, lemma
from exactcert.proofs.engine.edits import Edit
from exactcert.proofs.engine.paths import Path
from exactcert.proofs.engine.stand_ins import AnyCollection, length
from exactcert.spec.certificates.definitions import is_certificate
from exactcert.spec.classes import halving
from exactcert.spec.classes.halving import halve, halving_bound, narrow, smaller


@lemma(
    "halving-bound",
    about=[narrow, smaller, halving_bound],
    broken={"the larger side is kept": Edit(smaller, "min(", "max(")},
    trusts=[
        "that `split` divides the survivors, and that `halve` repeats this step from the whole class"
    ],
)
def each_example_halves_the_class(path: Path) -> None:
    """For a class of any size with two labels, each step of halving leaves a survivor and keeps
    survivors · 2^examples ≤ |H|, which bounds the examples by ⌈log₂|H|⌉."""
    size, examples, zeros, ones = path.integers("H examples zeros ones")
    survivors: Any = AnyCollection(zeros + ones)
    path.assume(examples >= 0, zeros >= 0, ones >= 0, survivors.size >= 1)
    path.assume(survivors.size * 2**examples <= size)
    assert examples <= halving_bound(size)
    with patch.object(halving, "split", return_value=[AnyCollection(zeros), AnyCollection(ones)]):
        kept, new_examples = narrow((survivors, []), "x", (0, 1))
    assert length(kept) >= 1
    assert length(kept) * 2 ** (examples + len(new_examples)) <= size


@exhaustive(
    "halving-bound",
    about=[halve, narrow, smaller, halving_bound],
    broken={"no example is recorded": Edit(narrow, "[*sample, x]", "sample")},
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
