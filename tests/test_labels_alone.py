"""An input's label is what the model gives for it alone, and no value changes on the way."""

import numpy as np
import pytest

import exactcert as ec
from tests.support import onnx_file, parity


def over_200(x):
    return (x.sum(axis=1) > 200).astype(int)


def quantised_by_its_batch(x):
    step = max(x.max(), 1) / 255
    return (np.round(x / step) * step).sum(axis=1).astype(np.float32) - 200.25


def one_by_one(model, rows):
    return np.concatenate([model(row[None]) for row in rows])


def test_a_model_that_its_batch_affects_is_run_singly():
    rows = np.array([(a, b) for a in range(8) for b in range(190, 256)])
    wrong = (one_by_one(quantised_by_its_batch, rows) >= 0) != over_200(rows)
    assert wrong.any() and np.array_equal(quantised_by_its_batch(rows) >= 0, over_200(rows))
    result = ec.audit(quantised_by_its_batch, over_200, domain=rows, threshold=0)
    assert (result.errors, result.run_alone) == (wrong.sum(), ["model"])
    assert result.counterexamples == rows[wrong][:10].tolist()
    assert "run on its own by the model" in str(result)
    labels = ec.evaluate(quantised_by_its_batch, rows, threshold=0).outputs
    assert list(map(int, labels)) == (over_200(rows) ^ wrong).tolist()


def test_a_batch_that_turns_a_few_labels_is_noticed_without_scores():
    def model(x):
        return quantised_by_its_batch(x) >= 0

    rows = ec.ranges(256, 256).rows(0, 256 * 256)
    near = rows[np.abs(rows.sum(axis=1) - 200) < 3]  # A step is at most 1, so no other can turn.
    wrong = one_by_one(model, near) != over_200(near)
    result = ec.audit(model, over_200, domain="256x256", no_count=True)
    assert wrong.sum() < len(rows) / 1000
    assert result.counterexamples[0] == near[wrong][0].tolist()


def test_dynamic_quantisation_in_onnx(tmp_path):
    path = onnx_file(
        tmp_path,
        """(float[N, 2] x) => (float[N] y) <float cut = {200.25}, int64[1] axes = {1}> {
            q, scale, zero = DynamicQuantizeLinear(x)
            back = DequantizeLinear(q, scale, zero)
            total = ReduceSum<keepdims = 0>(back, axes)
            y = Sub(total, cut)
        }""",
    )
    rows = ec.ranges(4, 256).rows(0, 1024)
    wrong = (one_by_one(ec.load_function(path), rows) >= 0) != over_200(rows)
    assert ec.audit(path, over_200, domain="4x256", threshold=0).errors == wrong.sum() > 0


@pytest.mark.filterwarnings("ignore")
def test_dynamic_quantisation_in_pytorch():
    import torch

    layer = torch.nn.Linear(2, 1)
    layer.weight.data[:], layer.bias.data[:] = 1, -200.25
    module = torch.ao.quantization.quantize_dynamic(torch.nn.Sequential(layer), {torch.nn.Linear})
    rows = ec.ranges(4, 256).rows(0, 1024)
    alone = one_by_one(lambda x: module(torch.tensor(x).float()).numpy()[:, 0], rows)
    result = ec.audit(module, over_200, domain="4x256", threshold=0)
    assert result.errors == ((alone >= 0) != over_200(rows)).sum() > 0


def test_a_batch_that_matters_only_late_starts_the_audit_again(tmp_path):
    def model(x):
        return parity(x) ^ ((len(x) > 1) & x[:, 0] & x[:, 1] & x[:, 2] & ~x[:, 3] & x[:, 4])

    result = ec.audit(model, "parity:13", output=tmp_path)
    assert (result.verdict, result.run_alone) == ("exact", ["model"])
    assert ec.certify(tmp_path).size == 0


def test_close_calls_are_run_alone():
    def model(x):
        return (x.sum(axis=1) - 5 + (1e-6 if len(x) > 1 else -1e-6)).astype(np.float32)

    result = ec.audit(model, "majority:10", threshold=0)
    assert (result.errors, result.false_rejects, result.run_alone) == (252, 252, [])


def test_a_model_that_fails_on_a_batch_of_one():
    def model(x):
        return x.squeeze()[:, 0]

    assert ec.audit(model, lambda x: x[:, :1].squeeze(), domain="bits:7")


@pytest.mark.parametrize(("inputs", "most"), [(9, 12), (300, 340), (2**14, 2**14 + 100)])
def test_a_model_runs_about_once_for_each_input(inputs, most):
    def model(x):
        calls.append(len(x))
        return x[:, 0] - 4.5

    calls = []
    result = ec.audit(model, lambda x: x[:, 0] < 5, domain=ec.ranges(inputs), threshold=0)
    assert result.errors == inputs <= sum(calls) <= most
    assert len(calls) < 40


def integer_scores(x):
    return (2 * x.sum(axis=1) - 5).astype("int8")


def float_scores(x):
    return x.sum(axis=1) - 2.5


@pytest.mark.parametrize("sides", [(integer_scores, float_scores), (float_scores, integer_scores)])
def test_integer_scores_are_scores(sides):
    result = ec.audit(*sides, domain="bits:6", threshold=0)
    assert (result.errors, result.decided) == (0, ["model", "target"])
    assert "labels for the model and the target" in str(result)


def test_a_target_that_shows_its_only_score_at_one_input():
    def target(x):
        return np.where(x @ (1 << np.arange(14)) == 12345, -1, parity(x))

    result = ec.audit(lambda x: 2.0 + x[:, 0], target, domain="bits:14", threshold=0)
    assert (result.errors, result.decided) == (1, ["model", "target"])


def test_scores_for_a_sequence_compare_with_its_tokens():
    result = ec.audit(lambda x: np.eye(2)[x], lambda x: x, domain="bits:6", argmax=True)
    assert (result.verdict, result.decided) == ("exact", ["model"])
    assert ec.audit(lambda x: x, lambda x: np.eye(2)[x], domain="bits:6", argmax=True)


def test_two_sides_that_write_into_one_buffer():
    def into_the_buffer(reduce):
        return lambda x: reduce(x, axis=1, out=buffer[: len(x)])

    buffer = np.zeros(4096, int)
    assert ec.audit(into_the_buffer(np.min), into_the_buffer(np.max), domain="bits:6").errors == 62


def test_integers_past_the_reach_of_floats():
    def scores(x):
        return np.stack([np.full(len(x), 2**60), 2**60 + x[:, 0]], axis=1)

    assert ec.audit(scores, lambda x: x[:, 0], domain="bits:1", argmax=True)
    assert ec.audit(lambda x: 2**60 - 1 + x[:, 0], "or:1", threshold=2.0**60)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (
            lambda x: np.ma.array(x.max(axis=1), mask=x[:, 0] == 1),
            "on input 100000, as a value is masked|111111, as a value is masked",
        ),
        (
            lambda x: [1 if row.any() else "0" for row in x],
            "without changing it|differ in shape or type",
        ),
        (lambda x: [2**70] * len(x), "up to 64 bits"),
        (lambda x: x.max(axis=1) + 0j, "neither a real number"),
    ],
)
def test_outputs_that_would_have_to_be_guessed(model, cause):
    with pytest.raises(ec.InputError, match=cause):
        ec.audit(model, "or:6")


def test_two_tables_of_labels_must_have_one_shape():
    with pytest.raises(ec.InputError, match="differ in shape"):
        ec.audit(lambda x: x.reshape(-1, 2, 3), lambda x: x.reshape(-1, 3, 2), domain="bits:6")


def test_inputs_that_a_port_or_a_library_cannot_hold(tmp_path):
    path = onnx_file(tmp_path, "(float16[N, 1] x) => (float16[N, 1] y) { y = Identity(x) }")
    assert ec.audit(path, lambda x: x, domain=ec.ranges(2049), atol=0)
    with pytest.raises(ec.InputError, match="2049 does not fit its input's type, float16"):
        ec.audit(path, lambda x: x, domain=ec.ranges(2050), atol=0)
    with pytest.raises(ec.InputError, match="input 2147483648"):
        ec.audit(lambda x: x[:, 0] > 0, lambda x: x[:, 0] > 0, domain=[[1], [2**31]], backend="jax")


def test_jax_runs_as_its_owner_set_it():
    import jax

    def model(x):
        precisions.add(jax.config.jax_default_matmul_precision)
        return (x[:, 0] * 1e-9 + 1.0) > 1.0

    precisions = set()
    with jax.enable_x64(True):
        result = ec.audit(model, lambda x: x[:, 0] < 0, domain=ec.ranges(100), backend="jax")
    assert (result.errors, precisions) == (99, {None})


def test_an_overridden_train_is_called_on_restoring():
    import torch

    class Merges(torch.nn.Module):
        is_merged = False

        def train(self, mode=True):
            self.is_merged = not mode
            return super().train(mode)

        def forward(self, x):
            return x[:, 0] * self.is_merged

    module = torch.nn.Sequential(Merges())
    assert ec.audit(module, "or:1")
    assert (module.training, module[0].training, module[0].is_merged) == (True, True, False)


@pytest.mark.parametrize("text", ["2^7x2^7", "2^7", "10^3", "26^2x2"])
def test_a_power_with_two_readings_is_refused(text):
    with pytest.raises(ec.InputError, match="two readings"):
        ec.audit(parity, parity, domain=text)


def test_a_power_that_the_model_or_the_custom_settles(tmp_path):
    two = onnx_file(tmp_path, "(int64[N, 2] x) => (int64[N, 2] y) { y = Identity(x) }")
    assert ec.audit(two, lambda x: x, domain="2^7x2^7").domain == "128x128"
    assert ec.audit(parity, "parity:7", domain="2^7").domain == "bits:7"
    assert ec.audit(parity, parity, domain="26^2").domain == "26x26"
