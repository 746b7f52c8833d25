"""Input past a limit, a full disk, Ctrl-C and a missing extra."""

import json
import subprocess
import sys

import numpy as np
import pytest

import exactcert as ec
from tests.support import ROOT

CALLABLE = "m.py:f --target m.py:f"
TABLE = "--model m --example e --correct ok"
OLD = '{"format": "exactcert certificate"}'
FILES = {
    "m.py": "def f(x): return x[:, 0]",
    "gates.aag": "aag 1000000002 2 0 1 1000000000\n",
    "cut.aig": "aig 9000002 2 0 1 9000000\n2\n",
    "ports.pla": ".i 1000000000\n.o 1\n",
    "sets.hgr": "p hs 4000000000 1000000000\n1\n",
    "deep.json": '{"a":' * 200_000,
    "deep.jsonl": '{"m": "a", "e": "x", "ok": 1, "z": ' + "[" * 200_000 + "]" * 200_000 + "}",
    "header.safetensors": (2**60).to_bytes(8, "little") + b"{}",
}


def capped(line, folder, **caps):
    """The caps are set in the child, since a process that has run JAX must not fork."""
    setting = [
        f"resource.setrlimit(resource.RLIMIT_{name}, ({cap}, {cap}))" for name, cap in caps.items()
    ]
    code = "; ".join(["import resource", *setting, "from exactcert.cli.main import main", "main()"])
    words = [sys.executable, "-B", "-c", code, *line.split()]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("class ltf:30", "from 1 to 6"),
        ("class tc0:9 --halving", "reaches 8 inputs"),
        ("class tc0:12 --histogram", "limit of 512 MB"),
        (f"audit {CALLABLE} --domain bits:100", "1 to 2^37 inputs"),
        (f"audit {CALLABLE} --domain 9999999999^99999", "1 to 2^37 inputs"),
        (f"audit {CALLABLE} --domain bits:999999999", "1,000,000 columns"),
        (f"audit {CALLABLE} --domain bits:30 --batch-size 999999999", "--batch-size is from 1"),
        ("eval gates.aag 00", "the limit is 10,000,000"),
        ("eval cut.aig 00", "is the file whole?"),
        ("eval ports.pla 0", "the limit is 1,000,000"),
        ("eval header.safetensors 0", "cannot be read as safetensors"),
        ("eval deep.json 0", "recursion limit"),
        ("verify deep.json", "recursion limit"),
        (f"certify deep.jsonl {TABLE}", "line 1: its lists or objects are nested too deeply"),
        ("certify sets.hgr", "promises 1,000,000,000 sets"),
        ("train addition:4 --models 1000000000 -o out", "from 1 to 10,000"),
    ],
)
def test_a_refusal_takes_little_time_and_memory(write, tmp_path, monkeypatch, line, cause):
    # Every thread's stack counts against the cap.
    for pool in ("OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"):
        monkeypatch.setenv(pool, "1")
    for name, content in FILES.items():
        write(name, content)
    done = capped(line, tmp_path, DATA=2**30, CPU=10)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    assert cause in done.stderr


def test_a_full_disk_keeps_the_old_file_and_prints_the_result(write, tmp_path):
    old = write("c.json", OLD)
    line = f"certify {ROOT}/examples/adders.csv --example sum --ones correct -o c.json"
    done = capped(line, tmp_path, FSIZE=100)
    assert (done.returncode, json.loads(done.stdout)["size"]) == (2, 3)
    assert "c.json: File too large; the result is on standard output" in done.stderr
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], OLD)


def test_an_audit_resumes_after_a_full_disk(run, write, tmp_path):
    write("m.py", "def f(x): return x[:, 0] & x[:, 1]")
    line = "audit m.py:f --target zero:16 --json -o kept --resume"
    ec.audit(f"{tmp_path}/m.py:f", "zero:16", output=tmp_path / "kept", time_limit=0)
    assert capped(line, tmp_path, FSIZE=600).returncode == 2
    assert len(list((tmp_path / "kept").glob("shard-*"))) == 12
    assert run(line)["errors"] == 2**14


def test_ctrl_c_keeps_the_claims_that_were_checked():
    def interrupt(*_):
        raise KeyboardInterrupt

    ledger = ec.check("blocks-partition", "halving-bound", progress=interrupt)
    assert ([claim.status for claim in ledger.claims], ledger.holds) == (
        ["passed", "not-run"],
        False,
    )


@pytest.mark.parametrize(
    ("module", "line", "extra"),
    [
        ("optax", "train addition:2 -o out", "train"),
        ("optax", "reproduce figure2 -o out", "train"),
        ("jax", "audit or:2 --target or:2 --backend jax", "train"),
        ("cupy", "audit or:2 --target or:2 --backend cupy", "cuda"),
        ("onnxruntime", "eval m.onnx 0", "onnx"),
        ("distributed", "audit or:2 --target or:2 --scheduler nowhere", "cluster"),
    ],
)
def test_a_missing_extra_names_its_install_command(refusal, monkeypatch, module, line, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"pip install 'exactcert[{extra}]'" in refusal(line)


def test_building_a_large_formula_stops_at_the_time_limit(run):
    result = run("certify ac0:10 --target parity:10 --gates 64 --depth 64 --time-limit 0.1 --json")
    assert (result.status, result["size"]) == (3, 1024)


def test_a_column_of_another_type_is_refused(refusal):
    np.save("t.npy", np.zeros(2, dtype=[("m", "i4"), ("e", "M8[s]"), ("ok", "?")]))
    assert "column 'e' holds datetime64" in refusal(f"certify t.npy {TABLE}")
