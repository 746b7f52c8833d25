"""A user's own data: texts, arrays of any rank, or named arrays. An example is a row's number."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from exactcert.domains.protocols import SLOW_MODELS_BATCH, Domain, Shape
from exactcert.domains.rows import MOST_BATCH_ROWS
from exactcert.impl.audit.batches import Batch, Inputs, each_column
from exactcert.impl.runtime.arrays import Indices
from exactcert.spec.types.errors import InputError

MOST_BATCH_VALUES = 1 << 12
"""A batch of small inputs, such as single numbers, grows to this."""


@dataclass(frozen=True, eq=False)
class Dataset(Domain):
    """The entries along the first axis of an array or a list, or of several by name."""

    data: Inputs

    def __post_init__(self) -> None:
        lengths = {name: len(column) for name, column in self._columns.items()}
        if len(set(lengths.values())) > 1:
            counts = ", ".join(f"{name!r} has {length:,}" for name, length in lengths.items())
            raise InputError(f"the named arrays differ in their number of rows: {counts}")
        if not any(lengths.values()):
            raise InputError("the domain has no rows")

    @property
    def _columns(self) -> Mapping[str, Any]:
        return self.data if isinstance(self.data, Mapping) else {"": self.data}

    @cached_property
    def size(self) -> int:
        """How many rows there are."""
        return len(Batch(self.data))

    @property
    def description(self) -> str:
        """Their number; the digest tells them from others."""
        return f"a dataset of {self.size} rows"

    @cached_property
    def values_an_input(self) -> int:
        """An entry of a list, such as a text, is taken to be large."""
        sizes = [
            math.prod(column.shape[1:]) if isinstance(column, np.ndarray) else MOST_BATCH_VALUES
            for column in self._columns.values()
        ]
        return max(1, sum(sizes))

    @property
    def batch_size(self) -> int:
        """Small, unless the inputs are."""
        fitting = min(MOST_BATCH_ROWS, MOST_BATCH_VALUES // self.values_an_input)
        return max(SLOW_MODELS_BATCH, fitting)

    def at(self, points: Indices) -> Batch:
        """The rows with those numbers."""
        return Batch(Batch(self.data).take(points).inputs, points)

    def digest(self) -> str:
        """A hash of the names, the types and the values."""
        digest = hashlib.sha256()
        for name, column in sorted(self._columns.items()):
            digest.update(repr(name).encode())
            for part in [column] if isinstance(column, np.ndarray) else column:
                digest.update(_content(part))
        return digest.hexdigest()


def _content(part: Any) -> bytes:
    if isinstance(part, np.ndarray) and not part.dtype.hasobject:
        return repr((part.dtype, part.shape)).encode() + hashlib.sha256(part.tobytes()).digest()
    if isinstance(part, str | bytes | int | float):
        return f"{part!r},".encode()
    if isinstance(part, list | tuple | dict):
        entries = part.items() if isinstance(part, dict) else part
        return b"[" + b"".join(map(_content, entries)) + b"]"
    raise InputError(f"a dataset of {type(part).__name__} cannot be recognised again in `output`")


def recognise(given: Any, wanted: Shape) -> Domain | None:
    """An array, a list, or a mapping of them by name."""
    if not isinstance(given, np.ndarray | list | Mapping):
        return None
    return Dataset(each_column(_as_column, given))


def _as_column(column: Any) -> Any:
    """Texts and other objects go to a model as a list, which is what tokenizers take."""
    if not isinstance(column, np.ndarray):
        return column
    if not column.ndim:
        raise InputError("a dataset needs an axis of rows, and this is a single value")
    return column.tolist() if column.dtype.kind in "UTO" else column
