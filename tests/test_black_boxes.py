"""Users' callables, PyTorch modules and ONNX files, and how their outputs become labels."""

import sys
import warnings

import numpy as np
import pytest

import exactcert as ec
from tests.support import parity


def on_101(fault):
    return lambda x: fault(x) if (x == [1, 0, 1]).all(axis=1).any() else parity(x)


def test_a_threshold_is_inclusive_and_close_calls_are_reported():
    result = ec.audit(lambda x: (x.sum(axis=1) - 2).astype(np.float32), "majority:4", threshold=0)
    assert (result.verdict, result.least_margin, result.close_calls) == ("exact", 0, 6)
    assert result.least_margin_at == result.close_call_examples[0] == "0011"


def test_a_threshold_leaves_a_target_of_labels_alone():
    result = ec.audit(
        lambda x: parity(x) - 0.5, lambda x: parity(x) * 1.0, domain="bits:3", threshold=0
    )
    assert result.verdict == "exact"


def test_a_model_may_work_in_place():
    def model(x):
        x[:] = 0
        return x[:, 0]

    assert ec.audit(model, parity, domain="bits:1").counterexamples == ["1"]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (lambda x: np.where((x == [1, 0, 1]).all(axis=1), np.nan, parity(x)), "NaN on input 101"),
        (on_101(lambda x: 1 // 0), "ZeroDivisionError on input 101"),
        (on_101(lambda x: sys.exit(0)), "SystemExit on input 101"),
        (lambda x: parity(x)[1:], "of shape"),
        (lambda x: 1, "of shape"),
        (lambda x: [None] * len(x), "object"),
        (lambda x: x, "differ in shape"),
        (lambda x: parity(x).astype(str), "differ in shape or type"),
        (lambda x: parity(x) * 0.9, "need `threshold` or `argmax`"),
    ],
)
def test_a_fault_never_counts_as_correct(model, cause):
    with pytest.raises(ec.InputError, match=cause):
        ec.audit(model, "parity:3")


@pytest.mark.parametrize("axes", [None, {"x": {0: "batch"}}], ids=["fixed batch", "any batch"])
def test_a_pytorch_model_and_its_onnx_export(run, axes):
    import torch

    layer = torch.nn.Linear(5, 1)
    layer.weight.data[:] = torch.tensor([1, 1, 1, 1, 0.25])
    layer.bias.data[:] = -2.5
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            layer,
            (torch.zeros(3, 5),),
            "m.onnx",
            input_names=["x"],
            dynamic_axes=axes,
            dynamo=False,
        )
    direct = ec.audit(lambda x: layer(torch.as_tensor(x).float()), "majority:5", threshold=0)
    exported = run("audit m.onnx --target majority:5 --threshold 0 --json")
    assert (exported["errors"], exported["false_rejects"], exported["least_margin"]) == (6, 6, 0.25)
    assert exported["counterexamples"] == direct.counterexamples


def test_a_jax_model_gets_jax_arrays():
    import jax

    result = ec.audit(
        lambda x: parity(x) * isinstance(x, jax.Array), parity, domain="bits:5", backend="jax"
    )
    assert result.verdict == "exact"


def test_a_pytorch_module_runs_for_inference_and_is_left_as_it_was():
    import torch

    module = torch.nn.Sequential(
        torch.nn.EmbeddingBag(2, 1, mode="max"), torch.nn.BatchNorm1d(1), torch.nn.Dropout(0.9)
    )
    module[0].weight.data[:, 0] = torch.tensor([-1, 1])
    module[0].eval()
    assert ec.audit(module, "or:6", threshold=0).verdict == "exact"
    assert [part.training for part in module.modules()] == [True, False, True, True]
    assert module[1].num_batches_tracked == 0


@pytest.mark.parametrize(
    "source",
    [
        "from net import f",
        "from layers.net import f",
        "def f(x):\n    import net\n    return net.f(x)",
        "import torch\nclass Net(torch.nn.Module):\n"
        "    def forward(self, x): return __import__('net').f(x)\nf = Net()",
    ],
)
def test_two_versions_of_a_project_each_get_their_own_modules(run, tmp_path, source):
    for folder, column in (("old", 0), ("new", 1), (".", 2)):
        (tmp_path / folder / "layers").mkdir(parents=True)
        for name in ("net.py", "layers/net.py"):
            (tmp_path / folder / name).write_text(f"def f(x): return x[:, {column}]")
        (tmp_path / folder / "model.py").write_text(source)
    for model, first_error in (("new/model.py", "010"), ("model", "001")):
        result = run(f"audit {model}:f --target old/model.py:f --domain bits:3 --json")
        assert (result["errors"], result["counterexamples"][0]) == (4, first_error)
