"""The general tools of section 4 and appendix A, for every domain and class."""

from dataclasses import dataclass
from math import floor
from typing import Any
from unittest.mock import patch

import z3

from exactcert.proofs.engine.declaration import Function, proved
from exactcert.proofs.engine.symbols import Path, Symbol
from exactcert.spec.certificates import blocks, error_sets
from exactcert.spec.certificates import definitions as certificates
from exactcert.spec.classes import halving


@dataclass
class AnySet:
    """A set of points of any size, as the spec sees one."""

    members: Any
    size: Any

    def isdisjoint(self, other: "AnySet") -> Any:
        return Symbol(
            z3.SetIntersect(self.members, other.members) == z3.EmptySet(z3.IntSort()),
            self.size.path,
        )


def any_sets(path: Path, names: str) -> list[Any]:
    return [
        AnySet(z3.Const(n, z3.SetSort(z3.IntSort())), *path.integers(f"|{n}|"))
        for n in names.split()
    ]


def symbolic_sizes(module: object) -> Any:
    """Python's `len` insists on a plain integer, so the module is lent one that does not."""
    return patch.object(module, "len", lambda members: members.size, create=True)


@proved(
    "tolerance-correspondence",
    {"R is one too large": {"allowed": lambda e, size: floor(e * size) + 1}},
)
def the_floor_loses_nothing(path: Path, allowed: Function = certificates.mistakes_allowed) -> None:
    """Δ/|X| ≤ ε exactly when Δ ≤ R."""
    mistakes, size = path.integers("mistakes size")
    [epsilon] = path.reals("epsilon")
    path.assume(size > 0)
    assert (mistakes / size <= epsilon) == (mistakes <= allowed(epsilon, size))


@proved(
    "one-example-one-deceiver", {"the sets may overlap": {"disjoint": False}}, "Proposition A.1"
)
def an_example_catches_at_most_one(path: Path, disjoint: bool = True) -> None:
    """The empty sample catches no deceiver, and one more example never catches two whose errors are
    disjoint. So by induction a sample catches at most as many as it has examples."""
    first, second, sample = any_sets(path, "A B S")
    path.assume(first.size > 0, second.size > 0, first.isdisjoint(second) if disjoint else True)
    nothing = AnySet(z3.EmptySet(z3.IntSort()), sample.size)
    larger = AnySet(z3.SetAdd(sample.members, z3.Int("x")), sample.size + 1)
    slips_past: Function = error_sets.slips_past
    with symbolic_sizes(error_sets):
        assert slips_past(first, nothing, 0)
        newly_caught = [
            slips_past(e, sample, 0) and not slips_past(e, larger, 0) for e in (first, second)
        ]
    assert not all(newly_caught)


@proved("disjoint-deceivers", {"an example may catch two": {"at_once": 2}})
def fewer_examples_leave_a_deceiver(path: Path, at_once: int = 1) -> None:
    """Given Proposition A.1: caught ≤ |S| is kept by each example, so catching T takes T."""
    caught, examples, newly, deceivers = path.integers("caught examples newly T")
    path.assume(caught <= examples, newly >= 0, newly <= at_once)
    assert caught + newly <= examples + 1
    assert examples >= deceivers or caught < deceivers


@proved(
    "halving-bound",
    {"the larger side is kept": {"keep": lambda sides: max(sides, key=lambda s: s.size)}},
)
def each_example_halves_the_class(path: Path, keep: Function = halving.smaller) -> None:
    """Invariant: survivors · 2^examples ≤ |H|. It holds at the start, a step keeps it, and it bounds
    the examples."""
    size, survivors, examples = path.integers("H survivors examples")
    sides = any_sets(path, "zeros ones")
    path.assume(examples >= 0, survivors >= 1, *(side.size >= 1 for side in sides))

    def invariant(survivors: Any, examples: Any) -> Any:
        return survivors * 2**examples <= size

    assert invariant(size, 0)
    path.assume(invariant(survivors, examples))
    assert examples <= halving.halving_bound(size)
    path.assume(sides[0].size + sides[1].size <= survivors)
    with symbolic_sizes(halving):
        assert invariant(keep(sides).size, examples + 1)


def _errors_of_the_deceiver(path: Path, label: Function = blocks.damaging_label) -> tuple[Any, Any]:
    ones, block_size = path.integers("ones block")
    path.assume(ones >= 0, ones <= block_size, block_size >= 1)
    return (block_size - ones if label(ones, block_size) == 1 else ones), block_size


@proved("damaging-label", {"σ is always 1": {"label": lambda *_: 1}})
def the_label_is_wrong_on_half(path: Path, label: Function = blocks.damaging_label) -> None:
    """For a block of any size, with any number of ones."""
    wrong, block_size = _errors_of_the_deceiver(path, label)
    assert 2 * wrong >= block_size


@proved(
    "approximate-lower-bound", {"the inequalities are not strict": {"below": lambda a, b: a <= b}}
)
def a_deceiver_exceeds_the_tolerance(path: Path, below: Function = lambda a, b: a < b) -> None:
    """For all n and t, each block's deceiver has more than R errors and an error rate above ε."""
    wrong, block_size = _errors_of_the_deceiver(path)
    mistakes, blocks_count = path.integers("R 2^t")
    [epsilon] = path.reals("epsilon")
    path.assume(
        blocks_count >= 2, below(mistakes, block_size / 2), below(2 * epsilon * blocks_count, 1)
    )
    assert wrong > mistakes
    assert wrong > certificates.mistakes_allowed(epsilon, block_size * blocks_count)
