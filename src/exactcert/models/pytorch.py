"""Run a PyTorch module for inference, and leave it as it was."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any

import numpy as np

from exactcert.impl.audit.batches import Batch, Outputs, each_column
from exactcert.models.values import Unfit, as_outputs, called_with, in_batches_of


def is_module(function: object) -> bool:
    """Whether it is a `torch.nn.Module`. If PyTorch is not loaded, it cannot be."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(function, torch.nn.Module)


def fixed_batch_of(module: Any) -> int | None:
    """The one size of batch that a module from `torch.export` takes, if it has no dynamic one."""
    if not isinstance(module, sys.modules["torch"].fx.GraphModule):
        return None
    ports = [node for node in module.graph.nodes if node.op == "placeholder"]
    shape = getattr(ports[0].meta.get("val"), "shape", ()) if ports else ()
    return shape[0] if shape and isinstance(shape[0], int) else None


def _is_a_list_of_rows(column: Any) -> bool:
    """Rows of numbers that no array can hold, as a tokenizer gives them when it does not pad."""
    is_a_row = isinstance(column, list) and isinstance(column[0], list | np.ndarray)
    return is_a_row and np.asarray(column[0]).dtype.kind in "biuf"


def _has_unpadded_rows(batch: Batch) -> bool:
    columns = batch.inputs.values() if isinstance(batch.inputs, Mapping) else [batch.inputs]
    return any(map(_is_a_list_of_rows, columns))


class ModuleRunner:
    """Gives the module tensors on its own device."""

    def __init__(self, module: Any) -> None:
        self._torch = sys.modules["torch"]
        self._module = module
        self._parts = [part for part in module.modules() if hasattr(part, "training")]
        tensors = list(chain(module.parameters(), module.buffers()))
        self._device = tensors[0].device if tensors else None
        floats = (tensor.dtype for tensor in tensors if tensor.is_floating_point())
        self._float_type = next(floats, self._torch.float32)
        self._wants_floats: bool | None = None
        """Whether it fails on the domain's own types, once the first call has shown that."""

    def __call__(self, batch: Batch) -> Outputs:
        """The outputs, from the logits if the module returns an object that has them."""
        with self._torch.no_grad(), self._in_evaluation_mode():
            if _has_unpadded_rows(batch):
                return in_batches_of(1, self._run)(batch)
            return self._run(batch)

    def _run(self, batch: Batch) -> Outputs:
        if self._wants_floats is None:
            return self._first_call(batch)
        return self._forward(batch, self._wants_floats)

    def _first_call(self, batch: Batch) -> Outputs:
        """An embedding needs integers and a linear layer floats, and a module does not say which."""
        try:
            outputs = self._forward(batch, as_floats=False)
            self._wants_floats = False
        except RuntimeError as error:
            try:
                outputs = self._forward(batch, as_floats=True)
            except RuntimeError:
                raise error from None
            self._wants_floats = True
        return outputs

    def _forward(self, batch: Batch, as_floats: bool) -> Outputs:
        def as_tensor(column: Any) -> Any:
            if _is_a_list_of_rows(column):
                column = np.array(column)
            if not isinstance(column, np.ndarray):
                return list(column)
            tensor = self._torch.tensor(column, device=self._device)
            if not as_floats:
                return tensor
            floats = tensor.to(self._float_type)
            if not self._torch.equal(floats.to(tensor.dtype), tensor):
                raise Unfit(f"its weights are {self._float_type}, which would round these inputs")
            return floats

        returned = called_with(self._module, each_column(as_tensor, batch.inputs))
        if isinstance(returned, tuple) and not hasattr(returned, "logits"):
            if len(returned) != 1:
                raise Unfit(
                    f"it returns {len(returned)} things; wrap it in a function that picks one"
                )
            [returned] = returned
        return as_outputs(returned)

    @contextmanager
    def _in_evaluation_mode(self) -> Iterator[None]:
        """In training mode, dropout would change the answers and batch norm the model itself."""
        modes = [part.training for part in self._parts]
        try:
            if any(modes):
                # An exported module has no modes, and says so by raising.
                with suppress(NotImplementedError):
                    self._module.eval()
            yield
        finally:
            # Parents come first, and `train` is called, since a layer may do work in it.
            for part, was_training in zip(self._parts, modes, strict=True):
                if part.training != was_training:
                    part.train(was_training)
