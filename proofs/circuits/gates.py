"""Single gates, for every fan-in and all integer weights."""

from math import floor
from typing import Any

from exactcert.proofs.engine.declaration import INDUCTION, proved
from exactcert.proofs.engine.edits import Edit
from exactcert.proofs.engine.induction import Induction
from exactcert.proofs.engine.paths import Path
from exactcert.proofs.engine.stand_ins import length, some, total, zipped
from exactcert.spec.certificates.blocks import in_block
from exactcert.spec.circuits.overrides import (
    affordable_trigger_length,
    base_class_weight,
    check_gate,
    detector_gate,
    fan_in_two_slack,
    fixed_bits,
    forcing_weight,
    literals,
)
from exactcert.spec.circuits.semantics import fires, read
from exactcert.spec.types.circuits import Gate


def any_trigger_and_input(path: Path, induction: Induction) -> tuple[Any, Any]:
    """A trigger and an input of the same unknown length."""
    required = path.choice([None, 0, 1])
    return induction.sequence(required), induction.sequence(*path.bits("x"))


@proved(
    "trigger-gate",
    "Proposition B.4",
    about=[check_gate, fixed_bits, fires, read, in_block],
    broken={"a zero of π gets no weight": Edit(check_gate, "2 * bit - 1", "bit")},
    trusts=[INDUCTION],
)
def check_fires_on_its_block(path: Path) -> None:
    """For any number of inputs and any trigger, the threshold gate CHECK fires exactly on the
    trigger's block."""

    def invariant(threshold: Any, score: Any, matches: Any) -> Any:
        return score == threshold if matches else score < threshold

    trigger, x = any_trigger_and_input(path, Induction(path, invariant))
    gate = check_gate(trigger)
    assert fires(gate, read(x, gate.wires)) == in_block(x, trigger)


@proved(
    "detector-gates",
    "Appendix B.3",
    about=[detector_gate, literals, fixed_bits, fires, read, in_block],
    broken={"MISS reads the literals as they are": Edit(detector_gate, "~wire", "wire")},
    trusts=[INDUCTION],
)
def check_and_miss_detect_the_block(path: Path) -> None:
    """For any number of inputs and any trigger, the AND gate CHECK fires exactly on the trigger's
    block, and the OR gate MISS exactly off it."""

    def invariant(check: Any, miss: Any, matches: Any) -> Any:
        return check == matches and miss != matches

    trigger, x = any_trigger_and_input(path, Induction(path, invariant))
    gates = detector_gate(trigger, label=1), detector_gate(trigger, label=0)
    check, miss = (fires(gate, read(x, gate.wires)) for gate in gates)
    assert check == in_block(x, trigger) != miss


@proved(
    "forcing-weight",
    "Appendix B.2",
    about=[forcing_weight, fires],
    broken={"M lacks its + 1": Edit(forcing_weight, "abs(threshold) + 1", "abs(threshold)")},
    trusts=[INDUCTION],
)
def the_forcing_weight_decides_the_gate(path: Path) -> None:
    """Whatever its weights and inputs, a threshold gate fires if its threshold is lowered by
    M = Σ|w| + |θ| + 1, and does not if it is raised by M."""

    def invariant(reach: Any, score: Any, same_score: Any) -> Any:
        return abs(score) <= reach and score == same_score

    induction = Induction(path, invariant)
    weight, threshold = path.integers("w threshold")
    weights, bits = induction.sequence(weight), induction.sequence(*path.bits("z"))
    force = forcing_weight(weights, threshold)
    lowered = fires(Gate("threshold", (), weights, threshold - force), bits)
    raised = fires(Gate("threshold", (), weights, threshold + force), bits)
    assert lowered and not raised


@proved(
    "base-class-forcing-weight",
    "Appendix D.3",
    about=[forcing_weight, base_class_weight],
    broken={"2n + 2": Edit(base_class_weight, "2 * n + 3", "2 * n + 2")},
    trusts=[INDUCTION],
)
def the_base_class_needs_2n_plus_3(path: Path) -> None:
    """For every n, a gate with n + 1 weights from −1 to 1 and |θ| ≤ n + 1 has M ≤ 2n + 3. They are
    equal exactly when no weight is 0 and |θ| = n + 1."""

    def invariant(wires: Any, unused: Any, reach: Any) -> Any:
        return unused >= 0 and reach == wires - unused

    weights = Induction(path, invariant).sequence(path.choice([-1, 0, 1]))
    n, threshold = path.integers("n threshold")
    path.assume(length(weights) == n + 1, abs(threshold) <= n + 1)
    unused = total(weight == 0 for weight in weights)
    force = forcing_weight(weights, threshold)
    assert force <= base_class_weight(n)
    assert (force == base_class_weight(n)) == (unused == 0 and abs(threshold) == n + 1)


@proved(
    "affordable-trigger",
    "Appendix B.4",
    about=[affordable_trigger_length, fan_in_two_slack],
    broken={"t = k/2": Edit(affordable_trigger_length, "// 4", "// 2")},
)
def a_quarter_of_the_slack_is_affordable(path: Path) -> None:
    """For n ≥ 1 and k ≥ 4, the affordable t is the largest integer with t ≤ n and 4t ≤ k. It is at
    least 1, and the 2t + 2 gates that the paper allows, one more than our count, fit in k."""
    n, k = path.integers("n k")
    path.assume(n >= 1, k >= 4)
    t = affordable_trigger_length(n, k)
    assert t == floor(t)
    assert 1 <= t <= n and 4 * t <= k
    assert t == n or 4 * (t + 1) > k
    assert fan_in_two_slack(t) + 1 == 2 * t + 2 <= k


@proved(
    "gates-are-thresholds",
    "Depth ceiling",
    about=[fires],
    broken={"a threshold must be passed": Edit(fires, ">= gate", "> gate")},
    trusts=[INDUCTION],
)
def and_or_and_not_are_threshold_gates(path: Path) -> None:
    """For any fan-in m, AND is the gate of unit weights and threshold m, and OR that of threshold 1.
    NOT is the gate of weight −1 and threshold 0."""

    def invariant(fan_in: Any, all_on: Any, any_on: Any, score: Any, same_score: Any) -> Any:
        counts = 0 <= score == same_score <= fan_in
        return counts and all_on == (score == fan_in) and any_on == (score >= 1)

    [bit] = path.bits("x")
    assert fires(Gate("not", (0,)), [bit]) == fires(Gate("threshold", (0,), (-1,), 0), [bit])
    induction = Induction(path, invariant)
    weights, bits = induction.sequence(1), induction.sequence(bit)
    fan_in = length(bits)
    named = [fires(Gate("and", ()), bits), fires(Gate("or", ()), bits)]
    assert named == [fires(Gate("threshold", (), weights, t), bits) for t in (fan_in, 1)]


@proved(
    "parity-feels-every-flip",
    "Depth ceiling",
    about=[fires],
    broken={"XOR counts modulo 3": Edit(fires, "% 2", "% 3")},
    trusts=[INDUCTION],
)
def every_flip_changes_parity(path: Path) -> None:
    """PARITY is 0 on the zero input, and two inputs of any length differ in PARITY exactly when they
    differ in an odd number of bits."""

    def invariant(is_nonzero: Any, distance: Any, ones_of_x: Any, ones_of_y: Any) -> Any:
        return (is_nonzero or ones_of_x == 0) and (distance + ones_of_x + ones_of_y) % 2 == 0

    induction = Induction(path, invariant)
    x, y = (induction.sequence(path.choice([0, 1])) for _ in "xy")
    is_nonzero = some(x)
    distance = total(a != b for a, b in zipped(x, y))
    xor = Gate("xor", ())
    parity_of_x, parity_of_y = fires(xor, x), fires(xor, y)
    assert is_nonzero or not parity_of_x
    assert (parity_of_x != parity_of_y) == distance % 2
