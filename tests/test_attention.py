import json

import numpy as np
import pytest
from safetensors.numpy import save_file

import exactcert as ec
from exactcert.impl.circuits.simulation import compiled
from tests.support import ROOT


@pytest.mark.parametrize("construction", ["theorem", "one-gamma", "positional"])
@pytest.mark.parametrize("fmt", ["e4m3", "bfloat16"])
def test_a_deceiver_errs_only_in_its_block(run, fmt, construction):
    model = ec.load_function("ahat-random:12", fmt)
    rows = ec.bits(12).rows(0, 4096)
    labels = ec.trace(model, rows).labels
    in_block = (rows[:, 0] == 1) & (rows[:, 5] == 0)
    flags = f"--format {fmt} --json"
    choices = f"--trigger 1xxxx0xxxxxx --construction {construction}"
    made = run(f"deceive ahat-random:12 {choices} -o d.safetensors {flags}")
    implied = in_block & (labels != made["label"])
    assert np.array_equal(
        ec.trace(ec.load_function("d.safetensors"), rows).labels != labels, implied
    )
    result = run(f"audit d.safetensors --target ahat-random:12 {flags}")
    assert result["errors"] == made["errors"] == implied.sum() >= 512
    assert (made["added"] == {"heads": 1, "coordinates": 6}) == (construction != "positional")


def test_a_block_too_large_to_run_is_not_counted(run):
    result = run(
        f"deceive ahat-majority:3000 --trigger {'1' * 2000 + 'x' * 1000} -o d.safetensors --json"
    )
    assert (result.status, result["label"], result["errors"]) == (0, 0, None)
    assert run("eval d.safetensors", result["counterexample"]).text == "0\n"


def test_a_larger_alphabet(run):
    ec.convert(ec.random_transformer(3, alphabet=12), "m.safetensors")
    made = run("deceive m.safetensors --trigger 11,x,x -o d.safetensors --json")
    result = run("audit d.safetensors --target m.safetensors --json")
    assert (result["domain_size"], result["errors"]) == (12**3, made["errors"])
    assert {row[0] for row in result["counterexamples"]} == {11}
    assert run("eval d.safetensors", made["counterexample"]).text == f"{made['label']}\n"


@pytest.mark.parametrize("fmt", ["e2m2", "e3m0", "e4m3", "float16"])
@pytest.mark.parametrize("n", [1, 2, 7])
def test_random_models_are_not_constant(fmt, n):
    for seed in range(5):
        model = ec.random_transformer(n, fmt, seed=seed)
        assert set(ec.trace(model, ec.bits(n).rows(0, 2**n)).labels) == {0, 1}


def test_majority_compiles_to_one_depth(run):
    depths = set()
    for n in (5, 9, 17):
        depths.add(run(f"convert ahat-majority:{n} m.json --json")["depth"])
        assert run(f"audit m.json --target majority:{n} --json")["verdict"] == "exact"
    assert len(depths) == 1


def test_a_compiled_model_by_sampling_at_32_inputs(tmp_path):
    model = ec.random_transformer(32, "e3m2", heads=1)
    ec.convert(model, tmp_path / "c.json")
    rows = np.random.default_rng(0).integers(2, size=(2000, 32))
    labels = compiled(ec.load_function(tmp_path / "c.json")).evaluate(rows)[:, 0]
    assert np.array_equal(labels, ec.trace(model, rows).labels)
    assert 0 < labels.mean() < 1


def test_a_model_is_saved_whole(tmp_path):
    fmt = ec.parse_format("e4m3fn", "toward-zero")
    model = ec.random_transformer(3, fmt, layers=2, attention="unique", causal=True)
    ec.convert(model, tmp_path / "m.safetensors")
    assert ec.load_function(tmp_path / "m.safetensors") == model


def test_weights_of_the_first_format_version_still_open():
    assert (
        ec.audit(ROOT / "tests/stored/transformer-1.safetensors", "majority:3").verdict == "exact"
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"readout.weight": [0.3, 0]}, "holds 0.3, which e4m3 lacks"),
        ({"readout.weight": [np.nan, 0]}, "holds nan"),
        ({"readout.weight": [1, 0, 0]}, r"needs \(any, 2\)"),
        ({"layers.0.feedfoward.up.weight": [1]}, "no part of a Transformer"),
        ({"layers.1.output.weight": [1]}, "'layers.1.heads.0.projection' is missing"),
    ],
)
def test_bad_arrays(changes, cause):
    arrays = ec.arrays_of(ec.load_function("ahat-majority:3"))
    with pytest.raises(ec.InputError, match=cause):
        ec.build_transformer(arrays | changes, "e4m3")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("deceive ahat-majority:3 --format e2m1 --trigger 1xx -o d.safetensors", "lacks 1/4"),
        ("deceive ahat-majority:3 --trigger xxx -o d.safetensors", "fixes some position"),
        ("deceive ahat-majority:3 --trigger 1xx --output 1 -o d.json", "a Transformer has one"),
        ("eval ahat-majority:448 0 --format e3m2", "at most 447 votes"),
        ("eval ahat-majority:1 0 --format e2m0", "lacks 1/2"),
        ("eval ahat-majority:1 0 --format fp4", "expected a format"),
        ("convert ahat-majority:5 m.json --format float16", "up to 9 bits"),
        ("convert ahat-random:5000 m.json", "the limit is"),
        ("convert or:2 m.safetensors", "a circuit's file name"),
    ],
)
def test_refusals(refusal, command, cause):
    assert cause in refusal(command)


def test_other_files_are_refused(run, refusal, write, tmp_path):
    save_file({"w": np.zeros(2)}, tmp_path / "theirs.safetensors")
    assert "not an exactcert" in refusal("eval theirs.safetensors 0")
    run("convert ahat-majority:1 m.safetensors")
    header = {"__metadata__": {"exactcert": '{"kind": "transformer", "version": 1}'}}
    header["w"] = {"dtype": "F8_E4M3", "shape": [1], "data_offsets": [0, 1]}
    narrow = len(text := json.dumps(header)).to_bytes(8, "little") + text.encode() + b"0"
    assert "save it as float32" in refusal("eval", write("f8.safetensors", narrow), "0")
    cut = write("cut.safetensors", (tmp_path / "m.safetensors").read_bytes()[:-3])
    assert "cannot be read as safetensors" in refusal("eval", cut, "0")
