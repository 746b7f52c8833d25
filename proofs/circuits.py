"""The circuit overrides of appendix B, for every trigger length and all integer weights."""

from dataclasses import replace
from typing import Any

from exactcert.proofs.engine.declaration import Function, proved
from exactcert.proofs.engine.symbols import Path
from exactcert.spec.circuits import overrides as spec
from exactcert.spec.circuits.semantics import evaluate, fires
from exactcert.spec.types.circuits import Circuit, Draft, Gate


def _lenient(trigger: Any) -> Gate:
    gate = spec.check_gate(trigger)
    return replace(gate, weights=tuple(trigger))


@proved(
    "trigger-gate",
    {"zeros in the pattern get no weight": {"check_gate": _lenient}},
    "Proposition B.4",
)
def the_check_gate_fires_exactly_on_its_block(
    path: Path, check_gate: Function = spec.check_gate
) -> None:
    """For every t, CHECK fires exactly on its block. Invariant: the score never exceeds the
    threshold, and equals it only if every bit so far matches."""
    score, threshold = path.integers("score threshold")
    matches, wanted, x = path.bits("matches pi x")

    def invariant(score: Any, threshold: Any, matches: Any) -> bool:
        return bool(score <= threshold and (score == threshold) == matches)

    assert invariant(sum(check_gate(()).weights), check_gate(()).threshold, True)
    path.assume(invariant(score, threshold, matches))
    assert fires(Gate("threshold", (0,), (score,), threshold), [1]) == matches
    step = check_gate((wanted,))
    assert invariant(
        score + step.weights[0] * x, threshold + step.threshold, matches * (x == wanted)
    )


@proved(
    "one-gate-override",
    {"M lacks its + 1": {"forcing_weight": lambda w, t: spec.forcing_weight(w, t) - 1}},
)
def the_weight_forces_the_output(
    path: Path, forcing_weight: Function = spec.forcing_weight
) -> None:
    """Invariant: |Σ w·z| ≤ Σ|w|, and M depends on the weights only through Σ|w|."""
    score, reach, weight, threshold = path.integers("score reach w threshold")
    z, check, label = path.bits("z check label")
    assert forcing_weight([], threshold) == forcing_weight([0], threshold)
    path.assume(abs(score) <= reach)
    assert abs(score + weight * z) <= reach + abs(weight)
    assert forcing_weight([reach, weight], threshold) == forcing_weight(
        [reach + abs(weight)], threshold
    )
    forced = Gate(
        "threshold",
        (0, 1),
        (score, (2 * label - 1) * forcing_weight([reach], threshold)),
        threshold,
    )
    assert fires(forced, [1, check]) == (label if check else score >= threshold)


@proved(
    "one-gate-hardness",
    {"σ is ignored": {"override": lambda c, t, _: spec.threshold_override(c, t, 1)}},
)
def the_construction_overrides_any_top_gate(
    path: Path, override: Function = spec.threshold_override
) -> None:
    """The construction itself, on a top gate with two inputs and any weights and threshold."""
    *weights, threshold = path.integers("w1 w2 threshold")
    x, (wanted, label) = path.bits("x1 x2"), path.bits("pi label")
    draft = Draft(2)
    circuit = draft.circuit(draft.threshold([0, 1], weights, threshold))
    expected = (label,) if x[0] == wanted else evaluate(circuit, tuple(x))
    assert evaluate(override(circuit, (wanted, None), label), tuple(x)) == expected


@proved("base-class-weight", {"2n + 2": {"weight": lambda n: 2 * n + 2}})
def the_base_class_needs_2n_plus_3(path: Path, weight: Function = spec.base_class_weight) -> None:
    """With n + 1 unit weights and a threshold in [−(n+1), n+1], M ≤ 2n + 3."""
    n, reach, threshold = path.integers("n reach threshold")
    path.assume(reach >= 0, reach <= n + 1, abs(threshold) <= n + 1)
    assert spec.forcing_weight([reach], threshold) <= weight(n)


def _assert_overrides(path: Path, circuit: Circuit, override: Function, label: Any) -> None:
    """Input 0 stands for the target's value, and input 1 for "every earlier literal holds". With
    input 1 true this is the base, and otherwise it is the step, since AND and OR are associative."""
    f, earlier, x = path.bits("f earlier x")
    [wanted] = path.bits("pi")
    expected = label if earlier and x == wanted else f
    assert evaluate(override(circuit, (None, 1, wanted), label), (f, earlier, x)) == (expected,)


def _with_the_other_label(override: Function) -> dict[str, dict[str, Function]]:
    return {"σ is negated": {"override": lambda c, t, label: override(c, t, 1 - label)}}


@proved("unbounded-hardness", _with_the_other_label(spec.unbounded_override))
def check_and_miss_override_any_function(
    path: Path, override: Function = spec.unbounded_override
) -> None:
    """f ∨ CHECK and f ∧ MISS compute g(π,σ), for any f and every t."""
    _assert_overrides(path, Draft(3).circuit(0), override, *path.bits("label"))


@proved("one-sided-override", {"an AND is forced to 1": {"forces": lambda kind: 1}})
def a_top_gate_takes_one_more_wire(
    path: Path, forces: Function = lambda kind: int(kind == "or")
) -> None:
    """A top OR is forced to 1 and a top AND to 0, for any other wires and every t."""
    draft, [is_or] = Draft(3), path.bits("is_or")
    circuit = draft.circuit(draft.add("or" if is_or else "and", [0]))
    _assert_overrides(
        path, circuit, lambda c, t, _: spec.one_sided_override(c, t), forces(circuit.gates[0].kind)
    )


@proved("fan-in-two-hardness", _with_the_other_label(spec.fan_in_two_override))
def a_tree_overrides_any_function(
    path: Path, override: Function = spec.fan_in_two_override
) -> None:
    """f ∨ CHECK and f ∧ ¬CHECK compute g(π,σ), for any f and every t."""
    _assert_overrides(path, Draft(3).circuit(0), override, *path.bits("label"))


@proved(
    "fan-in-two-override",
    {
        "2t gates": {"slack": lambda t: 2 * t},
        "a level fewer": {"deepest": lambda d, t: spec.fan_in_two_depth(d, t) - 1},
    },
)
def the_tree_is_small_and_shallow(
    path: Path, slack: Function = spec.fan_in_two_slack, deepest: Function = spec.fan_in_two_depth
) -> None:
    """Invariant: ANDs made + wires left = t, and wires left ≤ 2^(levels left)."""
    t, depth, ands, wires, levels = path.integers("t d ands wires levels_left")

    def invariant(ands: Any, wires: Any, levels: Any) -> bool:
        return bool(ands + wires == t and wires >= 1 and levels >= 0 and wires <= 2**levels)

    path.assume(t >= 1, depth >= 0)
    all_levels = (t - 1).bit_length()
    assert invariant(0, t, all_levels)
    path.assume(invariant(ands, wires, levels), levels <= all_levels)
    if wires > 1:
        assert invariant(ands + wires // 2, wires - wires // 2, levels - 1)
    else:  # Up to t NOTs before the tree, and a NOT and the combining gate after it.
        assert t + ands + 2 <= slack(t) <= 2 * t + 2
        assert 1 + max(depth, 1 + (all_levels - levels) + 1) <= deepest(depth, t)


@proved("additive-slack", {"t = k/2": {"affordable": lambda n, k: min(n, k // 2)}})
def a_quarter_of_the_slack_is_affordable(
    path: Path, affordable: Function = spec.affordable_trigger_length
) -> None:
    """For k ≥ 4, t = min{n, ⌊k/4⌋} is a trigger length whose gates fit in k."""
    n, k = path.integers("n k")
    path.assume(n >= 1, k >= 4)
    t = affordable(n, k)
    assert 1 <= t <= n
    assert spec.fan_in_two_slack(t) + 1 <= k
