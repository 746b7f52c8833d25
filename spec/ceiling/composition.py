"""Iterated composition of permutations, the task that carries depth in *The Transformer Depth Ceiling*."""

from collections.abc import Sequence
from functools import reduce
from itertools import permutations

Permutation = tuple[int, ...]


def symmetric_group(letters: int) -> list[Permutation]:
    """In dictionary order, so that element 0 is the identity."""
    return list(permutations(range(letters)))


def compose(a: Permutation, b: Permutation) -> Permutation:
    """(a ∘ b)(x) = a(b(x)): the right factor acts first."""
    return tuple(a[x] for x in b)


def left_fold(factors: Sequence[Permutation]) -> Permutation:
    """n − 1 steps, each waiting for the one before."""
    return reduce(compose, factors)


def balanced_tree(factors: Sequence[Permutation]) -> tuple[Permutation, int]:
    """The product by multiplying neighbours all at once, and the number of rounds."""
    if len(factors) == 1:
        return factors[0], 0
    paired = [left_fold(factors[i : i + 2]) for i in range(0, len(factors), 2)]
    product, rounds = balanced_tree(paired)
    return product, rounds + 1
