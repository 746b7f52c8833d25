"""Simulation, lowering, attention and survival past one block of work, and what they cost."""

import math

import array_api_strict as strict
import numpy as np
import pytest

from exactcert.impl.certificates import survival
from exactcert.impl.circuits import simulation as circuits
from exactcert.impl.circuits.graph import FALSE, TRUE, XorAndGraph, lowered
from exactcert.impl.runtime.arrays import pack, unpack
from exactcert.impl.runtime.backends import NUMPY, Backend
from exactcert.impl.transformers import arithmetic, attention
from exactcert.spec.ceiling import ladder
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.certificates.survival import expected_survivors
from exactcert.spec.circuits import functions
from exactcert.spec.circuits.semantics import depth, size, truth_table
from exactcert.spec.recogniser import addition
from exactcert.spec.transformers.attention import hidden_states
from exactcert.spec.types.circuits import Draft
from exactcert.spec.types.precision import FloatFormat
from tests.support import two_layer_model

NINE_BITS = np.array(cube(9), dtype=bool)


def test_counting_inputs_from_any_word():
    assert np.array_equal(unpack(circuits.counting_inputs(9, 3, 4), 256).T, NINE_BITS[192:448])


@pytest.mark.parametrize("place", range(9))
def test_negating_an_input_of_packed_tables(place):
    tables = np.random.default_rng(0).integers(2, size=(3, 512), dtype=bool)
    found = circuits.negate_input(pack(tables), place)
    assert np.array_equal(unpack(found, 512), tables[:, np.arange(512) ^ 1 << place])


@pytest.mark.parametrize(("budget", "words"), [(1, 1), (23, 1), (24, 2), (95, 4), (2**40, 2**15)])
def test_rows_are_simulated_in_blocks_that_fit(monkeypatch, budget, words):
    monkeypatch.setattr(circuits, "MOST_BUFFER_WORDS", budget)
    draft = Draft(9)
    program = circuits.compiled(draft.circuit(draft.add("xor", [0, 8])))
    assert (program.buffers, program.block_words) == (12, words)
    found = program.evaluate(NINE_BITS[:300])
    assert found.dtype == bool
    assert np.array_equal(found[:, 0], NINE_BITS[:300, 0] ^ NINE_BITS[:300, 8])


def test_a_chain_reuses_two_buffers_and_negates_nothing():
    draft, wire = Draft(9), 0
    for other in range(1, 9):
        wire = draft.add("or" if other % 3 else "xor", [wire, other])
    program = circuits.compiled(draft.circuit(wire))
    assert (program.buffers, len(program.steps)) == (13, 8)


def test_constants_and_repeats_make_no_node():
    graph = XorAndGraph(2)
    a, b = graph.input_literals()
    assert [graph.both(a, x) for x in (FALSE, TRUE, a, a ^ 1)] == [FALSE, a, a, FALSE]
    assert [graph.differ(a, x) for x in (FALSE, TRUE, a, a ^ 1)] == [a, a ^ 1, FALSE, TRUE]
    assert [graph.at_least([a, TRUE, FALSE, b], [2, 3, 4, 0], t) for t in (3, 5, 6)] == [
        TRUE,
        a,
        FALSE,
    ]
    assert len(graph.nodes) == 3
    assert graph.both(a, b) == graph.both(b, a) == 6
    assert graph.differ(a, b) == graph.differ(b ^ 1, a) ^ 1 == 8
    assert (graph.cone([9]), len(graph.nodes)) == ([4], 5)


def threshold(weights, *bounds):
    draft = Draft(len(weights))
    return draft.circuit(
        *(draft.threshold(range(len(weights)), weights, bound) for bound in bounds)
    )


@pytest.mark.parametrize(
    ("circuit", "gates", "levels"),
    [
        (functions.any_of(8), 7, 3),
        (functions.all_of(7), 6, 3),
        (functions.parity(5), 4, 3),
        (functions.majority(3), 4, 3),
        (functions.from_table((0, 0, 0, 1, 0, 1, 1, 1)), 6, 4),
        (functions.from_table(tuple(x.bit_count() % 3 % 2 for x in range(64))), 55, 10),
        (threshold([9, 1, 1, 1], 2), 5, 4),
        (threshold([9, 1, 1, 1], 11), 5, 4),
        (threshold([3, 3, 1], 5), 1, 1),
        (threshold([2, 2, 1, 1], 4), 5, 3),
        (threshold([2, 1, 1], 2, 3), 5, 3),
        (threshold([3, 1, 1, 1], 2, 3, 4), 15, 7),
        (ladder.parity_circuit(5), 22, 10),
        (addition.recogniser(2), 36, 8),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_lowering_stays_this_small(circuit, gates, levels):
    found = lowered(circuit, with_xor=True)
    assert truth_table(found) == truth_table(circuit)
    assert (size(found), depth(found)) == (gates, levels)


@pytest.mark.parametrize("at_once", [1, 40, 700])
@pytest.mark.parametrize("causal", [False, True])
def test_attention_is_the_same_in_any_blocks(monkeypatch, causal, at_once):
    model, rows = two_layer_model("e4m3", causal=causal), np.array(cube(5))
    states, logits = attention.Forward(model, NUMPY).hidden_states(rows)
    monkeypatch.setattr(attention, "VALUES_AT_ONCE", at_once)
    assert np.array_equal(attention.Forward(model, NUMPY).hidden_states(rows)[0], states)
    assert np.array_equal(attention.Forward(model, NUMPY).logits(rows), logits)


def test_attention_scores_few_queries_at_once_and_the_last_layer_one(monkeypatch):
    def recording(self, queries, *rest):
        shapes.append(queries.shape[:2])
        return mix(self, queries, *rest)

    shapes, mix = [], attention.Forward._mix
    monkeypatch.setattr(attention.Forward, "_mix", recording)
    monkeypatch.setattr(attention, "VALUES_AT_ONCE", 50)
    forward = attention.Forward(two_layer_model("e4m3"), NUMPY)
    shapes.clear()
    forward.logits(np.array(cube(5))[:3])
    assert shapes == [(2, 5), (2, 1), (1, 5), (1, 1)]
    shapes.clear()
    forward.hidden_states(np.array(cube(5))[:20])
    assert shapes == [(20, 2), (20, 2), (20, 1)] * 2


FLOAT32 = FloatFormat(8, 23)


@pytest.mark.parametrize(
    ("row", "bias", "total"),
    [
        ([1, 2**-24, 2**-60], 0, 1 + 2**-23),
        ([1, 2**-24, 0], 2**-54, 1 + 2**-23),
        ([0, 2**-24, 2**-54], 1, 1 + 2**-23),
        ([1, 3 * 2**-24, -(2**-60)], 0, 1 + 2**-23),
        ([-1, -3 * 2**-24, 2**-60], 0, -1 - 2**-23),
        ([1, 2**-24, 3 * 2**-54], 0, 1 + 2**-23),
        ([1, 2**-24, 0], 0, 1),
        ([2**60, 1, -(2**60)], 0, 1),
        ([2**53, 1, 0], -(2**53), 1),
        ([2**29, 2**-2 + 2**-25, -(2**29)], 0, 2**-2 + 2**-25),
    ],
)
def test_a_term_that_float64_loses_still_counts(row, bias, total):
    scales = np.array([1, 2.0**-20, 2.0**20])
    rows = np.array([[[1.0, 2.0, 3.0], row]] * 2) * scales
    columns = np.stack([1 / scales, 0 * scales], axis=1)
    found = arithmetic.matmul(rows, columns, FLOAT32, np.array([float(bias), 0.0]))
    assert found[:, 1].tolist() == [[total, 0]] * 2


@pytest.mark.parametrize(
    ("fmt", "a", "b", "bias", "is_exact"),
    [
        (FloatFormat(4, 3), [240, 2**-9], [240, 2**-9], None, True),
        (FloatFormat(5, 10), [2**15, 2**-24], [2**15, 2**-24], None, False),
        (FloatFormat(5, 2), [2**15, 2**-16], [2**15, 2**-16], None, False),
        (FloatFormat(5, 10), [2**15, 2**-24], [1, 1], None, True),
        (FloatFormat(8, 7), [2**34, 1], [1, 0], None, True),
        (FloatFormat(8, 7), [2**35, 1], [1, 0], None, False),
        (FloatFormat(8, 7), [2**-4, 2**-38], [2**-9, 0], None, True),
        (FloatFormat(8, 7), [1, 1], [1, 1], [2**35], True),
        (FloatFormat(8, 7), [1, 1], [1, 1], [2**36], False),
        (FloatFormat(8, 7), [1, 1], [1, 1], [2**-42], True),
        (FloatFormat(8, 7), [1, 1], [1, 1], [2**-43], False),
    ],
)
def test_sums_are_redone_only_where_float64_may_lose_a_bit(fmt, a, b, bias, is_exact):
    a, b, bias = (x and np.array([x], dtype=float) for x in (a, b, bias))
    assert arithmetic._sums_are_exact(a, b.T, bias, fmt) == is_exact


@pytest.mark.parametrize("cells", [1, 7, 2**15])
def test_survivors_are_the_same_in_any_blocks(monkeypatch, cells):
    monkeypatch.setattr(survival, "CELLS_AT_ONCE", cells)
    tally, sizes = dict.fromkeys(range(1, 41), 2), range(71)
    exact = [float(2 * expected_survivors(70, tally, m)) for m in sizes]
    assert np.allclose(survival.survivors(70, tally, sizes)[0], exact, rtol=1e-12, atol=0)


@pytest.mark.filterwarnings("error")
def test_survivors_at_the_edges():
    assert np.array_equal(survival.survivors(4, {4: 1}, [0, 1]), [[1, 0], [0, -np.inf]])
    assert survival.survivors(4, {}, [1])[0] == 0
    assert survival.log_survival(4, [1], []).shape == (1, 0)
    # The probability underflows, and its product with the copies does not.
    [many], _ = survival.survivors(1200, {600: 2**1000}, [600])
    assert many == pytest.approx(float(2**1000 * expected_survivors(1200, [600], 600)), rel=1e-12)


def test_survival_is_computed_a_bounded_block_at_a_time(monkeypatch):
    def recording(population, errors, samples):
        shapes.append((errors.size, samples.size, errors.dtype.name))
        return block(population, errors, samples)

    shapes, block = [], survival._log_survival
    monkeypatch.setattr(survival, "_log_survival", recording)
    monkeypatch.setattr(survival, "CELLS_AT_ONCE", 1)
    survival.survivors(2**53 - 1, {1: 1, 2: 1}, range(20))
    assert shapes == [(1, 16, "float64")] * 2 + [(1, 4, "float64")] * 2
    shapes.clear()
    survival.survivors(2**53, {1: 1}, range(33))
    assert shapes == [(1, 32, "object"), (1, 1, "object")]


def test_a_curve_keeps_each_logarithm_however_far_apart():
    _, logarithms = survival.survivors(10_000, {5000: 1}, [1, 5000])
    assert logarithms == pytest.approx([-math.log(2), -math.log(math.comb(10_000, 5000))])


def test_a_circuit_can_be_added_on_other_literals():
    graph = XorAndGraph(1)
    assert graph.add(functions.parity(2), [TRUE, 2]) == [3]


def test_a_product_that_three_terms_share_is_taken_out():
    draft = Draft(4)
    circuit = draft.circuit(draft.add("or", [draft.add("and", [0, x]) for x in (1, 2, 3)]))
    assert size(lowered(circuit, with_xor=True)) == 3


@pytest.mark.parametrize("rounding", ["nearest-even", "toward-zero"])
def test_two_layers_in_a_wide_format_are_the_specs(rounding):
    model, row = two_layer_model(FloatFormat(8, 7, rounding)), (0, 1, 1, 0, 1)
    states, _ = attention.Forward(model, NUMPY).hidden_states(np.array([row]))
    assert states[:, 0].tolist() == hidden_states(model, row)


def test_attention_asks_its_library_for_float64():
    class Recording(Backend):
        def full_precision(self, float64=False):
            asked.append(float64)
            return super().full_precision(float64)

    asked, forward = [], attention.Forward(ladder.majority_weights(1, FLOAT32), Recording())
    forward.hidden_states(np.array([[0]]))
    forward.logits(np.array([[0]]))
    assert asked == [True, True]


def test_a_bias_too_large_for_the_products_is_added_exactly():
    toward_zero = FloatFormat(8, 23, "toward-zero")
    assert (
        arithmetic.matmul(np.array([[-(2.0**-60)]]), np.ones((1, 1)), toward_zero, np.ones(1))
        == 1 - 2.0**-24
    )


def test_the_terms_of_a_batched_product_are_counted_along_its_last_axis():
    rows = np.array([[[2.0**34, 1.0] * 4]])
    assert not arithmetic._sums_are_exact(rows, np.ones((8, 1)), None, FloatFormat(8, 7))


def test_a_divisor_is_broadcast_in_any_library():
    found = arithmetic.divide(strict.asarray([[3.0, 6.0]]), strict.asarray([[3.0]]))
    assert np.asarray(found).tolist() == [[1, 2]]
