"""The circuit deceivers of section 4.2 and appendix B: their behaviour, size and depth."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product

from exactcert.impl.circuits.simulation import truth_tables
from exactcert.properties.certificates.blocks import siblings
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.strategies import triggered_circuits
from exactcert.spec.certificates import blocks
from exactcert.spec.certificates.definitions import cert, errors
from exactcert.spec.certificates.error_sets import are_disjoint_deceivers
from exactcert.spec.circuits import functions
from exactcert.spec.circuits import overrides as spec
from exactcert.spec.circuits.semantics import (
    depth,
    fits,
    is_in_family,
    size,
    truth_table,
    with_not_gates,
)
from exactcert.spec.types.circuits import Budget, Circuit, Draft
from exactcert.spec.types.functions import Trigger

Case = tuple[Circuit, Trigger, int]
Override = Callable[[Circuit, Trigger, int], Circuit]


def length(trigger: Trigger) -> int:
    return len(trigger) - trigger.count(None)


def assert_overrides(deceiver: Circuit, case: Case) -> None:
    """The circuit computes g(π,σ), by the spec's evaluator and by the fast one."""
    circuit, trigger, label = case
    expected = blocks.override(truth_table(circuit), trigger, label)
    assert truth_table(deceiver) == expected
    assert truth_tables(deceiver)[0].tolist() == list(expected.values())


def deceivers(circuit: Circuit, trigger: Trigger, override: Override) -> list[Circuit]:
    """One circuit for each block on the trigger's coordinates, with the σ of Remark B.1."""
    target = truth_table(circuit)
    labels = {t: blocks.deceiver(target, t)[blocks.block(t)[0]] for t in siblings(trigger)}
    return [override(circuit, sibling, label) for sibling, label in labels.items()]


def assert_needs_every_block(circuit: Circuit, family: Iterable[Circuit], t: int) -> None:
    assert cert(truth_table(circuit), [truth_table(member) for member in family]) >= 2**t


def _with_trigger_weight(weight: int) -> Override:
    def override(circuit: Circuit, trigger: Trigger, label: int) -> Circuit:
        *others, top = (deceiver := spec.threshold_override(circuit, trigger, label)).gates
        weaker = replace(top, weights=(*top.weights[:-1], weight if label else -weight))
        return replace(deceiver, gates=(*others, weaker))

    return override


def _always_one(override: Override) -> Override:
    return lambda circuit, trigger, _: override(circuit, trigger, 1)


@sampled(
    "one-gate-override",
    "Proposition B.4",
    triggered_circuits("tc0"),
    broken={
        "the trigger has weight 1": {"override": _with_trigger_weight(1)},
        "depth 1 is allowed": {"least_depth": 1},
    },
)
def one_threshold_gate_overrides_a_block(
    case: Case, override: Override = spec.threshold_override, least_depth: int = 2
) -> None:
    """One more threshold gate computes g(π,σ) within the same depth d, provided that d ≥ 2."""
    circuit, deceiver = case[0], override(*case)
    assert_overrides(deceiver, case)
    assert is_in_family(deceiver, "tc0")
    assert size(deceiver) == size(circuit) + 1
    assert depth(deceiver) <= max(depth(circuit), least_depth)


@sampled(
    "one-gate-hardness",
    "Theorem 4.1",
    triggered_circuits("tc0", 3),
    broken={"σ is always 1": {"override": _always_one(spec.threshold_override)}},
    effort=0.5,
)
def one_more_gate_needs_every_block(
    case: Case, override: Override = spec.threshold_override
) -> None:
    """A target of s threshold gates needs 2^t examples among circuits of s + 1 gates and the same
    depth d ≥ 2."""
    circuit, trigger, _ = case
    family = deceivers(circuit, trigger, override)
    assert all(size(g) <= size(circuit) + 1 and depth(g) <= max(2, depth(circuit)) for g in family)
    assert_needs_every_block(circuit, family, length(trigger))


@sampled(
    "one-sided-override",
    "Proposition B.5",
    triggered_circuits("ac0"),
    broken={
        "the detector gets a gate of its own": {
            "override": lambda c, t: spec.unbounded_override(c, t, int(c.gates[-1].kind == "or"))
        }
    },
)
def one_and_or_gate_forces_one_label(
    case: Case, override: Callable[..., Circuit] = spec.one_sided_override
) -> None:
    """One more AND/OR gate forces a top OR to 1, or a top AND to 0, within the same depth d ≥ 2."""
    circuit, trigger, _ = case
    deceiver = override(circuit, trigger)
    assert_overrides(deceiver, (circuit, trigger, int(circuit.gates[-1].kind == "or")))
    assert fits(deceiver, Budget("ac0", circuit.inputs, size(circuit) + 1, max(2, depth(circuit))))


@exhaustive(
    "one-sided-is-not-enough",
    "Proposition B.5",
    lambda: range(2, 5),
    broken={"both labels": {"override": lambda c, t: spec.unbounded_override(c, t, 1 - any(t))}},
)
def one_sided_overrides_may_change_nothing(
    n: int, override: Callable[..., Circuit] = spec.one_sided_override
) -> None:
    """Proposition B.5 alone gives no 2^t bound: one example catches every one-sided override of OR
    (n from 2 to 4)."""
    draft = Draft(n)
    circuit = draft.circuit(draft.add("or", range(n)))
    target = truth_table(circuit)
    assert set().union(*(errors(target, truth_table(override(circuit, x))) for x in target)) == {
        (0,) * n
    }


@sampled(
    "unbounded-hardness",
    "Theorem B.2",
    triggered_circuits("ac0", 3),
    broken={
        "only the one-sided override": {"override": lambda c, t, _: spec.one_sided_override(c, t)}
    },
    effort=0.5,
)
def two_and_or_gates_need_every_block(
    case: Case, override: Override = spec.unbounded_override
) -> None:
    """Two more AND/OR gates and one more level compute g(π,σ), so 2^t examples are needed."""
    circuit, trigger, _ = case
    family = deceivers(circuit, trigger, override)
    budget = Budget("ac0", circuit.inputs, size(circuit) + 2, depth(circuit) + 1)
    assert_overrides(override(*case), case)
    assert all(fits(member, budget) for member in family)
    assert_needs_every_block(circuit, family, length(trigger))


@sampled(
    "counted-negations",
    "Appendix B.3",
    triggered_circuits("ac0"),
    broken={"NOT gates are free": {"slack": lambda t: 2}, "depth 1 is allowed": {"least_depth": 1}},
)
def counted_negations_cost_t_more(
    case: Case, slack: Callable[[int], int] = lambda t: t + 2, least_depth: int = 2
) -> None:
    """If NOT gates count, the AND/OR override takes t + 2 more gates, and one more level if d ≥ 2."""
    before = with_not_gates(case[0])
    after = with_not_gates(spec.unbounded_override(*case))
    assert_overrides(after, case)
    assert size(after) <= size(before) + slack(length(case[1]))
    assert depth(after) <= max(depth(before), least_depth) + 1


@sampled(
    "fan-in-two-override",
    "Proposition B.6",
    triggered_circuits("fan-in-2", 6),
    broken={
        "2t gates are enough": {"slack": lambda t: 2 * t},
        "the trigger is one wide gate": {"override": spec.unbounded_override},
    },
)
def a_tree_of_ands_overrides_a_block(
    case: Case,
    override: Override = spec.fan_in_two_override,
    slack: Callable[[int], int] = spec.fan_in_two_slack,
) -> None:
    """With fan-in 2, g(π,σ) takes 2t + 1 more gates, one fewer than the paper allows, and depth
    1 + max{d, 2 + ⌈log₂ t⌉}."""
    circuit, t = case[0], length(case[1])
    deepest = spec.fan_in_two_depth(depth(circuit), t)
    assert_overrides(override(*case), case)
    assert fits(
        override(*case), Budget("fan-in-2", circuit.inputs, size(circuit) + slack(t), deepest)
    )


@sampled(
    "fan-in-two-hardness",
    "Theorem B.3",
    triggered_circuits("fan-in-2", 3),
    broken={"σ is always 1": {"override": _always_one(spec.fan_in_two_override)}},
    effort=0.5,
)
def linear_slack_needs_every_block(
    case: Case, override: Override = spec.fan_in_two_override
) -> None:
    """A fan-in-2 target needs 2^t examples once 2t + 2 more gates are allowed."""
    circuit, trigger, _ = case
    family, t = deceivers(circuit, trigger, override), length(trigger)
    assert all(size(member) <= size(circuit) + 2 * t + 2 for member in family)
    assert_needs_every_block(circuit, family, t)


@sampled(
    "additive-slack",
    "Corollary B.1",
    triggered_circuits("fan-in-2", 5),
    broken={
        "the depth cap stays": {"depth_cap": lambda d, t: d},
        "t = k/2": {"affordable": lambda n, k: min(n, k // 2)},
    },
    effort=0.3,
)
def k_more_gates_buy_a_quarter_as_many_trigger_bits(
    case: Case,
    affordable: Callable[[int, int], int] = spec.affordable_trigger_length,
    depth_cap: Callable[[int, int], int] = spec.fan_in_two_depth,
) -> None:
    """With k ≥ 4 more fan-in-2 gates there are 2^min{n, ⌊k/4⌋} disjoint deceivers, provided that
    the depth cap grows too."""
    circuit, n = case[0], case[0].inputs
    target = truth_table(circuit)
    for k in (4, 9, 12):
        t = affordable(n, k)
        family = deceivers(circuit, (0,) * t + (None,) * (n - t), spec.fan_in_two_override)
        assert all(
            fits(g, Budget("fan-in-2", n, size(circuit) + k, depth_cap(depth(circuit), t)))
            for g in family
        )
        assert are_disjoint_deceivers([errors(target, truth_table(g)) for g in family], 0)
        assert len(family) == 2 ** min(n, k // 4)


def base_tops() -> Iterator[Circuit]:
    for n in (1, 2):
        for weights, threshold in product(product((-1, 0, 1), repeat=n + 1), range(-n - 1, n + 2)):
            draft = Draft(n, list(functions.any_of(n).gates))
            yield draft.circuit(draft.threshold(range(n + 1), weights, threshold))


@exhaustive(
    "base-class-weight", "Appendix D.3", base_tops, broken={"unit weights": {"weight": lambda n: 1}}
)
def weight_2n_plus_3_overrides_the_base_class(
    circuit: Circuit, weight: Callable[[int], int] = spec.base_class_weight
) -> None:
    """A trigger gate of weight ±(2n + 3) overrides every top gate of the base class (n ≤ 2)."""
    n = circuit.inputs
    for label in (0, 1):
        case = circuit, (1,) * n, label
        assert_overrides(_with_trigger_weight(weight(n))(*case), case)
        assert fits(spec.threshold_override(*case), Budget("tc0", n, 3, 2, weight(n)))
