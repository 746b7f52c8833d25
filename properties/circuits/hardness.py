"""What follows from the circuit deceivers: a little slack makes every block need an example."""

from collections.abc import Callable

from exactcert.properties.certificates.blocks import damaging_labels
from exactcert.properties.circuits.evaluators import table_of
from exactcert.properties.circuits.overrides import (
    Case,
    Override,
    always_one,
    assert_overrides,
    length,
)
from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import circuits, triggered_circuits
from exactcert.spec.certificates.definitions import cert, errors
from exactcert.spec.certificates.error_sets import are_disjoint_deceivers
from exactcert.spec.circuits import overrides as spec
from exactcert.spec.circuits.semantics import depth, fits, size
from exactcert.spec.types.circuits import Budget, Circuit
from exactcert.spec.types.functions import Trigger


def _deceivers(circuit: Circuit, trigger: Trigger, override: Override) -> list[Circuit]:
    """One circuit for each block on the trigger's coordinates."""
    labels = damaging_labels(table_of(circuit), trigger)
    return [override(circuit, sibling, label) for sibling, label in labels.items()]


def _assert_needs_every_block(circuit: Circuit, family: list[Circuit], trigger: Trigger) -> None:
    assert cert(table_of(circuit), list(map(table_of, family))) >= 2 ** length(trigger)


@sampled(
    "one-gate-hardness",
    "Theorem 4.1",
    triggered_circuits("tc0", 3),
    broken={"σ is always 1": {"override": always_one(spec.threshold_override)}},
    effort=0.5,
)
def one_more_gate_needs_every_block(
    case: Case, override: Override = spec.threshold_override
) -> None:
    """A target of s threshold gates needs 2^t examples among circuits of s + 1 gates and the same
    depth d ≥ 2."""
    circuit, trigger, _ = case
    family = _deceivers(circuit, trigger, override)
    assert max(map(size, family)) <= size(circuit) + 1
    assert max(map(depth, family)) <= max(2, depth(circuit))
    _assert_needs_every_block(circuit, family, trigger)


@sampled(
    "unbounded-hardness",
    "Theorem B.2",
    triggered_circuits("ac0", 3),
    broken={
        "only the one-sided override": {"override": lambda c, t, _: spec.one_sided_override(c, t)}
    },
    effort=0.4,
)
def two_and_or_gates_need_every_block(
    case: Case, override: Override = spec.unbounded_override
) -> None:
    """Two more AND/OR gates and one more level compute g(π,σ), so 2^t examples are needed."""
    circuit, trigger, _ = case
    family = _deceivers(circuit, trigger, override)
    budget = Budget("ac0", circuit.inputs, size(circuit) + 2, depth(circuit) + 1)
    assert_overrides(override(*case), case)
    assert all(fits(member, budget) for member in family)
    _assert_needs_every_block(circuit, family, trigger)


@sampled(
    "fan-in-two-hardness",
    "Theorem B.3",
    triggered_circuits("fan-in-2", 3),
    broken={"σ is always 1": {"override": always_one(spec.fan_in_two_override)}},
    effort=0.4,
)
def linear_slack_needs_every_block(
    case: Case, override: Override = spec.fan_in_two_override
) -> None:
    """A fan-in-2 target needs 2^t examples once 2t + 2 more gates are allowed."""
    circuit, trigger, _ = case
    family = _deceivers(circuit, trigger, override)
    assert max(map(size, family)) <= size(circuit) + 2 * length(trigger) + 2
    _assert_needs_every_block(circuit, family, trigger)


@sampled(
    "additive-slack",
    "Corollary B.1",
    circuits("fan-in-2", 5),
    broken={
        "the depth cap stays": {"depth_cap": lambda d, t: d},
        "t = k/2": {"affordable": lambda n, k: min(n, k // 2)},
    },
    effort=0.2,
)
def k_more_gates_buy_a_quarter_as_many_trigger_bits(
    circuit: Circuit,
    affordable: Callable[[int, int], int] = spec.affordable_trigger_length,
    depth_cap: Callable[[int, int], int] = spec.fan_in_two_depth,
) -> None:
    """With k ≥ 4 more fan-in-2 gates there are 2^min{n, ⌊k/4⌋} disjoint deceivers, provided that
    the depth cap grows too."""
    n, target = circuit.inputs, table_of(circuit)
    for k in (4, 9, 12):
        t = affordable(n, k)
        family = _deceivers(circuit, (0,) * t + (None,) * (n - t), spec.fan_in_two_override)
        budget = Budget("fan-in-2", n, size(circuit) + k, depth_cap(depth(circuit), t))
        assert all(fits(member, budget) for member in family)
        assert are_disjoint_deceivers([errors(target, table_of(member)) for member in family], 0)
        assert len(family) == 2 ** min(n, k // 4)
