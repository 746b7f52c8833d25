import signal
import threading
from dataclasses import asdict
from functools import partial

import array_api_strict as strict
import numpy as np
import pytest

import exactcert as ec
from exactcert.impl.recogniser import training
from exactcert.impl.recogniser.adder import split_pairs
from exactcert.impl.runtime.backends import Backend
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.threads import is_any_abandoned
from exactcert.properties.ledger import checks_by_claim
from tests.support import ROOT

STRICT = Backend("strict", strict, strict.Device("device1"))
ARRAY_CLAIMS = [
    claim for claim, checks in checks_by_claim().items() if "backend" in checks[0].parts
]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    [model] = ec.train("addition:6", tmp_path_factory.mktemp("models")).models
    return model


def test_the_papers_split():
    assert list(map(len, split_pairs(10))) == [734_003, 52_429, 262_144]


def test_a_model_is_accepted_and_the_short_cut_counts_its_errors(trained):
    places = np.array([*[-32, -16, -8, -4, -2, -1] * 2, 64, 32, 16, 8, 4, 2, 1])
    quick = ec.audit(trained.path, "addition:6")
    slow = ec.audit(trained.path, lambda x: x @ places == 0)
    assert (trained.accepted, quick.method, slow.method) == (True, "one pass a pair", "enumeration")
    assert (quick.errors, quick.counterexamples) == (slow.errors, slow.counterexamples)
    assert quick.least_margin == pytest.approx(slow.least_margin, abs=1e-3)
    assert quick.errors < 100


@pytest.mark.parametrize("domain", [None, "held-out", "targeted"])
def test_one_answer_on_every_backend(domain, tmp_path):
    path = ROOT / "tests/stored/recogniser-1.safetensors"
    results = [
        asdict(ec.audit(path, "addition:3", domain=domain, backend=b)) | {"device": ""}
        for b in ("numpy", "jax", "torch", STRICT)
    ]
    assert results[1:] == results[:-1]
    ec.audit(path, "addition:3", domain=domain, output=tmp_path)
    certificate = ec.certify(tmp_path, output=tmp_path / "c.json")
    assert certificate.examples == results[0]["counterexamples"][:1]
    assert ec.verify(tmp_path / "c.json").valid


def test_a_logit_that_float32_cannot_sign_is_decided_in_float64():
    model = ec.load_function(ROOT / "tests/stored/recogniser-1.safetensors")
    weights = dict(model.weights)
    weights["norm.weight"] = np.zeros(4, "f4")
    weights["norm.bias"] = np.array([1, -1e-9, 0, 0], "f4")
    weights["columns.weight"] = np.ones((4, 9), "f4")
    weights["columns.bias"] = -np.ones(9, "f4")
    assert ec.evaluate(type(model)(3, weights), ["0000000000", "0000001111"]).outputs == ["1", "0"]


@pytest.fixture(scope="module")
def trainer():
    """Compiling takes seconds, so the tests share one. Like a GPU's, it trains two runs as one."""
    return training.Trainer(2, seed=0, at_once=2)


@pytest.fixture
def brief(trainer, monkeypatch):
    """Train three models for 8 steps, with a check after each 4."""
    monkeypatch.setattr(training, "STEPS_BETWEEN_CHECKS", 4)
    monkeypatch.setattr(training, "Trainer", lambda *_: trainer)
    return partial(ec.train, "addition:2", models=3, max_steps=8)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("stop", [2, 4, 7])
def test_ctrl_c_loses_no_step_and_changes_no_model(brief, trainer, stop, tmp_path, monkeypatch):
    def counting(*arguments):
        steps.append(step(*arguments))
        if len(steps) == stop:
            signal.raise_signal(signal.SIGINT)
        return steps[-1]

    steps, step = [], trainer._step
    monkeypatch.setattr(trainer, "_step", counting)
    stopped = brief(tmp_path / "stopped")
    assert (stopped.complete, stopped.exit_status, len(steps)) == (False, 3, stop)
    assert str(stopped).endswith("the same command carries on.")
    assert [model.steps for model in brief(tmp_path / "stopped").models] == [8, 8, 8]
    assert len(steps) == 16
    brief(tmp_path / "straight")
    assert contents(tmp_path / "stopped") == contents(tmp_path / "straight")


def test_the_time_limit_does_not_wait_for_the_compiler(tmp_path, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(training, "Trainer", lambda *_: released.wait(60))
    result = ec.train("addition:2", tmp_path, time_limit=0.01)
    assert (result.models, result.complete, is_any_abandoned()) == ([], False, True)
    released.set()


def test_the_command_lists_the_models_and_keeps_to_their_seed(brief, run, refusal):
    assert run("train addition:2 --max-steps 1 -o m").text == (
        "m/model-000.safetensors: not accepted at 1 steps\n"
    )
    assert run("train addition:2 --max-steps 6 -o m --json")["models"][0]["steps"] == 6
    assert "another task or seed" in refusal("train addition:2 --seed 1 -o m")
    assert "--models is from 1" in refusal("train addition:2 --models 0 -o m")


@pytest.mark.parametrize("name", ["model-001.safetensors", "model-001.checkpoint"])
def test_a_users_file_in_the_folder_is_not_replaced(refusal, write, name, tmp_path):
    write(name, "my own weights")
    assert name in refusal("train addition:2 --models 2 -o .")
    assert contents(tmp_path) == {name: b"my own weights"}


def test_a_model_does_not_depend_on_those_trained_with_it(trainer):
    together = trainer.advance([trainer.start(0), trainer.start(1)], 3, Deadline())
    [alone] = trainer.advance([trainer.start(1)], 3, Deadline())
    name = "layers.0.up.weight"
    assert np.allclose(together[1].weights[name], alone.weights[name], atol=1e-4)
    assert not np.allclose(together[0].weights[name], alone.weights[name], atol=1e-2)


@pytest.mark.parametrize(
    ("rejected", "accepted", "passes"), [(20, 220, True), (21, 0, False), (0, 221, False)]
)
def test_positives_and_negatives_must_each_reach_99_9_percent(rejected, accepted, passes):
    assert training.is_accurate(rejected, accepted, pairs=20_000, n=10) == passes


@pytest.mark.parametrize("backend", ["jax", "torch", STRICT], ids=["jax", "torch", "strict"])
@pytest.mark.parametrize("claim", ARRAY_CLAIMS)
def test_the_array_kernels_on_other_libraries(claim, backend):
    [result] = ec.check(claim, backend=backend).claims
    assert (result.status, result.reason, result.counterexample) == ("passed", None, None)
