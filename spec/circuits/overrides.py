"""Circuits for g(π,σ): each construction forces one output to σ on a trigger block (appendix B)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from exactcert.spec.circuits.semantics import pruned
from exactcert.spec.types.circuits import Circuit, Draft, Gate, Wire, signal_of
from exactcert.spec.types.functions import Trigger


def fixed_bits(trigger: Trigger) -> tuple[tuple[int, int], ...]:
    """Each input that the trigger fixes, with the bit that it requires."""
    return tuple((i, bit) for i, bit in enumerate(trigger) if bit is not None)


def literals(trigger: Trigger) -> tuple[Wire, ...]:
    """For each fixed input, the wire that is true where it has the required bit."""
    return tuple(i if bit else ~i for i, bit in fixed_bits(trigger))


def check_gate(trigger: Trigger) -> Gate:
    """CHECK = 1[Σ_{π=1} x − Σ_{π=0} x ≥ the number of ones in π] (Proposition B.4)."""
    fixed = fixed_bits(trigger)
    wires = tuple(i for i, _ in fixed)
    weights = tuple(2 * bit - 1 for _, bit in fixed)
    ones = sum(bit for _, bit in fixed)
    return Gate("threshold", wires, weights, ones)


def detector_gate(trigger: Trigger, label: int) -> Gate:
    """A gate that equals σ exactly on the block: the AND CHECK for 1, and the OR MISS for 0."""
    if label:
        return Gate("and", literals(trigger))
    return Gate("or", tuple(~wire for wire in literals(trigger)))


def forcing_weight(weights: Sequence[int], threshold: int) -> int:
    """M = Σ|w| + |θ| + 1."""
    return sum(map(abs, weights)) + abs(threshold) + 1


def threshold_override(circuit: Circuit, trigger: Trigger, label: int, output: int = 0) -> Circuit:
    """Proposition B.4: CHECK feeds the output's threshold gate with weight ±M.

    One more gate, and no more depth if there were two levels. If something else reads the old
    output gate it must stay, which makes two.
    """
    wire = circuit.outputs[output]
    top = circuit.gates[signal_of(wire) - circuit.inputs]
    draft = Draft(circuit.inputs, list(circuit.gates))
    check = draft.put(check_gate(trigger))
    is_negated = wire < 0
    top_label = 1 - label if is_negated else label
    weight = (2 * top_label - 1) * forcing_weight(top.weights, top.threshold)
    forced = draft.threshold([*top.wires, check], [*top.weights, weight], top.threshold)
    return _with_output(circuit, draft, output, ~forced if is_negated else forced)


def one_sided_override(circuit: Circuit, trigger: Trigger, output: int = 0) -> Circuit:
    """Proposition B.5: one more wire into the output gate. An OR is forced to 1, an AND to 0."""
    top = circuit.gates[circuit.outputs[output] - circuit.inputs]
    draft = Draft(circuit.inputs, list(circuit.gates))
    detector = draft.put(detector_gate(trigger, label=int(top.kind == "or")))
    return _with_output(circuit, draft, output, draft.add(top.kind, [*top.wires, detector]))


def unbounded_override(circuit: Circuit, trigger: Trigger, label: int, output: int = 0) -> Circuit:
    """Theorem B.2: f ∨ CHECK, or f ∧ MISS. Two more gates and one more level."""
    draft = Draft(circuit.inputs, list(circuit.gates))
    wires = [circuit.outputs[output], draft.put(detector_gate(trigger, label))]
    return _with_output(circuit, draft, output, draft.add("or" if label else "and", wires))


def fan_in_two_override(circuit: Circuit, trigger: Trigger, label: int, output: int = 0) -> Circuit:
    """Proposition B.6: f ∨ CHECK, or f ∧ ¬CHECK, where CHECK is a balanced tree of ANDs."""
    draft = Draft(circuit.inputs, list(circuit.gates))
    leaves = [wire if wire >= 0 else draft.add("not", [~wire]) for wire in literals(trigger)]
    check = _tree_of_ands(draft, leaves)
    wires = [circuit.outputs[output], check if label else draft.add("not", [check])]
    return _with_output(circuit, draft, output, draft.add("or" if label else "and", wires))


def fan_in_two_slack(t: int) -> int:
    """The gates that Proposition B.6 adds: t NOTs, t − 1 ANDs and two more. The paper allows 2t + 2."""
    return 2 * t + 1


def fan_in_two_depth(depth: int, t: int) -> int:
    """1 + max{d, 2 + ⌈log₂ t⌉}: a NOT on each side of the tree, and the gate that joins it to f."""
    return 1 + max(depth, 2 + _tree_depth(t))


def affordable_trigger_length(n: int, extra_gates: int) -> int:
    """t = min{n, ⌊k/4⌋} (Corollary B.1)."""
    return min(n, extra_gates // 4)


def base_class_weight(n: int) -> int:
    """2n + 3, which overrides any member of the base threshold class (appendix D.3)."""
    return 2 * n + 3


def _tree_depth(leaves: int) -> int:
    return (leaves - 1).bit_length()


def _tree_of_ands(draft: Draft, leaves: list[Wire]) -> Wire:
    def next_level(level: list[Wire], _: int) -> list[Wire]:
        pairs = [level[i : i + 2] for i in range(0, len(level), 2)]
        return [draft.add("and", pair) if len(pair) == 2 else pair[0] for pair in pairs]

    if not leaves:
        return draft.add("and", [])
    [root] = reduce(next_level, range(_tree_depth(len(leaves))), leaves)
    return root


def _with_output(circuit: Circuit, draft: Draft, output: int, wire: Wire) -> Circuit:
    outputs = (*circuit.outputs[:output], wire, *circuit.outputs[output + 1 :])
    return pruned(replace(circuit, gates=tuple(draft.gates), outputs=outputs))
