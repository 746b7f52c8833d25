"""Known answers for the spec's Transformers, their overrides and their compiler."""

from dataclasses import fields, is_dataclass, replace
from fractions import Fraction

import pytest

import exactcert as ec
from exactcert.impl.circuits.simulation import truth_tables
from exactcert.properties.transformers.attention import labels
from exactcert.spec.ceiling import ladder
from exactcert.spec.certificates import blocks, survival
from exactcert.spec.transformers import attention, compilation, matrices, overrides, readings
from exactcert.spec.transformers.gate_arithmetic import GateArithmetic, Number
from exactcert.spec.types.circuits import Draft
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat
from tests.support import two_layer_model

E4M3 = FloatFormat(4, 3)


def test_an_outer_product_has_no_negative_zero():
    assert str(matrices.outer((-1.0,), (0.0,))) == "((0.0,),)"


def test_a_stepwise_sum_starts_from_zero():
    assert readings.stepwise_sum([Fraction(1)], E4M3) == 1


def test_the_majority_transformer_averages_plus_and_minus_f():
    model = ladder.majority_transformer(3, E4M3)
    assert attention.hidden_states(model, [1, 0, 1])[-1] == [[1, 80], [-1, 80], [1, 80]]


def test_the_positional_combiner_holds_both_mismatches_and_the_trigger_bit():
    model = overrides.positional_override(ladder.majority_transformer(2, E4M3), (0, 1), 0)
    found = [attention.hidden_states(model, x)[-1][-1][-4:] for x in blocks.cube(2)]
    assert found == [[0, 1, 0, 0], [0, 0, 1, 1], [1, 1, 0, 0], [1, 0, 0, 0]]
    assert [row[-2:] for row in model.readout.weight[1:]] == [(-240, 0), (0, -240)]


def test_every_slot_is_a_parameter():
    model = overrides.positional_override(ladder.majority_transformer(1, E4M3), (1,), 0)
    embedding, readout, first = 2 * 8, 3 * 9, 32 + 3 * 5 + 8 * 2
    second = 2 * (32 + 3 * 5) + 8 * 3 + (32 + 5 + 8 * 2)
    assert attention.parameter_count(model) == embedding + readout + first + second


def test_the_compilers_bounds_decide_what_is_refused_so_they_do_not_drift():
    model = overrides.positional_override(
        ladder.majority_transformer(3, FloatFormat(3, 2)), (1, 0, None), 0
    )
    model = replace(model, layers=model.layers + model.layers[::-1])
    assert (compilation.depth_bound(model), compilation.wire_bound(model)) == (175, 2_102_274)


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
            lambda: overrides.positional_override(TERNARY, (1,), 0),
            "the positional construction is for inputs of bits$",
        ),
        (
            lambda: overrides.head_override(MAJORITY, (None,), 0),
            "the construction needs a layer, and a trigger that fixes some position$",
        ),
        (
            lambda: overrides.head_override(replace(MAJORITY, layers=()), (1,), 0),
            "the construction needs a layer",
        ),
        (
            lambda: overrides.head_override(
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
        overrides.head_override(replace(model, layers=layers[:1]), (1,), 0)


def test_an_empty_sum_is_still_exact():
    sums = (
        attention.dot([], []),
        readings.single_sum([], E4M3),
        survival.expected_survivors(1, [], 0),
    )
    assert set(map(type, sums)) == {Fraction}
