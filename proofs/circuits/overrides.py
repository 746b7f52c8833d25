"""The constructions of appendix B and the evaluator, on symbolic weights, inputs and triggers."""

from dataclasses import replace
from typing import Any

from exactcert.proofs.engine.declaration import exhaustive
from exactcert.proofs.engine.edits import Edit
from exactcert.proofs.engine.paths import Path
from exactcert.spec.certificates.blocks import in_block
from exactcert.spec.circuits.overrides import (
    check_gate,
    detector_gate,
    fan_in_two_depth,
    fan_in_two_override,
    fan_in_two_slack,
    fixed_bits,
    forcing_weight,
    one_sided_override,
    threshold_override,
    unbounded_override,
)
from exactcert.spec.circuits.semantics import depth, evaluate, fires, size
from exactcert.spec.types.circuits import Circuit, Draft, Wire
from exactcert.spec.types.functions import Trigger


def _any_threshold_gate(path: Path, draft: Draft, signals: int) -> Wire:
    weights = path.integers("w " * signals)
    return draft.threshold(range(signals), weights, *path.integers("threshold"))


def _any_circuit(path: Path, most_inputs: int, most_gates: int) -> Circuit:
    """Each gate reads every earlier signal, so a weight of 0 gives any other wiring."""
    draft = Draft(path.choice(range(1, most_inputs + 1)))
    gates = path.choice(range(1, most_gates + 1))
    wires = [_any_threshold_gate(path, draft, draft.inputs + earlier) for earlier in range(gates)]
    return draft.circuit(wires[-1])


def _any_trigger(path: Path, n: int) -> Trigger:
    return tuple(path.choice([None, *path.bits("pi")]) for _ in range(n))


def _assert_overrides(
    path: Path, deceiver: Circuit, target: Circuit, trigger: Trigger, label: Any
) -> None:
    x = tuple(path.bits("x " * target.inputs))
    [found], [original] = evaluate(deceiver, x), evaluate(target, x)
    is_inside: Any = in_block(x, trigger)
    assert found == is_inside * label + (1 - is_inside) * original


@exhaustive(
    "one-gate-override",
    about=[threshold_override, check_gate, forcing_weight, evaluate, fires],
    broken={"σ is ignored": Edit(threshold_override, "(2 * top_label - 1) * ", "")},
)
def one_threshold_gate_overrides_any_weights(path: Path) -> None:
    """With any integer weights, one more threshold gate computes g(π,σ), in depth max{d, 2} (every
    input, trigger and σ, for n ≤ 3 and up to 2 gates, with the output negated or not)."""
    target = _any_circuit(path, most_inputs=3, most_gates=2)
    [top] = target.outputs
    target = replace(target, outputs=(path.choice([top, ~top]),))
    trigger, label = _any_trigger(path, target.inputs), path.choice([0, 1])
    deceiver = threshold_override(target, trigger, label)
    _assert_overrides(path, deceiver, target, trigger, label)
    assert size(deceiver) == size(target) + 1
    assert depth(deceiver) == max(depth(target), 2)


@exhaustive(
    "one-sided-override",
    about=[one_sided_override, detector_gate, evaluate, fires],
    broken={"an AND gets CHECK": Edit(one_sided_override, 'int(top.kind == "or")', "1")},
)
def a_top_gate_takes_one_more_wire(path: Path) -> None:
    """One more gate forces a top OR to 1, or a top AND to 0, in depth 2 (every input and trigger, for
    n ≤ 3 and a top gate over up to 2 threshold gates with any weights, such as ANDs of literals)."""
    draft = Draft(path.choice([1, 2, 3]))
    below = [_any_threshold_gate(path, draft, draft.inputs) for _ in range(path.choice([1, 2]))]
    label = path.choice([0, 1])
    target = draft.circuit(draft.add("or" if label else "and", below))
    trigger = _any_trigger(path, target.inputs)
    deceiver = one_sided_override(target, trigger)
    _assert_overrides(path, deceiver, target, trigger, label)
    assert (size(deceiver), depth(deceiver)) == (size(target) + 1, 2)


@exhaustive(
    "unbounded-hardness",
    about=[unbounded_override, detector_gate, evaluate, fires],
    broken={"the top is always an OR": Edit(unbounded_override, 'else "and"', 'else "or"')},
    trusts=["Proposition 4.1, which takes these circuits to the bound on cert"],
)
def two_gates_override_any_function(path: Path) -> None:
    """Two more AND/OR gates and one more level compute g(π,σ) (every input, trigger and σ, for n ≤ 3
    and a target of up to 2 threshold gates with any weights)."""
    target = _any_circuit(path, most_inputs=3, most_gates=2)
    trigger, label = _any_trigger(path, target.inputs), path.choice([0, 1])
    deceiver = unbounded_override(target, trigger, label)
    _assert_overrides(path, deceiver, target, trigger, label)
    assert (size(deceiver), depth(deceiver)) == (size(target) + 2, depth(target) + 1)


@exhaustive(
    "fan-in-two-override",
    about=[fan_in_two_override, fan_in_two_slack, fan_in_two_depth, evaluate, fires],
    broken={
        "CHECK is not negated": Edit(fan_in_two_override, 'draft.add("not", [check])', "check"),
        "2t gates": Edit(fan_in_two_slack, "2 * t + 1", "2 * t"),
        "a level fewer": Edit(fan_in_two_depth, "return 1 + ", "return "),
    },
)
def a_tree_overrides_any_function(path: Path) -> None:
    """At most 2t + 1 more gates of fan-in 2 compute g(π,σ), within depth 1 + max{d, 2 + ⌈log₂ t⌉}
    (every input, σ and trigger with t ≥ 1, for n ≤ 4 and a threshold gate with any weights)."""
    target = _any_circuit(path, most_inputs=4, most_gates=1)
    trigger, label = _any_trigger(path, target.inputs), path.choice([0, 1])
    t = len(fixed_bits(trigger))
    path.assume(t >= 1)
    deceiver = fan_in_two_override(target, trigger, label)
    _assert_overrides(path, deceiver, target, trigger, label)
    assert all(len(gate.wires) <= 2 for gate in deceiver.gates[size(target) :])
    assert size(deceiver) <= size(target) + fan_in_two_slack(t)
    assert depth(deceiver) <= fan_in_two_depth(depth(target), t)
