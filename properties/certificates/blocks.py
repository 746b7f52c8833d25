"""Trigger blocks and their deceivers (sections 4.1 and 4.4)."""

from collections.abc import Callable
from fractions import Fraction

from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import triggered_tables
from exactcert.spec.certificates import blocks as spec
from exactcert.spec.certificates.definitions import cert, cert_epsilon, cert_mistakes, errors
from exactcert.spec.types.functions import Trigger, TruthTable


def siblings(trigger: Trigger) -> list[Trigger]:
    """All 2^t triggers on the same coordinates."""
    return spec.triggers(len(trigger), [i for i, bit in enumerate(trigger) if bit is not None])


def damaging_labels(target: TruthTable, trigger: Trigger) -> dict[Trigger, int]:
    """For each block on the trigger's coordinates, the σ of Remark B.1."""
    labels = {}
    for sibling in siblings(trigger):
        first_input = spec.block(sibling)[0]
        labels[sibling] = spec.deceiver(target, sibling)[first_input]
    return labels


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
        forced = dict.fromkeys(block(trigger), label)
        assert spec.override(target, trigger, label) == {**target, **forced}


@sampled(
    "damaging-label",
    "Remark B.1",
    triggered_tables(),
    broken={"σ is always 1": {"deceiver": lambda f, trigger: spec.override(f, trigger, 1)}},
    effort=0.6,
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
    broken={
        "σ is always 1": {"deceiver": lambda f, trigger: spec.override(f, trigger, 1)},
        "one more mistake is let through": {
            "cert_mistakes": lambda f, hypotheses, r: cert_mistakes(f, hypotheses, r + 1)
        },
    },
    effort=0.4,
)
def small_tolerances_still_need_every_block(
    case: tuple[TruthTable, Trigger],
    deceiver: Callable[..., TruthTable] = spec.deceiver,
    cert_mistakes: Callable[..., int] = cert_mistakes,
) -> None:
    """With a deceiver on each block, cert_ε ≥ 2^t if ε < 2^(−t−1), and cert_R ≥ 2^t if
    R < 2^(n−t−1), which is ½ at t = n."""
    target, trigger = case
    deceivers = [deceiver(target, sibling) for sibling in siblings(trigger)]
    half_block = Fraction(2 ** trigger.count(None), 2)
    mistakes = max(r for r in range(len(target)) if r < half_block)
    assert cert_mistakes(target, deceivers, mistakes) >= len(deceivers)
    just_below_the_bound = half_block / len(target) - Fraction(1, 2**64)
    assert cert_epsilon(target, deceivers, just_below_the_bound) >= len(deceivers)
