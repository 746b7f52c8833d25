"""Two sides, and two audits, never share a user's module, buffer or mode."""

import importlib
import sys
import time

import numpy as np
import pytest

import exactcert as ec

RUN = """import pathlib, sys
sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent))
from pkg.core import predict
"""


@pytest.fixture
def checkouts(tmp_path, monkeypatch):
    for version, answer in (("v1", "x.sum(axis=1) % 2"), ("v2", "x[:, 0]")):
        for folder in ("pkg", "scripts"):
            (tmp_path / version / folder).mkdir(parents=True)
        (tmp_path / version / "pkg/core.py").write_text(f"def predict(x): return {answer}")
        (tmp_path / version / "scripts/run.py").write_text(RUN)
    monkeypatch.chdir(tmp_path)


def test_two_checkouts_that_put_themselves_on_the_path(checkouts):
    path = list(sys.path)
    result = ec.audit("v2/scripts/run.py:predict", "v1/scripts/run.py:predict", domain="bits:4")
    assert (result.errors, sys.path, "pkg" in sys.modules) == (8, path, False)


def test_a_named_model_never_gets_the_callers_modules(checkouts, monkeypatch):
    monkeypatch.syspath_prepend("v1")
    ours = importlib.import_module("pkg.core")
    try:
        assert ec.audit("v2/scripts/run.py:predict", ours.predict, domain="bits:4").errors == 8
        assert sys.modules["pkg.core"] is ours
    finally:
        del sys.modules["pkg.core"], sys.modules["pkg"]


@pytest.mark.parametrize("name", ["m.py:f", "m:f"])
def test_an_edit_is_seen_at_once(run, write, name):
    write("m.py", "import config\ndef f(x): return x[:, config.COLUMN]")
    for column, errors in ((0, 0), (1, 2), (0, 0)):
        write("config.py", f"COLUMN = {column}")
        assert ec.audit(name, "table:0011").errors == errors


def test_two_functions_of_one_file_do_not_share_its_state(run, write):
    write("state.py", "last = []")
    write(
        "m.py",
        "from state import last\ndef f(x):\n last.append(1)\n return x[:, 0] * 0\n"
        "def g(x): return x[:, 0] * 0 + len(last)",
    )
    assert ec.audit("m.py:f", "m.py:g", domain="bits:6")


def test_a_mode_that_one_file_sets_reaches_only_that_file(run, write):
    import torch

    body = "def f(x): return torch.ones(len(x)) + 1e-10 > 1"
    write("wide.py", f"import torch\ntorch.set_default_dtype(torch.float64)\n{body}")
    write("narrow.py", f"import torch\n{body}")
    assert ec.audit("wide.py:f", "narrow.py:f", domain="bits:6").false_accepts == 64
    assert torch.get_default_dtype() == torch.float32


@pytest.fixture(scope="module")
def scheduler():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=1, threads_per_worker=4, **options) as cluster:
        yield cluster.scheduler_address


def test_workers_run_the_code_that_the_client_has(run, write, scheduler, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    write("edited.py", "import neighbour\ndef f(x): return x[:, neighbour.COLUMN]")
    for column, errors in ((0, 0), (1, 64)):
        write("neighbour.py", f"COLUMN = {column}")
        importlib.invalidate_caches()
        live = importlib.import_module("edited")
        live.neighbour.COLUMN = column
        for model in ("edited:f", "edited.py:f", live.f):
            result = ec.audit(model, lambda x: x[:, 0], domain="bits:7", scheduler=scheduler)
            assert result.errors == errors
    del sys.modules["edited"], sys.modules["neighbour"]


def test_a_worker_with_other_code_stops_the_audit(run, write, scheduler):
    write("m.py", "def f(x): return x[:, 0]")
    loaded = ec.load_function("m.py:f")
    write("m.py", "def f(x): return x[:, 0] & (x.sum(axis=1) < 20)")
    with pytest.raises(ec.InputError, match="worker's copy of the model is not the client's"):
        ec.audit(loaded, "or:20", scheduler=scheduler)


def test_a_workers_threads_do_not_share_a_mode_or_a_buffer(scheduler):
    import torch

    class Slow(torch.nn.Module):
        def forward(self, x):
            buffer[: len(x)] = x[:, 0]
            time.sleep(0.002)
            return torch.nn.functional.dropout(torch.tensor(buffer[: len(x)]), 0.5, self.training)

    buffer = np.zeros(4096)
    assert ec.audit(Slow(), lambda x: x[:, 0], domain="bits:16", scheduler=scheduler)
