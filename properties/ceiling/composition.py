"""The laboratory's tasks: products of permutations."""

from collections.abc import Callable
from itertools import product

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.ceiling.composition import TASKS, Task
from exactcert.properties.declaration import CHAPTER, exhaustive, sampled
from exactcert.spec.ceiling import cliffs
from exactcert.spec.ceiling import composition as spec
from exactcert.spec.ceiling.composition import Permutation


@exhaustive(
    "group-table",
    CHAPTER,
    lambda: (3, 4),
    broken={"the left factor acts first": {"compose": lambda a, b: spec.compose(b, a)}},
)
def the_table_is_a_group(letters: int, compose: Callable[..., Permutation] = spec.compose) -> None:
    """Composition is associative, has an identity and inverses, and does not commute; the array table
    is the same (all of S₃ and S₄)."""
    group = spec.symmetric_group(letters)
    identity = group[0]
    for a, b, c in product(group, repeat=3):
        assert compose(compose(a, b), c) == compose(a, compose(b, c))
    for a in group:
        assert compose(a, identity) == a
        assert any(compose(a, b) == identity for b in group)
    assert any(compose(a, b) != compose(b, a) for a, b in product(group, repeat=2))
    table = [[group.index(compose(a, b)) for b in group] for a in group]
    assert Task(letters).table.tolist() == table


@sampled(
    "fold-is-tree",
    CHAPTER,
    st.sampled_from([3, 5]).flatmap(
        lambda k: st.lists(st.sampled_from(spec.symmetric_group(k)), min_size=1, max_size=20)
    ),
    broken={
        "the factors are reordered": {"tree": lambda factors: spec.balanced_tree(sorted(factors))}
    },
)
def a_balanced_tree_gives_the_left_fold(
    factors: list[Permutation], tree: Callable[..., tuple[Permutation, int]] = spec.balanced_tree
) -> None:
    """In S₃ and S₅, ⌈log₂ n⌉ rounds give the product of the left fold, in the spec and on arrays."""
    group = spec.symmetric_group(len(factors[0]))
    expected = spec.left_fold(factors)
    assert tree(factors) == (expected, (len(factors) - 1).bit_length())
    [found] = TASKS[f"s{len(expected)}"].products(np.array([list(map(group.index, factors))]))
    assert group[found] == expected


@exhaustive(
    "parity-embeds",
    CHAPTER,
    lambda: range(1, 17),
    broken={"the last factor is dropped": {"fold": lambda f: spec.left_fold(f[:-1] or f)}},
)
def swaps_compute_parity(n: int, fold: Callable[..., Permutation] = spec.left_fold) -> None:
    """A product of n swaps names n mod 2, which is the label of every input of weight n (n ≤ 16)."""
    swap, identity = (1, 0, 2), (0, 1, 2)
    assert fold([swap] * n) == (swap if n % 2 else identity)
    rows = TASKS["parity"].instances(n, 20, cliffs.SLOTS, np.random.default_rng(n))
    assert rows.shape == (20, cliffs.SLOTS)
    assert set(rows.sum(axis=1)) == {n}
    assert set(TASKS["parity"].products(rows)) == {n % 2}
