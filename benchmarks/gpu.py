"""On a GPU: the array claims, a Transformer against NumPy, and a recogniser against PyTorch."""

import tempfile
from functools import partial

import numpy as np
import torch

import exactcert as ec
from benchmarks.peers import TorchRecogniser, tokens_of
from benchmarks.timing import Row, against_the_best, race, seconds
from exactcert.impl.runtime.backends import backend_named
from exactcert.impl.transformers.attention import Forward
from exactcert.properties.recogniser import fast_recogniser
from exactcert.properties.transformers import attention, fast_arithmetic, fast_precision
from exactcert.spec.types.claims import Check, Trial

BACKENDS = ("jax", "torch", "cupy")
BITS, BATCH = 10, 1 << 14
TOKENS, WIDTH, INPUTS = 16, 32, 1 << 15


def rows():
    for name in BACKENDS:
        assert not backend_named(name).is_cpu, f"{name} finds no GPU"
    yield from map(array_claims, BACKENDS)
    for fmt in ("e4m3", "float16"):
        yield from transformer(fmt)
    yield from recogniser()


def array_claims(name):
    """They are taken from their own modules, since the whole ledger would load the solvers."""
    modules = (fast_precision, fast_arithmetic, attention, fast_recogniser)
    checks = [
        check
        for module in modules
        for check in vars(module).values()
        if isinstance(check, Check) and "backend" in check.parts
    ]
    for check in checks:
        failure = check.run(Trial(), {"backend": backend_named(name)})
        assert failure is None, f"{check.claim} fails on {name}: {failure}"
    return Row(f"The array claims on {name}", f"{len(checks)} pass", "", "", "all", True)


def transformer(fmt):
    model = ec.random_transformer(TOKENS, fmt, layers=2, width=WIDTH)
    tokens = np.random.default_rng(0).integers(2, size=(INPUTS, TOKENS))
    passes = {name: Forward(model, backend_named(name)) for name in ("numpy", *BACKENDS)}
    times, logits = race({name: partial(one.logits, tokens) for name, one in passes.items()})
    for name in BACKENDS:
        assert np.array_equal(logits[name], logits["numpy"])
        job = f"A Transformer in {fmt} on {INPUTS:,} inputs, on {name}"
        yield against_the_best(job, {"ours": times[name], "NumPy on the CPU": times["numpy"]}, 2)


def recogniser():
    task = f"addition:{BITS}"
    with tempfile.TemporaryDirectory() as folder:
        model = ec.load_function(ec.train(task, folder).models[0].path)
    module, pairs = TorchRecogniser(model).cuda(), np.arange(4**BITS)
    tokens = torch.as_tensor(tokens_of(pairs, BITS)).cuda()
    sums = torch.as_tensor((pairs >> BITS) + pairs % 2**BITS).cuda()
    place_values = 2 ** torch.arange(BITS, -1, -1).cuda()

    def pytorch():
        with torch.no_grad():
            logits = torch.cat([module(part) for part in tokens.split(BATCH)])
        predicted = ((logits >= 0) * place_values).sum(dim=1)
        # A wrong pair rejects its true sum, and accepts another.
        return 2 * int((predicted != sums).sum())

    def ours(backend):
        return ec.audit(model, task, backend=backend).errors

    for name in BACKENDS:
        times, errors = race({"ours": partial(ours, name), "PyTorch": pytorch})
        assert errors["ours"] == errors["PyTorch"]
        job = f"All 2³¹ inputs of a recogniser on {name}"
        yield against_the_best(job, times, 2)
        took = times["ours"]
        yield Row(f"{job}, once compiled", seconds(took), "", "", "1 s", took <= 1)
