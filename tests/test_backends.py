"""Values reach each array library, and come back from it, unchanged or not at all."""

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import torch

import exactcert as ec
from exactcert.impl.runtime.backends import NUMPY, Backend, backend_named, to_numpy

JAX, TORCH = backend_named("jax"), backend_named("torch")


@pytest.mark.parametrize("value", [2**31, -(2**31) - 1, 2**63 + 1, 0.1, 1e300])
def test_jax_gets_a_wide_value_whole_or_not_at_all(value):
    values = np.array([value])
    with pytest.raises(ec.InputError, match="jax_enable_x64"):
        JAX.array(values)
    with jax.enable_x64(True):
        assert to_numpy(JAX.array(values)).tolist() == [value]


@pytest.mark.parametrize("backend", [NUMPY, JAX, TORCH], ids=lambda backend: backend.name)
def test_values_that_fit_arrive_in_any_layout(backend):
    for values in (
        np.array([2**31 - 1, -(2**31)])[::-1],
        np.array([0.5, np.nan, np.inf], dtype=">f8"),
        np.broadcast_to(np.uint8(255), (2, 2)),
        np.ma.array([1, 2], mask=False),
    ):
        assert np.array_equal(to_numpy(backend.array(values)), values, equal_nan=True)


@pytest.mark.parametrize("backend", [JAX, TORCH], ids=lambda backend: backend.name)
def test_text_is_refused_where_it_has_no_dtype(backend):
    with pytest.raises(ec.InputError, match="has no <U1"):
        backend.array(np.array(["a"]))


def test_a_masked_entry_is_no_value():
    masked = np.ma.array([1, 2], mask=[False, True])
    for move, given in [(NUMPY.array, masked), (to_numpy, masked), (to_numpy, [masked, masked])]:
        with pytest.raises(ec.InputError, match="masked"):
            move(given)


@pytest.mark.filterwarnings("ignore")
def test_types_that_numpy_lacks_are_widened():
    tensor = torch.tensor([1.5, -2.0])
    for given in (
        torch.quantize_per_tensor(tensor, 0.5, 3, torch.qint8),
        tensor.to(torch.float8_e4m3fn),
        tensor.to(torch.bfloat16).requires_grad_(),
        tensor.to_sparse(),
        jnp.array([1.5, -2], dtype=jnp.bfloat16),
        np.array([1.5, -2], dtype=ml_dtypes.float8_e5m2),
    ):
        assert (to_numpy(given).dtype, to_numpy(given).tolist()) == ("float32", [1.5, -2])
    assert to_numpy(np.array([-8], dtype=ml_dtypes.int4)).dtype == "int8"


@pytest.mark.parametrize("given", [[2**63 + 1, -1], [[2**53 + 1], [0.5]], [[1], [2, 3]]])
def test_a_list_that_no_array_holds_is_refused(given):
    with pytest.raises(ec.InputError):
        to_numpy(given)
    assert to_numpy([2**60, 0.5, np.inf]).tolist() == [2**60, 0.5, np.inf]


def test_a_device_takes_larger_batches():
    device = Backend("cupy", np, "<CUDA Device 0>")
    assert [NUMPY.batch_rows(width) for width in (0, 16, 1024, 2**21)] == [4096, 4096, 1024, 1]
    assert device.batch_rows(16) == 262_144
