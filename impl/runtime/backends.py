"""The array libraries that the kernels run on, and the way of values to and from them.

A missing library is an error, never a fallback. A value arrives as it left, or is refused.
"""

import importlib
import os
import sys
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

CPU_BATCH_ROWS, CPU_BATCH_CELLS = 1 << 12, 1 << 20
"""A batch this small stays in a processor's cache."""

DEVICE_BATCH_FACTOR = 64
"""A device pays for each launch of a kernel, so its batches are this many times larger."""

FLOAT64_INTEGERS = 2**53
"""Float64 holds every integer up to this one."""

_USER_DEFINED = 2
"""A dtype's `isbuiltin` when an extension such as ml_dtypes defines it."""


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
    """An array library, as its namespace `xp`, and the device on which it works."""

    name: str = "numpy"
    xp: Any = np
    device: Any = "cpu"

    @property
    def is_cpu(self) -> bool:
        """Whether the arrays live in the host's own memory."""
        return "cpu" in str(self.device).lower()

    @property
    def shortens_float32(self) -> bool:
        """Whether the user has told the library to multiply float32 in TF32 or bfloat16.

        These settings hold for the whole process, so we work around them and never change them.
        """
        if self.name == "cupy":
            return os.environ.get("CUPY_TF32", "0") != "0"
        if self.name == "torch":
            settings = sys.modules["torch"].backends
            engine = settings.mkldnn if self.is_cpu else settings.cuda
            return engine.matmul.fp32_precision not in ("none", "ieee")
        return False

    def batch_rows(self, width: int) -> int:
        """How many rows of this many cells a batch should have on the device."""
        rows = min(CPU_BATCH_ROWS, max(1, CPU_BATCH_CELLS // max(width, 1)))
        return rows if self.is_cpu else rows * DEVICE_BATCH_FACTOR

    def array(self, values: NDArray[Any]) -> Array:
        """The values on the device, or an InputError if the library would change any."""
        return _moved(values, self.xp, self.device)

    def compile(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function as one program, where the library can make one."""
        return optional("jax", "train").jit(function) if self.name == "jax" else function

    def map(self, function: Callable[[Array], Array], batches: Sequence[Array]) -> list[Array]:
        """On a CPU each core takes whole batches, which beats sharing every small product."""

        def on_a_core(batch: Array) -> Array:
            with self.full_precision():
                result = function(batch)
            return result.block_until_ready() if self.name == "jax" and self.is_cpu else result

        # PyTorch's number of threads is a setting of the whole process, and so the user's.
        if not self.is_cpu or self.name == "torch" or len(batches) == 1:
            return list(map(on_a_core, batches))
        keep_freed_blocks()
        with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(on_a_core, batches))

    @contextmanager
    def full_precision(self, float64: bool = False) -> Iterator[None]:
        """The settings that our kernels need, on this thread alone. Never run a user's model here.

        JAX would otherwise multiply in TF32 on a GPU and narrow float64 to float32, and PyTorch
        would follow a caller's autocast.
        """
        if self.name == "jax":
            jax = sys.modules["jax"]
            with jax.default_matmul_precision("highest"), jax.enable_x64(float64):
                yield
        elif self.name == "torch":
            with sys.modules["torch"].autocast(self.device.type, enabled=False):
                yield
        else:
            yield


NUMPY = Backend()


def backend_named(name: str | Backend) -> Backend:
    """The library of that name, on its GPU if it finds one. CuPy must find one."""
    if isinstance(name, Backend):
        return name
    if name == "numpy":
        return NUMPY
    if name == "jax":
        jax = optional("jax", "train")
        return Backend(name, jax.numpy, jax.devices()[0])
    if name == "torch":
        torch = optional("torch", "torch")
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        return Backend(name, optional("array_api_compat.torch", "torch"), device)
    if name == "cupy":
        cupy = optional("cupy", "cuda")
        if not cupy.is_available():
            raise InputError("CuPy finds no CUDA device")
        return Backend(name, optional("array_api_compat.cupy", "cuda"), cupy.cuda.Device())
    raise InputError(f"`backend` is numpy, jax, torch or cupy, not {name!r}")


def namespace(array: Array) -> Any:
    """The standard's functions for this array's library."""
    # NumPy 2 follows the standard itself, and is faster without a wrapper.
    return np if isinstance(array, np.ndarray) else array_api_compat.array_namespace(array)


def like(values: NDArray[Any], other: Array) -> Array:
    """The values in the library, and on the device, of another array."""
    return _moved(values, namespace(other), array_api_compat.device(other))


def is_narrowed(dtype: Any, xp: Any) -> bool:
    """Whether the library computes this dtype in fewer bits, as JAX does without x64."""
    if xp.__name__ != "jax.numpy":
        return False
    return bool(sys.modules["jax"].dtypes.canonicalize_dtype(dtype) != dtype)


def _moved(values: NDArray[Any], xp: Any, device: Any) -> Array:
    _require_unmasked(values)
    values = np.asarray(values)
    if xp is np:
        return values
    # Other libraries know only the host's byte order, and PyTorch no negative strides.
    values = values.astype(values.dtype.newbyteorder("="), order="C")
    if is_narrowed(values.dtype, xp):
        values = _narrowed_for_jax(values)
    try:
        return xp.asarray(values, device=device)
    except (TypeError, ValueError):
        raise InputError(f'this library has no {values.dtype}; try `backend="numpy"`') from None


def _narrowed_for_jax(values: NDArray[Any]) -> NDArray[Any]:
    with np.errstate(over="ignore"):
        narrow = values.astype(sys.modules["jax"].dtypes.canonicalize_dtype(values.dtype))
    changed = values[(narrow != values) & ~np.isnan(values)]
    if changed.size:
        raise InputError(
            f"JAX would narrow {changed[0]} to {narrow.dtype}, which cannot hold it; turn on "
            f"jax_enable_x64, or give values that are {narrow.dtype} already"
        )
    return narrow


def to_numpy(array: Array) -> NDArray[Any]:
    """The values on the host, from any array library or a list, or an InputError if any is lost.

    A type that NumPy itself lacks, such as bfloat16, is widened to one that holds all its values.
    """
    _require_unmasked(array)
    try:
        values = _on_the_host(array)
    except (TypeError, ValueError, NotImplementedError) as error:
        raise InputError(f"this {type(array).__name__} is no array of values: {error}") from None
    if isinstance(array, list | tuple) and values.dtype.kind == "f":
        _require_whole_integers(array, values)
    if values.dtype.isbuiltin == _USER_DEFINED:
        for wider in (np.int8, np.float32):
            if np.can_cast(values.dtype, wider):
                return values.astype(wider)
    return values


def _on_the_host(array: Array) -> NDArray[Any]:
    if array_api_compat.is_torch_array(array):
        array = array.dequantize() if array.is_quantized else array.to_dense()
        if str(array.dtype).startswith(("torch.bfloat16", "torch.float8")):
            array = array.float()
        array = array.numpy(force=True)
    elif array_api_compat.is_cupy_array(array):
        array = array.get()
    elif hasattr(array, "to_device") and not hasattr(array, "astype"):
        # A library with only the standard's methods.
        array = array.to_device(namespace(array).__array_namespace_info__().default_device())
    return np.asarray(array)


def _require_unmasked(array: Array) -> None:
    # No array is masked unless its module is loaded, and loading it would slow every start.
    if (masks := sys.modules.get("numpy.ma")) is None:
        return
    parts = array if isinstance(array, list | tuple) else [array]
    if any(map(masks.is_masked, parts)):
        raise InputError("the array has masked entries, which hold no value; fill them")


def _require_whole_integers(numbers: Sequence[Any], floats: NDArray[Any]) -> None:
    """NumPy rounds a large integer that shares a list with a float, or with a negative number."""
    is_large = np.isfinite(floats) & (np.abs(floats) >= np.float64(FLOAT64_INTEGERS))
    if not is_large.any():
        return
    for given, held in zip(np.array(numbers, object)[is_large], floats[is_large], strict=True):
        if int(given) != int(held):
            raise InputError(f"no one type of array holds both {given} and the numbers beside it")


def rows_on_the_host(array: Array, rows: NDArray[np.integer[Any]]) -> NDArray[Any]:
    """Some rows of an array. Only they leave its device."""
    if isinstance(array, np.ndarray):
        return array.take(rows, axis=0)
    taken = namespace(array).take(array, like(padded(rows), array), axis=0)
    return to_numpy(taken)[: len(rows)]


def padded(values: NDArray[Any]) -> NDArray[Any]:
    """The values, repeated up to a power of two, since JAX compiles anew for each length."""
    return np.resize(values, 1 << len(values).bit_length())


def clipped(array: Array, least: float, most: float | None = None) -> Array:
    """`clip` by the library's own method. The standard's wrapper for CuPy waits for the device."""
    if hasattr(array, "clip"):
        return array.clip(least, most)
    return namespace(array).clip(array, least, most)
