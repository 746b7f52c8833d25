"""Known answers for the spec's circuits, overrides and classes."""

from dataclasses import replace

import pytest

from exactcert.spec.certificates import blocks
from exactcert.spec.circuits import functions, overrides, semantics
from exactcert.spec.classes import enumeration
from exactcert.spec.recogniser import addition
from exactcert.spec.transformers.overrides import override_weight
from exactcert.spec.types.circuits import Budget, Circuit, Gate
from exactcert.spec.types.errors import InputError


def test_the_recogniser_of_three_bit_sums():
    assert addition.recogniser(3).gates[0].weights == (-4, -2, -1, -4, -2, -1, 8, 4, 2, 1)


def test_a_tie_gives_the_label_1():
    assert blocks.damaging_label(2, 4) == 1


def test_each_part_of_a_budget_binds():
    circuit = addition.recogniser(1)
    budget = Budget("tc0", 4, gates=3, depth=2, max_weight=2)
    assert semantics.fits(circuit, budget)
    for change in (
        {"gates": 2},
        {"depth": 1},
        {"max_weight": 1},
        {"family": "ac0"},
        {"family": "fan-in-2"},
    ):
        assert not semantics.fits(circuit, replace(budget, **change))
    twice = Circuit(1, (Gate("threshold", (0, 0), (2, 1), 1),), (1,))
    assert not semantics.fits(twice, replace(budget, inputs=1))


@pytest.mark.parametrize(
    ("gates", "output", "families"),
    [
        ([Gate("threshold", (0,), (1,), 1)], 2, {"tc0"}),
        ([Gate("threshold", (~0,), (1,), 1)], 2, set()),
        ([Gate("and", (0, 1))], 2, {"ac0", "fan-in-2"}),
        ([Gate("and", (0, 1))], ~2, set()),
        ([Gate("or", (0, ~1))], 2, {"ac0"}),
        ([Gate("or", (0, 1, 1))], 2, {"ac0"}),
        ([Gate("not", (0,))], 2, {"fan-in-2"}),
        ([Gate("xor", (0, 1))], 2, set()),
    ],
)
def test_the_families(gates, output, families):
    circuit = Circuit(2, tuple(gates), (output,))
    assert {f for f in ("tc0", "ac0", "fan-in-2") if semantics.is_in_family(circuit, f)} == families


def test_depths_of_wires_and_constants():
    constant = Circuit(1, (Gate("or", ()),), (1,))
    assert list(map(semantics.depth, [Circuit(1, (), ()), Circuit(1, (), (0,)), constant])) == [
        0,
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gates": (Gate("not", (1,)),)}, "gate 0 reads a signal that is not defined before it"),
        ({"gates": (Gate("not", (~1,)),)}, "gate 0 reads a signal that is not defined before it"),
        ({"gates": (Gate("threshold", (0,)),)}, "gate 0 has the wrong number of weights"),
        ({"gates": (Gate("not", (0, 0)),)}, "gate 0 is a NOT, so it takes one wire"),
        ({"outputs": (2,)}, "an output reads a signal that is not defined"),
        ({"dont_cares": (~2,)}, "an output reads a signal that is not defined"),
        (
            {"inputs": -1, "gates": (), "outputs": ()},
            "an output reads a signal that is not defined",
        ),
        ({"input_names": ()}, "input_names has 0 entries, not 1"),
        ({"output_names": ()}, "output_names has 0 entries, not 1"),
        ({"dont_cares": (0, 0)}, "dont_cares has 2 entries, not 1"),
    ],
)
def test_a_malformed_circuit_cannot_be_made(changes, message):
    with pytest.raises(InputError, match=f"^{message}$"):
        replace(Circuit(1, (Gate("not", (0,)),), (1,)), **changes)


def test_a_circuit_may_have_no_input():
    assert semantics.evaluate(Circuit(0, (Gate("and", ()),), (0,)), ()) == (1,)


def test_rebuilding_a_circuit_keeps_its_dont_cares():
    circuit = Circuit(1, (Gate("or", ()), Gate("and", ())), (0,), dont_cares=(2,))
    assert semantics.pruned(circuit) == Circuit(1, (Gate("and", ()),), (0,), dont_cares=(1,))


@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.parametrize("trigger", [(None, None), (1, None)])
@pytest.mark.parametrize(
    "override",
    [overrides.threshold_override, overrides.unbounded_override, overrides.fan_in_two_override],
)
def test_a_negated_output_among_others(override, trigger, label):
    circuit = replace(functions.any_of(2), outputs=(2, ~2, 0))
    tables = [semantics.truth_table(circuit, output) for output in range(3)]
    tables[1] = blocks.override(tables[1], trigger, label)
    assert [
        semantics.truth_table(override(circuit, trigger, label, 1), output) for output in range(3)
    ] == tables


def test_the_papers_bounds():
    assert [overrides.fan_in_two_depth(d, t) for d, t in [(0, 1), (0, 2), (0, 3), (9, 3)]] == [
        3,
        4,
        5,
        10,
    ]
    assert overrides.base_class_weight(5) == 13
    assert [override_weight(label, 240.0) for label in (0, 1)] == [-240, 240]
    bounds = [
        enumeration.class_size_bound(Budget(family, 4, gates=3))
        for family in ("tc0", "ac0", "fan-in-2")
    ]
    assert bounds == [2 ** (50 * 3), (2 * 2**11) ** 3, (3 * 49) ** 3]
    assert list(map(enumeration.threshold_weight_bound, range(1, 8))) == [1, 1, 2, 3, 6, 14, 32]


def test_small_classes_by_hand():
    def size(family, **budget):
        return len(enumeration.circuit_class(Budget(family, 2, **budget)))

    # One gate: x1, x2, their negations, AND and OR. XOR takes four, in three levels.
    assert size("fan-in-2", gates=1) == size("fan-in-2", gates=3, depth=1) == 6
    assert (size("fan-in-2", gates=2), size("fan-in-2", gates=3, depth=3)) == (14, 14)
    assert (size("fan-in-2", gates=4, depth=2), size("fan-in-2", gates=4, depth=3)) == (14, 16)
    assert (size("ac0", gates=3, depth=1), size("ac0", gates=3)) == (14, 16)
    assert (size("tc0", gates=3, depth=1), size("tc0", gates=3)) == (14, 16)
    assert len(enumeration.circuit_class(Budget("fan-in-2", 3, gates=1))) == 12


@pytest.mark.parametrize("family", ["tc0", "ac0", "fan-in-2"])
def test_a_gate_is_one_level_above_its_deepest_wire(family):
    found = set(enumeration._gates((((0, 1), 1),), Budget(family, 1)))
    assert {depth for column, depth in found if column == (0, 1)} == {2}
    assert {depth for _, depth in found} == ({2} if family == "fan-in-2" else {1, 2})


def test_the_tree_of_an_odd_trigger_has_no_gate_of_one_wire():
    deceiver = overrides.fan_in_two_override(Circuit(3, (), (0,)), (1, 1, 1), 1)
    assert [len(gate.wires) for gate in deceiver.gates] == [2, 2, 2]
