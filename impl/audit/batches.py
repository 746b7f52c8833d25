"""What goes into a model, and what comes out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.runtime.arrays import Floats, Indices

Inputs = Any
"""An array with an input along its first axis, a list of inputs, or a mapping of either by name."""

MOST_VALUES_SHOWN = 1024


@dataclass(frozen=True, eq=False)
class Batch:
    """Some inputs. Only their domain and the models need to know what they are."""

    inputs: Inputs
    points: Indices | None = None
    """Where each stands in its domain, unless that is too large to number."""

    def __len__(self) -> int:
        if isinstance(self.inputs, Mapping):
            return len(next(iter(self.inputs.values())))
        return len(self.inputs)

    def take(self, places: Sequence[int] | Indices) -> "Batch":
        """The inputs at those places."""

        def taken(column: Any) -> Any:
            if isinstance(column, np.ndarray):
                return column[places]
            return [column[place] for place in places]

        points = None if self.points is None else self.points[places]
        return Batch(each_column(taken, self.inputs), points)

    def plain(self, place: int) -> Any:
        """One input as JSON can hold it."""
        return each_column(lambda column: as_plain(column[place]), self.inputs)

    def shown(self, place: int) -> str:
        """One input in a few characters, for a message."""
        return briefly(self.plain(place))


@dataclass(frozen=True, eq=False)
class Outputs:
    """What a model gave for a batch: labels, or scores that a decision turns into labels."""

    values: NDArray[Any]
    """An entry along the first axis for each input."""
    dtype: str
    """The type in which the model computed them, which NumPy may not have."""
    device: str = "cpu"
    margins: Floats | None = None
    """From a model that decides for itself: how far each input is from another label."""
    ignored: NDArray[np.bool_] | None = None
    """The values that do not matter."""


Runner = Callable[[Batch], Outputs]


def each_column(function: Callable[[Any], Any], inputs: Inputs) -> Inputs:
    """The function of the inputs, or of each named part of them."""
    if isinstance(inputs, Mapping):
        return {name: function(column) for name, column in inputs.items()}
    return function(inputs)


def joined(batches: Sequence[Batch]) -> Batch:
    """The batches end to end."""

    def concatenated(columns: Sequence[Any]) -> Any:
        if isinstance(columns[0], np.ndarray):
            return np.concatenate(columns)
        return [entry for column in columns for entry in column]

    first, *others = batches
    if not others:
        return first
    parts = [batch.inputs for batch in batches]
    points = None if first.points is None else concatenated([batch.points for batch in batches])
    if isinstance(first.inputs, Mapping):
        return Batch(
            {name: concatenated([p[name] for p in parts]) for name in first.inputs}, points
        )
    return Batch(concatenated(parts), points)


def as_plain(value: Any) -> Any:
    """Text, numbers and lists. What is too large, or has no such form, is described."""
    if isinstance(value, np.ndarray) and value.size > MOST_VALUES_SHOWN and value.ndim > 1:
        return f"<{value.dtype} array of shape {value.shape}>"
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return list(map(as_plain, value))
    if isinstance(value, float):
        return value if np.isfinite(value) else str(value)
    return value if isinstance(value, str | int) else str(value)


def briefly(value: Any, most: int = 200) -> str:
    """A plain value as people write it: bits run together, and other numbers between commas."""
    if isinstance(value, dict):
        return " ".join(f"{name}={briefly(part, most // 2)}" for name, part in value.items())
    if isinstance(value, list):
        are_bits = all(type(entry) in (int, bool) and entry in (0, 1) for entry in value)
        if are_bits:
            return "".join(str(int(bit)) for bit in value)
        text = ",".join(map(str, value))
    else:
        text = repr(value)
    return text if len(text) <= most else f"{text[:most]}…"
