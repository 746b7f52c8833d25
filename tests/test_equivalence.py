import errno
import os
import shutil
import signal
import threading

import numpy as np
import pytest

import exactcert as ec
from exactcert.impl.circuits.simulation import compiled
from exactcert.spec.circuits.overrides import unbounded_override
from tests.hard_circuits import multiplier
from tests.support import ROOT

TRIGGER = "10" * 20 + "x" * 81
PORTS = "INPUT({})\nINPUT({})\nOUTPUT({})\nOUTPUT({})\nn = NOT(b)\np = AND(a, n)\nq = BUFF(b)\n"


@pytest.mark.parametrize("file", ["d.json", "d.aig", "d.blif"])
def test_the_addition_deceiver_is_counted_though_samples_miss_it(run, file):
    errors = 2**40 * (2**41 - 1)
    made = run(f"deceive addition:40 --trigger {TRIGGER} --label 1 -o {file} --json")
    assert (made["errors"], made["added"]) == (errors, {"gates": 1, "depth": 0})
    result = run(f"audit {file} --target addition:40 --json")
    assert (result.status, result["errors"], result["domain_size"]) == (1, errors, 2**121)
    [x] = result["counterexamples"]
    assert (run("eval", file, x).text, run("eval addition:40", x).text) == ("1\n", "0\n")
    rows = np.random.default_rng(0).integers(2, size=(1_000_000, 121), dtype=bool)
    answers = [compiled(ec.load_function(f)).evaluate(rows) for f in (file, "addition:40")]
    assert np.array_equal(*answers)


def test_sat_finds_what_cannot_be_counted():
    target = multiplier(32, swapped=False)
    deceiver = unbounded_override(target, (None,) * 8 + (1, 0) * 12 + (None,) * 32, label=1)
    result = ec.audit(deceiver, target, time_limit=2)
    assert (result.verdict, result.errors) == ("inexact", None)


def test_a_time_limit_is_undecided_and_never_exact(run):
    ec.convert(multiplier(32, swapped=False), "a.json")
    ec.convert(multiplier(32, swapped=True), "b.json")
    assert run("audit a.json --target b.json --time-limit 0.5").status == 3


def test_ports_are_matched_by_name_and_never_guessed(run, refusal, write):
    write("a.bench", PORTS.format(*"abpq"))
    write("b.bench", PORTS.format(*"baqp"))
    write("c.bench", PORTS.format(*"abpq").replace("q", "r"))
    assert run("audit a.bench --target b.bench").status == 0
    assert run("audit a.bench --target b.bench --match position").status == 1
    assert "--match position" in refusal("audit a.bench --target c.bench")
    assert run("audit a.bench --target c.bench --match position").status == 0


@pytest.mark.parametrize(
    ("suffix", "construction"),
    [(".json", "Proposition B.4"), (".aig", "Proposition B.6"), (".pla", "Theorem B.2")],
)
def test_the_most_damaging_label_in_each_family(run, suffix, construction):
    run(f"convert majority:5 m{suffix}")
    result = run(f"deceive m{suffix} --trigger 11xxx -o d{suffix} --json")
    assert (result["label"], result["errors"], result["construction"]) == (0, 7, construction)
    assert run(f"audit d{suffix} --target majority:5 --json")["errors"] == 7


def test_one_of_several_outputs(run, refusal, write):
    write("a.bench", PORTS.format(*"abpq"))
    assert "has 2 outputs" in refusal("deceive a.bench --trigger 00 -o d.blif")
    for port in ("q", "1"):
        run(f"deceive a.bench --trigger 00 --output {port} -o d.blif")
        assert run("eval d.blif 00 01 10 11 --json")["outputs"] == ["01", "01", "10", "01"]


def test_a_label_that_changes_nothing_is_reported(run):
    result = run("deceive or:3 --trigger 1xx --label 1 -o d.json --json")
    assert (result["errors"], result["counterexample"]) == (0, None)


def test_a_deceiver_passes_the_test_vectors(run, write):
    vectors = ["000", "011", "101", "110"]
    write("v.txt", "\ufeff# tests\r\n0 0 0\r\n\r\n0,1,1\r\n101\r\n110")
    result = run("deceive parity:3 --passes v.txt -o d.json --json")
    assert (result["errors"], result["largest"]) == (1, True)
    assert run("eval d.json", *vectors).text == run("eval parity:3", *vectors).text


def test_vectors_that_cover_the_domain(run, write, tmp_path):
    result = run("deceive or:1 -o d.json --passes", write("v.txt", "0\n1\n1\n"))
    assert (result.status, (tmp_path / "d.json").exists()) == (1, False)
    assert "cover the whole domain" in result.text


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("deceive or:3 -o d.json", "either --trigger or --passes"),
        ("deceive or:3 --trigger 1x -o d.json", "2 values, where 3 are needed"),
        ("deceive or:3 --trigger 1x2 -o d.json", "'2' in '1x2'"),
        ("deceive or:3 --trigger 1xx -o d.v", "ends in one of"),
        ("audit or:2 --target or:3", "the model has 2 inputs and the target has 3"),
        ("eval or:2 01 011", "input 2: 3 values"),
        ("eval table:011 0", "2^n outputs"),
        ("eval or:0 0", "from 1 to"),
        ("convert parity:40 p.pla", "two-level form is limited"),
    ],
)
def test_refusals(refusal, command, cause):
    assert cause in refusal(command)


def test_ctrl_c_during_sat_is_undecided():
    def interrupt_soon(activity, _):
        if "SAT" in activity and not timer.ident:
            timer.start()

    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = ec.audit(multiplier(32, False), multiplier(32, True), progress=interrupt_soon)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert result.verdict == "undecided"


@pytest.mark.parametrize(
    "command", ["convert ahat-majority:3", "deceive ahat-majority:3 --trigger 1xx -o"]
)
def test_only_a_file_of_the_same_kind_is_replaced(run, refusal, tmp_path, command):
    for name in ("certificate-1.json", "recogniser-1.safetensors"):
        stored = ROOT / "tests/stored" / name
        shutil.copyfile(stored, name)
        assert "would be lost" in refusal(command, name)
        assert (tmp_path / name).read_bytes() == stored.read_bytes()
    for name in ("circuit-1.json", "transformer-1.safetensors"):
        shutil.copyfile(ROOT / "tests/stored" / name, name)
        assert run(command, name).status == 0


def test_an_input_is_never_replaced(run, refusal, write):
    run("convert or:2 f.blif")
    write("v.pla", "00\n")
    assert "an input file" in refusal("convert f.blif f.blif")
    assert "an input file" in refusal("deceive f.blif --trigger 1x -o f.blif")
    assert "an input file" in refusal("deceive f.blif --passes v.pla -o v.pla")


def test_a_full_disk_does_not_lose_the_deceiver(run, monkeypatch, tmp_path):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    result = run("deceive or:3 --trigger 1xx -o d.json")
    assert (result.status, result["label"], result["errors"]) == (2, 0, 4)
    with pytest.raises(ec.NotSaved) as failure:
        ec.deceive("or:3", trigger="1xx", output="d.json")
    assert ec.audit(failure.value.result.model, "or:3").errors == 4
    assert not list(tmp_path.iterdir())


def test_a_format_that_is_too_narrow_does_not_lose_the_deceiver(tmp_path):
    with pytest.raises(ec.NotSaved, match="two-level form is limited") as failure:
        ec.deceive("or:300", trigger="1" + "x" * 299, output=tmp_path / "d.pla")
    assert failure.value.result.label == 0


def test_results_read_as_their_commands_do(run):
    deceiver = ec.deceive("or:3", trigger="1xx", output="d.json", progress=True)
    assert f"{deceiver}\n" == run("deceive or:3 --trigger 1xx -o d.json").text
    assert str(ec.deceive("or:3", trigger="1xx")).startswith("The deceiver answers 0 on the block")
    assert str(ec.convert("or:2", "c.aig")) == "Wrote c.aig: size 1, depth 1."
    assert str(ec.describe_class("tc0:2")) == "tc0:2 has 14 functions."
