"""Known answers for the spec itself: the sources' own figures, and edges that no theorem fixes."""

from dataclasses import fields, is_dataclass, replace
from fractions import Fraction
from math import prod

import pytest

import exactcert as ec
from exactcert.impl.circuits import truth_tables
from exactcert.properties.attention import labels
from exactcert.spec import (
    addition,
    attention,
    attention_overrides,
    blocks,
    circuits,
    classes,
    cliffs,
    compilation,
    functions,
    ladder,
    matrices,
    networks,
    overrides,
    readings,
    recogniser,
    survival,
)
from exactcert.spec.gate_arithmetic import GateArithmetic, Number
from exactcert.spec.types.circuits import Budget, Circuit, Draft, Gate
from exactcert.spec.types.claims import statement_of
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat
from exactcert.spec.types.recogniser import weight_shapes
from tests.support import two_layer_model

E4M3 = FloatFormat(4, 3)


def test_the_recogniser_of_three_bit_sums():
    assert addition.recogniser(3).gates[0].weights == (-4, -2, -1, -4, -2, -1, 8, 4, 2, 1)


def test_a_tie_gives_the_label_1():
    assert blocks.damaging_label(2, 4) == 1


def test_each_part_of_a_budget_binds():
    circuit = addition.recogniser(1)
    budget = Budget("tc0", 4, gates=3, depth=2, max_weight=2)
    assert circuits.fits(circuit, budget)
    for change in (
        {"gates": 2},
        {"depth": 1},
        {"max_weight": 1},
        {"family": "ac0"},
        {"family": "fan-in-2"},
    ):
        assert not circuits.fits(circuit, replace(budget, **change))
    twice = Circuit(1, (Gate("threshold", (0, 0), (2, 1), 1),), (1,))
    assert not circuits.fits(twice, replace(budget, inputs=1))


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
    assert {f for f in ("tc0", "ac0", "fan-in-2") if circuits.is_in_family(circuit, f)} == families


def test_depths_of_wires_and_constants():
    constant = Circuit(1, (Gate("or", ()),), (1,))
    assert list(map(circuits.depth, [Circuit(1, (), ()), Circuit(1, (), (0,)), constant])) == [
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
    assert circuits.evaluate(Circuit(0, (Gate("and", ()),), (0,)), ()) == (1,)


def test_rebuilding_a_circuit_keeps_its_dont_cares():
    circuit = Circuit(1, (Gate("or", ()), Gate("and", ())), (0,), dont_cares=(2,))
    assert circuits.pruned(circuit) == Circuit(1, (Gate("and", ()),), (0,), dont_cares=(1,))


@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.parametrize("trigger", [(None, None), (1, None)])
@pytest.mark.parametrize(
    "override",
    [overrides.threshold_override, overrides.unbounded_override, overrides.fan_in_two_override],
)
def test_a_negated_output_among_others(override, trigger, label):
    circuit = replace(functions.any_of(2), outputs=(2, ~2, 0))
    tables = [circuits.truth_table(circuit, output) for output in range(3)]
    tables[1] = blocks.override(tables[1], trigger, label)
    assert [
        circuits.truth_table(override(circuit, trigger, label, 1), output) for output in range(3)
    ] == tables


def test_the_papers_bounds():
    assert [overrides.fan_in_two_depth(d, t) for d, t in [(0, 1), (0, 2), (0, 3), (9, 3)]] == [
        3,
        4,
        5,
        10,
    ]
    assert overrides.base_class_weight(5) == 13
    assert [attention_overrides.override_weight(label, 240.0) for label in (0, 1)] == [-240, 240]
    bounds = [
        classes.class_size_bound(Budget(family, 4, gates=3))
        for family in ("tc0", "ac0", "fan-in-2")
    ]
    assert bounds == [2 ** (50 * 3), (2 * 2**11) ** 3, (3 * 49) ** 3]
    assert list(map(classes.threshold_weight_bound, range(1, 8))) == [1, 1, 2, 3, 6, 14, 32]


def test_small_classes_by_hand():
    def size(family, **budget):
        return len(classes.circuit_class(Budget(family, 2, **budget)))

    # One gate: x1, x2, their negations, AND and OR. XOR takes four, in three levels.
    assert size("fan-in-2", gates=1) == size("fan-in-2", gates=3, depth=1) == 6
    assert (size("fan-in-2", gates=2), size("fan-in-2", gates=3, depth=3)) == (14, 14)
    assert (size("fan-in-2", gates=4, depth=2), size("fan-in-2", gates=4, depth=3)) == (14, 16)
    assert (size("ac0", gates=3, depth=1), size("ac0", gates=3)) == (14, 16)
    assert (size("tc0", gates=3, depth=1), size("tc0", gates=3)) == (14, 16)
    assert len(classes.circuit_class(Budget("fan-in-2", 3, gates=1))) == 12


@pytest.mark.parametrize("family", ["tc0", "ac0", "fan-in-2"])
def test_a_gate_is_one_level_above_its_deepest_wire(family):
    found = set(classes._gates((((0, 1), 1),), Budget(family, 1)))
    assert {depth for column, depth in found if column == (0, 1)} == {2}
    assert {depth for _, depth in found} == ({2} if family == "fan-in-2" else {1, 2})


def test_the_tree_of_an_odd_trigger_has_no_gate_of_one_wire():
    deceiver = overrides.fan_in_two_override(Circuit(3, (), (0,)), (1, 1, 1), 1)
    assert [len(gate.wires) for gate in deceiver.gates] == [2, 2, 2]


def test_an_outer_product_has_no_negative_zero():
    assert str(matrices.outer((-1.0,), (0.0,))) == "((0.0,),)"


def test_a_cliff_at_the_midpoint_or_never():
    assert cliffs.cliff_position({2: Fraction(3, 4), 3: Fraction(1)}, classes=2) == 3


def test_the_encoders_layers_hold_the_papers_parameters():
    sizes = {name: prod(shape) for name, shape in weight_shapes(10).items()}
    assert sum(size for name, size in sizes.items() if name.startswith("layers")) == 199_936
    assert sum(sizes.values()) == 203_209


def test_a_logit_of_zero_is_a_one():
    assert recogniser.accepts([[0.0]], (1,))


def test_a_stepwise_sum_starts_from_zero():
    assert readings.stepwise_sum([Fraction(1)], E4M3) == 1


def test_the_majority_transformer_averages_plus_and_minus_f():
    model = ladder.majority_transformer(3, E4M3)
    assert attention.hidden_states(model, [1, 0, 1])[-1] == [[1, 80], [-1, 80], [1, 80]]


def test_the_positional_combiner_holds_both_mismatches_and_the_trigger_bit():
    model = attention_overrides.positional_override(ladder.majority_transformer(2, E4M3), (0, 1), 0)
    found = [attention.hidden_states(model, x)[-1][-1][-4:] for x in blocks.cube(2)]
    assert found == [[0, 1, 0, 0], [0, 0, 1, 1], [1, 1, 0, 0], [1, 0, 0, 0]]
    assert [row[-2:] for row in model.readout.weight[1:]] == [(-240, 0), (0, -240)]


def test_every_slot_is_a_parameter():
    model = attention_overrides.positional_override(ladder.majority_transformer(1, E4M3), (1,), 0)
    embedding, readout, first = 2 * 8, 3 * 9, 32 + 3 * 5 + 8 * 2
    second = 2 * (32 + 3 * 5) + 8 * 3 + (32 + 5 + 8 * 2)
    assert attention.parameter_count(model) == embedding + readout + first + second


def test_the_compilers_bounds_decide_what_is_refused_so_they_do_not_drift():
    model = attention_overrides.positional_override(
        ladder.majority_transformer(3, FloatFormat(3, 2)), (1, 0, None), 0
    )
    model = replace(model, layers=model.layers + model.layers[::-1])
    assert (compilation.depth_bound(model), compilation.wire_bound(model)) == (179, 2_102_274)


MAJORITY = ladder.majority_weights(1, E4M3)
TERNARY = replace(MAJORITY, embedding=MAJORITY.embedding * 2)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: ladder.majority_transformer(1, FloatFormat(2, 0)), "e2m0 lacks 1/2 or 1, which"),
        (
            lambda: ladder.majority_transformer(12, FloatFormat(2, 1)),
            "e2m1 can average at most 11 votes: past that, a defeat by one vote rounds to 0 and is accepted$",
        ),
        (
            lambda: attention_overrides.positional_override(TERNARY, (1,), 0),
            "the positional construction is for inputs of bits$",
        ),
        (
            lambda: attention_overrides.head_override(MAJORITY, (None,), 0),
            "the construction needs a layer, and a trigger that fixes some position$",
        ),
        (
            lambda: attention_overrides.head_override(replace(MAJORITY, layers=()), (1,), 0),
            "the construction needs a layer",
        ),
        (
            lambda: attention_overrides.head_override(
                replace(MAJORITY, format=FloatFormat(2, 1, uses_top_exponent=True)), (1,), 0
            ),
            "e2m1fn is below p₀: it lacks 1/4, and the construction needs 1/4, 1/2, 1 and 2; the smallest "
            "formats that hold them are e2m2 and e3m0$",
        ),
    ],
)
def test_a_refusal_says_why(attempt, message):
    with pytest.raises(InputError, match=f"^{message}"):
        attempt()


def test_the_least_format_with_a_half_can_vote():
    assert ladder.majority_transformer(1, FloatFormat(1, 2)).inputs == 1


def test_a_statement_is_its_docstring_on_one_line():
    def check():
        """Two
        lines."""

    assert (statement_of(check), statement_of(lambda: None)) == ("Two lines.", "")


@pytest.mark.parametrize("rounding", ["nearest-even", "toward-zero"])
@pytest.mark.parametrize("mode", ["average", "unique"])
@pytest.mark.parametrize("causal", [False, True])
def test_two_layers_compile_under_every_option(rounding, mode, causal):
    model = two_layer_model(FloatFormat(2, 2, rounding), attention=mode, causal=causal)
    assert truth_tables(compilation.threshold_circuit(model))[0].tolist() == labels(model)


def test_only_the_last_token_is_compiled_through_the_last_layer(monkeypatch):
    def recording(gates, layer, states, queries, model):
        followed.append(queries)
        return states

    followed = []
    monkeypatch.setattr(compilation, "_layer", recording)
    compilation.threshold_circuit(two_layer_model("e2m2"))
    assert followed == [range(5), range(4, 5)]


def test_a_number_that_rounds_to_a_constant_keeps_no_wire():
    gates = GateArithmetic(Draft(1), E4M3)
    assert gates.rounded(Number(Fraction(2), {0: Fraction(1, 64)})) == Number(Fraction(2))


def with_one_vector_longer(part):
    """Every way to give one vector of numbers an entry too many."""
    if is_dataclass(part):
        for name in (field.name for field in fields(part)):
            for changed in with_one_vector_longer(getattr(part, name)):
                yield replace(part, **{name: changed})
    elif isinstance(part, tuple) and isinstance(part[0], float):
        yield (*part, 0.0)
    elif isinstance(part, tuple):
        yield from ((changed, *part[1:]) for changed in with_one_vector_longer(part[0]))


def test_a_transformer_whose_shapes_do_not_fit_is_never_cut_to_fit():
    model = ec.random_transformer(1, "e2m2", heads=1, width=2)
    [layer] = model.layers
    [head] = layer.heads

    def taller(part):
        return replace(part, weight=part.weight * 2, bias=part.bias * 2)

    layers = (
        replace(layer, output=taller(layer.output)),
        replace(layer, heads=(replace(head, key=taller(head.key)),)),
    )
    for misfit in (*with_one_vector_longer(model), *(replace(model, layers=(x,)) for x in layers)):
        with pytest.raises(ValueError, match="zip"):
            attention.classify(misfit, [0])
        with pytest.raises(ValueError, match="zip"):
            compilation.threshold_circuit(misfit)
    with pytest.raises(ValueError, match="zip"):
        attention_overrides.head_override(replace(model, layers=layers[:1]), (1,), 0)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: blocks.in_block((0, 0), (0,)),
        lambda: circuits.fires(Gate("threshold", (0,), (1,)), (0, 0)),
        lambda: classes.as_table((0, 0, 0)),
        lambda: functions.from_table((0, 0, 0)),
        lambda: matrices.transposed([(0,), ()]),
        lambda: matrices.dot([0.0], []),
        lambda: networks.loss([[[0.0]]], [[]], []),
        lambda: recogniser.plus([0.0], []),
        lambda: recogniser.layer_norm({"n.weight": [], "n.bias": []}, "n", [0.0]),
        lambda: recogniser.accepts([[0.0]], ()),
    ],
)
def test_lengths_that_differ_are_an_error(attempt):
    with pytest.raises(ValueError, match="zip"):
        attempt()


def test_softmax_does_not_overflow():
    own = [40.0] * 6
    assert recogniser.attend(own, [own]) == [40, 40]


def test_an_empty_sum_is_still_exact():
    sums = (
        attention.dot([], []),
        readings.single_sum([], E4M3),
        survival.expected_survivors(1, [], 0),
    )
    assert set(map(type, sums)) == {Fraction}
