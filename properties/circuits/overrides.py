"""The circuit deceivers of section 4.2 and appendix B: their behaviour, size and depth."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from exactcert.properties.circuits.evaluators import table_of
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.strategies import triggered_circuits
from exactcert.spec.certificates import blocks
from exactcert.spec.certificates.definitions import errors
from exactcert.spec.circuits import functions
from exactcert.spec.circuits import overrides as spec
from exactcert.spec.circuits.semantics import depth, fits, is_in_family, size, with_not_gates
from exactcert.spec.types.circuits import Budget, Circuit, Draft
from exactcert.spec.types.functions import Trigger

Case = tuple[Circuit, Trigger, int]
Override = Callable[[Circuit, Trigger, int], Circuit]


def length(trigger: Trigger) -> int:
    """t: the number of inputs that the trigger fixes."""
    return len(trigger) - trigger.count(None)


def assert_overrides(deceiver: Circuit, case: Case) -> None:
    """The circuit computes g(π,σ)."""
    circuit, trigger, label = case
    assert table_of(deceiver) == blocks.override(table_of(circuit), trigger, label)


def always_one(override: Override) -> Override:
    """The construction, broken so that it ignores σ."""
    return lambda circuit, trigger, _: override(circuit, trigger, 1)


def _with_trigger_weight(weight: int) -> Override:
    def override(circuit: Circuit, trigger: Trigger, label: int) -> Circuit:
        deceiver = spec.threshold_override(circuit, trigger, label)
        *others, top = deceiver.gates
        weaker = replace(top, weights=(*top.weights[:-1], weight if label else -weight))
        return replace(deceiver, gates=(*others, weaker))

    return override


def _on_top(circuit: Circuit, trigger: Trigger, label: int) -> Circuit:
    draft = Draft(circuit.inputs, list(circuit.gates))
    copy = draft.threshold(circuit.outputs, [1], 1)
    return spec.threshold_override(draft.circuit(copy), trigger, label)


@sampled(
    "one-gate-override",
    "Proposition B.4",
    triggered_circuits("tc0"),
    broken={
        "the trigger has weight 1": {"override": _with_trigger_weight(1)},
        "the trigger feeds a new output gate": {"override": _on_top},
    },
    effort=0.6,
)
def one_threshold_gate_overrides_a_block(
    case: Case, override: Override = spec.threshold_override
) -> None:
    """One more threshold gate computes g(π,σ) within the same depth d, provided that d ≥ 2."""
    circuit, _, _ = case
    deceiver = override(*case)
    assert_overrides(deceiver, case)
    assert is_in_family(deceiver, "tc0")
    assert size(deceiver) == size(circuit) + 1
    assert depth(deceiver) == max(depth(circuit), 2)


def _forced_label(circuit: Circuit) -> int:
    return int(circuit.gates[-1].kind == "or")


@sampled(
    "one-sided-override",
    "Proposition B.5",
    triggered_circuits("ac0"),
    broken={
        "the detector gets a gate of its own": {
            "override": lambda c, trigger: spec.unbounded_override(c, trigger, _forced_label(c))
        }
    },
    effort=0.6,
)
def one_and_or_gate_forces_one_label(
    case: Case, override: Callable[..., Circuit] = spec.one_sided_override
) -> None:
    """One more AND/OR gate forces a top OR to 1, or a top AND to 0, within the same depth d ≥ 2."""
    circuit, trigger, _ = case
    deceiver = override(circuit, trigger)
    assert_overrides(deceiver, (circuit, trigger, _forced_label(circuit)))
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
    target = table_of(circuit)
    error_sets = [errors(target, table_of(override(circuit, x))) for x in target]
    assert frozenset().union(*error_sets) == {(0,) * n}


@sampled(
    "counted-negations",
    "Appendix B.3",
    triggered_circuits("ac0"),
    broken={
        "σ is always 1": {"override": always_one(spec.unbounded_override)},
        "the detector is a tree": {"override": spec.fan_in_two_override},
    },
    effort=0.6,
)
def counted_negations_cost_t_more(case: Case, override: Override = spec.unbounded_override) -> None:
    """If NOT gates count, the AND/OR override takes t + 2 more gates, and one more level if d ≥ 2."""
    circuit, trigger, _ = case
    before = with_not_gates(circuit)
    after = with_not_gates(override(*case))
    assert_overrides(after, case)
    assert size(after) <= size(before) + length(trigger) + 2
    assert depth(after) <= max(depth(before), 2) + 1


@sampled(
    "fan-in-two-override",
    "Proposition B.6",
    triggered_circuits("fan-in-2", 6),
    broken={
        "2t gates are enough": {"slack": lambda t: 2 * t},
        "the trigger is one wide gate": {"override": spec.unbounded_override},
    },
    effort=0.6,
)
def a_tree_of_ands_overrides_a_block(
    case: Case,
    override: Override = spec.fan_in_two_override,
    slack: Callable[[int], int] = spec.fan_in_two_slack,
) -> None:
    """With fan-in 2, g(π,σ) takes 2t + 1 more gates, one fewer than the paper allows, and depth
    1 + max{d, 2 + ⌈log₂ t⌉}."""
    circuit, trigger, _ = case
    t, deceiver = length(trigger), override(*case)
    deepest = spec.fan_in_two_depth(depth(circuit), t)
    assert_overrides(deceiver, case)
    assert fits(deceiver, Budget("fan-in-2", circuit.inputs, size(circuit) + slack(t), deepest))


def _base_tops() -> Iterator[Circuit]:
    for n in (1, 2):
        for weights, threshold in product(product((-1, 0, 1), repeat=n + 1), range(-n - 1, n + 2)):
            draft = Draft(n, list(functions.any_of(n).gates))
            yield draft.circuit(draft.threshold(range(n + 1), weights, threshold))


@exhaustive(
    "base-class-weight",
    "Appendix D.3",
    _base_tops,
    broken={"unit weights": {"weight": lambda n: 1}},
)
def weight_2n_plus_3_overrides_the_base_class(
    circuit: Circuit, weight: Callable[[int], int] = spec.base_class_weight
) -> None:
    """A trigger gate of weight ±(2n + 3) overrides every top gate of the base class (n ≤ 2)."""
    n = circuit.inputs
    budget = Budget("tc0", n, gates=3, depth=2, max_weight=weight(n))
    for label in (0, 1):
        case = circuit, (1,) * n, label
        assert_overrides(_with_trigger_weight(weight(n))(*case), case)
        assert fits(spec.threshold_override(*case), budget)
