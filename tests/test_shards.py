"""Audits that are kept in folders, resumed, or run on a cluster."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest

import exactcert as ec
from tests.support import MODELS, MODULAR, ROOT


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


def test_dense_errors_are_kept_too(tmp_path):
    ec.audit("zero:14", "parity:14", output=tmp_path)
    assert ec.read_source(tmp_path).errors.points[[0, -1]].tolist() == [1, 2**14 - 2]


def test_an_audit_of_the_first_format_version_still_opens():
    assert ec.certify(ROOT / "tests/stored/audit-1").examples == ["01"]


def test_after_kill_9_the_same_command_resumes(write, tmp_path):
    write("m.py", MODELS)
    write("fuse", "")

    def audit(folder):
        words = (
            f"-m exactcert audit m.py:dies --target parity:18 --json --resume -o {folder}".split()
        )
        return subprocess.run(
            [sys.executable, *words], cwd=tmp_path, capture_output=True, text=True
        )

    assert audit("resumed").returncode == -signal.SIGKILL
    kept = {path: path.stat().st_mtime_ns for path in (tmp_path / "resumed").glob("shard-*")}
    resumed, whole = audit("resumed"), audit("whole")
    resumed, whole = json.loads(resumed.stdout), json.loads(whole.stdout)
    assert (resumed, whole["errors"]) == (whole | {"reused": 48 * 4096}, 8)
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
