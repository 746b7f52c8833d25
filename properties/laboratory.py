"""The tasks, the models and the statistics of the depth-ceiling laboratory."""

from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise, product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from exactcert.impl import networks
from exactcert.impl.composition import TASKS, Task
from exactcert.properties.claims import exhaustive, sampled
from exactcert.properties.ladder import CHAPTER
from exactcert.spec import cliffs, published
from exactcert.spec import composition as spec
from exactcert.spec.composition import Permutation
from exactcert.spec.networks import loss

PROBE_STEP, GRADIENT_TOLERANCE = 1e-5, 1e-6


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
    assert all(
        compose(compose(a, b), c) == compose(a, compose(b, c))
        for a, b, c in product(group, group, group[:6])
    )
    assert all(
        compose(a, group[0]) == a and group[0] in {compose(a, b) for b in group} for a in group
    )
    assert any(compose(a, b) != compose(b, a) for a, b in product(group, repeat=2))
    assert Task(letters).table.tolist() == [
        [group.index(compose(a, b)) for b in group] for a in group
    ]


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
    group, expected = spec.symmetric_group(len(factors[0])), spec.left_fold(factors)
    assert tree(factors) == (expected, (len(factors) - 1).bit_length())
    [found] = TASKS[f"s{len(expected)}"].products(np.array([list(map(group.index, factors))]))
    assert group[found] == expected


@exhaustive(
    "parity-embeds", CHAPTER, lambda: range(1, 17), broken={"a 3-cycle": {"swap": (1, 2, 0)}}
)
def swaps_compute_parity(n: int, swap: Permutation = (1, 0, 2)) -> None:
    """A product of n swaps names n mod 2, which is the label of every input of weight n (n ≤ 16)."""
    assert spec.left_fold([swap] * n) == (swap if n % 2 else (0, 1, 2))
    rows = TASKS["parity"].instances(n, 20, cliffs.SLOTS, np.random.default_rng(n))
    assert rows.shape == (20, cliffs.SLOTS) and set(rows.sum(axis=1)) == {n}
    assert set(TASKS["parity"].products(rows)) == {n % 2}


@sampled(
    "backpropagation",
    CHAPTER,
    st.tuples(st.lists(st.integers(2, 3), min_size=3, max_size=5), st.integers(0, 999)),
    broken={
        "the batch is not averaged": {
            "gradients": lambda *a: [2 * g for g in networks.gradients(*a)]
        }
    },
    effort=0.2,
)
def gradients_match_central_differences(
    case: tuple[list[int], int], gradients: Callable[..., Any] = networks.gradients
) -> None:
    """At depths 1 to 3, every hand-derived partial derivative is within 1e-6 of the central
    difference of the spec's loss."""
    sizes, generator = case[0], np.random.default_rng(case[1])
    layers = [generator.normal(size=(a + 1, b)) for a, b in pairwise(sizes)]
    inputs, labels = generator.normal(size=(2, sizes[0])), generator.integers(sizes[-1], size=2)

    def loss_with(depth: int, place: tuple[int, ...], change: float) -> float:
        moved = [layer.copy() for layer in layers]
        moved[depth][place] += change
        return loss([layer.tolist() for layer in moved], inputs.tolist(), labels.tolist())

    for depth, slopes in enumerate(gradients(layers, inputs, labels)):
        for place, slope in np.ndenumerate(slopes):
            rise = loss_with(depth, place, PROBE_STEP) - loss_with(depth, place, -PROBE_STEP)
            assert abs(slope - rise / (2 * PROBE_STEP)) < GRADIENT_TOLERANCE


def _last_good_length(accuracy: dict[int, Fraction], classes: int) -> int:
    return max(n for n in accuracy if 2 * accuracy[n] >= 1 + Fraction(1, classes))


@exhaustive(
    "printed-cliffs",
    CHAPTER,
    lambda: published.ACCURACY_PERCENT,
    broken={"a recovery counts": {"cliff_position": _last_good_length}},
)
def the_statistics_give_the_chapters_figures(
    row: tuple[str, int], cliff_position: Callable[..., int] = cliffs.cliff_position
) -> None:
    """On the chapter's printed tables the cliffs are 3/6/6 and 5/5/5, and the tail means are the
    printed ones to within 0.001."""
    percents = published.ACCURACY_PERCENT[row]
    accuracy = {
        n: Fraction(percent, 100)
        for n, percent in zip(cliffs.TESTED_LENGTHS, percents, strict=True)
    }
    assert cliff_position(accuracy, TASKS[row[0]].classes) == published.CLIFFS[row]
    assert abs(1000 * cliffs.tail_mean(accuracy) - published.TAIL_THOUSANDTHS[row]) <= 1
