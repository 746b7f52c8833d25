"""Audits of a trained recogniser and of users' models."""

import sys
import tempfile
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import torch

import exactcert as ec
from benchmarks.peers import TorchRecogniser, jax_recogniser, tokens_of
from benchmarks.timing import Row, against_the_best, measured, race
from exactcert.impl.recogniser.adder import Adder
from exactcert.impl.runtime.backends import backend_named

BITS, PAIRS, PEER_BATCH = 10, 4096, 64


def exported(module, example, path):
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(module, (example,), path, input_names=["x"], dynamo=False)
    session = onnxruntime.InferenceSession(path)
    return lambda x: session.run(None, {"x": x})[0]


def in_batches(forward, rows):
    with torch.no_grad():
        return np.concatenate(
            [forward(rows[at : at + PEER_BATCH]) for at in range(0, len(rows), PEER_BATCH)]
        )


def peers_on(model, tokens, folder):
    module = TorchRecogniser(model)
    forwards = {
        "jax.jit": jax_recogniser(model),
        "PyTorch": lambda x: module(torch.as_tensor(x)).numpy(),
        "onnxruntime": exported(module, torch.as_tensor(tokens[:PEER_BATCH]), folder / "peer.onnx"),
    }
    return {name: partial(in_batches, forward, tokens) for name, forward in forwards.items()}


def seconds_a_pass_with_masked_sum(model, pairs, folder):
    """The paper's layout has a masked token for each bit of z. Only its time is used."""
    extra = ((BITS + 1, 0), (0, 0))
    longer = replace(
        model, weights={**model.weights, "positions": np.pad(model.weights["positions"], extra)}
    )
    times, _ = race(peers_on(longer, np.pad(tokens_of(pairs, BITS), extra[::-1]), folder))
    return {name: time / len(pairs) for name, time in times.items()}


def recogniser_rows(folder):
    [trained] = ec.train(f"addition:{BITS}", folder).models
    model = ec.load_function(trained.path)
    pairs = np.random.default_rng(0).integers(4**BITS, size=PAIRS)
    adder = Adder(model, backend_named("jax"))
    peers = peers_on(model, tokens_of(pairs, BITS), folder)
    square = np.random.default_rng(0).random((2048, 2048), dtype=np.float32)
    times, logits = race(
        {"ours": lambda: adder.logits(pairs), **peers, "sgemm": lambda: square @ square}, 4
    )
    sgemm_rate = 2 * 2048**3 / times.pop("sgemm")
    assert all(np.allclose(logits["ours"], logits[name], atol=1e-2) for name in peers)
    each = {name: time / PAIRS for name, time in times.items()}
    yield against_the_best("Recogniser, a pass on the same 34 tokens", each, 1.2)

    # Only the products that are carried out: the first projection is looked up, and the last layer cut.
    length, read = 3 * BITS + 4, BITS + 1
    flops = 2 * (3 * length * 64 * 192 + (3 * length + read) * 64 * (64 + 512 + 2 * length))
    share = flops / each["ours"] / sgemm_rate
    yield Row(
        "The same, as a rate",
        f"{flops / each['ours'] / 1e9:.0f} GFLOP/s",
        f"sgemm {sgemm_rate / 1e9:.0f} GFLOP/s",
        f"{share:.0%}",
        "70%",
        share >= 0.7,
    )

    words = (
        f"-m exactcert audit {trained.path} --target addition:{BITS} --domain held-out --backend"
    )
    masked = seconds_a_pass_with_masked_sum(model, pairs, folder)
    projected = {f"{name}, projected,": masked[name] * 3_145_728 for name in peers}
    for backend in ("jax", "numpy"):
        time, megabytes, said = measured([sys.executable, *words.split(), backend])
        assert "of 3,145,728" in said
        job = f"Held-out audit on {backend}, against 45 tokens an example"
        yield against_the_best(job, {"ours": time, **projected}, 14)
        yield Row("Its peak memory", f"{megabytes:.0f} MB", "", "", "1 GB", megabytes < 1024)


def users_rows(folder):
    network = torch.nn.Sequential(
        torch.nn.Linear(20, 256),
        torch.nn.ReLU(),
        torch.nn.Linear(256, 256),
        torch.nn.ReLU(),
        torch.nn.Linear(256, 1),
    )
    session = exported(network, torch.zeros(4096, 20), folder / "user.onnx")
    domain = ec.bits(20)

    def parity(x):
        return x.sum(axis=1) % 2

    def predict(x):
        with torch.no_grad():
            return network(torch.as_tensor(x, dtype=torch.float32)).numpy()

    def bare_loop(forward):
        batches = (domain.rows(at, at + 4096) for at in range(0, domain.size, 4096))
        return sum(int(((forward(x)[:, 0] >= 0) != parity(x)).sum()) for x in batches)

    for kind, given, bare in (
        ("callable", predict, predict),
        ("ONNX file", folder / "user.onnx", lambda x: session(x.astype(np.float32))),
    ):
        ours = partial(ec.audit, given, parity, domain=domain, threshold=0)
        times, errors = race({"ours": ours, "a bare loop": partial(bare_loop, bare)})
        assert errors["ours"].errors == errors["a bare loop"]
        yield against_the_best(f"Audit of a user's {kind}, 2²⁰ inputs", times, 1 / 1.1)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        yield from users_rows(Path(folder))
        yield from recogniser_rows(Path(folder))
