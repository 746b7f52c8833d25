"""What the kernels would cost on a GPU, counted on PyTorch's CPU tensors; and whose settings hold."""

from functools import partial

import jax
import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

import exactcert as ec
from exactcert.impl.recogniser.adder import Adder
from exactcert.impl.runtime.backends import NUMPY, backend_named
from exactcert.impl.transformers import arithmetic
from exactcert.impl.transformers.attention import Forward
from tests.support import ROOT

TORCH = backend_named("torch")
RECOGNISER = ROOT / "tests/stored/recogniser-1.safetensors"
WAITS = {"__bool__", "__float__", "__int__", "__index__", "item", "tolist", "numpy", "nonzero"}


class Transfers(TorchFunctionMode):
    """The size of each tensor for which the host would have to wait."""

    def __init__(self):
        super().__init__()
        self.sizes = []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name = function.__name__
        is_indexing = name in ("__getitem__", "__setitem__")
        by_mask = is_indexing and getattr(args[1], "dtype", None) == torch.bool
        if name in WAITS or by_mask:
            self.sizes.append(args[0].numel())
        return function(*args, **(kwargs or {}))


@pytest.fixture(autouse=True)
def no_clip_of_the_standard(monkeypatch):
    """Its wrapper for CuPy assigns by masks, and so waits for the device."""
    monkeypatch.delattr(TORCH.xp, "clip")


@pytest.mark.parametrize("fmt", ["e4m3", "e3m0", "bfloat16"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_truncate_waits_once_to_look_for_nan(fmt, dtype):
    with Transfers() as transfers:
        ec.truncate(torch.ones(100, dtype=dtype), fmt)
    assert transfers.sizes == [1]


@pytest.mark.parametrize("layers", [1, 3])
def test_only_the_logits_of_a_transformer_leave_the_device(layers):
    model = ec.random_transformer(6, layers=layers, causal=True)
    tokens = np.random.default_rng(0).integers(2, size=(50, 6))
    with Transfers() as transfers:
        logits = Forward(model, TORCH).logits(tokens)
    assert transfers.sizes == [50]
    assert np.array_equal(logits, Forward(model, NUMPY).logits(tokens))


def test_only_the_terms_of_a_doubtful_sum_leave_the_device():
    rows, columns = torch.zeros(200, 300, dtype=torch.float64), torch.ones(300, 1).double()
    rows[7, :3] = torch.tensor([1, 2**-24, 2**-60])
    with Transfers() as transfers:
        sums = arithmetic.matmul(rows, columns, ec.parse_format("float32"))
    # The extents, whether any sum is doubtful, which ones, and two padded rows of factors.
    assert transfers.sizes == [4, 1, 200, 600, 600]
    assert sums[:, 0].tolist() == [0] * 7 + [1 + 2**-23] + [0] * 192


def test_a_recogniser_waits_twice_however_many_batches_it_runs():
    adder = Adder(ec.load_function(RECOGNISER), TORCH)
    adder.batch = 4
    with Transfers() as transfers:
        adder.suspects(np.arange(64))
    assert len(transfers.sizes) == 2


def test_a_users_short_products_are_left_on_and_do_not_reach_our_logits(request):
    model, pairs = ec.load_function(RECOGNISER), np.arange(64)
    adder = Adder(model, TORCH)
    with torch.autocast("cpu"):
        assert np.allclose(adder.logits(pairs), adder.precise_logits(pairs), rtol=0, atol=1e-4)
        assert torch.is_autocast_enabled("cpu")
    products = torch.backends.mkldnn.matmul
    request.addfinalizer(partial(setattr, products, "fp32_precision", products.fp32_precision))
    products.fp32_precision = "bf16"
    assert np.allclose(adder.logits(pairs), adder.precise_logits(pairs), rtol=0, atol=1e-10)
    assert products.fp32_precision == "bf16"


@pytest.mark.parametrize("x64", [False, True])
def test_jax_is_left_as_its_user_set_it(x64):
    with jax.enable_x64(x64), jax.default_matmul_precision("bfloat16"):
        before = dict(jax.config.values)
        ec.trace(ec.load_function("ahat-majority:1"), [0], backend="jax")
        Adder(ec.load_function(RECOGNISER), backend_named("jax")).suspects(np.arange(64))
        assert jax.config.values == before
