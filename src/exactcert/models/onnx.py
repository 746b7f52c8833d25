"""An ONNX file as a model, run by ONNX Runtime."""

import hashlib
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from exactcert.domains.protocols import Shape
from exactcert.formats.files import blaming
from exactcert.formats.onnx import external_files
from exactcert.impl.audit.batches import Batch, Outputs, Runner
from exactcert.impl.runtime.backends import Backend
from exactcert.models.onnx_ports import Session, feeds_for
from exactcert.models.protocols import BuiltInOptions, Identity, Model, Signature
from exactcert.models.values import in_batches_of, with_batch_axis
from exactcert.spec.types.errors import InputError


@dataclass(frozen=True)
class OnnxModel(Model):
    """A graph with any number of inputs, and one output that counts."""

    path: Path
    output: str | None = None
    """Its name, where the graph leaves a doubt."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker is sent only the path, and reads the file itself."""
        return type(self), (self.path, self.output)

    def __call__(self, inputs: Any) -> NDArray[Any]:
        """The output for a batch of inputs."""
        return self.runner(Backend())(Batch(inputs)).values

    @cached_property
    def _session(self) -> Session:
        with blaming(self.path):
            return Session(self.path, self.output)

    @cached_property
    def _loaded_at(self) -> list[tuple[int, int]]:
        return self._stamps()

    def _stamps(self) -> list[tuple[int, int]]:
        stats = [path.stat() for path in (self.path, *self.files())]
        return [(stat.st_size, stat.st_mtime_ns) for stat in stats]

    @property
    def signature(self) -> Signature:
        """It knows its width if its data goes to one input, whose sizes are fixed."""
        first, *others = self._session.data_ports
        sizes = first.entry_shape
        is_known = not others and None not in sizes
        width = math.prod(size or 0 for size in sizes) if is_known else None
        return Signature(Shape(width), fixed_batch=first.fixed_batch or 1)

    def files(self) -> Sequence[Path]:
        """Those that hold its external weights."""
        return external_files(self.path)

    def identity(self) -> Identity:
        """Every byte of the graph and of its external weights."""
        if self._stamps() != self._loaded_at:
            raise InputError(f"{self.path}: it has changed since it was loaded; load it again")
        digest = hashlib.sha256((self.output or "").encode())
        for path in (self.path, *self.files()):
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        return Identity(digest.hexdigest(), is_vouched_for=True)

    def runner(self, backend: Backend) -> Runner:
        """The runtime has arrays and devices of its own, so the backend plays no part."""
        session = self._session

        def run(batch: Batch) -> Outputs:
            outputs = session.run(feeds_for(session, batch.inputs))
            return outputs if session.data_ports[0].is_batched else with_batch_axis(outputs)

        fixed_batch = session.data_ports[0].fixed_batch
        return in_batches_of(fixed_batch, run) if fixed_batch else _singly_if_need_be(run)


def _singly_if_need_be(run: Runner) -> Runner:
    """Tracing often leaves a batch of 1 inside a graph whose input says that any will do."""
    needs_single_inputs = False
    run_singly = in_batches_of(1, run)

    def run_either_way(batch: Batch) -> Outputs:
        nonlocal needs_single_inputs
        if not needs_single_inputs:
            with suppress(Exception):  # If the size is not the cause, it fails again below.
                outputs = run(batch)
                if outputs.values.shape[:1] == (len(batch),):
                    return outputs
        outputs = run_singly(batch)
        needs_single_inputs = True
        return outputs

    return run_either_way


def recognise(given: object, options: BuiltInOptions) -> Model | None:
    """`file.onnx`, or `file.onnx:output`."""
    if not isinstance(given, Path | str):
        return None
    path, output = Path(given), None
    if ".onnx:" in str(given).lower():
        end = str(given).lower().rindex(".onnx:") + len(".onnx")
        path, output = Path(str(given)[:end]), str(given)[end + 1 :]
    if path.suffix.lower() != ".onnx":
        return None
    model = OnnxModel(path.absolute(), output)
    _ = model._session, model._loaded_at  # Now, so that a fault in it is not blamed on an input.
    return model
