"""A user's ONNX file, as a function of rows."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from exactcert.formats.files import blaming, require_content
from exactcert.impl.runtime.backends import optional
from exactcert.spec.types.errors import InputError

_ONNX_TYPES = {"float": "float32", "double": "float64"}


@dataclass(frozen=True)
class OnnxModel:
    """A graph with one input, whose first axis is the batch, and one output."""

    path: Path

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path,)

    def loaded(self) -> Self:
        """Read it now, so that a mistake in the file is not blamed on an input."""
        _ = self.session
        return self

    @cached_property
    def session(self) -> Any:
        runtime = optional("onnxruntime", "onnx")
        options = runtime.SessionOptions()
        options.log_severity_level = 4  # Its errors reach us as exceptions.
        with blaming(self.path):
            require_content(self.path)
            try:
                session = runtime.InferenceSession(
                    str(self.path), options, ["CPUExecutionProvider"]
                )
            except Exception as error:  # Its exceptions share no other base.
                raise InputError(f"cannot be read as ONNX: {error}") from None
            counts = len(session.get_inputs()), len(session.get_outputs())
            if counts != (1, 1) or len(session.get_inputs()[0].shape) < 2:
                raise InputError(
                    f"it has {counts[0]} inputs and {counts[1]} outputs, and an audit needs one "
                    "batched input and one output; wrap it in a callable that says which"
                )
        return session

    @property
    def inputs(self) -> int | None:
        sizes = self.session.get_inputs()[0].shape[1:]
        return math.prod(sizes) if all(isinstance(size, int) for size in sizes) else None

    def __call__(self, rows: NDArray[Any]) -> Any:
        [port] = self.session.get_inputs()
        kind = port.type.removeprefix("tensor(").removesuffix(")")
        fed = rows.astype(_ONNX_TYPES.get(kind, kind))
        if fed.dtype.kind != "f" and not np.array_equal(fed, rows):
            raise InputError(f"the input does not fit the graph's type, {kind}")
        fed = fed.reshape(len(rows), *port.shape[1:]) if self.inputs else fed
        # An export with no dynamic axis takes batches of exactly one size.
        batch = port.shape[0] if isinstance(port.shape[0], int) else len(rows)
        if len(rows) % batch:
            fed = np.resize(fed, (-(-len(rows) // batch) * batch, *fed.shape[1:]))
        parts = [
            self.session.run(None, {port.name: fed[at : at + batch]})[0]
            for at in range(0, len(fed), batch)
        ]
        return parts[0] if batch == len(rows) else np.concatenate(parts)[: len(rows)]
