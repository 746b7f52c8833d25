"""The inputs and outputs of an ONNX graph, as exporters write them."""

import ctypes
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.formats.files import require_content
from exactcert.impl.audit.batches import Inputs, Outputs
from exactcert.impl.runtime.backends import optional
from exactcert.models.values import Unfit, as_outputs, exactly_as
from exactcert.spec.types.errors import InputError

_NUMPY_TYPES = {"float": "float32", "double": "float64", "bfloat16": "float32", "string": "object"}
_BFLOAT16 = 16
"""Its number in onnx.proto. NumPy lacks the type, which is the upper half of a float32."""

_PREFERRED_OUTPUTS = ("logits", "label", "output_label")
"""What Hugging Face's exporter and scikit-learn's call a classifier's answer."""

_CUDA = "CUDAExecutionProvider"


@dataclass(frozen=True)
class Port:
    """An input of the graph. A size of None is dynamic."""

    name: str
    element: str
    sizes: tuple[int | None, ...]

    @property
    def is_batched(self) -> bool:
        """A vector of fixed length is a single input. Otherwise the first axis is the batch."""
        return len(self.sizes) != 1 or self.sizes[0] is None

    @property
    def fixed_batch(self) -> int | None:
        """The one size of batch that it takes, if there is one."""
        if not self.is_batched:
            return 1
        return self.sizes[0] if self.sizes else None

    @property
    def entry_shape(self) -> tuple[int | None, ...]:
        """The shape of one input. The runtime gives no sizes at all for an unknown rank."""
        if not self.sizes:
            return (None,)
        return self.sizes[1:] if self.is_batched else self.sizes

    @property
    def filler(self) -> int | None:
        """What an input that the domain does not supply is filled with, by convention."""
        if "mask" in self.name.lower():
            return 1
        return 0 if self.name == "token_type_ids" else None


class Session:
    """A loaded graph, on CUDA if the installed runtime has it."""

    def __init__(self, path: Path, output: str | None) -> None:
        self._runtime = runtime = optional("onnxruntime", "onnx")
        require_content(path)
        options = runtime.SessionOptions()
        options.log_severity_level = 4  # Its errors reach us as exceptions.
        providers: list[Any] = ["CPUExecutionProvider"]
        if _CUDA in runtime.get_available_providers():
            providers.insert(0, (_CUDA, {"use_tf32": 0}))
        try:
            self._session = runtime.InferenceSession(str(path), options, providers)
        except Exception as error:  # Its exceptions share no other base.
            raise InputError(f"cannot be read as ONNX: {error}") from None
        self._device = "cuda" if _CUDA in self._session.get_providers() else "cpu"
        self.ports = list(map(_as_port, self._session.get_inputs()))
        if not self.ports:
            raise InputError("the graph has no input")
        self.data_ports = [port for port in self.ports if port.filler is None] or self.ports
        self._output = _chosen(list(map(_as_port, self._session.get_outputs())), output)
        self._has_bfloat16 = any(p.element == "bfloat16" for p in (*self.ports, self._output))

    def run(self, feeds: dict[str, NDArray[Any]]) -> Outputs:
        """The output that counts."""
        if self._has_bfloat16:
            outputs = self._run_with_bfloat16(feeds)
        else:
            outputs = as_outputs(self._session.run([self._output.name], feeds)[0])
        return outputs if self._device == "cpu" else replace(outputs, device=self._device)

    def _run_with_bfloat16(self, feeds: dict[str, NDArray[Any]]) -> Outputs:
        value_type = self._runtime.OrtValue
        values = {}
        for port in self.ports:
            array = np.ascontiguousarray(feeds[port.name])
            if port.element == "bfloat16":
                halves = _upper_halves(array)
                values[port.name] = value_type.ortvalue_from_numpy_with_onnx_type(halves, _BFLOAT16)
            else:
                values[port.name] = value_type.ortvalue_from_numpy(array)
        [result] = self._session.run_with_ort_values([self._output.name], values)
        if self._output.element != "bfloat16":
            return as_outputs(result.numpy())
        content = ctypes.string_at(result.data_ptr(), 2 * math.prod(result.shape()))
        floats = (np.frombuffer(content, np.uint16).astype(np.uint32) << 16).view(np.float32)
        return Outputs(floats.reshape(result.shape()), "bfloat16")


def feeds_for(session: Session, inputs: Inputs) -> dict[str, NDArray[Any]]:
    """An array for every input of the graph, in its type and its shape."""
    names = [port.name for port in session.ports]
    if not isinstance(inputs, Mapping):
        inputs = {session.data_ports[0].name: inputs}
    lacking = [port.name for port in session.data_ports if port.name not in inputs]
    if lacking:
        raise Unfit(f"the graph's inputs are {names}; name an array for {lacking[0]!r} in `domain`")
    arrays = {name: np.asarray(inputs[name]) for name in names if name in inputs}
    shape = arrays[session.data_ports[0].name].shape
    for port in session.ports:
        if port.name not in arrays:
            arrays[port.name] = np.full(shape, port.filler)
    return {port.name: _fitted(arrays[port.name], port) for port in session.ports}


def _fitted(array: NDArray[Any], port: Port) -> NDArray[Any]:
    sizes = [size for size in port.entry_shape if size is not None]
    # A row may be folded into a table, but one table is never read as another.
    if array.ndim <= 2 and len(sizes) == len(port.entry_shape):
        array = array.reshape(len(array), *sizes)
    if port.element == "string":
        array = array.astype(object)
    else:
        array = exactly_as(array, _NUMPY_TYPES.get(port.element, port.element))
    return array if port.is_batched else array[0]


def _upper_halves(floats: NDArray[np.float32]) -> NDArray[np.uint16]:
    bits = floats.view(np.uint32)
    is_changed = (bits & 0xFFFF) != 0
    if is_changed.any():
        raise Unfit(f"{floats[is_changed][0]} does not fit its input's type, bfloat16")
    return (bits >> 16).astype(np.uint16)


def _as_port(argument: Any) -> Port:
    element = argument.type.removeprefix("tensor(").removesuffix(")")
    sizes = tuple(size if isinstance(size, int) else None for size in argument.shape or ())
    return Port(argument.name, element, sizes)


def _chosen(outputs: list[Port], name: str | None) -> Port:
    wanted = _PREFERRED_OUTPUTS if name is None else (name,)
    candidates = [port for port in outputs if port.name in wanted]
    if name is None and len(outputs) == 1:
        candidates = outputs
    if len(candidates) != 1:
        names = ", ".join(repr(port.name) for port in outputs)
        raise InputError(
            f"its outputs are {names}; say which counts, as in model.onnx:{outputs[0].name}"
        )
    return candidates[0]
