"""A claim of your own, to run with: exactcert check --claims examples/my_claims.py

Proposition B.4 overrides a block with one more gate, but needs a large weight. The construction
here keeps every new weight at ±1, and pays for that with a second gate and one more level.
"""

import exactcert as ec
from exactcert.claims import sampled
from exactcert.properties.strategies import triggered_circuits
from exactcert.spec.certificates.blocks import override
from exactcert.spec.circuits.overrides import check_gate
from exactcert.spec.circuits.semantics import depth, size, truth_table


def unit_weight_override(circuit, trigger, label):
    """f + CHECK ≥ 1 forces a 1 on the trigger's block, and f − CHECK ≥ 1 forces a 0."""
    draft = ec.Draft(circuit.inputs, list(circuit.gates))
    check = draft.put(check_gate(trigger))
    weight = 1 if label else -1
    return draft.circuit(draft.threshold([circuit.outputs[0], check], [1, weight], 1))


def ignores_the_label(circuit, trigger, label):
    """The broken twin. If the check passed this too, it would show nothing."""
    return unit_weight_override(circuit, trigger, 1)


@sampled(
    "unit-weight-override",
    "My notes",
    triggered_circuits("tc0"),
    broken={"σ is always 1": {"construction": ignores_the_label}},
)
def two_unit_gates_override_a_block(case, construction=unit_weight_override):
    """Two more threshold gates of weight ±1 and one more level compute g(π,σ)."""
    circuit, trigger, label = case
    deceiver = construction(circuit, trigger, label)
    assert truth_table(deceiver) == override(truth_table(circuit), trigger, label)
    assert size(deceiver) == size(circuit) + 2
    assert depth(deceiver) == depth(circuit) + 1
    assert {abs(weight) for gate in deceiver.gates[-2:] for weight in gate.weights} == {1}
