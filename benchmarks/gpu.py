"""The whole domain of a 10-bit recogniser on a GPU, against PyTorch on the same card."""

import tempfile

import numpy as np
import torch

import exactcert as ec
from benchmarks.peers import TorchRecogniser, tokens_of
from benchmarks.timing import Row, against_the_best, race, seconds
from exactcert.impl.runtime.backends import backend_named

BITS, BATCH = 10, 1 << 14


def rows():
    assert not backend_named("jax").is_cpu, "JAX finds no GPU"
    with tempfile.TemporaryDirectory() as folder:
        model = ec.load_function(ec.train(f"addition:{BITS}", folder).models[0].path)
    torch.backends.cuda.matmul.allow_tf32 = False
    module, pairs = TorchRecogniser(model).cuda(), np.arange(4**BITS)
    tokens = torch.as_tensor(tokens_of(pairs, BITS)).cuda()
    sums = torch.as_tensor((pairs >> BITS) + pairs % 2**BITS).cuda()
    places = 2 ** torch.arange(BITS, -1, -1).cuda()

    def pytorch():
        with torch.no_grad():
            predicted = torch.cat(
                [((module(part) >= 0) * places).sum(dim=1) for part in tokens.split(BATCH)]
            )
        return 2 * int((predicted != sums).sum())

    for backend in ("jax", "cupy"):
        times, errors = race(
            {
                "ours": lambda b=backend: ec.audit(model, f"addition:{BITS}", backend=b).errors,
                "PyTorch": pytorch,
            }
        )
        assert errors["ours"] == errors["PyTorch"]
        yield against_the_best(f"All 2³¹ inputs on {backend}", times, 2)
        yield Row(
            "The same, once compiled", seconds(times["ours"]), "", "", "1 s", times["ours"] <= 1
        )
