import json
import os
import signal
import subprocess
import sys
import warnings
from dataclasses import asdict

import numpy as np
import pytest

import exactcert as ec
from tests.support import ROOT

MODELS = """
import os, signal
import numpy as np

def target(x):
    return (x[:, 0] + x[:, 1]) % 113

def carry_bug(x):
    print("noise")
    return np.where((x[:, 0] == 100) & (x[:, 1] > 109), 0, target(x))

def other_bug(x):
    return np.where((x[:, 0] >= 100) & (x[:, 1] == 111), 1, target(x))

def scores(x):
    return np.eye(113, dtype=np.float32)[carry_bug(x)] * 3

def dies(x):
    if len(x) > 1000 and x[0, :2].all() and os.path.exists("fuse"):
        os.remove("fuse")
        os.kill(os.getpid(), signal.SIGKILL)
    return (x.sum(axis=1) + (x[:, 3:].sum(axis=1) == 0)) % 2
"""
MODULAR = "--target m.py:target --domain 113x113 --json"


def parity(x):
    return x.sum(axis=1) % 2


def on_101(fault):
    return lambda x: fault(x) if (x == [1, 0, 1]).all(axis=1).any() else parity(x)


def test_one_wrong_input_of_sixteen_million():
    needle = np.array(list(map(int, "101100111000111100001011")))

    def model(x):
        return x[:, 0] ^ (x @ (1 << np.arange(24)) == needle @ (1 << np.arange(24)))

    result = ec.audit(model, lambda x: x[:, 0], domain=ec.bits(24))
    assert (result.errors, result.counterexamples) == (1, ["101100111000111100001011"])
    assert (result.false_accepts, result.false_rejects) == (0, 1)


def test_classes_on_a_product_of_ranges(run, write):
    write("m.py", MODELS)
    for model in ("m.py:carry_bug", "m:carry_bug", "m.py:scores --argmax"):
        result = run(f"audit {model} {MODULAR}")
        assert (result.status, result["false_accepts"]) == (1, None)
        assert result["counterexamples"] == [[100, 110], [100, 111], [100, 112]]
    assert (result["least_margin"], result["dtype"]) == (3, "float32")
    assert run("eval m.py:carry_bug 100,110 3,9").text == "0\n12\n"


def test_given_rows_and_several_outputs(run, write, tmp_path):
    np.save(tmp_path / "rows.npy", np.array([[200, 100], [1, 2]], dtype=np.uint8))
    write("m.py", "def f(x): return x[:, :1] + x\ndef g(x): return (x[:, :1] + x) % 256")
    assert run("audit m.py:g --target m.py:f --domain rows.npy --json")["counterexamples"] == [
        [200, 100]
    ]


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
        (lambda x: parity(x) * 0.9, "need --threshold or --argmax"),
    ],
)
def test_a_fault_never_counts_as_correct(model, cause):
    with pytest.raises(ec.InputError, match=cause):
        ec.audit(model, "parity:3")


def test_an_error_that_does_not_repeat_is_set_apart():
    result = ec.audit(lambda x: parity(x) ^ (len(x) == 8), "parity:3")
    assert (result.errors, result.counterexamples, len(result.unrepeatable)) == (8, [], 8)


def test_a_sample_is_never_exact(run, refusal, write):
    write("m.py", MODELS)
    command = "audit m.py:target --target m.py:target --domain 10^20"
    assert "--samples" in refusal(command)
    result = run(f"{command} --samples 1000 --json")
    assert (result.status, result["verdict"], result["errors"]) == (3, "undecided", None)
    assert (result["domain_size"], result["error_rate_bound"]) == (
        10**20,
        pytest.approx(1 - 0.05**0.001),
    )


def test_a_sampler_of_ones_own():
    def sparse(generator, count):
        return generator.random((count, 100)) < 0.01

    given = {"domain": ec.bits(100), "samples": 500, "sampler": sparse}
    assert ec.audit(lambda x: np.ones(len(x)), "or:100", **given).counterexamples[0] == "0" * 100
    assert ec.audit("or:100", "or:100", **given).error_rate_bound is None


def test_a_time_limit_is_undecided():
    result = ec.audit(parity, "parity:30", time_limit=0.1)
    assert (result.verdict, result.errors) == ("undecided", None)


def test_audit_folders_are_sources(run, refusal, write):
    write("m.py", MODELS)
    for name in ("carry_bug", "other_bug", "target"):
        run(f"audit m.py:{name} {MODULAR} -o all/{name}")
    for source in ("all", "all/carry_bug all/other_bug all/target/"):
        result = run(f"certify {source} --json -o c.json")
        assert (result["examples"], result["indistinguishable"]) == (["100,111"], ["target"])
        assert run("verify c.json --json")["minimum_checked"]
    assert run("survive all --confidence 1 --json")["samples"] == 113**2 - 2
    run("audit m.py:target --target m.py:scores --argmax --domain 113x112 -o odd")
    assert "another model" in refusal(f"audit m.py:other_bug {MODULAR} -o all/carry_bug")
    assert "another target" in refusal(
        "audit m.py:target --target m.py:carry_bug --domain 113x113 -o all/target"
    )
    run("audit or:2 --target and:2 -o a")
    run("audit or:2 --target parity:2 -o b")
    run("audit or:2 --target and:2 -o c --samples 9")
    run("audit or:2 --target and:2 -o d --time-limit 0")
    for source, cause in {
        "a all": "domain",
        "a b": "target",
        "c": "sample",
        "d": "unfinished",
    }.items():
        assert cause in refusal(f"certify {source}")


def test_models_that_differ_only_in_what_they_close_over(tmp_path):
    def wrong_at(point):
        return lambda x: parity(x) ^ (x @ (1 << np.arange(20)) == point)

    ec.audit(wrong_at(5), "parity:20", output=tmp_path, time_limit=0)
    with pytest.raises(ec.InputError, match="another model"):
        ec.audit(wrong_at(6), "parity:20", output=tmp_path)


def test_dense_errors_are_kept_too(tmp_path):
    ec.audit("zero:14", "parity:14", output=tmp_path)
    assert ec.read_source(tmp_path).errors.points[[0, -1]].tolist() == [1, 2**14 - 2]


def test_an_audit_of_the_first_format_version_still_opens():
    assert ec.certify(ROOT / "tests/stored/audit-1").examples == ["01"]


def test_after_kill_9_the_same_command_resumes(write, tmp_path):
    write("m.py", MODELS)
    write("fuse", "")

    def audit(folder):
        words = f"-m exactcert audit m.py:dies --target parity:18 --json -o {folder}".split()
        return subprocess.run(
            [sys.executable, *words], cwd=tmp_path, capture_output=True, text=True
        )

    assert audit("resumed").returncode == -signal.SIGKILL
    kept = {path: path.stat().st_mtime_ns for path in (tmp_path / "resumed").glob("shard-*")}
    resumed, whole = audit("resumed"), audit("whole")
    assert (resumed.stdout, json.loads(resumed.stdout)["errors"]) == (whole.stdout, 8)
    assert len(kept) == 48 and all(path.stat().st_mtime_ns == time for path, time in kept.items())


def test_a_cluster_outlives_a_killed_worker(run, write, tmp_path):
    from distributed import LocalCluster

    write("m.py", MODELS)
    alone = ec.audit("m.py:dies", "parity:18")
    write("fuse", "")
    options = {
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "silence_logs": 50,
    }
    with LocalCluster(n_workers=2, **options) as cluster:
        result = ec.audit("m.py:dies", "parity:18", scheduler=cluster.scheduler_address)
        with pytest.raises(ec.InputError, match="NaN on input"):
            ec.audit(
                lambda x: np.where(x.all(axis=1), np.nan, 0),
                "zero:14",
                scheduler=cluster.scheduler_address,
            )
    assert not os.path.lexists("fuse")
    assert asdict(result) == asdict(alone)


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


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("m.py:target --target m.py:target", "give --domain"),
        ("m.py:absent --target or:2", "no callable 'absent'"),
        ("gone.py:f --target or:2", "FileNotFoundError"),
        ("m.onnx --target or:2", "cannot be read as ONNX"),
        ("m.py:target --target or:2 --domain 3x3", "only the values 0 to 1"),
        ("m.py:target --target or:2 --domain bits:3", "the domain has 3"),
        ("m.py:target --target or:2 --domain big", "--domain is"),
        ("m.py:target --target or:2 --domain held-out", "for addition:N"),
        ("m.py:target --target or:2 --threshold 0 --argmax", "not both"),
        ("m.py:target --target or:2 --argmax", "not a row of scores"),
        ("m.py:target --target or:100", "--samples"),
        ("m.py:target --target or:2 --report m.py", "this is an input file"),
    ],
)
def test_refusals(refusal, write, arguments, cause):
    write("m.py", MODELS)
    write("m.onnx", "text")
    assert cause in refusal(f"audit {arguments}")


def test_saved_errors_are_a_domain(run, refusal, write):
    write("m.py", MODELS)
    for folder in ("", "-o kept", "-o kept"):
        assert (
            run(f"audit m.py:carry_bug {MODULAR} --save-errors e.npy {folder}")["errors_saved"] == 3
        )
        assert np.load("e.npy").tolist() == [[100, 110], [100, 111], [100, 112]]
    again = run("audit m.py:other_bug --target m.py:target --domain e.npy --json")
    assert again["counterexamples"] == [[100, 111]]
    assert "input file" in refusal("audit or:2 --target or:2 --domain e.npy --save-errors e.npy")
    assert ".npy file" in refusal("audit or:2 --target or:2 --save-errors e.csv")
    run("audit or:2 --target or:2 --samples 9 --save-errors none.npy")
    assert "no rows" in refusal("audit or:2 --target or:2 --domain none.npy")


def test_the_errors_of_a_sample_are_saved_as_far_as_they_fit(tmp_path, monkeypatch):
    monkeypatch.setattr("exactcert.api.audit.MOST_CELLS", 30 * 3000)
    result = ec.audit("zero:30", "parity:30", samples=20_000, save_errors=tmp_path / "e.npy")
    rows = np.load(tmp_path / "e.npy")
    assert len(rows) == result.errors_saved == 3000 < result.errors_found
    assert parity(rows).all() and len(np.unique(rows, axis=0)) > 2990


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


def test_rows_of_numbers_can_be_evaluated():
    assert ec.evaluate(lambda x: x.sum(axis=1), [[100, 11], [0, 3]]).outputs == ["111", "3"]
    assert ec.evaluate("or:2", np.eye(2, dtype=bool)).outputs == ["1", "1"]
    assert ec.evaluate("or:2", []).outputs == []
    for rows, cause in (
        ([[0, 2]], "only the values"),
        ([[0]], "2 inputs"),
        ([[0], []], "in length"),
    ):
        with pytest.raises(ec.InputError, match=cause):
            ec.evaluate("or:2", rows)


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


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", " "])
def test_a_text_file_of_rows_is_a_domain(run, write, separator):
    write("m.py", MODELS)
    write(
        "Rows.CSV", "\ufeff# a, b\r\n100,112\r\n\r\n3.0,9.000e+00\r\n10,11".replace(",", separator)
    )
    result = run("audit m.py:carry_bug --target m.py:target --domain Rows.CSV --json")
    assert (result["domain_size"], result["counterexamples"]) == (3, [[100, 112]])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("10 11", "line 1: put commas"),
        ("57\n58", "line 1: '5'"),
        ("1,2\n1,2,3", "line 2: 3"),
        ("1,-2", "'-2'"),
        ("1,2\n#DIV/0!,2", "line 2: '#DIV/0!'"),
        ("1,,2", "a value is missing"),
        ("1.5,2", "'1.5'"),
    ],
)
def test_rows_that_could_be_misread_are_refused(refusal, write, rows, cause):
    write("m.py", MODELS)
    assert cause in refusal("audit m.py:target --target m.py:target --domain", write("r.txt", rows))
