"""The array libraries that the kernels run on. A missing one is an error, never a fallback."""

import importlib
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import array_api_compat
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from exactcert.impl.runtime.memory import keep_freed_blocks
from exactcert.spec.types.errors import InputError

Array = Any
"""An array of any library that follows the array API standard."""


def optional(module: str, extra: str) -> ModuleType:
    """A module that one of our extras installs."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"this needs {module}, which is not installed; run: pip install 'exactcert[{extra}]'"
        ) from None


@dataclass(frozen=True)
class Backend:
    name: str = "numpy"
    xp: Any = np
    device: Any = "cpu"

    @property
    def is_cpu(self) -> bool:
        return "cpu" in str(self.device).lower()

    def array(self, values: NDArray[Any]) -> Array:
        if self.name == "cupy":
            return self.xp.asarray(values)
        return self.xp.asarray(values, device=self.device)

    def compile(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return optional("jax", "train").jit(function) if self.name == "jax" else function

    def map(self, function: Callable[[Array], Array], batches: Sequence[Array]) -> list[Array]:
        """On a CPU each core takes whole batches, which beats sharing every small product."""

        def on_a_core(batch: Array) -> Array:
            with self.full_precision():
                result = function(batch)
            return result.block_until_ready() if self.name == "jax" and self.is_cpu else result

        if not self.is_cpu or len(batches) == 1:
            return list(map(on_a_core, batches))
        keep_freed_blocks()
        with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(on_a_core, batches))

    @contextmanager
    def full_precision(self, float64: bool = False) -> Iterator[None]:
        """JAX would otherwise multiply in TF32 on a GPU, and narrow float64 to float32."""
        if self.name != "jax":
            yield
            return
        jax = optional("jax", "train")
        with jax.default_matmul_precision("highest"), jax.enable_x64(float64):
            yield


NUMPY = Backend()


def backend_named(name: str | Backend) -> Backend:
    if isinstance(name, Backend):
        return name
    if name == "numpy":
        return NUMPY
    if name == "jax":
        return Backend(name, optional("jax.numpy", "train"), optional("jax", "train").devices()[0])
    if name == "cupy":
        if os.environ.get("CUPY_TF32", "0") != "0":
            raise InputError("CUPY_TF32 makes CuPy multiply in TF32; unset it")
        cupy = optional("cupy", "cuda")
        if not cupy.is_available():
            raise InputError("CuPy finds no CUDA device")
        return Backend(name, optional("array_api_compat.cupy", "cuda"), cupy.cuda.Device())
    raise InputError(f"the backend is numpy, jax or cupy, not {name!r}")


def namespace(array: Array) -> Any:
    # NumPy 2 follows the standard itself, and the wrapper's `clip` is slow.
    return np if isinstance(array, np.ndarray) else array_api_compat.array_namespace(array)


def to_numpy(array: Array) -> NDArray[Any]:
    """The values on the host, from NumPy, PyTorch, JAX, CuPy or a plain list."""
    if array_api_compat.is_torch_array(array):
        array = array.detach().cpu()
        array = array.float() if "bfloat16" in str(array.dtype) else array
    elif array_api_compat.is_cupy_array(array):
        array = array.get()
    elif hasattr(array, "to_device") and not hasattr(array, "astype"):
        # A library with only the standard's methods.
        array = array.to_device(namespace(array).__array_namespace_info__().default_device())
    return np.asarray(array)


def like(values: NDArray[Any], other: Array) -> Array:
    """The values in the library, and on the device, of another array."""
    return namespace(other).asarray(values, device=array_api_compat.device(other))
