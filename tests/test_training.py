from dataclasses import asdict
from pathlib import Path

import array_api_strict as strict
import numpy as np
import pytest

import exactcert as ec
from exactcert.impl.recogniser.adder import split_pairs
from exactcert.impl.runtime.backends import Backend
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
        for b in ("numpy", "jax", STRICT)
    ]
    assert results[0] == results[1] == results[2]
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


def test_training_is_seeded_and_resumes(run, refusal, monkeypatch):
    monkeypatch.setattr("exactcert.impl.recogniser.training.STEPS_BETWEEN_CHECKS", 10)
    run("train addition:2 --max-steps 10 -o stopped")
    for folder in ("stopped", "straight"):
        result = run(f"train addition:2 --max-steps 20 -o {folder} --json")
    assert result["models"][0]["steps"] == 20
    assert (
        Path("stopped/model-000.safetensors").read_bytes()
        == Path(result["models"][0]["path"]).read_bytes()
    )
    assert "another task or seed" in refusal("train addition:2 --seed 1 -o stopped")


def test_models_trained_together_are_those_trained_alone():
    from exactcert.impl.recogniser.training import Trainer

    trainer = Trainer(2, seed=0)
    together = trainer.advance([trainer.start(0), trainer.start(1)], 3)
    [alone] = trainer.advance([trainer.start(1)], 3)
    name = "layers.0.up.weight"
    assert np.allclose(together[1].weights[name], alone.weights[name], atol=1e-4)
    assert not np.allclose(together[0].weights[name], alone.weights[name], atol=1e-2)


@pytest.mark.parametrize(
    ("rejected", "accepted", "passes"), [(20, 220, True), (21, 0, False), (0, 221, False)]
)
def test_positives_and_negatives_must_each_reach_99_9_percent(rejected, accepted, passes):
    from exactcert.impl.recogniser.training import is_accurate

    assert is_accurate(rejected, accepted, pairs=20_000, n=10) == passes


@pytest.mark.parametrize("backend", ["jax", STRICT], ids=["jax", "strict"])
@pytest.mark.parametrize("claim", ARRAY_CLAIMS)
def test_the_array_kernels_on_other_libraries(claim, backend):
    [result] = ec.check(claim, backend=backend).claims
    assert (result.status, result.reason, result.counterexample) == ("passed", None, None)
