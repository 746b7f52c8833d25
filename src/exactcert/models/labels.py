"""An array of labels or scores as a model: it has an entry for each input of its domain."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.formats.arrays import read_array
from exactcert.formats.files import blaming, require_content
from exactcert.impl.audit.batches import Batch, Outputs, Runner
from exactcert.impl.runtime.backends import Backend
from exactcert.models.protocols import BuiltInOptions, Identity, Model, Signature
from exactcert.models.values import as_outputs
from exactcert.spec.types.errors import InputError


@dataclass(frozen=True, eq=False)
class Labels(Model):
    """It answers by an input's number, and never looks at the input."""

    values: NDArray[Any]
    dtype: str

    is_black_box = False

    @property
    def signature(self) -> Signature:
        """Its domain has an input for each of its entries."""
        return Signature(rows=len(self.values))

    def identity(self) -> Identity:
        """Every value."""
        digest = hashlib.sha256(repr((self.values.dtype, self.values.shape)).encode())
        digest.update(self.values.tobytes())
        return Identity(digest.hexdigest(), is_vouched_for=True)

    def runner(self, backend: Backend) -> Runner:
        """A look-up."""

        def look_up(batch: Batch) -> Outputs:
            if batch.points is None:
                raise InputError("an array of labels knows only the inputs of its own domain")
            return Outputs(self.values[batch.points], self.dtype)

        return look_up


def recognise(given: object, options: BuiltInOptions) -> Model | None:
    """A list, an array or a `.npy` file."""
    if isinstance(given, Path) and given.suffix.lower() == ".npy":
        with blaming(given):
            require_content(given)
            return _checked(read_array(given))
    if isinstance(given, list | tuple) or hasattr(given, "__array__"):
        return _checked(given)
    return None


def _checked(labels: Any) -> Labels:
    try:
        outputs = as_outputs(labels)
    except InputError as error:
        raise InputError(f"the array of labels is unfit, as {error}") from None
    values = outputs.values
    if not values.ndim or not values.size:
        raise InputError("an array of labels needs an entry for each input")
    if values.dtype.kind == "f":
        if np.isnan(values).any():
            raise InputError(f"the label of row {np.argwhere(np.isnan(values))[0, 0]} is NaN")
        # Classes are often saved as floats.
        if ((values == np.trunc(values)) & (np.abs(values) <= 2**53)).all():
            values = values.astype(np.int64)
    return Labels(values, outputs.dtype)
