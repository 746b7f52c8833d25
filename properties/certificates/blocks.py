"""Trigger blocks and their deceivers (sections 4.1 and 4.4)."""

import operator
from collections.abc import Callable
from fractions import Fraction
from itertools import product

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.certificates.blocks import largest_untouched_block
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import triggered_tables
from exactcert.spec.certificates import blocks as spec
from exactcert.spec.certificates.blocks import block, cube
from exactcert.spec.certificates.definitions import cert, cert_epsilon, cert_mistakes, errors
from exactcert.spec.types.functions import Bits, Trigger, TruthTable


def siblings(trigger: Trigger) -> list[Trigger]:
    """All 2^t triggers on the same coordinates."""
    return spec.triggers(len(trigger), [i for i, bit in enumerate(trigger) if bit is not None])


@sampled(
    "blocks-partition",
    "Section 4.1",
    triggered_tables(5),
    broken={
        "zeros in a pattern are free": {"block": lambda t: spec.block(tuple(b or None for b in t))}
    },
)
def the_blocks_partition_the_cube(
    case: tuple[TruthTable, Trigger], block: Callable[..., list[tuple[int, ...]]] = spec.block
) -> None:
    """The 2^t blocks on t coordinates partition the cube, and g(π,σ) is σ on B_π and the target
    elsewhere."""
    target, trigger = case
    n, free = len(trigger), trigger.count(None)
    assert len(siblings(trigger)) == 2 ** (n - free)
    assert sorted(x for sibling in siblings(trigger) for x in block(sibling)) == spec.cube(n)
    for label in (0, 1):
        assert spec.override(target, trigger, label) == {
            **target,
            **dict.fromkeys(block(trigger), label),
        }


@sampled(
    "damaging-label",
    "Remark B.1",
    triggered_tables(),
    broken={"σ is always 1": {"deceiver": lambda f, trigger: spec.override(f, trigger, 1)}},
)
def one_label_is_wrong_on_half_the_block(
    case: tuple[TruthTable, Trigger], deceiver: Callable[..., TruthTable] = spec.deceiver
) -> None:
    """Some σ makes the override err on at least half of its block and nowhere else, so the 2^t
    deceivers need 2^t examples."""
    target, trigger = case
    wrong = errors(target, deceiver(target, trigger))
    block = spec.block(trigger)
    assert wrong <= set(block)
    assert 2 * len(wrong) >= len(block)
    deceivers = [deceiver(target, sibling) for sibling in siblings(trigger)]
    assert cert(target, deceivers) == len(deceivers)


@sampled(
    "approximate-lower-bound",
    "Proposition 4.2",
    triggered_tables(),
    broken={"the inequalities are not strict": {"below": operator.le}},
    effort=0.5,
)
def small_tolerances_still_need_every_block(
    case: tuple[TruthTable, Trigger], below: Callable[[Fraction, Fraction], bool] = operator.lt
) -> None:
    """With a deceiver on each block, cert_ε ≥ 2^t if ε < 2^(−t−1), and cert_R ≥ 2^t if
    R < 2^(n−t−1), which is ½ at t = n."""
    target, trigger = case
    deceivers = [spec.deceiver(target, sibling) for sibling in siblings(trigger)]
    half_block = Fraction(2 ** trigger.count(None), 2)
    mistakes = max(r for r in range(len(target)) if below(Fraction(r), half_block))
    assert cert_mistakes(target, deceivers, mistakes) >= len(deceivers)
    bound = half_block / len(target)
    epsilon = bound if below(bound, bound) else bound - Fraction(1, 2**64)
    assert cert_epsilon(target, deceivers, epsilon) >= len(deceivers)


@sampled(
    "fast-untouched-block",
    "Section 4.1",
    st.integers(1, 5).flatmap(lambda n: st.tuples(st.permutations(cube(n)), st.integers(1, 2**n))),
    broken={
        "the greedy block is taken": {
            "search": lambda vectors, _: (
                largest_untouched_block(vectors, Deadline(end=0))[0],
                True,
            )
        }
    },
)
def the_block_that_passes_is_the_largest(
    case: tuple[list[Bits], int],
    search: Callable[..., tuple[Trigger | None, bool]] = largest_untouched_block,
) -> None:
    """The block found for a set of test vectors contains none of them, and no larger block does."""
    vectors, n = set(case[0][: case[1]]), len(case[0][0])
    untouched = [t for t in product((0, 1, None), repeat=n) if vectors.isdisjoint(block(t))]
    found, is_largest = search(np.array(list(vectors), dtype=bool), Deadline())
    assert is_largest
    assert found in untouched if untouched else found is None
    assert all(found is not None and t.count(None) <= found.count(None) for t in untouched)
