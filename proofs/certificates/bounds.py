"""Blocks, tolerances and disjoint deceivers (section 4 and appendix A.1)."""

from typing import Any

import z3

from exactcert.proofs.engine.declaration import INDUCTION, exhaustive, lemma, proved
from exactcert.proofs.engine.edits import Edit
from exactcert.proofs.engine.induction import Induction
from exactcert.proofs.engine.paths import Path
from exactcert.proofs.engine.stand_ins import AnyCollection, every, length, total, zipped
from exactcert.proofs.engine.symbols import Symbol, Term
from exactcert.spec.certificates.blocks import damaging_label, in_block
from exactcert.spec.certificates.definitions import (
    cert,
    errors,
    is_certificate,
    mistakes_allowed,
    version_space,
)
from exactcert.spec.certificates.error_sets import are_disjoint_deceivers, slips_past

NO_POINTS = z3.EmptySet(z3.IntSort())


class AnySet(AnyCollection):
    """A set of points of any size. Nothing ties its size to its members."""

    def __init__(self, path: Path, members: Term) -> None:
        super().__init__(*path.integers("size"))
        self.members = members

    def isdisjoint(self, other: "AnySet") -> Any:
        """As for a `set`."""
        return Symbol(z3.SetIntersect(self.members, other.members) == NO_POINTS, self.size.path)


@lemma(
    "one-example-one-deceiver",
    "Proposition A.1",
    about=[slips_past],
    broken={"the sample is ignored": Edit(slips_past, "error_set.isdisjoint(sample)", "True")},
    trusts=["counting: if each example catches at most one deceiver, T of them take T examples"],
)
def an_example_catches_at_most_one(path: Path) -> None:
    """On any domain, a hypothesis with an error slips past the empty sample, and one more example
    catches it exactly if it errs there. So no example catches two whose errors are disjoint."""
    first, second, sample = (AnySet(path, z3.Const(name, NO_POINTS.sort())) for name in "ABS")
    path.assume(first.size > 0, second.size > 0, first.isdisjoint(second))
    example = AnySet(path, z3.SetAdd(NO_POINTS, z3.Int("x")))
    larger = AnySet(path, z3.SetUnion(sample.members, example.members))

    def is_newly_caught(error_set: Any, before: Any, after: Any) -> bool:
        slipped = slips_past(error_set, before, 0)
        assert slips_past(error_set, after, 0) == (slipped and error_set.isdisjoint(example))
        return slipped and not slips_past(error_set, after, 0)

    nothing: Any = AnySet(path, NO_POINTS)
    hypothesis: Any = first
    assert slips_past(hypothesis, nothing, 0)
    assert not (is_newly_caught(first, sample, larger) and is_newly_caught(second, sample, larger))


@exhaustive(
    "disjoint-deceivers",
    about=[cert, is_certificate, version_space, errors, are_disjoint_deceivers],
    broken={"one agreeing hypothesis is enough": Edit(is_certificate, "all(h", "any(h")},
)
def disjoint_deceivers_need_an_example_each(path: Path) -> None:
    """A class of the target and T hypotheses with nonempty, pairwise disjoint error sets has
    cert = T (any integer labels, on up to 3 points)."""
    domain = range(path.choice([1, 2, 3]))
    target = {x: path.unknown("f", z3.Int) for x in domain}
    deceivers: list[dict[int, Any]] = []
    for _ in range(path.choice(domain) + 1):
        deceivers.append({x: path.unknown("h", z3.Int) for x in domain})
        path.assume(are_disjoint_deceivers([errors(target, h) for h in deceivers], 0))
    assert cert(target, [target, *deceivers]) == len(deceivers)


@proved(
    "blocks-are-disjoint",
    "Section 4.1",
    about=[in_block],
    broken={"a required 0 is free": Edit(in_block, "bit is None", "not bit")},
    trusts=[INDUCTION],
)
def an_input_lies_in_one_block(path: Path) -> None:
    """For any number of inputs, an input in the block of one pattern is in that of another on the
    same coordinates exactly when the patterns are equal."""

    def invariant(in_first: Any, in_second: Any, are_equal: Any) -> Any:
        return not in_first or in_second == are_equal

    induction = Induction(path, invariant)
    x = induction.sequence(*path.bits("x"))
    first, second = map(induction.sequence, path.choice([[None, None], path.bits("pi rho")]))
    path.assume(in_block(x, first))
    assert in_block(x, second) == every(a == b for a, b in zipped(first, second))


@proved(
    "tolerance-as-mistakes",
    "Section 4.4",
    about=[mistakes_allowed],
    broken={"R is one too large": Edit(mistakes_allowed, "domain_size)", "domain_size) + 1")},
)
def the_floor_loses_nothing(path: Path) -> None:
    """On a domain of any size and for any ε, Δ/|X| ≤ ε exactly when Δ ≤ R = ⌊ε|X|⌋."""
    mistakes, size = path.integers("mistakes size")
    [epsilon] = path.reals("epsilon")
    path.assume(size > 0)
    assert (mistakes / size <= epsilon) == (mistakes <= mistakes_allowed(epsilon, size))


def _errors_on_any_block(path: Path) -> tuple[Any, Any, Any]:
    """The damaging σ of a block with any labels, how many of them differ from it, and its size."""

    def invariant(size: Any, ones: Any, wrong: Any) -> Any:
        return 0 <= ones <= size and wrong == (size - ones if label == 1 else ones)

    labels = Induction(path, invariant).sequence(*path.bits("y"))
    size = length(labels)
    label = damaging_label(total(labels), size)
    return label, total(y != label for y in labels), size


@proved(
    "label-errs-on-half",
    "Remark B.1",
    about=[damaging_label],
    broken={"σ is the commoner label": Edit(damaging_label, "<=", ">=")},
    trusts=[INDUCTION],
)
def the_label_is_wrong_on_half(path: Path) -> None:
    """On a block of any size, the damaging σ is a bit that differs from at least half of the
    target's labels. It is 1 if they tie."""
    label, wrong, size = _errors_on_any_block(path)
    assert label in (0, 1)
    assert 2 * wrong >= size
    assert 2 * wrong > size or label == 1


@lemma(
    "approximate-lower-bound",
    about=[damaging_label, mistakes_allowed],
    broken={"σ is always 1": Edit(damaging_label, "else 0", "else 1")},
    trusts=["Proposition 4.1, which takes these deceivers to the bound on cert", INDUCTION],
)
def a_deceiver_exceeds_the_tolerance(path: Path) -> None:
    """Among any number of equal blocks, the damaging σ makes more than R errors if R is below half a
    block, and more than ε allows if ε is below half a block's share."""
    _, wrong, size = _errors_on_any_block(path)
    mistakes, blocks = path.integers("R blocks")
    [epsilon] = path.reals("epsilon")
    path.assume(size >= 1, blocks >= 1, 2 * mistakes < size)
    assert wrong > mistakes
    path.assume(2 * epsilon * blocks < 1)
    assert wrong > mistakes_allowed(epsilon, size * blocks)
